import enum
import itertools
from functools import partial
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from opselect import Selector, Uniform


class Move(enum.Enum):
    SWAP = 1
    FLIP = 2


class Shake:
    pass


@pytest.mark.parametrize(
    ("operators", "names"),
    [
        (2, ["0", "1"]),
        (np.int64(2), ["0", "1"]),
        ({"b": 1, np.str_("a"): 2}, ["b", "a"]),
        ({"b": 1, "a": 2}.keys(), ["b", "a"]),
        ([min, max, min], ["min", "max", "min#2"]),
        (["a", "a", "a#2"], ["a", "a#3", "a#2"]),
        ([lambda: 0, lambda: 1], ["<lambda>", "<lambda>#2"]),
        (np.array([0.5, 2.0]), ["0.5", "2.0"]),
        (Move, ["SWAP", "FLIP"]),
        ([(min, max), Shake(), SimpleNamespace(name="kick")], ["min+max", "Shake", "kick"]),
        ([partial(round, ndigits=2), partial(pow, 3)], ["round(ndigits=2)", "pow(3)"]),
        (iter("ab"), ["a", "b"]),
    ],
)
def test_names_are_derived(operators, names):
    derived = Selector(operators, Uniform()).names
    assert list(derived) == names
    assert {type(name) for name in derived} == {str}


@given(st.lists(st.sampled_from(["a", "a#2", "a#3", "a#2#2", "b", ""]), min_size=1))
def test_no_operator_is_lost_to_an_equal_name(words):
    selector = Selector(words, Uniform())
    assert list(selector.operators.values()) == words
    assert set(words) <= set(selector.names)


@pytest.mark.parametrize(
    ("operators", "error", "message"),
    [
        (0, ValueError, "at least one operator, not 0"),
        ([], ValueError, "at least one operator"),
        (10**12, ValueError, r"at most 100,000.*spawn\(\)"),
        (itertools.count(), ValueError, "at most 100,000"),
        ({1: min}, TypeError, "name must be a string, not 1"),
        ({"a", "b"}, TypeError, "a list, a dict or a count"),
        ("swap", TypeError, "not 'swap'"),
        (min, TypeError, "a list, a dict or a count"),
        (True, TypeError, "not True"),
        (2.0, TypeError, "not 2.0"),
    ],
)
def test_bad_operators_are_refused(operators, error, message):
    with pytest.raises(error, match=message):
        Selector(operators)


def test_the_limit_itself_works_with_equal_names():
    selector = Selector([min] * 100_000, Uniform())
    assert selector.select([99_999]).name == "min#100000"
    with pytest.raises(ValueError, match="at most 100,000"):
        selector.add(max)
