# cython: infer_types=True
"""The gains that are far above their own operator's usual one, such as a penalty that is removed.

To the detection of change, each looks like a change for the better, and the next ordinary gain like
a change back, which wipes it out. So they have an account of their own, which no change clears.
"""

from typing import Any

import cython
from cython.cimports.libc.math import INFINITY, exp
from cython.cimports.opselect.core.table import add_at

from opselect.core.table import Column, Table


class Jackpots(Table):
    """Each operator's last few jackpots.

    Attributes:
        count: How many there were, the mean of their `sizes`, and the `calls` that they took.
        since: The calls since the last one.
    """

    columns = ("count", "sizes", "calls", "since")
    count: Column
    sizes: Column
    calls: Column
    since: Column

    def __init__(self, constants: Any) -> None:
        Table.__init__(self)
        self.constants = constants

    def add(self, row: cython.Py_ssize_t, size: float, ordinary: float) -> cython.bint:
        """Take in a jackpot, whose call `since` has counted. Returns whether it was to be expected.

        It was, if the operator lives on jackpots of that size more than on its `ordinary` gains.
        """
        constants = cython.address(self.constants)
        calls, known = self.since.data[row], self.sizes.data[row]
        expected: cython.bint = self.gain_per_call(row, INFINITY) > ordinary
        keep: float = 1.0 - 1.0 / constants.tails
        if expected and size < known / constants.outlier:
            return False  # Beside those, this is no jackpot.
        if not known / constants.outlier <= size <= known * constants.outlier:
            # The first of its size may be an accident, so the wait for a second is limited.
            keep, calls = 0.0, min(calls, constants.memory)
        self.count.data[row] = keep * self.count.data[row] + 1.0
        add_at(self.sizes, row, (size - known) / self.count.data[row])
        self.calls.data[row] = keep * self.calls.data[row] + calls
        self.since.data[row] = 0.0
        return expected

    def gain_per_call(self, row: cython.Py_ssize_t, best: float) -> float:
        """What they add to the operator's value. `best` is the leader's gain for the same cost."""
        constants = cython.address(self.constants)
        count, calls, since = self.count.data[row], self.calls.data[row], self.since.data[row]
        if not count:
            return 0.0
        # They count as no more than is enough to lead, and the less, the fewer there were.
        limit: float = constants.outlier * best * count / (count + constants.tails)
        mean: float = min(self.sizes.data[row] * count / (calls + since), limit)
        # The odds that they have ceased grow by e for each one that was due and did not come.
        odds: float = constants.hazard * exp(min(since * count / calls, 100.0))
        return mean / (1.0 + odds)
