# cython: infer_types=True
"""Reads the two objectives that are given to `report`, and says which is better by how much."""

from typing import Any

import cython
from cython.cimports.libc.math import INFINITY, fabs, frexp, ldexp, rint

MOST_LEVELS = 16  # As in the struct.
# Objectives that agree this closely differ by rounding alone, as sums taken in another order do.
ROUNDING = cython.declare(cython.double, 4e-15)


def read(outcome: Any, before: Any, after: Any, sign: float) -> cython.void:
    """Fill the struct `Outcome` of outcome.pxd. `sign` is -1 to maximise."""
    if isinstance(before, tuple) or isinstance(after, tuple):
        olds = tuple(before) if isinstance(before, tuple) else (before,)
        news = tuple(after) if isinstance(after, tuple) else (after,)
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
    outcome.before_key = key(outcome.before, outcome.levels)
    outcome.after_key = key(outcome.after, outcome.levels) if outcome.gain else outcome.before_key


@cython.cfunc
def read_level(
    outcome: cython.pointer[Outcome],  # type: ignore[name-defined]  # noqa: F821
    level: cython.int,
    before: Any,
    after: Any,
    sign: float,
) -> cython.void:
    old, new = objective(before, sign, "before"), objective(after, sign, "after")
    outcome.before[level], outcome.after[level] = old, new
    if not outcome.gain:
        outcome.level = level
        if fabs(old) > 1e14 and type(before) is int and type(after) is int:
            outcome.gain = objective(before - after, sign, "before")  # Floats would round it away.
        elif old != new and not fabs(old - new) <= ROUNDING * min(fabs(old), fabs(new)):
            outcome.gain = old - new


@cython.cfunc
def objective(value: Any, sign: float, name: str) -> float:
    """The value to minimise. NaN stands for a failed evaluation, which is as bad as can be."""
    try:
        number: float = value
    except TypeError:
        raise TypeError(
            f"{name} must be an objective, not {value!r}: give a number, or a tuple of numbers "
            "that are compared in order; for several objectives, give Solutions to report_many"
        ) from None
    except OverflowError:
        number = INFINITY if value > 0 else -INFINITY
    return sign * number if number == number else INFINITY


@cython.cfunc
@cython.exceptval(check=False)
def key(values: cython.p_double, levels: cython.int) -> float:
    """One finite number that stands for an objective, rounded to about twelve digits."""
    mixed: float = 0.0
    for level in range(levels):
        mixed = mixed * 2.718281828459045 + min(max(values[level], -1e290), 1e290)
    exponent: cython.int = 0
    fraction: float = frexp(mixed, cython.address(exponent))
    return ldexp(rint(fraction * 1099511627776.0), exponent - 40)


def is_better(one: cython.p_double, other: cython.p_double, levels: cython.int) -> cython.bint:
    for level in range(levels):
        if fabs(one[level] - other[level]) > ROUNDING * min(fabs(one[level]), fabs(other[level])):
            return one[level] < other[level]
    return False
