# cython: infer_types=True
"""Each operator's mean cost, in spite of one slow call or a clock that seldom ticks."""

from typing import Any

import cython
from cython.cimports.libc.math import exp, fabs, log, sqrt

from opselect.core.table import Column, Table


class Costs(Table):
    """Recent sums of calls and of costs, from which the means follow.

    Attributes:
        least: Each operator's least recent cost above 0. It rises with each call that costs more.
        largest: Its largest recent cost, as it was reported.
        tick: The least cost above 0 so far.
        coarse: 1 once a cost of 0 has shown that the clock is coarse.
    """

    columns = ("calls", "spent", "least", "largest")
    scalars = ("tick", "coarse")
    calls: Column
    spent: Column
    least: Column
    largest: Column
    tick: float

    def __init__(self, constants: Any) -> None:
        Table.__init__(self)
        self.constants = constants

    def add(self, row: cython.Py_ssize_t, cost: float) -> float:
        """Take in one cost. Returns how much it moved the mean, from 0 to about 1."""
        calls, spent, largest = self.calls.data, self.spent.data, self.largest.data
        counted: float = cost
        moved: float = 0.0
        if cost == 0.0:
            self.coarse = 1.0
        elif not spent[row]:
            moved = self.coarse or (self.tick != 0.0 and cost != self.tick)
        else:
            if self.least.data[row] > self.constants.outlier * cost:
                # Far cheaper than any of late: it has warmed up, or changed.
                moved, calls[row], spent[row] = 1.0, 1.0, cost
            mean: float = spent[row] / calls[row]
            # What has happened once may be an accident. The second time it counts in full.
            if cost > self.constants.outlier * mean:
                counted = min(cost, max(mean, largest[row]))
            moved += fabs(counted - mean) / (spent[row] + counted)
            # Only a measured cost makes older ones fade, so that a coarse clock's ticks add up.
            keep: float = 1.0 - 1.0 / self.constants.memory
            calls[row] *= keep
            spent[row] *= keep
            largest[row] *= keep
        if cost:
            self.tick = min(self.tick or cost, cost)
            risen: float = self.least.data[row] / (1.0 - 1.0 / self.constants.tails)
            self.least.data[row] = min(risen or cost, cost)
        calls[row] += 1.0
        spent[row] += counted
        largest[row] = max(largest[row], cost)
        return moved

    def estimate(self, costs: cython.p_double) -> float:
        """Fill `costs` with multiples of the usual cost, their geometric mean, and return that."""
        calls, spent = self.calls.data, self.spent.data
        all_calls: float = 0.0
        all_spent: float = 0.0
        for row in range(self.size):
            all_calls += calls[row]
            all_spent += spent[row]
        # An operator on which the clock has not yet ticked is cheap, but not free.
        prior: float = self.coarse * self.constants.prior_ticks * self.tick
        known: float = 0.0
        logs: float = 0.0
        for row in range(self.size):
            costs[row] = 0.0
            if all_spent and calls[row]:
                costs[row] = (spent[row] + prior) / (calls[row] + prior * all_calls / all_spent)
                known += 1.0
                logs += log(costs[row]) if costs[row] != 1.0 else 0.0
        usual: float = exp(logs / known) if logs else 1.0
        for row in range(self.size):
            costs[row] = costs[row] / usual or 1.0
            if calls[row] == 1.0 and costs[row] > 1.0:
                costs[row] = sqrt(costs[row])  # Half believed, so that a second call soon tells.
        return usual
