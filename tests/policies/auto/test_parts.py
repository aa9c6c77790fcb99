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


def test_a_huge_gain_counts_in_full_once_it_has_happened_twice():
    def value(huge_gains):
        outcomes = [(1, 1), (2, 1)] * 20 + [(0, 1e6)] * huge_gains
        return taught(Auto(), outcomes).summary().rows()[0]["value"]

    assert value(1) < 100 < 1e4 < value(2)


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


def mean_total(policy, outcome, operators, budget, runs):
    """`outcome(generator, index, its calls so far)` gives a reward and a cost."""
    total = 0
    for seed in range(runs):
        selector, generator = Selector(operators, policy, seed=seed), random.Random(seed)
        calls, spent = [0] * operators, 0
        while spent < budget:
            choice = selector.select()
            reward, cost = outcome(generator, choice.index, calls[choice.index])
            selector.update(choice, reward, cost)
            calls[choice.index] += 1
            total, spent = total + reward, spent + cost
    return total / runs


@pytest.mark.parametrize("small", [0.01, 0.1])
def test_an_operator_with_small_gains_and_jackpots_is_valued_at_their_mean(small):
    def outcome(generator, index, calls):
        if index:
            return generator.random() < 0.5, 1
        return 100 if generator.random() < 0.05 else small, 1

    uniform = 5000 * (5 + 0.95 * small + 0.5 + 0.5) / 3
    assert mean_total(Auto(), outcome, 3, 5000, 12) > 1.4 * uniform
    assert mean_total(without(jackpot=1e99), outcome, 3, 5000, 12) < 0.5 * uniform


def test_an_operator_with_only_tiny_gains_so_far_keeps_more_than_the_floor():
    def probability(size):
        return taught(Auto(), [(0, size), (1, 1), (2, 1)] * 5 + [(1, 1)] * 200).probabilities()["0"]

    assert probability(0.01) > 3 * probability(0.5)


@pytest.mark.parametrize("slow_calls", [1, 2, 4])
def test_the_best_operator_is_not_barred_by_its_first_slow_calls(slow_calls):
    def outcome(generator, index, calls):
        slow = index == 0 and calls < slow_calls
        return generator.random() < (0.05 if index else 0.3), 100 if slow else 1

    uniform = (10_000 - 99 * slow_calls) * (0.3 + 3 * 0.05) / 4
    assert mean_total(Auto(), outcome, 4, 10_000, 8) > 1.3 * uniform


def test_a_cost_that_falls_far_replaces_the_old_ones_and_one_that_rises_needs_a_repeat():
    def estimated_cost(costs):
        selector = Selector(2, seed=0)
        for cost in costs:  # With no success, the odds are those of the starting shares.
            selector.observe(0, 0, cost)
            selector.observe(1, 0, 1)
        ratio = np.divide(*selector.probabilities().values())
        candidates = np.geomspace(0.5, 200, 2000)
        odds = (0.35 * (candidates + 1) / candidates + 0.3) / (0.35 * (candidates + 1) + 0.3)
        return candidates[np.abs(np.log(odds / ratio)).argmin()]

    assert estimated_cost([100] * 20 + [1]) == pytest.approx(1, rel=0.1)
    assert estimated_cost([1] * 9 + [100]) == pytest.approx(1, rel=0.1)
    assert estimated_cost([1] * 9 + [100] * 2) == pytest.approx(10, rel=0.15)


def test_an_operator_of_unusual_cost_has_a_more_uncertain_size():
    """What a cost buys is a guess, whose error grows with the cost."""

    def relative_error(cost):
        selector = Selector(2, seed=0)
        for _ in range(2):
            selector.observe(0, 1, 1)
            selector.observe(1, 0, cost)
        row = selector.summary().rows()[1]
        return row["uncertainty"] / row["value"]

    assert relative_error(10**6) > 1.5 * relative_error(1)


def test_the_hazard_is_learned_from_the_changes_that_were_found():
    world = lab.Scenario("uniform", 50)
    unlikely = {"hazard": 1e-5, "prior_changes": 1e-3}
    assert score(without(**unlikely), world) > 1.03 * score(without(hazard=1e-5), world)


def test_the_variety_of_sizes_is_learned():
    def uncertainty_of_the_untried(sizes):
        selector = Selector(len(sizes) + 1, seed=0)
        for _ in range(100):
            for index, size in enumerate(sizes):
                selector.observe(index, size)
        selector.observe(len(sizes), 0)
        row = selector.summary().rows()[-1]
        return row["uncertainty"] / row["value"]

    varied, alike = (uncertainty_of_the_untried(sizes) for sizes in ([1, 3, 9, 27], [9] * 4))
    assert varied > 1.3 * alike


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
