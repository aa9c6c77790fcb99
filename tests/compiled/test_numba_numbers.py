"""Under Numba, a number means what it does in Python, and what is no number is refused."""

import numba
import numpy as np
import pytest

from opselect import Selector

BIG = 3 * 10**14


@numba.njit
def report(selector, before, after, goal):
    selector.report(selector.select(), before, after, goal=goal)


@pytest.mark.parametrize(
    ("before", "after", "goal", "gain"),
    [
        (BIG + 1, BIG, "min", 1),
        (BIG + 1, BIG, "max", 0),
        (2**62, 2**62 + 3, "max", 3),
        (2**62, 2**62, "min", 0),
        (2**63 - 1, -(2**63) + 1, "min", 2.0**64),
        (np.uint64(2**64 - 1), np.uint64(2**64 - 3), "min", 2),
        (np.uint64(2**64 - 3), np.uint64(2**64 - 1), "min", 0),
        (BIG + 1, float(BIG), "min", 0),  # A float may have been rounded.
        ((2**60 + 7, 1.0), (2**60, 5.0), "min", 7),
        ((2**60, 5.0), (2**60 + 7, 1.0), "min", 0),
        ((2**60, 5.0), (2**60, 1.0), "min", 4),
        ((2**60 + 7, 1.0), (2**60, np.nan), "min", 0),
        (np.array(BIG + 2), np.array(BIG), "min", 2),
    ],
)
def test_a_gain_is_the_one_in_python(before, after, goal, gain):
    compiled = Selector(1, seed=1)
    plain = Selector.from_json(compiled.to_json(), 1)
    report(compiled, before, after, goal)
    report.py_func(plain, before, after, goal)
    assert compiled.summary().rows()[0]["gain"] == gain
    assert compiled.to_json() == plain.to_json()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda s, x: s.report(s.select(), x, x), r"before cannot be array.*\(x\[0\], x\[1\]\)"),
        (lambda s, x: s.report(s.select(), (0, 1), (0, x)), "after cannot be array"),
        (lambda s, x: s.report(s.select(), (0, 1), 0), "two tuples of the same length"),
        (lambda s, x: s.report(s.select(), 1, 0, x), "cost cannot be array"),
        (lambda s, x: s.update(s.select(), x), "reward cannot be array"),
        (lambda s, x: s.update(s.select(), 1, x), "cost cannot be array"),
        (lambda s, x: s.update(s.select(), 1j), "reward cannot be complex"),
        (lambda s, x: s.select().params[str(len(x))], "write out the name"),
    ],
)
def test_what_is_no_number_is_refused_before_any_step(call, message):
    selector = Selector(1)
    with pytest.raises(numba.TypingError, match=message):
        numba.njit(call)(selector, np.array([0.0, 9.0]))
    assert selector.pending == 0
