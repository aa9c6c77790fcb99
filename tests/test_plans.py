"""A plan as the prior of a selector."""

import json
import pickle
import random
from pathlib import Path
from statistics import fmean

import pytest

from opselect import Categorical, Fixed, Real, Selector, tunable

TEXT = (Path(__file__).parent / "fixtures" / "plan-v1.json").read_text()
PLAN = json.loads(TEXT)
OPERATORS = [
    "swap",
    tunable("shake", size=Real(0.01, 10, log=True), kind=Categorical([min, max])),
    "idle",
]


def play(selector, steps=3000):
    """Only "idle", and small values of "shake", succeed."""
    generator, choices = random.Random(1), []
    for _ in range(steps):
        choices.append(choice := selector.select())
        good = choice.name == "idle" or choice.params.get("size", 1) < 0.1
        selector.update(choice, good * generator.random(), 1 + 9 * (choice.index == 0))
    return choices


def share(choices, name):
    return fmean(choice.name == name for choice in choices)


@pytest.mark.parametrize(
    "prior", [PLAN, TEXT, TEXT.encode(), "\ufeff" + TEXT.replace("\n", "\r\n")]
)
def test_with_no_lean_its_odds_of_calls_and_its_values_hold_whatever_happens(prior):
    selector = Selector(OPERATORS, prior=prior, seed=1)
    drawn = [choice.params for choice in play(selector) if choice.name == "shake"]
    assert selector.probabilities() == pytest.approx({"swap": 0.7, "shake": 0.25, "idle": 0.05})
    assert drawn == [{"size": 3.0, "kind": max}] * len(drawn)
    assert selector.spawn(["greedy", "regret"], "repair").probabilities()["regret"] == 0.8


def test_its_lean_is_the_share_of_the_budget_and_of_the_draws_that_is_learned():
    choices = play(Selector(OPERATORS, prior=PLAN | {"lean": 0.4}, seed=1))
    spent = fmean(1 + 9 * (choice.index == 0) for choice in choices)
    assert 10 * share(choices, "swap") / spent == pytest.approx(0.6 * 7 / 7.3, abs=0.04)
    sizes = [choice.params["size"] for choice in choices if choice.name == "shake"]
    assert fmean(size == 3 for size in sizes) == pytest.approx(0.6, abs=0.08)


def test_a_plan_that_found_nothing_is_the_default_or_the_users_odds():
    for odds, prior in [((1, 1, 1), None), ((5, 2, 1), {"swap": 5, "shake": 2, "idle": 1})]:
        plan = PLAN | {"lean": None, "odds": dict(zip(PLAN["odds"], odds, strict=True))}
        one, other = (play(Selector(OPERATORS, prior=each, seed=1), 300) for each in (plan, prior))
        assert [choice.name for choice in one] == [choice.name for choice in other]


def test_it_outlasts_copies_resets_and_later_runs():
    selector = Selector(OPERATORS, prior=PLAN, seed=1)
    play(selector, 100)
    copies = [
        pickle.loads(pickle.dumps(selector)),
        Selector.from_json(selector.to_json(), OPERATORS),
    ]
    copies += [Selector(OPERATORS, prior=selector), selector]
    selector.reset()
    for each in copies:
        play(each, 300)
        assert each.probabilities()["swap"] == pytest.approx(0.7)
        assert each.select("shake").params == {"size": 3.0, "kind": max}


def test_fixed_takes_its_values_whatever_its_lean():
    selector = Selector(OPERATORS, Fixed([0, 1, 0]), prior=PLAN | {"lean": 1})
    assert {choice.params["size"] for choice in play(selector, 100)} == {3.0}


@pytest.mark.parametrize(
    ("prior", "message"),
    [
        (PLAN | {"version": 2}, "upgrade opselect"),
        (PLAN | {"lean": 3}, "damaged: its lean is 3"),
        (PLAN | {"lean": "much"}, "damaged"),
        (PLAN | {"odds": [1, 2]}, "damaged"),
        (PLAN | {"odds": {"swap": -1}}, "damaged.*at least 0"),
        ({key: PLAN[key] for key in PLAN if key != "values"}, "lacks 'values'"),
        (PLAN | {"format": "plan"}, "damaged"),
        (PLAN | {"values": {"shake": [1]}}, "damaged"),
        (PLAN | {"version": "1"}, "damaged"),
        (TEXT[:-20], "damaged"),
        (PLAN | {"odds": {"a": 1, "b": 2}}, "none of its operators"),
        (PLAN | {"odds": {"swap": 1, "shook": 2}}, "did you mean 'shake'"),
        (PLAN | {"values": {"shake": {"size": 99}}}, "size=99.*fit the plan again"),
        (PLAN | {"values": {"swap": {"size": 1}}}, "no such range"),
    ],
)
def test_a_damaged_plan_or_one_for_other_operators_is_refused(prior, message):
    with pytest.raises(ValueError, match=message):
        Selector(OPERATORS, prior=prior)


def test_an_adapter_takes_it():
    adapters = pytest.importorskip("opselect.adapters.alns")
    plan = PLAN | {"odds": {"0": 3, "1": 1}, "values": {}}
    plan["children"] = {"repair": {"odds": {"0": 1, "1": 4}, "values": {}, "children": {}}}
    selector = adapters.AdaptiveSelection(2, 2, prior=plan).selector
    assert selector.probabilities()["0"] == 0.75
    assert selector.children["repair"].probabilities()["1"] == 0.8
