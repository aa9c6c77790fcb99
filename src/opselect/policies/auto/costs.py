# cython: infer_types=True
"""What a call of each operator costs. One slow call, which may have compiled code, bars nobody."""

from typing import Any

import cython
from cython.cimports.libc.math import INFINITY, fabs

from opselect.core.table import Column, Table


class Costs(Table):
    """Each one's `mean` over its latest `calls`, the `largest` so far, and what is `expected`."""

    columns = ("calls", "mean", "largest", "expected")
    calls: Column
    mean: Column
    largest: Column
    expected: Column

    def __init__(self, constants: Any) -> None:
        Table.__init__(self)
        self.constants = constants

    def _start(self, row: cython.Py_ssize_t) -> cython.void:
        self.expected.data[row] = 1.0

    def add(self, row: cython.Py_ssize_t, cost: float, measured: cython.bint) -> cython.bint:
        """Take in a cost, which a coarse clock may have missed. Says if `expected` is far off."""
        calls, mean, largest = self.calls.data + row, self.mean.data + row, self.largest.data + row
        young: cython.bint = calls[0] < self.constants.warm_calls
        if young and cost * self.constants.cost_outlier < mean[0] and measured:
            calls[0] = 1.0  # Those before were warming up, each in another worker.
        calls[0] = min(calls[0] + 1.0, self.constants.cost_memory)
        if calls[0] <= 2.0:  # The first two count as one call, at the lesser cost.
            mean[0] = cost if calls[0] == 1.0 else min(mean[0], cost)
        elif cost != mean[0]:
            counted: float = min(cost, self.constants.cost_outlier * largest[0])
            mean[0] += (counted - mean[0]) / (calls[0] - 1.0)
        largest[0] = max(largest[0], cost)
        return fabs(mean[0] - self.expected.data[row]) > 0.5 * mean[0]

    def estimate(self) -> cython.void:
        """Fill in `expected`. A cost seen only once is not believed far above the least."""
        known: float = 0.0
        total: float = 0.0
        least: float = INFINITY
        for row in range(self.size):
            if self.calls.data[row]:
                least = min(least, self.mean.data[row])
        for row in range(self.size):
            if self.calls.data[row]:
                most: float = INFINITY
                if self.calls.data[row] == 1.0:
                    most = self.constants.cost_outlier * least
                self.expected.data[row] = min(self.mean.data[row], most)
                known += 1.0
                total += self.expected.data[row]
        for row in range(self.size):
            if known and not self.calls.data[row]:
                self.expected.data[row] = total / known
