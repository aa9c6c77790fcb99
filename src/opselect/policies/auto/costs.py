# cython: infer_types=True
"""Each operator's mean cost, in spite of one slow call or a clock that seldom ticks."""

from typing import Any

import cython
from cython.cimports.libc.math import exp, fabs, log, pow, sqrt

from opselect.core.table import Column, Table


class Costs(Table):
    """Recent sums of calls and of costs, from which the means follow.

    Attributes:
        least: Each operator's least recent cost above 0. It rises with each call that costs more.
        largest: Its largest recent cost, as it was reported.
        tick: The least cost above 0 so far.
        coarse: 1 once a cost of 0 has shown that the clock is coarse.
        agreement: Of the costs with those of earlier runs, from 0 to 1, at the last `estimate`.
    """

    columns = ("calls", "spent", "least", "largest")
    scalars = ("tick", "coarse")
    calls: Column
    spent: Column
    least: Column
    largest: Column
    tick: float
    agreement: float
    keep: float
    keep_least: float

    def __init__(self, constants: Any) -> None:
        Table.__init__(self)
        self.constants = constants
        self.keep = 1.0 - 1.0 / self.constants.memory
        self.keep_least = 1.0 - 1.0 / self.constants.tails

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
            if counted != mean:
                moved += fabs(counted - mean) / (spent[row] + counted)
            # Only a measured cost makes older ones fade, so that a coarse clock's ticks add up.
            calls[row] *= self.keep
            spent[row] *= self.keep
            largest[row] *= self.keep
        if cost:
            self.tick = min(self.tick or cost, cost)
            risen: float = self.least.data[row] / self.keep_least
            self.least.data[row] = min(risen or cost, cost)
        calls[row] += 1.0
        spent[row] += counted
        largest[row] = max(largest[row], cost)
        return moved

    def relative(self, row: cython.Py_ssize_t, cost: float) -> float:
        """A cost as a multiple of its operator's mean; 0 if it has none or the clock is coarse."""
        spent: float = self.spent.data[row]
        return cost * self.calls.data[row] / spent if spent and not self.coarse else 0.0

    def estimate(self, costs: cython.p_double, expected: cython.p_double) -> float:
        """Fill `costs` with multiples of the usual cost, their geometric mean, and return that.

        `expected` has the costs in earlier runs, or is NULL.
        """
        calls, spent = self.calls.data, self.spent.data
        all_calls: float = 0.0
        all_spent: float = 0.0
        for row in range(self.size):
            all_calls += calls[row]
            all_spent += spent[row]
        # An operator on which the clock has not yet ticked is cheap, but not free.
        prior: float = self.coarse * self.constants.prior_ticks * self.tick
        for row in range(self.size):
            costs[row] = 0.0
            if all_spent and calls[row]:
                costs[row] = (spent[row] + prior) / (calls[row] + prior * all_calls / all_spent)
        if expected:
            self.expect(costs, expected)
        known: float = 0.0
        logs: float = 0.0
        for row in range(self.size):
            if costs[row]:
                known += 1.0
                logs += log(costs[row]) if costs[row] != 1.0 else 0.0
        usual: float = exp(logs / known) if logs else 1.0
        for row in range(self.size):
            costs[row] = costs[row] / usual or 1.0
            if calls[row] == 1.0 and costs[row] > 1.0 and not (expected and expected[row]):
                costs[row] = sqrt(costs[row])  # Half believed, so that a second call soon tells.
        return usual

    def expect(self, costs: cython.p_double, expected: cython.p_double) -> cython.void:
        """Bring in the costs of earlier runs, in the unit that the measured ones show.

        Each counts as one call, and as less if the measured ones disagree with theirs. That of an
        operator with no call yet is believed less and less, so that a call soon tells.
        """
        shared = logs = squares = all_calls = 0.0
        for row in range(self.size):
            all_calls += self.calls.data[row]
            if costs[row] and expected[row]:
                gap: float = log(costs[row] / expected[row])
                shared, logs, squares = shared + 1.0, logs + gap, squares + gap * gap
        mean: float = logs / shared if shared else 0.0
        variance: float = (squares - mean * logs) / (shared or 1.0)
        self.agreement = 1.0 / (1.0 + variance * variance)
        belief: float = self.agreement / (1.0 + all_calls / self.size)
        for row in range(self.size):
            if expected[row] and not costs[row]:
                costs[row] = exp(mean) * pow(expected[row], belief)
            elif expected[row] and (mean or costs[row] != expected[row]):
                weight: float = self.agreement / (1.0 + self.calls.data[row])
                costs[row] *= pow(exp(mean) * expected[row] / costs[row], weight)
