# cython: infer_types=True
"""Each operator's failures, successes and gains over some stretch of the run."""

from __future__ import annotations

import cython
from cython.cimports.opselect.core.table import add_at, flushed

from opselect.core.table import Column, Table


class Tally(Table):
    columns = ("failures", "successes", "gains")
    failures: Column
    successes: Column
    gains: Column

    def add_success(self, row: cython.Py_ssize_t, gain: float) -> cython.void:
        add_at(self.successes, row, 1.0)
        add_at(self.gains, row, gain)

    def take(self, other: Tally, weight: float) -> cython.void:
        """Become `other`, which may be this tally itself, with each outcome counted `weight`."""
        for row in range(self.size):
            successes: float = flushed(weight * other.successes.data[row])
            self.failures.data[row] = flushed(weight * other.failures.data[row])
            self.successes.data[row] = successes
            self.gains.data[row] = weight * other.gains.data[row] if successes else 0.0
