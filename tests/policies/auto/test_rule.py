"""The equations of docs/default.md, worked by hand, and the guarantee."""

import itertools
import math
import random
from statistics import fmean

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.support.variants import variant
from opselect import Selector
from opselect.core.constants import Constants

USUAL = Constants()


def budget_shares(selector, costs=1):
    spending = np.array(list(selector.probabilities().values())) * costs
    return spending / spending.sum()


def test_the_first_block_by_hand():
    policy = variant(prior_successes=2, optimism=1, sharpness=3, floor=0.1)
    selector = Selector(["good", "poor"], policy, seed=1)
    selector.update_many([selector.select(name) for name in ("good", "poor")], [7, 0])
    # The unit is 7, and 1/2 was expected of each call: errors of 1/2, at levels of 3/4 and 1/4.
    dispersion = (0.25 + 0.25) / (0.75 + 0.25)
    gains, usual = np.array([1, 0]) / dispersion, 0.5 / dispersion
    values = (gains + 2) / (1 + 2 / usual)
    leans = np.exp(3 * (np.log(values) + 1 / np.sqrt(gains + 2)))
    keep = 0.1 + 0.9 / (1 + 1)  # There has been one success.
    assert budget_shares(selector) == pytest.approx(keep / 2 + (1 - keep) * leans / leans.sum())
    rows = selector.summary().rows()
    assert [row["value"] for row in rows] == pytest.approx(values * 7 * dispersion)


@pytest.mark.parametrize(
    ("draw", "dispersion"),
    [
        (lambda generator: 3 * (generator.random() < 0.2), 3 * 0.8),
        (lambda generator: generator.uniform(4, 6), (1 / 3) / 5),
    ],
)
def test_the_unit_is_the_variance_of_rewards_over_their_mean(draw, dispersion):
    """The errors of the estimates add a little to it."""
    selector, generator, units = Selector(2, seed=1), random.Random(1), []
    for _ in range(5000):
        selector.update(selector.select(), draw(generator))
        units.append(selector._kernel.state.evidence.unit)
    assert fmean(units[1000:]) == pytest.approx(dispersion, rel=0.3)


outcomes = st.lists(st.tuples(st.integers(0, 3), st.floats(0, 1e12), st.integers(1, 60)))
prices = st.lists(st.sampled_from([1, 2, 8, 64]), min_size=4, max_size=4)


@given(prices, outcomes, st.sampled_from([None, (5, 1, 0, 30)]), st.booleans())
def test_whatever_happens_each_operator_keeps_a_hundredth_of_its_starting_share(
    costs, outcomes, odds, reported
):
    selector, costs = (
        Selector(4, prior=odds and dict(zip("0123", odds, strict=True))),
        np.array(costs),
    )
    for index, gain, times in [(index, 1.0, 2) for index in range(4)] + outcomes:
        told = {"before": gain, "after": 1, "accepted": True} if reported else {"reward": gain}
        for _ in range(times):
            selector.observe(index, cost=costs[index], **told)
    start = costs * odds / (costs @ odds) if odds else 1 / 4
    assert (budget_shares(selector, costs) >= start / 100 * (1 - 1e-9)).all()


def test_with_no_lean_the_shares_are_the_starting_ones():
    selector, costs = Selector(3, variant(floor=1), seed=0), np.array([1, 1, 98])
    for _ in range(300):
        choice = selector.select()
        selector.update(choice, choice.index == 0, costs[choice.index])
    assert budget_shares(selector, costs) == pytest.approx([1 / 3] * 3)


def test_a_leader_that_stops_earning_is_left_within_a_few_steps():
    selector, generator, picks = Selector(4, seed=1), random.Random(1), []
    for step in range(1030):
        picks.append((choice := selector.select()).index)
        best = 0 if step < 1000 else 3
        selector.update(choice, generator.uniform(0, 1) + 3 * (choice.index == best))
    assert picks[900:1000].count(0) > 90
    assert picks[1010:].count(3) >= 18


def test_where_changes_do_not_come_false_alarms_grow_rare():
    selector, generator = Selector(4, seed=1), random.Random(1)
    for _ in range(20_000):
        choice = selector.select()
        selector.update(choice, generator.gauss(10 + choice.index, 1))
    assert selector._kernel.state.evidence.calls.array.sum() > 640


@pytest.mark.parametrize(
    ("costs", "expected"),
    [
        ([1000], USUAL.cost_outlier),
        ([1000, 1], 1),
        ([1000, 1000, 1000, 1000, 1], 1),
        ([50, 50], 50),
        ([2] * 9 + [1e6], (8 * 2 + 2 * USUAL.cost_outlier) / 9),
    ],
)
def test_a_slow_call_is_not_taken_for_an_operators_cost(costs, expected):
    selector = Selector(2, seed=0)
    for cost in costs:
        selector.observe(1, 1, 1)
        selector.observe(0, 1, cost)
    assert selector._kernel.state.costs.expected.array[0] == pytest.approx(expected)


