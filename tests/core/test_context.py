"""How a context is read, kept on a ticket, and bounded."""

import copy
import enum
import math
import pickle
import random
import warnings
from collections import namedtuple
from decimal import Decimal

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sample_policies import exported

from opselect import UCB1, Categorical, Real, Selector, tunable


class Phase(enum.IntEnum):
    EARLY = 0
    LATE = 1


def groups(selector, feature):
    return [row for row in selector.summary().features() if row["feature"] == feature]


def told(values, name="x"):
    selector = Selector(2, seed=1)
    for value in values:
        selector.update(selector.select(context={name: value}), 0)
    return selector


def test_text_bools_and_enums_are_labels():
    values = ["a", np.str_("a"), True, np.True_, False, Phase.LATE]
    found = {row["label"]: row["uses"] for row in groups(told(values), "x")}
    assert found == {"a": 2, "True": 2, "False": 1, "LATE": 1}


def test_any_number_is_a_quantity():
    values = [1, 2.0, np.float32(3), np.int8(4), Decimal(5), 10**400, -math.inf]
    rows = groups(told(values), "x")
    assert (rows[0]["low"], rows[-1]["high"], rows[0]["label"]) == (-math.inf, math.inf, None)
    assert sum(row["uses"] for row in rows) == 7


def test_the_groups_of_a_quantity_are_its_eighths():
    rows = groups(told(np.random.default_rng(1).exponential(size=5000)), "x")
    shares = [1 - math.exp(-row["high"]) for row in rows]
    assert shares == pytest.approx(np.arange(1, 9) / 8, abs=0.07)


def test_a_quantity_that_only_rises_is_sampled_over_its_whole_course():
    middles = [row["high"] for row in groups(told(range(8000)), "x")]
    assert middles == pytest.approx(np.arange(1, 9) * 1000, abs=600)


@pytest.mark.parametrize("scale", [lambda x: 1e-12 * x, lambda x: 1e9 + x, lambda x: 1e40**x])
def test_the_scale_of_a_quantity_changes_no_choice(scale):
    def run(scaled):
        selector, generator, picks = Selector(3, seed=1), random.Random(1), []
        for _ in range(600):
            level = generator.random()
            choice = selector.select(context={"level": scaled(level)})
            selector.update(choice, choice.index == int(3 * level))
            picks.append(choice.index)
        return picks

    assert run(scale) == run(float)


@pytest.mark.parametrize(
    ("context", "error", "message"),
    [
        ({"new": 1, "size": math.nan}, ValueError, "'size' is NaN: leave out"),
        ({"new": 1, "size": np.float32("nan")}, ValueError, "'size' is NaN"),
        ({"new": 1, "size": None}, TypeError, "'size' must be one number.*leave out"),
        ({"new": [1, 2]}, TypeError, "'new' must be one number"),
        ({"new": np.ones(2)}, TypeError, "'new' must be one number"),
        ({"new": 1j}, TypeError, "'new' must be one number"),
        ({"new": 1, "size": "big"}, TypeError, "'size' was a quantity.*'big' is a label"),
        ({"size": True}, TypeError, "'size' was a quantity"),
        ({"new": 1, "kind": 0}, TypeError, "'kind' was a label.*0 is a quantity"),
        ({3: 1}, TypeError, "name of a feature must be text"),
        ({f"f{n}": 1 for n in range(31)}, ValueError, "'f30' is one feature more than.* 32"),
        ("feasible", TypeError, "must map the names of features"),
    ],
)
@pytest.mark.parametrize("policy", ["auto", "uniform"])
def test_a_bad_context_is_refused_and_changes_nothing(context, error, message, policy):
    selector = Selector(2, policy, seed=1)
    selector.select(context={"size": 3, "kind": "a"})
    before = selector.to_json()
    calls = [
        lambda: selector.select(context=context),
        lambda: selector.select_many(2, context=context),
        lambda: selector.select_many(2, context=[{"size": 4}, context]),
        lambda: selector.observe(0, 1, context=context),
        lambda: selector.probabilities(context=context),
    ]
    for call in calls:
        with pytest.raises(error, match=message):
            call()
    assert selector.to_json() == before


