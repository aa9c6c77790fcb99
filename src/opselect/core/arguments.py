# cython: infer_types=True
"""Turns what users pass into plain numbers and indices, or says what is wrong with it."""

import operator
import reprlib
from collections.abc import Iterable, Mapping
from typing import Any, SupportsIndex, TypeAlias

import cython
import numpy as np
from cython.cimports.libc.math import INFINITY, NAN
from cython.cimports.libc.string import memchr
from cython.cimports.opselect.core.state import plain_answer
from cython.cimports.opselect.core.table import Column

from opselect.core.kernel import Kernel
from opselect.support.text import closest

Allowed: TypeAlias = Iterable[str | SupportsIndex | np.bool_] | str
ARRAY = cython.declare(object, np.ndarray)
BOOLEAN = cython.declare(object, np.dtype(bool))
CURES = {
    "reward": "pass opselect.improvement(before, after), which gives 0 for a failure",
    "cost": "pass the time or work that the operator took, or leave the cost out",
}


def as_float(value: Any) -> float:
    """A whole number that is too large for a float becomes infinite."""
    try:
        number: float = value
    except OverflowError:
        number = INFINITY if value > 0 else -INFINITY
    return number


def as_amount(value: Any, name: str) -> float:
    """A valid reward or cost."""
    if type(value) is float and 0.0 <= cython.cast(cython.double, value) < INFINITY:
        return value  # The usual case, spared the set-up of `try`.
    try:
        number = as_float(value)
    except TypeError:
        raise TypeError(f"{name} must be a number, not {value!r}: {CURES[name]}") from None
    if not 0.0 <= number < INFINITY:
        raise ValueError(f"{name} must be finite and at least 0, not {number}: {CURES[name]}")
    return number


def as_fitness(fitness: Any, needed: cython.bint) -> float:
    """A valid fitness. NaN stands for none, so a failed evaluation becomes the worst there is."""
    if fitness is None:
        if needed:
            raise ValueError(
                "fitness is None, but this policy ranks by it: "
                "pass fitness=the child's objective (lower is better)"
            )
        return NAN
    try:
        number = as_float(fitness)
    except TypeError:
        raise TypeError(f"fitness must be a number, not {fitness!r}") from None
    return number if number == number else INFINITY


def as_answer(reward: Any, cost: Any, fitness: Any, needed: cython.bint) -> Any:
    """The struct `Answer` for a reward that the user gives."""
    gain: float = as_amount(reward, "reward")
    return plain_answer(gain, as_amount(cost, "cost"), as_fitness(fitness, needed))


def as_position(key: Any, positions: dict[str, int], argument: str) -> int:
    """The index of the operator that `key`, a name or an index, stands for."""
    if isinstance(key, str):
        if key not in positions:
            raise ValueError(
                f"{argument}: no operator is called {str(key)!r}; "
                f"did you mean {closest(key, positions)!r}?"
            )
        return positions[key]
    if isinstance(key, bool | np.bool_) or not hasattr(key, "__index__"):
        raise TypeError(f"{argument}: give an operator's name or index, not {key!r}")
    if not 0 <= operator.index(key) < len(positions):
        raise ValueError(f"{argument}: an index must be from 0 to {len(positions) - 1}, not {key}")
    return operator.index(key)


def as_positions(params: Any, members: Any, item: Any) -> Column:
    """The position of each of an operator's parameters in `params`; NaN for one left out."""
    given = {} if params is None else params
    if not isinstance(given, Mapping):
        raise TypeError(f"params must map the names of parameters to values, not {params!r}")
    names = [member.name for member in members]
    if unknown := [name for name in given if name not in names]:
        raise ValueError(f"params: the operator's ranges are {names}, so leave out {unknown}")
    positions: Column = Column(len(names))
    positions.values[:] = [
        each.position(given[each.name], item) if each.name in given else NAN for each in members
    ]
    return positions


def as_mask(allowed: Any, positions: Any, kernel: Kernel) -> Any:
    """One byte for each row of the kernel's state: 1 if that operator is allowed."""
    flags: bytearray
    if type(allowed) is ARRAY and allowed.dtype is BOOLEAN and allowed.ndim == 1:
        flags = bytearray(allowed.tobytes())
    else:
        flags = as_flags(allowed, positions)
    if len(flags) != len(positions):
        raise ValueError(
            f"allowed is a mask of length {len(flags)}: give {len(positions)} booleans, "
            "one for each operator, removed ones included"
        )
    if kernel.in_order and memchr(cython.cast(cython.p_uchar, flags), 1, len(flags)):
        return flags
    mask: bytearray = bytearray(kernel.state.size)
    by_row = cython.cast(cython.p_uchar, mask)
    row: cython.Py_ssize_t
    found: cython.int = 0
    for row in range(len(mask)):
        index: cython.Py_ssize_t = kernel.indices[row]
        by_row[row] = flags[index] != 0
        found |= by_row[row]
    if not found:
        raise ValueError(
            f"allowed={reprlib.repr(allowed)} leaves no operator to choose: "
            "allow at least one that was not removed"
        )
    return mask


@cython.cfunc
def as_flags(allowed: Any, positions: dict[str, int]) -> bytearray:
    """A byte for each index. Booleans are a mask; integers are indices, even if all are 0 or 1."""
    keys: list[Any]
    if type(allowed) is list:
        keys = allowed
    elif type(allowed) is not tuple and isinstance(allowed, Mapping):
        raise TypeError(f"allowed must list names, indices or booleans, not map them: {allowed!r}")
    else:
        keys = [allowed] if isinstance(allowed, str) else as_batch(allowed, "allowed", None)
    numpy_bool = np.bool_
    flags: bytearray
    if keys and all(type(key) is bool or type(key) is numpy_bool for key in keys):
        flags = bytearray(len(keys))
        for place in range(len(keys)):
            flags[place] = 1 if keys[place] else 0
        return flags
    flags = bytearray(len(positions))
    for key in keys:
        index = positions.get(key) if type(key) is str else key
        if type(index) is not int or not 0 <= index < len(flags):
            index = as_position(key, positions, "allowed")
        flags[index] = 1
    return flags


def as_batch(values: Any, argument: str, size: int | None) -> list[Any]:
    """`values` as a list. With a `size` they are matched to choices, so their order counts."""
    if size is not None and isinstance(values, dict | set | frozenset):
        raise TypeError(f"{argument} must be a list in the order of the choices, not {values!r}")
    try:
        iterator = iter(values)
    except TypeError:
        raise TypeError(f"{argument} must be a list or an array, not {values!r}") from None
    batch: list[Any] = values.tolist() if isinstance(values, np.ndarray) else list(iterator)
    if size is not None and len(batch) != size:
        raise ValueError(f"{argument} has {len(batch)} entries: give {size}, one for each choice")
    return batch


def as_costs(costs: Any, size: int) -> list[float]:
    """A valid cost for each of `size` choices; 1 for each if there are none."""
    given = [1.0] * size if costs is None else as_batch(costs, "costs", size)
    return [as_amount(cost, "cost") for cost in given]
