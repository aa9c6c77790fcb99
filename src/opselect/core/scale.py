"""Takes the units out of rewards and costs, so that no rule has to know them."""

import cython
from cython.cimports.opselect.core.table import add_at

from opselect.core.table import Column, Table

BLOCK = cython.declare(cython.double, 32.0)
# Keeps quotients and sums of rewards and costs finite.
EXTREME = cython.declare(cython.double, 1e30)


class Scale(Table):
    """The recent level of costs and of successes.

    Attributes:
        unit: The first positive cost, in which all others are expressed.
        costs: Each operator's mean over its last `priced` costs, up to 32.
        mean_cost: That of all operators, over their last `outcomes` costs, up to 256.
        count: The successes in the current block, with their `total` and `peak`.
        old_count: The same for the block before.
    """

    columns = ("costs", "priced")
    scalars = (
        *("unit", "mean_cost", "outcomes"),
        *("count", "total", "peak", "old_count", "old_total", "old_peak"),
    )
    costs: Column
    priced: Column
    unit: float
    mean_cost: float
    outcomes: float
    count: float
    total: float
    peak: float
    old_count: float
    old_total: float
    old_peak: float

    def relative_cost(self, row: cython.Py_ssize_t, cost: float) -> float:
        """`cost` in units of the first positive one, so that equal costs are exactly 1.

        Also keeps the recent mean cost of each operator (`costs`) and of all (`mean_cost`).
        """
        if self.unit == 0.0:
            self.unit = cost
        if cost == self.unit:
            cost = 1.0
        elif cost == 0.0:
            # Below the clock's resolution: cheap, but nothing is free.
            cost = max(1e-3 * self.mean_cost, 1.0 / EXTREME)
        else:
            cost = min(max(cost / self.unit, 1.0 / EXTREME), EXTREME)
        self.outcomes = min(self.outcomes + 1.0, 256.0)
        if cost != self.mean_cost:
            self.mean_cost += (cost - self.mean_cost) / self.outcomes
        self.priced.data[row] = min(self.priced.data[row] + 1.0, 32.0)
        if cost != self.costs.data[row]:
            add_at(self.costs, row, (cost - self.costs.data[row]) / self.priced.data[row])
        return cost

    def relative_reward(self, reward: float, bounded: cython.bint) -> float:
        """`reward` over the largest (if `bounded`) or the mean of the last 33 to 64 successes.

        Two blocks take turns, so a change of level by any factor is wholly forgotten in 64.
        """
        if reward == 0.0:
            return 0.0
        if self.count >= BLOCK:
            self.old_count, self.old_total, self.old_peak = self.count, self.total, self.peak
            self.count = self.total = self.peak = 0.0
        self.count += 1.0
        self.total += reward
        self.peak = max(self.peak, reward)
        if bounded:
            return reward / max(self.peak, self.old_peak)
        return reward * (self.count + self.old_count) / (self.total + self.old_total)