def test_the_limit_names_the_prior_if_its_features_are_in_the_way():
    def features(word, count):
        return {f"{word} {n}": 1 for n in range(count)}

    earlier = Selector(2, seed=1)
    earlier.update(earlier.select(context=features("old", 20)), 1)
    selector = Selector(2, seed=1, prior=earlier)
    selector.select(context=features("old", 2))
    with pytest.raises(ValueError, match=r"prior takes 17 .* 'old 3': .* or leave prior= out"):
        selector.select(context=features("new", 20) | features("old", 3))
    with pytest.raises(ValueError, match="limit of 32: give the few that may matter"):
        selector.select(context=features("new", 31))


def test_a_namedtuple_is_one_context():
    known = namedtuple("Known", "x y")(1.5, True)
    selectors = Selector(2, seed=1), Selector(2, seed=1)
    for selector, context in zip(selectors, (known, known._asdict()), strict=True):
        selector.update_many(selector.select_many(2, context=context), [0, 1])
        selector.update(selector.select(context=context), 1)
    assert selectors[0].summary().features() == selectors[1].summary().features() != []


def test_a_copy_ranks_a_quantity_as_the_original_whose_sample_has_turned_over():
    selector = told(np.random.default_rng(1).geometric(0.02, size=3000))
    assert len(selector._kernel.features.snapshot()[0]["sample"]) == 255
    assert groups(copy.deepcopy(selector), "x") == groups(selector, "x")


def test_a_batch_is_checked_as_a_whole():
    selector = Selector(2, seed=1)
    before = selector.to_json()
    with pytest.raises(TypeError, match="'x' was a quantity"):
        selector.select_many(2, context=[{"x": 1}, {"x": "a"}])
    with pytest.raises(ValueError, match="context has 1 entries: give 2"):
        selector.select_many(2, context=[{"x": 1}])
    with pytest.raises(ValueError, match="leaves no operator"):
        selector.select([], context={"x": 1})
    assert selector.to_json() == before


def test_asking_about_a_context_changes_nothing():
    selector = told(["a", "b"])
    before = selector.to_json()
    assert sum(selector.probabilities(context={"x": "new", "y": 2}).values()) == pytest.approx(1)
    repr(selector.summary())
    assert selector.to_json() == before


def test_a_late_answer_teaches_the_context_of_its_choice():
    selector = Selector(2, seed=1)
    for _ in range(15):
        sides = ["left"] * 10 + ["right"] * 10
        choices = selector.select_many(20, context=[{"side": side} for side in sides])
        selector.discard(selector.select(context={"side": "neither"}))
        for choice, side in reversed(list(zip(choices, sides, strict=True))):
            selector.update(choice, choice.index == (side == "right"))
    assert selector.probabilities(context={"side": "left"})["0"] > 0.9
    assert selector.probabilities(context={"side": "right"})["1"] > 0.9


def test_a_ticket_keeps_its_context_when_features_and_parameters_are_added():
    selector = Selector(2, seed=1)
    waiting = [(selector.select(context={"side": "ab"[n % 2]}), n % 2) for n in range(80)]
    selector.add(tunable("wide", x=Real(0, 1), y=Real(0, 1)))
    selector.discard(selector.select(context={"other": 1.5}))
    selector.remove("wide")
    for choice, side in waiting:
        selector.update(choice, choice.index == side)
    assert selector.probabilities(context={"side": "b"})["1"] > 0.8
    assert selector.probabilities(context={"side": "a"})["0"] > 0.8


def test_endless_labels_take_bounded_room_and_spare_the_common_ones():
    selector, sizes = Selector(2, seed=1), []
    for step in range(6001):
        label = f"job {step}" if step % 3 == 2 else "ab"[step % 3]
        choice = selector.select(context={"x": label})
        selector.update(choice, label == "ab"[choice.index])
        sizes += [len(selector.to_json())] if step in (1000, 6000) else []
    assert sizes[1] < 1.3 * sizes[0]
    assert len(groups(selector, "x")) == 64
    assert selector.probabilities(context={"x": "b"})["1"] > 0.9
    assert selector.probabilities(context={"x": "a"})["0"] > 0.9


