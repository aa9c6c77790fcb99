"""A range's `start`, and values that `Fixed` keeps from an earlier run."""

import copy
import math
import pickle
import random
from statistics import fmean

import numpy as np
import pytest

from opselect import Categorical, Fixed, Integer, Real, Selector, Uniform, tunable

WITH_START = [
    Real(0, 10, start=2),
    Real(0.01, 10, log=True, start=2),
    Integer(0, 8, start=2),
    Integer(1, 100, log=True, start=2),
    Categorical([8, 2, 5], start=2),
]


def values(selector, best, steps):
    """Of a run in which values near `best` succeed."""
    generator, drawn = random.Random(1), []
    for _ in range(steps):
        drawn.append(x := (choice := selector.select()).params["x"])
        selector.update(choice, generator.random() < 0.4 * math.exp(-((x - best) ** 2) / 8))
    return np.array(drawn)


@pytest.mark.parametrize("given", WITH_START, ids=repr)
def test_draws_begin_exactly_there(given):
    selector = Selector([tunable("move", x=given)], seed=1)
    assert fmean(choice.params["x"] == 2 for choice in selector.select_many(400)) > 0.92
    assert selector.summary().rows()[0]["params"]["x"]["value"] == 2


@pytest.mark.parametrize("given", WITH_START, ids=repr)
def test_a_good_start_is_kept_and_a_poor_one_left(given):
    good, poor = (values(Selector([tunable("move", x=given)], seed=1), at, 3000) for at in (2, 8))
    assert fmean(good == 2) > 0.9
    assert fmean(abs(poor[2000:] - 8) < 2.5) > 0.7


def test_with_many_parameters_most_draws_are_the_start_in_all():
    ranges = {name: Real(0, 1, start=0.25) for name in "abcdefgh"}
    choices = Selector([tunable("move", **ranges)], seed=1).select_many(400)
    assert fmean(set(choice.params.values()) == {0.25} for choice in choices) > 0.9


def test_a_search_that_takes_losses_keeps_it_though_smaller_steps_gain_more_often():
    selector = Selector([tunable("move", x=Real(0.01, 10, log=True, start=2))], seed=1)
    generator, point, drawn = random.Random(1), 0.0, []
    for _ in range(5000):
        drawn.append((choice := selector.select()).params["x"])
        child = point + generator.gauss(0, drawn[-1])
        accepted = child**2 - point**2 < 0.1 * generator.expovariate(1)
        selector.report(choice, point**2, child**2, accepted=accepted)
        point = child if accepted else point
    assert fmean(x == 2 for x in drawn) > 0.9


def test_uniform_choice_still_draws_at_random():
    selector = Selector([tunable("move", x=WITH_START[0])], Uniform(), seed=1)
    assert values(selector, 2, 1000).mean() == pytest.approx(5, abs=0.3)


@pytest.mark.parametrize(
    ("make", "error", "message"),
    [
        (lambda: Real(0, 1, start=2), ValueError, "widen the range"),
        (lambda: Real(0, 1, start=math.nan), ValueError, "start must be finite"),
        (lambda: Integer(0, 9, start=2.5), ValueError, "whole number"),
        (lambda: Integer(0, 9, start="2"), TypeError, "start must be a number"),
        (lambda: Categorical(["a"], start="b"), ValueError, "must be one of"),
        (lambda: Integer(2, 100, 1), TypeError, "has no step"),
    ],
)
def test_a_start_or_a_step_that_cannot_be_is_refused(make, error, message):
    with pytest.raises(error, match=message):
        make()


def test_none_can_be_the_start_of_a_category():
    selector = Selector([tunable("move", x=Categorical(["a", None], start=None))], seed=1)
    assert fmean(choice.params["x"] is None for choice in selector.select_many(200)) > 0.9


@pytest.mark.parametrize("given", [Real(0, 10), Integer(0, 8), Categorical([2, 8, 5])], ids=repr)
def test_fixed_keeps_the_value_that_an_earlier_run_learned(given):
    operators = [tunable("move", x=given)]
    values(earlier := Selector(operators, seed=1), 8, 2000)
    learned = earlier.summary().rows()[0]["params"]["x"]["value"]
    assert learned == pytest.approx(8, abs=1.5)
    selector = Selector(operators, Fixed([1]), prior=earlier.to_json())
    assert set(values(selector, 2, 300)) == {learned}
    for later in (
        pickle.loads(pickle.dumps(selector)),
        Selector.from_json(selector.to_json(), operators),
        Selector(operators, Fixed([1]), prior=selector),
    ):
        assert later.select().params["x"] == learned


@pytest.mark.parametrize(
    ("given", "best"), [(Integer(1, 100, start=2), 8), (Real(0, 100, start=50), 55.5)], ids=repr
)
def test_a_better_value_beside_the_start_is_found(given, best):
    drawn = values(Selector([tunable("move", x=given)], seed=1), best, 20_000)
    assert fmean(abs(drawn[15_000:] - best) < 2.5) > 0.6


def test_no_trial_overrules_given_odds():
    operators = [tunable(name, x=Real(0, 1)) for name in "abc"]
    odds = Selector(operators, prior={"a": 99, "b": 1, "c": 0}).probabilities()
    assert odds == pytest.approx({"a": 0.99, "b": 0.01, "c": 0})


def test_the_learned_value_is_one_that_has_succeeded_and_never_one_between():
    for seed in range(30):
        selector = Selector([tunable("move", x=Real(0, 1))], seed=seed)
        for _ in range(500):
            choice = selector.select()
            selector.update(choice, abs(choice.params["x"] - 0.5) > 0.35)
        assert abs(selector.summary().rows()[0]["params"]["x"]["value"] - 0.5) > 0.35


def test_the_learned_number_itself_goes_on_to_wider_ranges_idle_runs_and_added_operators():
    operator = tunable("move", x=Real(0, 90))
    values(earlier := Selector([operator], seed=1), 31.5, 3000)
    learned = earlier.summary().rows()[0]["params"]["x"]["value"]
    assert learned == pytest.approx(31.5, abs=1.5)
    idle = Selector([operator], prior=earlier)
    assert idle.summary().rows()[0]["params"]["x"]["value"] == pytest.approx(learned)
    later = Selector([tunable("move", x=Real(0, 99))], Fixed([1]), prior=idle)
    assert later.select().params["x"] == learned

    both = Selector(["other"], prior=Selector(["other", operator], prior=earlier))
    both.add(operator)
    assert both.summary().rows()[1]["params"]["x"]["value"] == pytest.approx(learned)


@pytest.mark.parametrize(
    "choices",
    [[("a", None), ("b", [1, 2])], [("a", 1), ("a", "1")], [{"w": np.ones(2) * n} for n in (1, 2)]],
)
def test_a_start_is_found_among_values_of_any_kind(choices):
    assert Categorical(choices).index(copy.deepcopy(choices[1]), "start") == 1
