# cython: infer_types=True
"""Each operator's failures, successes and gains over some stretch of the run."""

from __future__ import annotations

import cython

from opselect.core.table import Column, Table

# Less than this is dropped, before it fades to the subnormal numbers, which are slow.
TRACE = cython.declare(cython.double, 1e-12)


class Tally(Table):
    columns = ("failures", "successes", "gains")
    failures: Column
    successes: Column
    gains: Column

    def add(self, row: cython.Py_ssize_t, gain: float) -> cython.void:
        self.failures.data[row] += gain == 0.0
        self.successes.data[row] += gain > 0.0
        self.gains.data[row] += gain

    def take(self, other: Tally, weight: float) -> cython.void:
        """Become `other`, which may be this tally itself, with each outcome counted `weight`."""
        for row in range(self.size):
            failures: float = weight * other.failures.data[row]
            successes: float = weight * other.successes.data[row]
            self.failures.data[row] = failures if failures > TRACE else 0.0
            self.successes.data[row] = successes if successes > TRACE else 0.0
            self.gains.data[row] = weight * other.gains.data[row] if successes > TRACE else 0.0