@pytest.mark.parametrize("slow_calls", [1, 2, 4])
def test_the_best_operator_is_not_barred_by_its_first_slow_calls(slow_calls):
    def total(seed):
        selector, generator = Selector(4, seed=seed), random.Random(seed)
        spent = earned = calls = 0
        while spent < 10_000:
            choice = selector.select()
            calls += choice.index == 0
            cost = 100 if choice.index == 0 and calls <= slow_calls else 1
            gain = generator.random() < (0.05 if choice.index else 0.3)
            selector.update(choice, gain, cost)
            spent, earned = spent + cost, earned + gain
        return earned

    uniform = (10_000 - 99 * slow_calls) * (0.3 + 3 * 0.05) / 4
    assert fmean(map(total, range(8))) > uniform


def shares_under_report(step, steps=10_000, prior=None, shrink=0.95):
    """`step(generator, index)` gives a change of the objective, and whether it is accepted.

    All changes `shrink` with each gain, as they do in a search that makes progress.
    """
    selector, generator, level = Selector(3, seed=1, prior=prior), random.Random(1), 1.0
    for _ in range(steps):
        choice = selector.select()
        change, accepted = step(generator, choice.index)
        selector.report(choice, 0, level * change, accepted=accepted)
        level *= shrink if change < 0 else 1
    return [row["share"] for row in selector.summary().rows()]


def rare_gains(generator, index):
    gains = generator.random() < (0.04, 0.01, 0.01)[index]
    return (-1, True) if gains else (5, False)


def with_losses(generator, index):
    return (0.01, True) if generator.random() < 0.02 else rare_gains(generator, index)


def test_it_leans_far_in_a_descent_and_less_where_losses_are_taken():
    descent, wandering = (shares_under_report(step)[0] for step in (rare_gains, with_losses))
    assert descent > 0.8 > wandering > 0.45


def test_gains_that_come_often_and_never_shrink_are_not_trusted():
    def noisy(generator, index):
        change = generator.gauss((0, 1, 1)[index], 1)
        return change, change < 0

    shrinking, steady = (shares_under_report(noisy, 3000, shrink=s)[0] for s in (0.95, 1))
    assert shrinking > 0.75 > steady


def test_it_stays_near_its_start_where_the_objective_is_blind_to_most_steps():
    def with_slack(generator, index):
        change, accepted = rare_gains(generator, index)
        if accepted or generator.random() < 0.02:
            return change, True
        return generator.choice([(0, True), (math.inf, False)])

    assert shares_under_report(with_slack)[0] < 0.4


@pytest.mark.parametrize(
    ("accepted", "drying", "least", "most"),
    [(True, True, 0.3, 0.5), (False, True, 0, 0.2), (True, False, 0, 0.2)],
)
def test_an_operator_that_only_ties_keeps_its_share_while_gains_dry_up(
    accepted, drying, least, most
):
    steps = itertools.count()

    def last_ties(generator, index):
        rate = 0.3 / (1 + drying * next(steps) / 500)
        if index == 2:
            return (0, accepted) if generator.random() < 0.2 else (1, False)
        return (-1, True) if generator.random() < rate / (1 + 3 * index) else (5, False)

    assert least < shares_under_report(last_ties)[2] < most


def test_given_odds_hold_among_equals():
    odds = {"0": 7, "1": 2, "2": 1}
    shares = shares_under_report(lambda generator, _: rare_gains(generator, 0), prior=odds)
    assert shares == pytest.approx([0.7, 0.2, 0.1], abs=0.08)


def test_where_losses_are_taken_it_keeps_given_odds():
    odds = {"0": 1, "1": 2, "2": 2}
    descent, wandering = (shares_under_report(s, prior=odds)[0] for s in (rare_gains, with_losses))
    assert descent > 0.45
    assert wandering == pytest.approx(0.2, abs=0.03)


def test_odds_that_earn_next_to_nothing_in_a_descent_are_left_far_behind():
    def last_gains(generator, index):
        return (-1, True) if generator.random() < (0.005, 0.005, 0.04)[index] else (5, False)

    assert shares_under_report(last_gains, prior={"0": 50, "1": 49, "2": 1})[2] > 0.5


def test_a_perturbation_keeps_much_of_its_given_odds():
    def first_kicks(generator, index):
        return rare_gains(generator, 0) if index else (1, generator.random() < 0.1)

    assert shares_under_report(first_kicks, prior={"0": 2, "1": 4, "2": 4})[0] > 0.08


@pytest.mark.parametrize("step", [rare_gains, with_losses])
def test_a_useless_operator_loses_its_given_odds(step):
    def first_is_useless(generator, index):
        return step(generator, 0) if index else (5, False)

    assert shares_under_report(first_is_useless, prior={"0": 7, "1": 2, "2": 1})[0] < 0.25
