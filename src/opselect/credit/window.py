"""The last W outcomes of all operators together, with each operator's count and sum.

Nothing is ever subtracted from a sum, so a huge reward leaves no residue. Instead, when a lap of
the ring ends, each entry notes the sum of its operator's `later` entries. An operator's total is
its sum in the current `lap` plus the `rest` of the lap before.
"""

from collections.abc import Mapping
from typing import Any

import cython
import numpy as np
from cython.cimports.opselect.core.table import add_at

from opselect.core.table import Column, Table


class Window(Table):
    columns = ("count", "lap", "rest")
    scalars = ("position", "held")
    count: Column
    lap: Column
    rest: Column
    owners: Column
    values: Column
    later: Column

    def __init__(self, length: int, sums: bool = True) -> None:
        Table.__init__(self)
        self.length, self.sums = max(length, 1), sums
        self.position = self.held = 0.0

    def buffers(self) -> Mapping[str, int]:
        return dict.fromkeys(("owners", "values", "later"), self.length)

    def push(self, row: cython.Py_ssize_t, value: float) -> cython.void:
        """Add an entry. In a full window it replaces the oldest, which is at `position`."""
        place: cython.Py_ssize_t = cython.cast(cython.Py_ssize_t, self.position)
        owner: cython.Py_ssize_t
        if self.held == self.length:
            owner = cython.cast(cython.Py_ssize_t, self.owners.data[place])
            add_at(self.count, owner, -1.0)
            self.rest.data[owner] = self.later.data[place]
        else:
            self.held += 1.0
        self.owners.data[place], self.values.data[place] = row, value
        add_at(self.count, row, 1.0)
        self.position = place + 1 if place + 1 < self.length else 0
        if self.sums:
            add_at(self.lap, row, value)
            if self.position == 0.0:
                for place in range(self.length - 1, -1, -1):
                    owner = cython.cast(cython.Py_ssize_t, self.owners.data[place])
                    self.later.data[place] = self.rest.data[owner]
                    add_at(self.rest, owner, self.values.data[place])
                    self.lap.data[owner] = 0.0

    def total(self, row: cython.Py_ssize_t) -> float:
        return self.lap.data[row] + self.rest.data[row]

    def _inherit(self, old: Table, kept: Any) -> cython.void:
        """Replay the entries of the operators that stay: rows and the length may have changed."""
        source = cython.cast(Window, old)
        rows = {before: after for after, before in enumerate(kept.tolist())}
        for place in np.roll(np.arange(int(source.held)), -int(source.position)).tolist():
            owner = int(source.owners.data[place])
            if owner in rows:
                self.push(rows[owner], source.values.data[place])

    def _restore(self, saved: Any) -> cython.void:
        Table._restore(self, saved)
        if not (
            0 <= self.position < self.length
            and self.position == int(self.position)
            and self.held in (self.position, self.length)
            and np.isin(self.owners.array, np.arange(self.size)).all()
            and not np.isnan(self.values.array).any()
        ):
            raise ValueError("the window's entries do not add up")
