"""A `tunable` operator in the life of a selector."""

import copy
import pickle
import threading
from functools import partial

import numpy as np
import pytest
from sample_policies import exported
from selector_fixtures import TUNABLE, play_with_values, with_parameters

from opselect import (
    AbsentOperator,
    Auto,
    Categorical,
    Fixed,
    Integer,
    Real,
    Selector,
    Uniform,
    tunable,
)


def cut(tour, size, *, gap=0):
    return tour[gap : gap + size]


CUT = tunable(cut, size=Integer(2, 6), gap=1)


def test_the_operator_keeps_its_name_and_has_its_arguments_bound():
    choice = Selector([CUT]).select()
    assert (choice.name, list(choice.params)) == ("cut", ["size"])
    assert choice.operator("abcdefgh") == "bcdefgh"[: choice.params["size"]]


def test_a_plain_operator_has_no_params_and_one_that_is_not_callable_comes_back():
    selector = Selector({"plain": cut, "label": tunable(("a", 1), x=Real(0, 1))})
    assert (selector.select("plain").operator, selector.select("plain").params) == (cut, {})
    assert selector.select("label").operator == ("a", 1)


@pytest.mark.parametrize(
    "sent", [lambda same: same, copy.deepcopy, lambda it: pickle.loads(pickle.dumps(it))]
)
def test_a_call_may_override_a_fixed_argument_but_no_drawn_one(sent):
    choice = Selector([CUT]).select()
    for operator in (sent(choice.operator), sent(choice).operator):
        assert operator("abcdefgh", gap=0) == "abcdefgh"[: choice.params["size"]]
        with pytest.raises(TypeError, match=r"cut learns size.*leave out"):
            operator("abcdefgh", gap=0, size=7)


def test_it_nests_and_overrides_as_partial_does():
    choice = Selector([tunable(CUT, size=3, gap=Integer(4, 4))]).select()
    assert choice.operator("abcdefgh") == "efg"
    assert Selector([tunable(cut, size=2)]).select().operator("abc") == "ab"
    assert CUT("abcdef", size=2) == "bc"


def test_a_call_without_values_says_where_they_come_from():
    with pytest.raises(TypeError, match=r"no value for size: call choice\.operator"):
        CUT("abc")


@pytest.mark.parametrize("operator", [cut, partial(cut, gap=2), lambda tour, size: 0])
def test_an_argument_that_the_operator_does_not_take_is_refused(operator):
    with pytest.raises(TypeError, match="'sise'; did you mean 'size'"):
        tunable(operator, sise=Integer(1, 2))


@pytest.mark.parametrize("name", exported())
def test_every_policy_but_the_baselines_learns_a_value(name):
    policy = Fixed([1, 1]) if name == "Fixed" else exported()[name]
    selector = Selector([tunable("move", x=Real(0, 1)), "idle"], policy, seed=1, record=True)
    for _ in range(600):
        choice = selector.select()
        selector.report(choice, 1, 1 - (choice.params.get("x", 0) > 0.8), accepted=True)
    late = np.nanmean(selector.history["params_x"][300:])
    assert 0.4 < late < 0.6 if name in ("Uniform", "EqualBudget") else late > 0.8


def test_a_late_answer_teaches_the_value_that_it_was_drawn_with():
    selector = Selector([tunable("move", x=Real(0, 1))], seed=1)
    for _ in range(20):
        for choice in reversed(selector.select_many(30)):
            selector.update(choice.id, abs(choice.params["x"] - 0.2) < 0.1)
    assert selector.summary().rows()[0]["params"]["x"]["value"] == pytest.approx(0.2, abs=0.08)


def test_a_choice_that_is_sent_away_carries_its_params():
    selector = Selector([CUT, tunable("pick", f=Categorical([lambda: 1]))], seed=1)
    choice = selector.select("cut")
    sent = pickle.loads(pickle.dumps(choice))
    assert (sent.params, sent.operator("abcdefgh")) == (choice.params, choice.operator("abcdefgh"))
    selector.update(sent, 1)
    assert isinstance(
        pickle.loads(pickle.dumps(selector.select("pick"))).params["f"], AbsentOperator
    )


@pytest.mark.parametrize("policy", [Auto(), Uniform()], ids=repr)
def test_a_copy_goes_on_exactly(policy):
    selector = with_parameters(policy)
    reordered = [
        TUNABLE[2],
        TUNABLE[1],
        tunable("remove", **dict(reversed(TUNABLE[0].ranges.items()))),
    ]
    copies = [copy.deepcopy(selector), Selector.from_json(selector.to_json(), reordered)]
    expected = play_with_values(selector, 50)
    for each in copies:
        assert play_with_values(each, 50) == expected
        np.testing.assert_equal(each.history, selector.history)


@pytest.mark.parametrize(
    ("other", "words"),
    [
        (tunable("nudge", step=Real(-1, 2)), r"step was Real\(low=-1.0, high=1.0.*now.*high=2.0"),
        (tunable("nudge", size=Real(-1, 1)), "step was Real.* now no range; size was no range"),
        ("nudge", "step was Real.* now no range"),
    ],
)
def test_loading_with_other_ranges_says_what_differs(other, words):
    with pytest.raises(ValueError, match=f"'nudge' has other ranges.*{words}"):
        Selector.from_json(with_parameters(Auto()).to_json(), [TUNABLE[0], other, "swap"])


