"""Auto's guarantee, and for each part of its model a case that fails without that part."""

import random
from dataclasses import dataclass, fields, replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from opselect import Auto, Policy, Selector, lab
from opselect.lab import Accident, TableScenario
from opselect.policies.auto.constants import Constants
from opselect.policies.auto.policy import AutoState


@dataclass(frozen=True)
class Variant(Policy):
    constants: Constants

    def start(self):
        return AutoState(self, self.constants)


def without(**changes):
    return Variant(replace(Constants(), **changes))


def test_there_are_at_most_twenty_constants():
    assert len(fields(Constants)) <= 20


def budget_shares(selector, costs):
    spending = np.array(list(selector.probabilities().values())) * costs
    return spending / spending.sum()


outcomes = st.lists(st.tuples(st.integers(0, 3), st.floats(0, 1e12), st.integers(1, 60)))


@given(st.lists(st.sampled_from([1, 2, 8, 64]), min_size=4, max_size=4), outcomes)
def test_whatever_the_rewards_no_operator_gets_less_than_its_floor(costs, outcomes):
    selector, costs = Selector(4, seed=0), np.array(costs)
    for index in [0, 1, 2, 3] * 2:  # Two calls settle a cost.
        selector.observe(index, 1.0, costs[index])
    for index, reward, times in outcomes:
        for _ in range(times):
            selector.observe(index, reward, costs[index])
    start = 0.7 / 4 + 0.3 * costs / costs.sum()
    assert (budget_shares(selector, costs) >= start / 40 * (1 - 1e-9)).all()


def test_before_any_success_the_shares_are_the_starting_ones():
    selector, costs = Selector(3, seed=0), np.array([1, 1, 98])
    for _ in range(3000):
        choice = selector.select()
        selector.update(choice, 0, costs[choice.index])
    assert budget_shares(selector, costs) == pytest.approx(0.7 / 3 + 0.3 * costs / 100)


RATES = [0.05, 0.3, 0.05, 0.05, 0.05]
LEVEL = 1e-12 ** np.linspace(0, 1, 200)
# Name → the constants that take the part out, and a world in which that loses reward.
PARTS = {
    "floor": (
        {"floor": 0, "unseen": 0, "patience": 1e-9, "fading": 0, "hazard": 1e-9},
        TableScenario([[1, 0.01], [1, 100]], lengths=[500, 1500]),
    ),
    "share of equal calls": (
        {"calls_weight": 0},
        TableScenario(rates=[0] * 9 + [0.1], costs=[1] * 9 + [100], lengths=2000),
    ),
    "patience": (
        {"patience": 1e-9},
        TableScenario(rates=[0, 0.05], lengths=20, accidents=[Accident(0, 0, reward=1e9)]),
    ),
    "hope for unseen gains": (
        {"unseen": 0},
        TableScenario([1e-6, 1], rates=[1, 0.005], lengths=4000),
    ),
    "optimism": ({"optimism": 0}, lab.Scenario("uniform", 50)),
    "expecting more of an expensive operator": (
        {"cost_exponent": 0},
        TableScenario([1] * 4 + [50], rates=[0.3] * 4 + [0.5], costs=[1] * 4 + [10], lengths=300),
    ),
    "limit on outliers": (
        {"outlier": 1e30},
        TableScenario(rates=RATES, lengths=1500, accidents=[Accident(0, 1, cost=1e4)]),
    ),
    "belief in a repeat": (
        {"repeat": 0, "outlier": 1.5},
        TableScenario([1e-6, 1], rates=[1, 0.01], lengths=4000),
    ),
    "prior for a coarse clock": (
        {"prior_ticks": 1e-9},
        TableScenario(rates=RATES, lengths=5000, tick=1000),
    ),
    "detection of change": ({"hazard": 1e-12, "prior_changes": 1e-3}, lab.Scenario("uniform", 200)),
    "following the level": (
        {"memory": 1e9},
        TableScenario(LEVEL[:, None], rates=RATES, level=LEVEL, lengths=20, noise="exponential"),
    ),
}


def score(policy, world):
    runs = int(np.clip(2e5 / world.budget, 30, 3000))
    return lab.simulate(policy, world, runs, points=1).expected_reward.mean()


@pytest.mark.parametrize("part", PARTS)
def test_a_part_earns_its_place(part):
    changes, world = PARTS[part]
    assert score(without(**changes), world) < 0.975 * score(Auto(), world)


