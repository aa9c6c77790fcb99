from dataclasses import dataclass

import numpy as np
import pytest

import opselect
from opselect import AdaptivePursuit, Fixed, Policy, Selector, State, Uniform
from opselect.lab import Scenario, TableScenario, shapes, simulate


@dataclass(frozen=True)
class Stubborn(Policy):
    def start(self):
        return StubbornState(self)


class StubbornState(State):
    """Plain Python, and careless: `steps` is not declared, so a restart would leave it."""

    columns = ("last",)
    steps = 0

    def learn(self, row, reward):
        self.steps += 1
        self.last[row] = reward

    def weights(self):
        return self.last + 10 / (1 + self.steps)


RULES = [getattr(opselect, name) for name in opselect.policies.__all__]
POLICIES = [rule() for rule in RULES if isinstance(rule, type) and rule is not Fixed]
POLICIES += [Fixed([0.4, 0.3, 0.1, 0.1, 0.1]), AdaptivePursuit(initial=1.0), Stubborn()]
SCENARIOS = [
    Scenario("uniform", 20),
    Scenario(lambda mean, rng: rng.poisson(mean), 20, sequence="random"),
    TableScenario([5, 4, 3, 2, 1], rates=0.4, costs=[3, 1, 2, 1, 0.5], lengths=300),
]


@pytest.mark.parametrize("scenario", SCENARIOS, ids=["published", "own model", "costs"])
@pytest.mark.parametrize("policy", POLICIES, ids=lambda policy: type(policy).__name__)
def test_the_simulator_chooses_as_the_selector_does(policy, scenario):
    result = simulate(policy, scenario, runs=3, seed=5)
    totals = [scenario(Selector(5, policy, seed=seed), seed) for seed in result.seeds]
    assert totals == result.total_reward.tolist()


@pytest.mark.parametrize("policy", POLICIES, ids=lambda policy: type(policy).__name__)
def test_each_step_equals_that_of_a_loop_written_by_hand(policy):
    rewards = np.random.default_rng(0).random((150, 5))
    result = simulate(policy, TableScenario(rewards), runs=1)
    selector = Selector(5, policy, seed=result.seeds[0])
    for step, simulated in zip(rewards, result.reward_curve, strict=True):
        choice = selector.select()
        assert step[choice.index] == simulated
        selector.update(choice, simulated, fitness=-simulated)


@pytest.mark.parametrize("hook", ["weights", "learn", "conclude"])
def test_what_a_rule_in_python_raises_ends_the_simulation(monkeypatch, hook):
    calls = []

    def fail(*_):
        calls.append(hook)
        raise ZeroDivisionError

    monkeypatch.setattr(StubbornState, hook, fail, raising=False)
    with pytest.raises(ZeroDivisionError):
        simulate(Stubborn(), SCENARIOS[0], runs=2)
    assert len(calls) == 1


def test_more_runs_extend_fewer_and_another_seed_differs():
    few, many, other = (
        simulate(AdaptivePursuit(), Scenario("uniform", 20), runs, seed).total_reward
        for runs, seed in [(5, 1), (10, 1), (10, 2)]
    )
    assert few.tolist() == many[:5].tolist()
    assert len({*many, *other}) == 20


def test_curves_average_the_runs():
    result = simulate(Fixed([1, 0, 0, 0, 0]), Scenario("boolean", 50), runs=200, points=10)
    assert result.time.tolist() == list(range(25, 500, 50))
    assert result.p_best_curve.tolist() == [1, 0, 0, 0, 0, 0, 1, 0, 0, 0]
    assert result.reward_curve == pytest.approx([5, 2, 2, 3, 1, 1, 5, 2, 2, 4], abs=0.15)
    assert result.expected_reward == pytest.approx(27 * 50)
    assert result.p_best == pytest.approx(0.2)


@pytest.mark.parametrize("name", shapes())
def test_a_shape_has_its_exact_expectation_and_room_to_learn(name):
    scenario = shapes()[name]
    result = simulate(Uniform(), scenario, runs=30)
    for totals in result.total_reward, result.expected_reward:
        assert abs(totals.mean() - scenario.uniform_total) < 4 * totals.std() / 30**0.5
    assert scenario.best_total > 1.3 * scenario.uniform_total


def test_shapes_follow_their_seed():
    assert repr(shapes(1)) == repr(shapes(1)) != repr(shapes(2))