def test_answers_for_a_dropped_label_do_not_teach_the_label_that_took_its_place():
    selector = told([f"common {n % 63}" for n in range(63 * 50)])
    late = selector.select_many(40, context={"x": "old"})
    for number in range(2000):
        selector.discard(selector.select(context={"x": f"new {number}"}))
    selector.update(selector.select(context={"x": groups(selector, "x")[-1]["label"]}), 0)
    selector.update_many(late, [choice.index for choice in late])
    ((_, gains, _),) = selector._kernel.state.tallies()
    assert selector.summary().rows()[1]["successes"] > 10
    assert not gains[:, 63].any()


@pytest.mark.parametrize("policy", exported().values(), ids=exported().keys())
def test_other_policies_run_as_without_and_adaptive_ones_warn_once(policy):
    def run(prior, context):
        selector, picks = Selector(4, policy, seed=1, prior=prior), []
        for step in range(30):
            choice = selector.select(context=context and {"step": step, f"f{step % 2}": "a"})
            selector.update(choice, choice.index % 2, fitness=step)
            picks.append(choice.index)
        return selector.uses_context, picks

    with warnings.catch_warnings(record=True, action="always") as caught:
        uses_context, picks = run({"0": 9, "1": 1}, True)
    assert uses_context == (type(policy).__name__ == "Auto")
    assert (picks == run(None, None)[1]) != uses_context
    messages = [str(warning.message).partition(" makes no use of a ")[2][:5] for warning in caught]
    assert messages == (["prior", "conte"] if policy.adapts and not uses_context else [])


def test_a_warning_that_is_an_error_changes_nothing():
    selector = Selector(2, UCB1(), seed=1)
    before = selector.to_json()
    with warnings.catch_warnings(action="error"), pytest.raises(RuntimeWarning, match="use Auto"):
        selector.select(context={"x": 1})
    assert selector.to_json() == before


OPERATORS = ["plain", tunable("tuned", x=Real(0, 1), kind=Categorical(list("abc"))), "other"]
amounts = st.sampled_from([0, 0, 5e-324, 1e-9, 1, 1, 1e9, 1.7e308])
contexts = st.fixed_dictionaries(
    {}, optional={"label": st.sampled_from("abc"), "number": st.floats(allow_nan=False)}
)


@given(st.lists(st.tuples(contexts, amounts, amounts), min_size=1, max_size=25))
def test_any_run_stays_sound_as_a_copy_and_as_a_prior(steps):
    def go_on(selector):
        picks = []
        for context, reward, cost in steps:
            picks += selector.select_many(2, context=context)
            selector.update(selector.pending_choices()[0], reward, cost)
            odds = selector._kernel.state.weight.array
            assert np.isfinite(odds).all()
            assert odds.min() > 0
        return [(choice.name, choice.params) for choice in picks]

    go_on(first := Selector(OPERATORS, seed=1))
    go_on(second := Selector(OPERATORS, seed=2, prior=first.to_json()))
    copies = [copy.deepcopy(second), pickle.loads(pickle.dumps(second))]
    copies.append(Selector.from_json(second.to_json(), OPERATORS))
    expected = go_on(second)
    assert [go_on(each) for each in copies] == [expected] * 3
    assert "operator" in repr(second.summary())


def test_new_labels_that_recur_replace_old_ones_and_not_each_other():
    selector = told([f"old {n % 70}" for n in range(3000)] + [f"new {n % 12}" for n in range(2400)])
    uses = [row["uses"] for row in groups(selector, "x") if row["label"].startswith("new")]
    assert len(uses) == 12
    assert min(uses) > 120


def test_rare_values_of_a_count_have_groups_of_their_own():
    rows = groups(told(([0] * 30 + [1, 2]) * 20), "x")
    assert [(row["low"], row["high"]) for row in rows] == [(0, 0), (1, 1), (2, 2)]


def test_the_summary_says_that_a_quantity_moved_one_way():
    assert "only rises or falls" in told(range(300)).summary().feature_table()


def test_too_many_operators_for_so_many_groups_are_refused_and_nothing_changes():
    selector = Selector(20_000)
    with pytest.raises(ValueError, match="20,000 operators and values, in 2,048 groups"):
        selector.select(context={f"f{n}": "label" for n in range(32)})
    assert selector.pending == 0
    assert selector.select(context={"f0": 0.5})  # It did not even note that f0 had labels.
