"""Learned values depend on the context, and go on to the next run."""

import math
import random
from statistics import fmean

import pytest

from opselect import Categorical, Real, Selector, tunable

NUMBER = [tunable("move", x=Real(0, 1))]
CATEGORY = [tunable("move", x=Categorical([0.1, 0.3, 0.5, 0.7, 0.9]))]


def run(operators, best, steps, seed, prior=None, features=lambda side, generator: None):
    """The best value is `best[side]`. Returns the selector, and each step's part of the best."""
    selector, generator, parts = (
        Selector(operators, seed=seed, prior=prior),
        random.Random(seed),
        [],
    )
    for _ in range(steps):
        side = generator.randrange(len(best))
        choice = selector.select(context=features(side, generator))
        parts.append(math.exp(-0.5 * ((choice.params["x"] - best[side]) / 0.12) ** 2))
        selector.update(choice, generator.random() < 0.4 * parts[-1])
    return selector, parts


def part(operators, best, steps, first=0, **keywords):
    return fmean(
        x for seed in range(8) for x in run(operators, best, steps, seed, **keywords)[1][first:]
    )


def after(operators, best, steps, **keywords):
    selector = None
    for day in range(6):
        selector, _ = run(operators, best, steps, 100 + day, selector, **keywords)
    return selector.to_json()


def side_of(side, generator):
    return {"side": "ab"[side]}


@pytest.mark.parametrize("operators", [NUMBER, CATEGORY])
def test_each_context_gets_its_own_value(operators):
    """One value for both would earn a half."""
    assert part(operators, [0.1, 0.7], 2000, 1000, features=side_of) > 0.7


@pytest.mark.parametrize("operators", [NUMBER, CATEGORY])
def test_features_that_mean_nothing_leave_it_alone(operators):
    def noise(side, generator):
        return {"a": generator.random(), "b": generator.choice("xyz"), "c": generator.random()}

    assert part(operators, [0.7], 1000, features=noise) > 0.95 * part(operators, [0.7], 1000)


@pytest.mark.parametrize("operators", [NUMBER, CATEGORY])
def test_the_next_run_starts_from_good_values(operators):
    prior = after(operators, [0.9], 150)
    assert part(operators, [0.9], 30, prior=prior) > 0.2 + part(operators, [0.9], 30)


@pytest.mark.parametrize("operators", [NUMBER, CATEGORY])
def test_wrong_values_are_overruled(operators):
    assert part(operators, [0.1], 1000, 500, prior=after(operators, [0.9], 500)) > 0.8


@pytest.mark.parametrize("operators", [NUMBER, CATEGORY])
def test_the_value_of_each_context_goes_on_and_shows_in_the_summary(operators):
    prior = after(operators, [0.1, 0.7], 600, features=side_of)
    summary = Selector(operators, prior=prior).summary()
    values = {row["label"]: row["params"]["move"]["x"]["value"] for row in summary.features()}
    assert values == pytest.approx({"a": 0.1, "b": 0.7}, abs=0.13)
    assert summary.feature_table().count("x = ") == 2


def test_another_range_starts_afresh_and_categories_go_by_their_names():
    def value(operator, prior):
        return Selector([operator], prior=prior).summary().rows()[0]["params"]["x"]["value"]

    number, category = after(NUMBER, [0.9], 150), after(CATEGORY, [0.9], 150)
    assert (
        value(tunable("move", x=Real(0, 2)), number)
        == value(tunable("move", x=Real(0, 2)), category)
        == 1
    )
    assert value(tunable("move", x=Categorical([0.3, 0.9, 0.1])), category) == 0.9
    assert value(tunable("move", x=Categorical(["a", "b"])), number) in "ab"


def test_features_that_say_the_same_do_not_shift_a_number_twice():
    def copies(side, generator):
        return dict.fromkeys("abcdef", side == 1)

    assert part(NUMBER, [0.1, 0.7], 2000, 1000, features=copies) > 0.7


def test_a_short_run_gives_up_on_values_that_no_longer_succeed():
    prior = after(NUMBER, [0.1], 300)
    assert part(NUMBER, [0.85], 300, prior=prior) > 0.8 * part(NUMBER, [0.85], 300)
