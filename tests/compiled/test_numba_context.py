"""A context under Numba does what it does in Python."""

import enum
import math
import warnings
from typing import NamedTuple

import numba
import numpy as np
import pytest
from numba.experimental import jitclass

from opselect import Real, Selector, tunable

OPERATORS = ["plain", tunable("tuned", step=Real(0, 1)), "last"]


class Phase(enum.IntEnum):
    EARLY = 3
    LATE = 1


class Known(NamedTuple):
    left: float
    size: object


def pair(policy=None, prior=None):
    first = Selector(OPERATORS, policy, seed=1, prior=prior)
    return first, Selector.from_json(first.to_json(), OPERATORS)


@numba.njit(nogil=True)
def search(selector, labels, steps):
    allowed, feasible, drawn = np.array([True, True, False]), True, np.zeros(steps)
    for step in range(steps):
        if step % 7 == 6:
            choice = selector.select(context={})
        elif step < 20 or step % 2:  # Numba would make this bool a float.
            left = 1 - step / steps
            choice = selector.select(
                context={"part left": left if step else 2.0, "feasible": feasible}
            )
        else:
            phase = Phase.LATE if step % 3 else Phase.EARLY
            label = labels[step * step % len(labels)][1:]
            context = {"größe": step % 9, "phase": phase, "after": label, "feasible": feasible}
            choice = selector.select(allowed, context=context)
        drawn[step] = choice.params["step"] if choice.index == 1 else -choice.index
        selector.update(choice, abs(drawn[step]) if feasible == (choice.index == 1) else 0.0)
        feasible = step % 5 < 2
    return drawn


@pytest.mark.parametrize("policy", ["auto", "uniform"])
@pytest.mark.parametrize("labels", [0, 200])
def test_a_seed_gives_the_same_run_as_in_python_with_a_prior_too(policy, labels):
    texts = [" ", " a", "€a", " é", " €", " 🙂", " a\0b", *[f" {n}" for n in range(labels + 4)]]
    prior = None
    for _ in range(2):
        compiled, plain = pair(policy, prior)
        drawn = search(compiled, numba.typed.List(texts), 900)
        assert drawn.tolist() == search.py_func(plain, texts, 900).tolist()
        assert compiled.to_json() == plain.to_json()
        prior = compiled
    shown = {row["feature"] for row in compiled.summary().features()}
    assert policy != "auto" or shown == {"part left", "feasible", "größe", "phase", "after"}


@numba.njit
def choose(selector, context):
    return selector.select(context=context).index


@pytest.mark.parametrize(
    ("earlier", "size", "error", "message"),
    [
        ({"size": 1, "left": 1}, math.nan, ValueError, "'size' is NaN"),
        ({"size": 1}, math.nan, ValueError, "'size' is NaN"),
        ({"size": "big", "left": 1}, 2.0, TypeError, "'size' was a label"),
        ({"size": 1, "left": 1}, "big", TypeError, "'size' was a quantity"),
        ({str(n): n for n in range(31)}, 2.0, ValueError, "'size' is one feature more"),
    ],
)
def test_a_bad_context_raises_the_error_of_python_and_changes_nothing(
    earlier, size, error, message
):
    selector = Selector(2)
    selector.select(context=earlier)
    before = selector.to_json()
    for call in (choose, choose.py_func):
        with pytest.raises(error, match=message):
            call(selector, Known(0.5, size))
    assert selector.to_json() == before


def test_a_policy_that_ignores_it_warns_once_and_a_filter_can_raise():
    selector = Selector(2, "ucb1")
    with warnings.catch_warnings(action="error"), pytest.raises(RuntimeWarning, match="use Auto"):
        choose(selector, Known(0.5, 1.0))
    with pytest.warns(RuntimeWarning, match="makes no use of a context") as caught:
        choose(selector, Known(0.5, 1.0)), choose(selector, Known(0.5, 1.0))
    assert ([each.filename for each in caught], selector.pending) == ([__file__], 2)


def test_a_dict_with_another_use_and_a_value_of_another_type_are_refused():
    @numba.njit
    def changing(selector):
        context = {"left": 0.5}
        context["feasible"] = True
        selector.select(context=context)

    with pytest.raises(numba.TypingError, match="written out and has no other use"):
        changing(Selector(2))
    with pytest.raises(numba.TypingError, match="a feature cannot be complex128"):
        choose(Selector(2), Known(0.5, 1j))


def test_the_select_of_another_class_keeps_its_dict():
    @jitclass([])
    class Other:
        def __init__(self):
            pass

        def select(self, context):
            return context["x"]

    assert numba.njit(lambda other: other.select(context={"x": 2}))(Other()) == 2


def test_threads_meet_features_in_turn_and_their_error_is_that_of_python():
    @numba.njit(parallel=True)
    def spread(selector, sizes):
        for step in numba.prange(len(sizes)):
            choice = selector.select(context={"size": sizes[step], "odd": step % 2 == 1})
            selector.update(choice, choice.index)
            selector.discard(selector.select(context={"size": 0.5, "odd": True}))

    spread(selector := Selector(2), sizes := np.arange(2000.0))
    assert sum(row["uses"] for row in selector.summary().features()) == 4 * 2000
    sizes[-1] = np.nan
    with pytest.raises(ValueError, match="'size' is NaN"):
        spread(selector, sizes)
