"""A table of floats with a row for each operator: all that a rule may remember.

A subclass names what it keeps, and the table allocates, clears, regrows and saves it:

    columns    a float for each operator, or several where `widths` says so
    buffers    arrays that all operators share
    scalars    float attributes
    parts      attributes that hold another table, or None; only in compiled tables
    growing    wide columns that fill from the left, and are saved only as far as they have

A subclass in Python finds its columns and buffers as NumPy arrays under their names, and overrides
methods such as `configure` and `start`. A compiled subclass declares a public `Column` of each
name, indexes its `data`, and overrides `_configure` and `_start` instead. Methods with that
underscore are C functions. They check no index, and so Python cannot call them.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, ClassVar

import cython
import numpy as np
from cython.cimports.cpython.buffer import PyBUF_C_CONTIGUOUS, PyBuffer_Release, PyObject_GetBuffer
from cython.cimports.cpython.object import PyObject_GenericSetAttr
from cython.cimports.libc.string import memset

IMMUTABLE_TYPE = 1 << 8  # CPython's flag of a compiled class.


def address(array: Any) -> cython.size_t:
    """Where the first element of a contiguous NumPy array is. The caller keeps the array alive."""
    view = cython.declare(cython.Py_buffer)
    PyObject_GetBuffer(array, cython.address(view), PyBUF_C_CONTIGUOUS)
    start = cython.cast(cython.size_t, view.buf)
    PyBuffer_Release(cython.address(view))
    return start


@cython.cfunc
def compiled_bases(table: object) -> list[type]:
    """The classes of `table` that are not written in Python, nearest first."""
    return [base for base in type(table).__mro__ if base.__flags__ & IMMUTABLE_TYPE]


@cython.cfunc
def with_one_zero(array: Any) -> Any:
    """An array of objects whose zeros are all one, since a growing column is mostly zeros."""
    floats, places = np.full(len(array), 0.0, object), np.flatnonzero(array)
    floats[places] = array[places]
    return floats


class Column:
    """Floats that start at 0. Compiled code has them as the array `values`, and as `data`."""

    length: int

    def __init__(self, shape: Any) -> None:
        if self.length:
            raise RuntimeError("a column keeps its size: make a new one")
        self.values = np.zeros(shape)
        self.length, self.sealed = self.values.size, False
        self.data: cython.p_double = cython.cast(cython.p_double, address(self.values))

    @property
    def array(self) -> Any:
        """The floats, for Python. A compiled table may index with them, so it gives a copy."""
        return self.values.copy() if self.sealed else self.values.view()


class Table:
    columns: ClassVar[tuple[str, ...]] = ()
    scalars: ClassVar[tuple[str, ...]] = ()
    parts: ClassVar[tuple[str, ...]] = ()
    growing: ClassVar[tuple[str, ...]] = ()
    size: int  # 0 until the table is in use.

    def __init__(self) -> None:
        if self.size:
            raise RuntimeError(f"this {type(self).__name__} is in use: make a new one")

    def configure(self) -> None:
        """Take in parameters, now that `size` is known; `ValueError` if they do not suit it."""

    def widths(self) -> Mapping[str, int]:
        """The columns that hold several floats for each operator, and how many."""
        return {}

    def buffers(self) -> Mapping[str, int]:
        """The arrays that all operators share, and their lengths."""
        return {}

    def start(self, row: int) -> None:
        """Fill in a new row, which is all zeros."""

    def __setattr__(self, name: str, value: Any) -> None:
        if not hasattr(self, "__dict__"):
            raise AttributeError(f"{type(self).__name__} is compiled: only a selector changes it")
        if self.stored and name in self.stored and value is not getattr(self, name):
            # The table must hold the new numbers, or they would be neither saved nor regrown.
            column: Column = self.stored[name]
            if name == "tries" or isinstance(getattr(self, name), Column):  # C code points to it.
                column.values[...] = value
                return
            column = Column(column.values.shape)
            column.values[...] = value
            self.stored[name], value = column, column.array
        PyObject_GenericSetAttr(self, name, value)

    def __delattr__(self, name: str) -> None:
        if name not in getattr(self, "__dict__", ()):
            raise AttributeError(f"{name} of {type(self).__name__} cannot be deleted")
        del vars(self)[name]

    def snapshot(self) -> dict[str, Any]:
        """The whole table as floats, lists of floats and dicts."""
        arrays = {name: column.array for name, column in self.stored.items()}
        for name in self.growing:
            filled = len(np.trim_zeros(arrays[name].any(axis=0), "b"))
            arrays[name] = with_one_zero(arrays[name][:, :filled].ravel())
        saved = {name: array.ravel().tolist() for name, array in arrays.items()}
        saved |= {name: float(getattr(self, name)) for name in self.scalar_names}
        return saved | {name: part.snapshot() for name, part in self.children.items()}

    def declared(self, kind: str) -> list[str]:
        """The table's own "columns", "scalars" or "parts", after those of its compiled bases."""
        owners = [*reversed(compiled_bases(self)), self]
        names = [name for owner in owners for name in getattr(owner, kind, ())]
        return list(dict.fromkeys(names))

    def _allocate(self, size: cython.Py_ssize_t) -> cython.void:
        """Make room for `size` operators. `_clear`, `_inherit` or `_restore` comes next."""
        if self.size:
            raise ValueError(
                f"this {type(self).__name__} was used before: start() must return a new one"
            )
        base = compiled_bases(self)[0]
        if base is not type(self) and base.__name__ not in ("State", "CreditState"):
            raise TypeError(f"{base.__name__} is compiled: extend State or CreditState instead")
        self.size = size
        self.stored: dict[str, Column] = {}
        self.in_python: bool = hasattr(self, "__dict__")
        self._configure()
        widths, buffers, columns = self.widths(), self.buffers(), self.declared("columns")
        if min(widths.values(), default=1) < 1 or not set(buffers).isdisjoint(columns):
            raise ValueError("a width must be at least 1, and no buffer may have a column's name")
        shapes = {name: (size, widths[name]) if name in widths else size for name in columns}
        for name, shape in {**shapes, **buffers}.items():
            column: Column = Column(shape)
            self.stored[name], column.sealed = column, not self.in_python
            declared_in_c = hasattr(getattr(type(self), name, None), "__objclass__")
            PyObject_GenericSetAttr(self, name, column if declared_in_c else column.array)
        self.scalar_names: tuple[str, ...] = tuple(self.declared("scalars"))
        parts = {name: getattr(self, name) for name in self.declared("parts")}
        if parts and base is not type(self):
            raise TypeError("only a compiled table has parts: use columns, buffers and scalars")
        self.children: dict[str, Table] = {k: part for k, part in parts.items() if part is not None}
        part: Table
        for part in self.children.values():
            part._allocate(size)

    def _attach(self, name: str, part: Table) -> cython.void:
        """Take on a part that only some tables of this class have. It starts cleared."""
        part._allocate(self.size)
        part._clear()
        self.children[name] = part

    def _configure(self) -> cython.void:
        self.configure()

    def _start(self, row: cython.Py_ssize_t) -> cython.void:
        if self.in_python:
            self.start(row)

    def _clear(self) -> cython.void:
        """Forget all that was learned."""
        column: Column
        part: Table
        for column in self.stored.values():
            memset(column.data, 0, column.length * cython.sizeof(cython.double))
        for name in self.scalar_names:
            PyObject_GenericSetAttr(self, name, 0.0)
        for part in self.children.values():
            part._clear()
        for row in range(self.size):
            self._start(row)

    def _inherit(self, old: Table, kept: Any) -> cython.void:
        """Take over from `old`. Its rows in the array `kept` come first, and the rest start new."""
        column: Column
        part: Table
        if not self.in_python and type(old) is not type(self):
            raise TypeError("start() must return the same kind of state each time")
        buffers = self.buffers()
        for name, column in self.stored.items():
            before = cython.cast(Column, old.stored[name]).values
            if name in buffers:
                column.values[...] = before
            else:
                column.values[: len(kept)] = before[kept]
        for name in self.scalar_names:
            PyObject_GenericSetAttr(self, name, getattr(old, name))
        for name, part in self.children.items():
            part._inherit(old.children[name], kept)
        for row in range(len(kept), self.size):
            self._start(row)

    def _restore(self, saved: Any) -> cython.void:
        """Fill the table from a `snapshot`. A subclass checks any value that it indexes with."""
        column: Column
        part: Table
        names = {*self.stored, *self.scalar_names, *self.children}
        if set(saved) != names:
            raise ValueError(f"the saved table holds {sorted(saved)}, not {sorted(names)}")
        for name, column in self.stored.items():
            values = np.array(saved[name], dtype=float)
            if name in self.growing:
                column.values[:, : values.size // self.size] = values.reshape(self.size, -1)
            else:
                column.values[...] = values.reshape(column.values.shape)
        for name in self.scalar_names:
            PyObject_GenericSetAttr(self, name, float(saved[name]))
        for name, part in self.children.items():
            part._restore(saved[name])
