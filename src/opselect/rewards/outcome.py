# cython: infer_types=True
"""Reads the two objectives that are given to `report`, and says which is better by how much."""

from typing import Any

import cython
from cython.cimports.libc.math import INFINITY, fabs, frexp, rint
from cython.cimports.opselect.core.arguments import as_float
from cython.cimports.opselect.rewards.outcome import Outcome
from numpy import floating

MOST_LEVELS = 16  # As in the struct.
# Objectives that agree this closely differ by rounding alone, as sums taken in another order do.
ROUNDING = cython.declare(cython.double, 4e-15)
WHOLE = cython.declare(cython.double, 2.0**53)  # This makes a whole number of a float's digits.


def read(outcome: Any, before: Any, after: Any, sign: float) -> cython.void:
    """Fill the struct `Outcome` of outcome.pxd. `sign` is -1 to maximise."""
    if isinstance(before, tuple) or isinstance(after, tuple):
        olds, news = entries(before, after), entries(after, before)
        if not 0 < len(olds) == len(news) <= MOST_LEVELS:
            raise ValueError(
                f"before is {before!r} and after is {after!r}: give two numbers, or two tuples of "
                f"the same length, from 1 to {MOST_LEVELS}, such as (hard, soft)"
            )
        outcome.levels, outcome.gain = len(olds), 0.0
        for level in range(outcome.levels):
            read_level(outcome, level, olds[level], news[level], sign)
    else:
        outcome.levels, outcome.gain = 1, 0.0
        read_level(outcome, 0, before, after, sign)
    add_keys(outcome)


def read_floats(
    outcome: Any, before: Any, after: Any, levels: cython.int, sign: float
) -> cython.void:
    """The same for compiled callers, who give an array for each objective."""
    old_failed: cython.bint = False
    new_failed: cython.bint = False
    for level in range(levels):
        old_failed |= before[level] != before[level]
        new_failed |= after[level] != after[level]
    outcome.levels, outcome.gain = levels, 0.0
    for level in range(levels):
        old: float = INFINITY if old_failed else sign * before[level]
        set_level(outcome, level, old, INFINITY if new_failed else sign * after[level])
    add_keys(outcome)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def add_keys(outcome: cython.pointer[Outcome]) -> cython.void:
    outcome.before_key = key(outcome.before, outcome.levels)
    outcome.after_key = key(outcome.after, outcome.levels) if outcome.gain else outcome.before_key


@cython.cfunc
def entries(value: Any, other: Any) -> tuple[Any, ...]:
    """Of an objective that is compared with `other`. A NaN, alone or in a tuple, fails them all."""
    given = tuple(value) if isinstance(value, tuple) else (value,)
    for entry in given:
        if isinstance(entry, (float, floating)) and entry != entry:
            return (entry,) * len(value if isinstance(value, tuple) else other)
    return given


@cython.cfunc
def read_level(
    outcome: cython.pointer[Outcome],
    level: cython.int,
    before: Any,
    after: Any,
    sign: float,
) -> cython.void:
    old, new = objective(before, sign, "before"), objective(after, sign, "after")
    decides: cython.bint = not outcome.gain
    set_level(outcome, level, old, new)
    # Between large whole numbers, floats would round a gain away.
    if (
        decides
        and fabs(old) > 1e14
        and hasattr(before, "__index__")
        and hasattr(after, "__index__")
    ):
        outcome.gain = objective(int(before) - int(after), sign, "before")


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def set_level(
    outcome: cython.pointer[Outcome], level: cython.int, old: float, new: float
) -> cython.void:
    outcome.before[level], outcome.after[level] = old, new
    if not outcome.gain:
        outcome.level = level
        if old != new and not fabs(old - new) <= ROUNDING * min(fabs(old), fabs(new)):
            outcome.gain = old - new


@cython.cfunc
def objective(value: Any, sign: float, name: str) -> float:
    """The value to minimise. NaN stands for a failed evaluation, which is as bad as can be."""
    try:
        number: float = as_float(value)
    except TypeError:
        raise TypeError(
            f"{name} must be an objective, not {value!r}: give a number, or a tuple of numbers "
            "that are compared in order; for several objectives, give Solutions to report_many"
        ) from None
    return sign * number if number == number else INFINITY


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def key(values: cython.p_double, levels: cython.int) -> float:
    """A whole number above 0 that stands for an objective. Fractions are rounded to 13 digits."""
    golden: cython.ulonglong = 0x9E3779B97F4A7C15
    mixed: cython.ulonglong = 0
    exponent: cython.int = 0
    for level in range(levels):
        value: float = min(max(values[level], -1e308), 1e308)
        digits: float = WHOLE * frexp(value, cython.address(exponent))
        if value != rint(value):
            digits = 1024.0 * rint(digits / 1024.0)
            if fabs(digits) == WHOLE:  # It was rounded up to the next power of 2.
                digits, exponent = 0.5 * digits, exponent + 1
        mixed = (mixed + cython.cast(cython.longlong, digits)) * golden
        mixed = ((mixed ^ mixed >> 32) + exponent) * golden
    return 1.0 + (mixed >> 12)


def is_better(one: cython.p_double, other: cython.p_double, levels: cython.int) -> cython.bint:
    for level in range(levels):
        if fabs(one[level] - other[level]) > ROUNDING * min(fabs(one[level]), fabs(other[level])):
            return one[level] < other[level]
    return False
