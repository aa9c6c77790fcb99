# cython: infer_types=True
"""What an operator is expected to be like before its own outcomes say otherwise.

All of it is learned from the recent outcomes of all operators, so nothing has a scale:

    rate       the share of successes
    unit       their geometric mean size, in which every other size is expressed
    within     the variance of log size around an operator's own mean
    between    the variance of those means around the unit
"""

import cython
from cython.cimports.libc.math import exp

from opselect.core.table import Column, Table
from opselect.policies.auto.constants import Constants

# The least positive float. A unit that was rounded to 0 could never grow again.
SMALLEST = cython.declare(cython.double, 5e-324)
# Under equal rewards the variances would dwindle to subnormal numbers, which are slow.
LEAST_VARIANCE = cython.declare(cython.double, 1e-100)


class Priors(Table):
    # An operator's recent mean square of log sizes, and how many it stands for.
    columns = ("spread", "spreads")
    scalars = (
        *("successes", "failures", "spent", "paid", "sizes", "unit", "noise", "noise_weight"),
        *("rate", "within", "between", "mean_size"),
    )
    spread: Column
    spreads: Column

    def __init__(self, constants: Constants) -> None:
        self.rate_memory, self.size_memory = constants.rate_memory, constants.size_memory
        self.spread_memory, self.noise_memory = constants.spread_memory, constants.noise_memory
        self.least_spread = constants.least_spread
        self.successes = self.failures = self.spent = self.paid = self.sizes = self.unit = 0.0
        self.noise = self.noise_weight = 0.0

    def _clear(self) -> cython.void:
        Table._clear(self)
        self.rate = 0.5
        self.pool()

    def typical_cost(self) -> float:
        """The recent mean cost; until there is one, the first cost of the run."""
        return self.spent / self.paid if self.paid else 1.0

    def count(self, success: cython.bint, cost: float, chosen: cython.bint) -> cython.void:
        """Take in an outcome. Only a success makes older ones fade, so sparse runs remember."""
        keep: float = 1.0 - success / self.rate_memory
        self.successes = keep * self.successes + success
        self.failures = keep * self.failures + (not success) + 1e-30  # Never subnormal.
        # A first try is forced, and a very dear one would make all other operators look hopeless.
        self.spent = keep * self.spent + cost * chosen
        self.paid = keep * self.paid + chosen
        self.rate = (self.successes + 0.5) / (self.successes + self.failures + 1.0)

    def measure(self, row: cython.Py_ssize_t, excess: float, noise: float, weight: float) -> float:
        """Take in a success, and return the log of the factor by which the unit moved.

        Its log size was `excess` above the prior's. It gave the sample `noise` of the variance
        within an operator, which counts `weight` times.
        """
        if self.sizes:
            seen: float = min(self.spreads.data[row] + 1.0, self.spread_memory)
            self.spreads.data[row] = seen
            spread: float = self.spread.data[row]
            spread += (min(excess**2, 16.0) - spread) / seen
            self.spread.data[row] = max(spread, LEAST_VARIANCE)
            if weight > 1e-9:
                self.noise_weight += weight * (1.0 - self.noise_weight / self.noise_memory)
                self.noise += weight * (noise - self.noise) / self.noise_weight
                self.noise = max(self.noise, LEAST_VARIANCE)
            self.pool()
        self.sizes = min(self.sizes + 1.0, self.size_memory)
        shift: float = excess / self.sizes
        self.unit = max(self.unit * exp(shift), SMALLEST)
        return shift

    def pool(self) -> cython.void:
        """Split the spread of log sizes, in which each operator has one vote, into its parts."""
        total: float = 0.0
        voters: float = 0.0
        for row in range(self.size):
            total += self.spread.data[row]
            voters += self.spreads.data[row] > 0.0
        total /= max(voters, 1.0)
        within: float = (self.noise * self.noise_weight + 0.3 * total) / (self.noise_weight + 1.0)
        within += 1e-6
        self.between = max(total - within, self.least_spread * within)
        self.within = max(within, 0.01 * self.between)
        self.mean_size = exp(min(self.within, 4.0) / 2.0)
