# cython: infer_types=True
"""Reads the two objectives that are given to `report`, and says which is better by how much."""

from typing import Any

import cython
from cython.cimports.libc.math import INFINITY, fabs, isfinite
from cython.cimports.opselect.core.arguments import as_float
from cython.cimports.opselect.rewards.outcome import UNKNOWN, Outcome
from numpy import bool_, floating

MOST_LEVELS = 16  # As in the struct.
# Objectives that agree this closely differ by rounding alone, as sums taken in another order do.
ROUNDING = cython.declare(cython.double, 4e-15)


def read(outcome: Any, before: Any, after: Any, sign: float, accepted: Any) -> cython.void:
    """Fill the struct `Outcome` of outcome.pxd. `sign` is -1 to maximise."""
    outcome.accepted = as_verdict(accepted)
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


def read_floats(
    outcome: Any, before: Any, after: Any, drops: Any, levels: cython.int, sign: float
) -> cython.void:
    """The same for compiled callers, who give an array for each objective, and no verdict.

    `drops` is NULL, or for each level before less after if both are integers, else NaN.
    """
    old_failed: cython.bint = False
    new_failed: cython.bint = False
    for level in range(levels):
        old_failed |= not isfinite(before[level])
        new_failed |= not isfinite(after[level])
    outcome.levels, outcome.gain = levels, 0.0
    for level in range(levels):
        old: float = INFINITY if old_failed else sign * before[level]
        set_level(outcome, level, old, INFINITY if new_failed else sign * after[level])
    # Between large whole numbers, floats round a gain away, or count it as rounding.
    for level in range(outcome.level + 1 if drops and not (old_failed or new_failed) else 0):
        if fabs(drops[level]) > 0.0:
            outcome.level, outcome.gain = level, sign * drops[level]
            return


def as_verdict(accepted: Any) -> cython.int:
    if accepted is None:
        return UNKNOWN
    if accepted is True or accepted is False:
        return accepted is True
    if isinstance(accepted, bool_) or (hasattr(accepted, "__index__") and accepted in (0, 1)):
        return 1 if accepted else 0
    raise TypeError(
        f"accepted must be True or False, not {accepted!r}: "
        "say whether the search goes on from the child, or leave it out"
    )


@cython.cfunc
def entries(value: Any, other: Any) -> tuple[Any, ...]:
    """Of an objective that is compared with `other`. A NaN or an infinity fails them all."""
    given = tuple(value) if isinstance(value, tuple) else (value,)
    for entry in given:
        if isinstance(entry, (float, floating)) and not isfinite(entry):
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
        if differ(old, new):
            outcome.gain = old - new


@cython.cfunc
def objective(value: Any, sign: float, name: str) -> float:
    """The value to minimise. Any infinity is infeasible and NaN a failure: both are the worst."""
    try:
        number: float = as_float(value)
    except TypeError:
        raise TypeError(
            f"{name} must be an objective, not {value!r}: give a number, or a tuple of numbers "
            "that are compared in order; for several objectives, give Solutions to report_many"
        ) from None
    return sign * number if isfinite(number) else INFINITY


def is_same(one: cython.p_double, other: cython.p_double, levels: cython.int) -> cython.bint:
    for level in range(levels):  # noqa: SIM110, since a generator would need the interpreter
        if differ(one[level], other[level]):
            return False
    return True


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def differ(one: float, other: float) -> cython.bint:
    return one != other and not fabs(one - other) <= ROUNDING * min(fabs(one), fabs(other))
