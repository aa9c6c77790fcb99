import importlib
import sys

import numpy as np
import pytest

from opselect import UCB1, Selector, Solutions, Uniform, advance
from opselect.adapters.adapter import Adapter
from opselect.adapters.outcomes import measure, teach


@pytest.mark.parametrize("framework", ["alns", "deap", "optuna", "pymoo"])
def test_a_missing_framework_names_the_install_command(framework, monkeypatch):
    monkeypatch.setitem(sys.modules, framework, None)
    monkeypatch.delitem(sys.modules, f"opselect.adapters.{framework}", raising=False)
    with pytest.raises(ModuleNotFoundError, match=rf'pip install ".\[{framework}\]"'):
        importlib.import_module(f"opselect.adapters.{framework}")


def picks(selector):
    return [choice.index for choice in selector.select_many(30)]


def test_the_frameworks_seed_reaches_a_selector_that_is_already_held():
    adapter = Adapter({"first": 5, "second": 5}, Uniform(), None)
    held = adapter.selector
    adapter._seed_from(lambda: 7)
    expected = Selector(5, Uniform(), seed=7)
    assert picks(held) == picks(expected)
    assert picks(adapter.selector.children["second"]) == picks(expected.spawn(5, "second"))


def test_what_was_taught_before_the_run_is_kept():
    adapter = Adapter({"first": 2, "second": 2}, None, None)
    adapter.selector.children["second"].observe("1", 5.0)
    adapter._seed_from(lambda: 7)
    assert adapter.selector.children["second"].summary().rows()[1]["gain"] == 5.0


def test_a_selector_loaded_from_json_gets_its_second_operators_back():
    saved = Adapter({"first": 2, "second": [min, max]}, None, 1).selector.to_json()
    adapter = Adapter({"first": Selector.from_json(saved, 2), "second": [min, max]}, None, None)
    assert adapter.selector.children["second"].operators == {"min": min, "max": max}
    with pytest.raises(ValueError, match="give the same ones"):
        Adapter({"first": adapter.selector, "second": [min, abs]}, None, None)


def test_a_selector_comes_first_and_without_a_policy():
    with pytest.raises(ValueError, match="own policy and seed"):
        Adapter({"first": Selector(2)}, Uniform(), None)
    with pytest.raises(TypeError, match="only the first"):
        Adapter({"first": 2, "second": Selector(2)}, None, None)


def test_fitness_ranks_the_feasible_by_objective_and_the_rest_by_violation():
    children = Solutions([np.nan, -5, -9, 1e9, 3], [0, 2, 1e-9, 0, 0])
    _, fitness = zip(*measure(advance, [(0, 4)] * 5, children, Solutions([4])), strict=True)
    assert np.argsort(fitness).tolist() == [4, 3, 2, 1, 0]


@pytest.mark.parametrize("rewards", [1.0, [1.0, -1.0], [1.0, np.nan]])
def test_a_faulty_reward_is_named(rewards):
    with pytest.raises(ValueError, match="for each of 2 children"):
        measure(lambda *_: rewards, [(0, 3)] * 2, Solutions([1, 2]), Solutions([3]))


@pytest.mark.parametrize("first", [{}, {"a": 1, "both": 3}])
def test_each_kind_of_operator_starts_from_its_own_odds(first):
    kinds = {"first": ["a", "both"], "second": ["b", "both"]}
    selector = Adapter(kinds, None, 1, first | {"b": 9, "second/both": 1}).selector
    for ours, kind, odds in [
        (selector, "first", first or None),
        (selector.children["second"], "second", {"b": 9, "both": 1}),
    ]:
        expected = Selector(kinds[kind], seed=1, prior=odds).probabilities()
        assert ours.probabilities() == pytest.approx(expected, abs=0.05)


def test_a_policy_that_ignores_the_second_kinds_odds_says_so():
    with pytest.warns(RuntimeWarning, match="makes no use of a prior"):
        Adapter({"first": ["a"], "second": ["b", "c"]}, UCB1(), 1, {"b": 9, "c": 1})


@pytest.mark.parametrize(
    ("odds", "first", "second"),
    [
        ({"cross": 1, "flip": 3, "swap": 1}, [1], [0.75, 0.25]),
        ({"flip": 1, "swap": 3}, [1], [0.25, 0.75]),
        ({"cross": 2}, [1], [0.5, 0.5]),
    ],
)
def test_odds_may_leave_out_a_kind(odds, first, second):
    selector = Adapter({"first": ["cross"], "second": ["flip", "swap"]}, None, 1, odds).selector
    found = [
        list(each.probabilities().values()) for each in (selector, *selector.children.values())
    ]
    assert found == [first, pytest.approx(second, abs=0.05)]


@pytest.mark.parametrize(
    ("odds", "message"),
    [({"flop": 3, "swap": 1}, "called 'flop': is it 'flip'"), ({"flip": 3}, "favour no operator")],
)
def test_odds_that_would_do_nothing_are_refused_in_the_second_kind_too(odds, message):
    with pytest.raises(ValueError, match=message):
        Adapter({"first": ["cross"], "second": ["flip", "swap"]}, None, 1, odds)


@pytest.mark.filterwarnings("error")
def test_one_unknown_verdict_leaves_the_others_of_its_generation():
    selector = Selector(1)
    pairs = [((0.0, 5.0), (0.0, child)) for child in (1.0, 3.0, 4.0)]
    teach(selector, zip(selector.select_many(3), pairs, [True, None, False], strict=True), [-1.0])
    (row,) = selector.summary().rows()
    assert (row["gain"], row["accepted_rate"], row["net_gain"]) == (4 + 2 + 1, 0.5, 4)
