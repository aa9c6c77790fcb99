"""A table of floats with a row for each operator: all that a rule may remember.

A subclass names what it keeps, and the table allocates, clears, regrows and saves it:

    columns    a float for each operator, or several where `widths` says so
    buffers    arrays that all operators share
    scalars    float attributes
    parts      attributes that hold another table, or None

Plain-Python subclasses find columns and buffers as NumPy arrays under their names. Compiled ones
declare a public `Column` of that name and index its `data`.
"""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

import cython
import numpy as np
from cython.cimports.libc.string import memset


def address(array: Any) -> cython.size_t:
    """Where the first element of a contiguous NumPy array is. The caller keeps the array alive."""
    if not array.flags.c_contiguous:
        raise ValueError("the array must be contiguous: pass numpy.ascontiguousarray(array)")
    return cython.cast(cython.size_t, array.ctypes.data)


class Column:
    """Floats that start at 0: `array` for Python, `data` for compiled code."""

    def __init__(self, shape: Any) -> None:
        self.array = np.zeros(shape)
        self.length = self.array.size
        self.data = cython.cast(cython.p_double, address(self.array))


class Table:
    columns: ClassVar[tuple[str, ...]] = ()
    scalars: ClassVar[tuple[str, ...]] = ()
    parts: ClassVar[tuple[str, ...]] = ()

    def configure(self) -> None:
        """Take in parameters, now that `size` is known; `ValueError` if they do not suit it."""

    def widths(self) -> Mapping[str, int]:
        """The columns that hold several floats for each operator, and how many."""
        return {}

    def buffers(self) -> Mapping[str, int]:
        """The arrays that all operators share, and their lengths."""
        return {}

    def start(self, row: cython.Py_ssize_t) -> cython.void:
        """Fill in a new row, which is all zeros."""

    def allocate(self, size: cython.Py_ssize_t) -> None:
        """Make room for `size` operators. `clear`, `inherit` or `restore` comes next."""
        self.size: int = size
        self.configure()
        self.stored: dict[str, Column] = {}
        self.scalar_names = tuple(self.scalars)
        widths = self.widths()
        shapes = {name: (size, widths[name]) if name in widths else size for name in self.columns}
        for name, shape in {**shapes, **self.buffers()}.items():
            column = self.keep(name, shape)
            compiled = hasattr(getattr(type(self), name, None), "__objclass__")
            setattr(self, name, column if compiled else column.array)
        parts = {name: getattr(self, name) for name in self.parts}
        self.children = {name: part for name, part in parts.items() if part is not None}
        for part in self.children.values():
            part.allocate(size)

    def keep(self, name: str, shape: object) -> Column:
        column = self.stored[name] = Column(shape)
        return column

    def clear(self) -> cython.void:
        """Forget all that was learned."""
        column: Column
        part: Table
        for column in self.stored.values():
            memset(column.data, 0, column.length * cython.sizeof(cython.double))
        for name in self.scalar_names:
            setattr(self, name, 0.0)
        for part in self.children.values():
            part.clear()
        for row in range(self.size):
            self.start(row)

    def inherit(self, old: Any, kept: Sequence[int]) -> None:
        """Take over from `old`: its rows `kept` become the first rows, and the rest start new."""
        source: Table = old
        shared = self.buffers()
        for name, column in self.stored.items():
            if name in shared:
                column.array[...] = source.stored[name].array
            else:
                column.array[: len(kept)] = source.stored[name].array[list(kept)]
        for name in self.scalar_names:
            setattr(self, name, getattr(old, name))
        for name, part in self.children.items():
            part.inherit(source.children[name], kept)
        for row in range(len(kept), self.size):
            self.start(row)

    def snapshot(self) -> dict[str, Any]:
        """The whole table as floats, lists of floats and dicts."""
        return {
            **{name: column.array.ravel().tolist() for name, column in self.stored.items()},
            **{name: float(getattr(self, name)) for name in self.scalar_names},
            **{name: part.snapshot() for name, part in self.children.items()},
        }

    def restore(self, saved: Mapping[str, Any]) -> None:
        """Fill the table from a `snapshot`. A subclass checks any value that it indexes with."""
        names = {*self.stored, *self.scalar_names, *self.children}
        if set(saved) != names:
            raise ValueError(f"the saved table holds {sorted(saved)}, not {sorted(names)}")
        for name, column in self.stored.items():
            column.array[...] = np.array(saved[name], dtype=float).reshape(column.array.shape)
        for name in self.scalar_names:
            setattr(self, name, float(saved[name]))
        for name, part in self.children.items():
            part.restore(saved[name])