def test_a_rare_and_huge_gain_is_not_forgotten_beside_tiny_sure_ones():
    world = TableScenario(
        [1e-6, 1], rates=[1, 0.002], costs=[1, 20], lengths=2e5, noise="lognormal"
    )
    assert score(Auto(), world) > 0.8 * world.uniform_total


def test_one_huge_reward_after_many_failures_is_followed_up_only_briefly():
    """Without the reward it would have about 300 more calls, and with an even share 1,500."""
    selector = Selector(2, seed=0)
    for step in range(1000):
        choice = selector.select()
        selector.update(choice, choice.index * (step % 3 == 0))
    calls = selector.summary().rows()[0]["uses"]
    selector.observe(0, 1e9)
    selector.observe(1, 1)
    for step in range(3000):
        choice = selector.select()
        selector.update(choice, choice.index * (step % 3 == 0))
    assert selector.summary().rows()[0]["uses"] - calls < 1000


def taught(policy, outcomes):
    selector = Selector(3, policy, seed=0)
    for index, reward in outcomes:
        selector.observe(index, reward)
    return selector


def test_a_large_share_is_kept_until_there_is_evidence_against_it():
    def kept(policy):
        selector, costs = Selector(2, policy, seed=0), np.array([1, 64])
        for step in range(40):
            selector.observe(0, step % 2, 1)
            selector.observe(1, 64 * (step % 5 < 2), 64)
        return budget_shares(selector, costs)[1]

    assert kept(Auto()) > 0.1 > kept(without(evidence=1e-3, softness=1e-9))
    assert kept(without(softness=1e-9)) > 0.1


def test_the_freed_budget_is_split_between_operators_that_are_level():
    outcomes = [(index, (index < 2) * (step % 2)) for step in range(100) for index in range(3)]
    outcomes += [(0, 1), (0, 0), (0, 1)]
    split, whole = (taught(p, outcomes).probabilities() for p in (Auto(), without(softness=1e-9)))
    assert abs(split["0"] - split["1"]) < 0.7 * abs(whole["0"] - whole["1"])


def test_evidence_fades_so_that_an_idle_operators_value_grows_uncertain():
    def uncertainty(policy):
        both = [(index, step % 2) for step in range(200) for index in (0, 1)]
        row = taught(policy, both + [(0, step % 2) for step in range(20_000)]).summary().rows()[1]
        return row["uncertainty"] / row["value"]

    assert uncertainty(Auto()) > 1.5 * uncertainty(without(fading=0))


def test_one_success_among_a_host_of_failures_is_taken_at_its_word():
    """The usual rate is next to 0 here, and a prior with thin tails would explain it away."""
    outcomes = [(0, 0), (1, 0)] * 5000 + [(2, 1)]
    assert taught(Auto(), outcomes).summary().rows()[2]["value"] > 0.1
    assert taught(without(tails=1e9), outcomes).summary().rows()[2]["value"] < 0.01


def test_report_keeps_the_budget_spread_where_losses_are_accepted():
    def least_probability(accepts_losses):
        selector, generator, value = Selector(3, seed=1), random.Random(1), 0.0
        for _ in range(3000):
            choice = selector.select()
            child = value + generator.gauss(1.5 - choice.index, 1)
            selector.report(choice, value, child)
            value = child if child < value + 0.5 * accepts_losses else value
        return min(selector.probabilities().values())

    assert least_probability(False) < 0.05 < 0.3 / 3 <= least_probability(True) + 1e-9


@pytest.mark.parametrize(("change", "least", "most"), [(0, 0.25, 1), (9, 0, 0.1)])
def test_in_a_stall_an_operator_that_ties_keeps_its_share(change, least, most):
    """It may be crossing a plateau. One whose children are all worse is not."""
    selector, value = Selector(["gains", "never gains"], seed=1), 10**6
    for step in range(1, 4000):
        choice = selector.select()
        gains = choice.index == 0 and (step < 500 or step % 50 == 0)
        child = value - 1 if gains else value + (change if choice.index else 9)
        selector.report(choice, value, child)
        value = min(value, child)
    assert least < selector.probabilities()["never gains"] < most + 0.05


def test_report_keeps_the_budget_spread_in_a_population():
    selector, generator = Selector(2, seed=1), random.Random(1)
    members = [generator.random() for _ in range(20)]
    for _ in range(100):
        choices = selector.select_many(20)
        children = [
            member + generator.gauss(1.5 - choice.index, 1)
            for member, choice in zip(members, choices, strict=True)
        ]
        selector.report_many(choices, members, children)
        members = list(map(min, members, children))
    assert 0.15 / 2 <= selector.probabilities()["0"] + 1e-9 < 0.2
