"""Auto under any unit of reward and cost, and at the ends of the range of floats."""

import json
import math
import random
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from opselect import Selector

BEST = 2
powers = st.integers(-300, 300).map(lambda power: 2.0**power)
amounts = st.just(0.0) | st.floats(1e-6, 1e6)
extremes = st.sampled_from([0, 5e-324, 1e-300, 1e-100, 1, 1e100, 1e300, sys.float_info.max])


def play(selector, steps, size=lambda t: 1, cost=lambda t, index: 1):
    """The share of the best operator, which gains four times as much, in the last 500 steps."""
    generator, hits = random.Random(1), []
    for t in range(steps):
        choice = selector.select()
        hits.append(choice.index == BEST)
        reward = size(t) * (4 if hits[-1] else 1) * (generator.random() < 0.5)
        selector.update(choice, reward, cost(t, choice.index))
    return sum(hits[-500:]) / 500


def numbers(saved):
    if isinstance(saved, dict | list):
        parts = saved.values() if isinstance(saved, dict) else saved
        return [number for part in parts for number in numbers(part)]
    return [float(saved)]


def learned(selector):
    """Every number of the saved state."""
    return numbers(json.loads(selector.to_json())["selector"]["state"])


@given(st.lists(st.tuples(amounts, amounts), min_size=5, max_size=20), powers, powers)
def test_powers_of_two_change_no_choice_and_scale_the_values_exactly(outcomes, gain, price):
    plain, scaled = Selector(4, seed=1), Selector(4, seed=1)
    plain.observe(0, 0, 1)  # Costs that are all 0 have no unit to scale.
    scaled.observe(0, 0, price)
    for t in range(100):
        for one, other in zip(plain.select_many(2), scaled.select_many(2), strict=True):
            assert one.index == other.index
            reward, cost = outcomes[t * (one.index + 1) % len(outcomes)]
            plain.update(one, reward, cost)
            scaled.update(other, reward * gain, cost * price)
    for one, other in zip(plain.summary().rows(), scaled.summary().rows(), strict=True):
        for key in ("value", "uncertainty"):
            assert other[key] == (one[key] and one[key] * gain / price)


@pytest.mark.parametrize(
    ("size", "steps"),
    [
        pytest.param(lambda t: 1e-320, 1000, id="subnormal"),
        pytest.param(lambda t: 5e-324 if t < 200 else 1, 2000, id="from the least float"),
        pytest.param(lambda t: 1e229 if t < 20 else 1e220, 2000, id="huge, and then less so"),
        pytest.param(lambda t: 1 if t < 200 else 1e100, 1500, id="up by 1e100"),
        pytest.param(lambda t: 1e12 if t < 200 else 1, 2000, id="down by 1e12"),
        pytest.param(lambda t: 1e100 if 200 <= t < 205 else 1, 2000, id="a spike"),
        pytest.param(lambda t: 10 ** (-t / 500), 30_000, id="shrinking to 1e-60"),
    ],
)
def test_the_best_operator_and_its_value_are_found_after_extreme_rewards(size, steps):
    selector = Selector(4, seed=1)
    assert play(selector, steps, size) > 0.6
    assert 0.5 < selector.summary().rows()[BEST]["value"] / (2 * size(steps)) < 2


def test_a_first_reward_too_small_to_divide_does_not_hide_later_sizes():
    selector = Selector(4, seed=1)
    for name in "123" * 3:
        selector.observe(name, 0, cost=1)
    selector.observe("0", 0, cost=100)
    selector.observe("0", 5e-324, cost=100)
    for _ in range(1500):
        selector.observe("1", 1)
        selector.observe("2", 4)
    values = [row["value"] for row in selector.summary().rows()]
    assert values[1:3] == pytest.approx([1, 4], rel=0.2)


def test_equal_rewards_and_a_long_idle_operator_leave_no_slow_subnormal_number():
    selector = Selector(2, seed=1)
    selector.observe("1", 1)
    selector.observe("1", 0)
    for _ in range(150_000):
        selector.observe("0", 1)
    assert not [number for number in learned(selector) if 0 < abs(number) < sys.float_info.min]


@pytest.mark.parametrize("cost", [0, 5e-324, 1e-300, 1e300])
def test_equal_costs_of_any_size_change_nothing(cost):
    plain, priced = Selector(4, seed=1, record=True), Selector(4, seed=1, record=True)
    play(plain, 300)
    play(priced, 300, cost=lambda t, index: cost)
    assert list(priced.history["index"]) == list(plain.history["index"])


@pytest.mark.parametrize("costs", [(1e300, 1, 1e-300, 1), (1, 1, 0, 1)])
def test_the_best_reward_per_cost_is_found_among_extreme_costs(costs):
    assert play(Selector(4, seed=1), 1000, cost=lambda t, index: costs[index]) > 0.8


def test_very_dear_operators_do_not_hide_the_best_of_the_cheap_ones():
    assert play(Selector(4, seed=1), 1000, cost=lambda t, index: (1e6, 1, 1, 1e6)[index]) > 0.8


@given(st.lists(st.tuples(extremes, extremes, st.integers(1, 40)) | st.sampled_from("+-0")))
def test_the_state_stays_finite_whatever_happens(events):
    selector = Selector(3, seed=1)
    for event in events:
        if event == "+":
            selector.add(None)
        elif event == "0":
            selector.reset()
        elif event != "-":
            reward, cost, times = event
            for choice in selector.select_many(times):
                selector.update(choice, reward, cost)
        elif len(selector.operators) > 1:
            selector.remove(selector.select().name)
        assert all(map(math.isfinite, learned(selector)))
    assert sum(selector.probabilities().values()) == pytest.approx(1)


def test_a_reset_forgets_the_scale_and_a_newcomer_is_judged_on_the_present_one():
    selector = Selector(2, seed=1)
    play(selector, 300, lambda t: 1e200, lambda t, index: 1e-200)
    selector.reset()
    play(selector, 300, lambda t: 1e-200)
    selector.add(None)
    selector.remove("0")
    assert play(selector, 700, lambda t: 1e-200) > 0.8
    assert 0.5 < selector.summary().rows()[BEST]["value"] / 2e-200 < 2
