# cython: infer_types=True
"""A second, *informed* estimate of each operator, which starts from what earlier runs found.

The run keeps its *cold* estimates too, which know nothing of those runs. Each choice follows the
informed ones with the probability `trust`, whose odds each outcome multiplies by the ratio of its
likelihoods under the two. The trust has an upper limit. So the cold estimates always get some
calls, with which they can find an operator that earlier runs dismissed.
"""

from typing import Any

import cython
import numpy as np
from cython.cimports.libc.math import exp, log
from cython.cimports.opselect.policies.auto.phases import PHASES
from cython.cimports.opselect.policies.auto.pooling import Departure, Spread, departure, within_one
from cython.cimports.opselect.policies.auto.prior import Expected
from cython.cimports.opselect.policies.auto.shares import Estimate

from opselect.core.table import Column, Table
from opselect.policies.auto.experience import by_name, by_phase
from opselect.policies.auto.gains import Gains
from opselect.policies.auto.phases import Phases

FLOAT = cython.declare(cython.Py_ssize_t, cython.sizeof(cython.double))


class EarlierRuns(Table):
    """What earlier runs lead us to expect, and how far this run bears that out.

    Attributes:
        expected: For each operator and phase, the struct `Expected`. None is after `last_phase`.
        costs: Each operator's expected cost, in any unit, or 0.
        rated: The informed `Estimate` of each operator, and `floor` the floor that goes with them.
        rate_level: The log of how many times as often as expected all operators now succeed.
        size_level: The same for their sizes, which are in another unit.
    """

    columns = ("expected", "costs", "rated")
    scalars = ("trust", "floor", "rate_level", "size_level", "last_phase")
    expected: Column
    costs: Column
    rated: Column
    trust: float
    floor: float
    rate_level: float
    size_level: float
    last_phase: float
    gains: Gains
    phases: Phases

    def __init__(self, gains: Gains, phases: Phases, constants: Any) -> None:
        Table.__init__(self)
        self.gains, self.phases, self.constants = gains, phases, constants

    def widths(self) -> dict[str, int]:
        return {
            "expected": PHASES * cython.sizeof(Expected) // FLOAT,
            "rated": cython.sizeof(Estimate) // FLOAT,
        }

    def expect(self, experience: Any, names: list[Any]) -> cython.void:
        """Estimate each operator in each phase of the earlier runs, as `Gains` does in this one."""
        constants = cython.address(self.constants)
        costs = by_name(experience, experience["costs"], names)[:, 0]
        known = costs > 0
        logs = np.log(np.where(known, costs, 1.0))
        self.costs.values[:] = known * np.exp(logs - logs.sum() / max(known.sum(), 1))
        edges: Column = Column(self.size)
        edges.values[:] = np.where(known, self.costs.values**constants.cost_exponent, 1.0)
        tallies = by_phase(experience, names)
        self.trust, self.last_phase = constants.trust, len(tallies) - 1
        for phase, tally in enumerate(tallies):
            tries, successes, sizes = tally.T
            gains: Gains = Gains(self.constants)
            gains._allocate(self.size)
            gains._clear()
            gains.settled.failures.values[:] = np.maximum(tries - successes, 0.0)
            gains.settled.successes.values[:], gains.settled.gains.values[:] = successes, sizes
            gains.all_tries, gains.all_successes = (
                np.maximum(tries, successes).sum(),
                successes.sum(),
            )
            gains.noise = experience["noise"]
            for _round in range(5):  # The usual rate and size depend on each other's estimates.
                gains.find_usual(edges.data, constants.memory)
            for row in range(self.size if tries.any() else 0):
                belief = gains.belief(gains.settled, row, edges.data[row])
                cython.cast(cython.pointer[Expected], self.expected.data)[PHASES * row + phase] = {
                    "rate": belief.rate,
                    "log_size": belief.log_size,
                    "rate_variance": belief.rate_variance + self.constants.run_variance,
                    "size_variance": belief.size_variance + self.constants.run_variance,
                    "successes": gains.settled.successes.data[row],
                }

    def expectation(self, row: cython.Py_ssize_t) -> Any:
        phase = cython.cast(cython.Py_ssize_t, self.phases.phase)
        return cython.cast(cython.pointer[Expected], self.expected.data)[PHASES * row + phase]

    def evidence(self, row: cython.Py_ssize_t, expected: Any) -> Any:
        """An operator's outcomes in this run. Both accounts of them count, each by its chance."""
        new: float = self.gains.odds / (1.0 + self.gains.odds)
        old: float = 1.0 - new
        successes: float = (
            old * self.gains.settled.successes.data[row]
            + new * self.gains.recent.successes.data[row]
        )
        failures: float = (
            old * self.gains.settled.failures.data[row] + new * self.gains.recent.failures.data[row]
        )
        gains: float = (
            old * self.gains.settled.gains.data[row] + new * self.gains.recent.gains.data[row]
        )
        return {
            "successes": successes if gains else 0.0,
            "expected": (successes + failures) * expected.rate,
            "sizes": gains / exp(expected.log_size),
            "calls": 0.0,
            "costs": 0.0,
        }

    def belief(self, row: cython.Py_ssize_t, cold: Any) -> Any:
        """The informed `Belief`; or the cold one, for an operator that was added in mid-run."""
        expected = self.expectation(row)
        if not expected.rate:
            return cold
        level = cython.declare(Departure, [self.rate_level, self.size_level, 0.0, 0.0])
        between = cython.declare(Spread, [expected.rate_variance, expected.size_variance, 1.0])
        within = within_one(expected.rate, self.gains.noise)
        seen = self.evidence(row, expected)
        found = departure(seen, level, between, within)
        cold.rate = min(expected.rate * exp(found.rate), 1.0)
        cold.log_size = expected.log_size + found.size
        cold.rate_variance = within.rate / (seen.successes + within.rate / between.rate)
        cold.size_variance = max(found.variance - cold.rate_variance, 0.0)
        return cold

    def judge(self, informed: float, cold: float, time: float) -> cython.void:
        """Take in the likelihoods of an outcome, and allow for a change in so much time."""
        constants = cython.address(self.constants)
        trust: float = self.trust * informed / (self.trust * informed + (1.0 - self.trust) * cold)
        trust += time * constants.switching * (constants.trust - trust)
        self.trust = min(max(trust, 1e-6), constants.trust)

    def find_levels(self) -> cython.void:
        """However well an operator is known in this run, it has no more say than it had before."""
        successes: float = 1.0 / self.constants.run_level_variance
        due: float = successes
        votes: float = 0.0
        logs: float = 0.0
        for row in range(self.size):
            expected = self.expectation(row)
            if expected.rate:
                seen = self.evidence(row, expected)
                vote: float = 1.0 + 0.5 * (seen.successes + seen.expected) * expected.rate_variance
                successes += seen.successes / vote
                due += seen.expected / vote
                if seen.successes:
                    vote = 1.0 / (self.gains.noise / seen.successes + expected.size_variance)
                    votes += vote
                    logs += vote * log(seen.sizes / seen.successes)
        self.rate_level, self.size_level = log(successes / due), logs / (votes + 1e-3)

    def rescore(self, cold: Any, edges: cython.p_double) -> cython.void:
        """Work out the informed estimates, from the `cold` ones."""
        constants = cython.address(self.constants)
        if self.phases.phase > self.last_phase:
            self.trust = 0.0
            return
        self.find_levels()
        # The level could explain away a favourite that no longer works. So doubt grows with it.
        shortfall: float = min(self.rate_level, 0.0) / constants.shortfall
        self.trust = min(
            self.trust, constants.trust / (1.0 + shortfall * shortfall * shortfall * shortfall)
        )
        known: float = self.gains.seen
        for row in range(self.size):
            known += self.expectation(row).successes
        self.floor = max(constants.floor, constants.patience / (constants.patience + known))
        for row in range(self.size):
            own = cython.cast(cython.pointer[Estimate], self.rated.data) + row
            own[0], expected = cold[row], self.expectation(row)
            if expected.rate:
                belief = self.belief(row, self.gains.belief(self.gains.settled, row, edges[row]))
                own.value = log(belief.rate / own.cost) + belief.log_size
                own.variance = belief.rate_variance + belief.size_variance
                own.successes += expected.successes
                if expected.successes > constants.prior_successes:  # Its gains have been seen.
                    own.last_value = exp(own.value)
                    own.largest = max(own.largest, own.last_value / belief.rate)