@pytest.mark.parametrize("wrap", [lambda x: {"rate": x}, lambda x: [x], lambda x: np.array([x, 1])])
def test_categories_of_plain_data_are_known_by_their_content(wrap):
    selector = Selector([tunable("fit", setting=Categorical([wrap(0.1), wrap(0.5)]))], record=True)
    selector.observe(0, 1, params={"setting": wrap(0.5)})
    np.testing.assert_equal(selector.history["params_setting"][0], wrap(0.5))
    swapped = [tunable("fit", setting=Categorical([wrap(0.5), wrap(0.1)]))]
    with pytest.raises(ValueError, match=r"value 1 of setting was .*0\.1.*, and is now .*0\.5"):
        Selector.from_json(selector.to_json(), swapped)


def test_the_summary_has_the_digits_that_a_narrow_range_needs():
    table = Selector([tunable("move", x=Real(1000, 1001))]).summary().parameter_table()
    assert table.split()[-4:] == ["1000.5", "1000.1", "to", "1000.9"]


def test_a_spawned_selector_gets_its_values_back_after_loading():
    selector, operators = Selector(2, seed=1), [tunable("pick", f=Categorical([min, max]))]
    drawn = selector.spawn(operators, "second").select().params
    loaded = Selector.from_json(selector.to_json(), 2)
    assert loaded.children["second"].pending_choices()[0].params == {"f": drawn["f"].__name__}
    assert loaded.spawn(operators, "second").pending_choices()[0].params == drawn


def test_adding_an_operator_with_more_parameters_leaves_pending_values_alone():
    selector = Selector([CUT, "plain"], seed=1)
    choices = selector.select_many(200)
    selector.add(tunable("wide", a=Real(0, 1), b=Real(0, 1), c=Real(0, 1)))
    assert [each.params for each in selector.pending_choices()] == [each.params for each in choices]
    assert list(selector.select("wide").params) == ["a", "b", "c"]


def test_a_removed_name_comes_back_only_with_its_ranges():
    selector = Selector([CUT, "plain"])
    selector.remove("cut")
    with pytest.raises(ValueError, match=r"size was Integer.*new name"):
        selector.add(tunable(cut, size=Integer(1, 9)), "cut")
    assert selector.add(CUT) == "cut"


def test_observe_teaches_the_values_that_it_is_given_and_reset_forgets_them():
    operator = tunable("move", x=Real(1, 1000, log=True), kind=Categorical(["a", "b"]))
    selector, generator = Selector([operator], seed=1, record=True), np.random.default_rng(1)
    for x in np.geomspace(1, 1000, 600)[generator.permutation(600)]:
        kind = "ab"[generator.integers(2)]
        selector.observe(0, (100 < x < 400) * (kind == "b"), params={"x": x, "kind": kind})
    assert selector.history["params_x"][-1] == pytest.approx(x)
    params = selector.summary().rows()[0]["params"]
    assert (100 < params["x"]["value"] < 400, params["kind"]["value"]) == (True, "b")
    selector.reset()
    params = selector.summary().rows()[0]["params"]
    assert params["x"]["value"] == pytest.approx(1000**0.5)
    assert params["kind"]["probabilities"] == {"a": 0.5, "b": 0.5}


@pytest.mark.parametrize(
    "params", [{"size": 7}, {"size": 2.5}, {"size": np.nan}, {"size": "3"}, {"gap": 1}, [3]]
)
def test_observe_refuses_a_value_that_is_not_in_its_range_and_changes_nothing(params):
    selector = Selector([CUT])
    before = selector.to_json()
    with pytest.raises((ValueError, TypeError), match="params"):
        selector.observe("cut", 1, params=params)
    assert selector.to_json() == before


def test_the_history_has_a_column_for_each_parameter():
    selector = Selector(TUNABLE, seed=1, record=True)
    choices = selector.select_many(50)[::-1]
    selector.update_many(choices, [1] * 50)
    history = selector.history
    np.testing.assert_equal(history["params_size"], [c.params.get("size", np.nan) for c in choices])
    assert history["params_order"].tolist() == [c.params.get("order") for c in choices]


def test_the_summary_shows_each_value_and_its_spread_as_text():
    kinds = Categorical(["<b>\x1b", "y" * 99])
    summary = Selector([tunable("move", x=Real(0, 100), kind=kinds)]).summary()
    assert [line.split() for line in summary.parameter_table().splitlines()[1:]] == [
        ["move", "x", "50", "13", "to", "87"],
        ["move", "kind", r"<b>\x1b", r"<b>\x1b", "50%,", "y" * 12 + "…" + "y" * 12, "50%"],
    ]
    assert summary.parameter_table() in repr(summary)
    assert "&lt;b&gt;" in summary._repr_html_()


def test_the_probabilities_include_the_trial_and_a_mask_overrules_it():
    selector = Selector([CUT, "plain"], seed=1)
    for _ in range(100):
        selector.observe("cut", 0)
        selector.observe("plain", 1)
    expected = selector.probabilities()["cut"]
    assert 0.25 < expected < 0.4
    assert {choice.name for choice in selector.select_many(100, "plain")} == {"plain"}
    drawn = np.mean([choice.index == 0 for choice in selector.select_many(550)])
    assert drawn == pytest.approx(expected, abs=0.06)


def test_threads_lose_no_value():
    selector, seen = Selector([CUT], record=True), []

    def work():
        for _ in range(2000):
            choice = selector.select()
            seen.append(choice.params["size"])
            selector.update(choice, choice.params["size"] == 4)

    threads = [threading.Thread(target=work) for _ in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert sorted(selector.history["params_size"]) == sorted(seen)
