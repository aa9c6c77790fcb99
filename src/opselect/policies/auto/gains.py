# cython: infer_types=True
"""What each operator gains in a call: its chance of a success, and the mean size of one.

There are two accounts of the outcomes. `settled` has all since the last change that was found, and
`recent` those since a change that may have happened. `odds` compares the two by Shiryaev's
recursion, and once a change is more likely than not, `recent` replaces `settled`.

An operator's *edge* is how much better than usual its cost alone leads us to expect it to be.
Sizes are in `unit`, which follows the usual size.
"""

from typing import Any

import cython
from cython.cimports.libc.math import exp, log, pow, sqrt
from cython.cimports.opselect.core.table import add_at
from cython.cimports.opselect.policies.auto.constants import Numbers

from opselect.core.table import Column, Table
from opselect.policies.auto.jackpots import Jackpots
from opselect.policies.auto.tally import Tally

# Sizes and odds stay within this factor of 1, so that no product of them overflows.
EXTREME = 1e30
# When beliefs are compared, none is taken to be surer of a success than this.
SUREST = cython.declare(cython.double, 0.98)


class Gains(Table):
    """The evidence on every operator.

    Attributes:
        latest: The size of each operator's last success, however long ago. It is 0 if there was
            none, or if it was so far above its limit that it may have been an accident.
        largest: Its largest size of late. Both are as reported, with no limit on outliers.
        seen: How many successes there have been.
        noise: The squared relative spread of one operator's sizes, the same for all.
        variety: The variance, between operators, of the log of their mean size.
        level: The mean log of the recent sizes.
        clock: The time so far, in which `changes` changes were found.
    """

    columns = ("largest", "latest")
    scalars = (
        *("unit", "seen", "usual_rate", "all_successes", "all_tries", "noise", "noise_weight"),
        *("level", "variety", "odds", "changes", "clock"),
    )
    parts = ("settled", "recent", "jackpots")
    largest: Column
    latest: Column
    unit: float
    seen: float
    all_successes: float
    all_tries: float
    variety: float
    level: float
    odds: float
    changes: float
    clock: float

    def __init__(self, constants: Any) -> None:
        Table.__init__(self)
        self.constants, self.settled, self.recent = constants, Tally(), Tally()
        self.jackpots = Jackpots(constants)

    def _clear(self) -> cython.void:
        Table._clear(self)
        self.usual_rate, self.noise, self.noise_weight = 0.5, 1.0, 1.0
        self.variety = self.constants.size_variance

    def rate(self, tally: Tally, row: cython.Py_ssize_t, edge: float) -> float:
        """The mean of a beta posterior, whose prior odds are the usual odds times `edge`."""
        return mean_rate(tally, row, self.prior_failures(edge), cython.address(self.constants))

    def prior_failures(self, edge: float) -> float:
        prior: float = self.constants.prior_successes
        return prior * (1.0 - self.usual_rate) / (self.usual_rate * edge)

    def prior_weight(self, successes: float, gap: float, prior: float) -> float:
        """How many successes the usual size counts for. The mean size is `gap` from its `prior`."""
        # The prior is a Student's t, so it gives way to a size that lies far from it. And the
        # further the cost is from the usual, the less sure we are of what it buys.
        spread: float = self.variety + min(successes, 1.0) * gap * gap / self.constants.tails
        return self.noise / (spread + prior * prior)

    def belief(self, tally: Tally, row: cython.Py_ssize_t, edge: float) -> Any:
        """The posterior of one operator under one account: the struct `Belief`."""
        successes: float = tally.successes.data[row]
        prior: float = log(edge) if edge != 1.0 else 0.0
        gap: float = log(tally.gains.data[row] / successes) - prior if successes else 0.0
        prior_weight: float = self.prior_weight(successes, gap, prior)
        trust: float = successes / (successes + prior_weight)
        rate: float = self.rate(tally, row, edge)
        return {
            "rate": rate,
            "log_size": prior + trust * gap,
            "rate_variance": (1.0 - rate) / (successes + self.constants.prior_successes),
            "size_variance": self.noise / (successes + prior_weight),
            "trust": trust,
        }

    def add_failure(self, row: cython.Py_ssize_t, edge: float) -> float:
        """Returns the chance that a success had, which is how much of a surprise this is."""
        failures, constants = self.prior_failures(edge), cython.address(self.constants)
        expected: float = mean_rate(self.settled, row, failures, constants)
        after_change: float = 1.0 - mean_rate(self.recent, row, failures, constants)
        self.odds = min(self.odds * after_change / max(1.0 - expected, 1.0 / EXTREME), EXTREME)
        self.all_tries += 1.0
        add_at(self.jackpots.since, row, 1.0)
        add_at(self.settled.failures, row, 1.0)
        add_at(self.recent.failures, row, 1.0)
        return expected

    def add_success(self, row: cython.Py_ssize_t, reward: float, edge: float, best: float) -> float:
        """`best` is what the best operator is expected to gain for the cost of this call.

        Returns the size, with the limit on outliers.
        """
        constants = cython.address(self.constants)
        if self.seen < 2.0:  # The first reward is the unit. If it was an outlier, the second shows.
            self.unit = min(self.unit, constants.outlier * reward) if self.seen else reward
        reported: float = min(max(reward / self.unit, 1.0 / EXTREME), EXTREME)
        settled = self.belief(self.settled, row, edge)
        add_at(self.jackpots.since, row, 1.0)
        usual: float = max(exp(settled.log_size), self.latest.data[row])
        jackpot: cython.bint = self.largest.data[row] > 0.0 and reported > constants.jackpot * usual
        expected: cython.bint = jackpot and self.jackpots.add(row, reported, usual * settled.rate)
        # At the size `best / rate`, this operator would tie with the best. A few times that is
        # enough to have it tried again; and what happens a second time is no accident.
        # The fewer successes there are, the more one of them weighs, and so the lower the limit.
        known: float = self.settled.successes.data[row] + constants.prior_successes
        limit: float = constants.outlier * best / settled.rate * known / (known + constants.tails)
        limit = max(limit, self.largest.data[row])
        limited: float = max(min(reported, limit), 1.0 / EXTREME) if self.seen else reported
        # An expected jackpot is no sign of a change, unless the next success is as large.
        size: float = usual if expected else limited
        keep: float = 1.0 - 1.0 / constants.tails
        self.largest.data[row] = max(keep * self.largest.data[row], reported)
        self.latest.data[row] = (
            reported if expected or reported <= constants.outlier * size else 0.0
        )

        recent = self.belief(self.recent, row, edge)
        ratio: float = self.likelihood(recent, size, self.noise)
        ratio /= self.likelihood(settled, size, self.noise)
        self.odds = min(self.odds * ratio, EXTREME)

        # A size says something of the noise only as far as the operator's own mean is known.
        sample: float = noise_sample(size, settled, self.noise, constants.tails)
        vote: float = settled.trust * settled.trust
        self.noise_weight = min(self.noise_weight + vote, constants.memory)
        self.noise += vote * (sample - self.noise) / self.noise_weight
        # With no upper limit it could grow until no size was trusted, and so never fall again.
        self.noise = min(max(self.noise, constants.least_noise), constants.tails)

        # The old evidence follows the level of recent sizes, so that gains which all shrink
        # together do not look like one change after another.
        # Within a factor of e of that level, a size says more of its operator than of all.
        gap: float = within(log(size) - self.level, constants.tails)
        drift: float = (gap - within(gap, 1.0)) / constants.memory
        self.unit = min(max(self.unit * exp(drift), 5e-324), 1e300)

        self.seen += 1.0
        self.all_successes += 1.0
        self.all_tries += 1.0
        self.settled.add_success(row, size)
        self.recent.add_success(row, size)
        return limited

    def chance_of(self, belief: Any, reward: float, noise: float) -> float:
        """The likelihood of any outcome under a `Belief`."""
        rate: float = min(belief.rate, SUREST)
        if not reward:
            return 1.0 - rate
        if self.seen < 2.0:  # The unit is not settled, so the size says nothing.
            return rate
        belief.rate = rate
        return self.likelihood(belief, rescaled(reward, self.unit), noise)

    def likelihood(self, belief: Any, size: float, noise: float) -> float:
        """Of a success of this size, up to a factor that is the same for every belief."""
        tails: float = self.constants.tails
        variance: float = noise + belief.size_variance
        distance: float = deviance(size, belief.log_size) / variance
        density: float = pow(1.0 + distance / tails, -0.5 * (tails + 1.0)) / sqrt(variance)
        return max(belief.rate * density, 1e-200)

    def pass_time(self, time: float) -> cython.void:
        """Act on a change that was found, allow for a new one, and let the evidence fade."""
        constants = cython.address(self.constants)
        changed: cython.bint = self.odds > 1.0
        if changed:
            self.settled.take(self.recent, 1.0)
            self.changes += 1.0
            self.odds = 0.0
        self.clock += time
        prior_time: float = constants.prior_changes / constants.hazard
        chance: float = time * (self.changes + constants.prior_changes) / (self.clock + prior_time)
        keep: float = exp(-constants.fading * chance / self.size)
        # A change just now has no outcomes yet, so `recent` is thinned by that change's share.
        self.recent.take(self.recent, self.odds / max(self.odds + chance, 1.0 / EXTREME))
        self.odds += chance
        self.settled.take(self.settled, keep)
        self.all_successes *= keep if self.all_successes > 1.0 else 1.0
        self.all_tries = max(self.all_tries * keep, self.all_successes)

    def find_usual(self, edges: cython.p_double, time: float) -> cython.void:
        """Estimate the usual rate and size again. An operator that is well known has one vote.

        Each estimate also has half a vote for what is known otherwise.
        """
        overall: float = (self.all_successes + 0.5) / (self.all_tries + 1.0)
        won: float = 0.5 * overall
        tried: float = 0.5
        sizes: float = 0.0
        votes: float = 0.0
        squares: float = 0.0
        for row in range(self.size):
            successes: float = self.settled.successes.data[row]
            tries: float = successes + self.settled.failures.data[row]
            weight: float = 1.0 / (tries + self.constants.prior_successes / self.usual_rate)
            won += weight * successes
            tried += weight * tries
            if successes:
                size: float = self.settled.gains.data[row] / successes
                prior: float = log(edges[row]) if edges[row] != 1.0 else 0.0
                gap: float = log(size) - prior
                trust: float = successes / (successes + self.prior_weight(successes, gap, prior))
                if prior:
                    size /= edges[row]
                    gap = log(size)
                sizes += trust * size
                squares += trust * trust * min(gap * gap, self.constants.tails)
                votes += trust
        self.usual_rate = won / tried
        if votes:
            # MacKay's update of a prior's variance, taken a little at a time.
            step: float = time / (time + self.constants.memory)
            squares += 0.5 * self.constants.size_variance
            self.variety += step * (squares / (max(votes - 1.0, 0.0) + 0.5) - self.variety)
            usual: float = sizes / votes
            # The level stays this near, so that a jump to the end of the range is soon over.
            farthest: float = self.constants.tails * self.constants.tails
            self.level = within(self.level - log(usual), farthest)
            self.unit = min(max(self.unit * usual, 5e-324), 1e300)
            for row in range(self.size):
                self.settled.gains.data[row] = rescaled(self.settled.gains.data[row], usual)
                self.recent.gains.data[row] = rescaled(self.recent.gains.data[row], usual)
                self.jackpots.sizes.data[row] = rescaled(self.jackpots.sizes.data[row], usual)
                self.largest.data[row] = rescaled(self.largest.data[row], usual)
                self.latest.data[row] = rescaled(self.latest.data[row], usual)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def mean_rate(
    tally: Tally, row: cython.Py_ssize_t, prior_failures: float, constants: cython.pointer[Numbers]
) -> float:
    successes, failures = tally.successes.data[row], tally.failures.data[row]
    # The prior gives way to an operator that succeeds far more often than is usual.
    most: float = constants.tails * (successes + failures + 1.0)
    if prior_failures * successes > most:
        prior_failures = most / successes
    prior: float = constants.prior_successes
    return (successes + prior) / (successes + prior + failures + prior_failures)


def noise_sample(size: float, belief: Any, noise: float, tails: float) -> float:
    """What one size makes of the `noise`, in the EM update for the scale of a Student's t."""
    distance: float = deviance(size, belief.log_size) / (noise + belief.size_variance)
    return noise * distance * (tails + 2.0) / (tails + distance)


def deviance(size: float, log_mean: float) -> float:
    """The gamma deviance: the squared relative error near the mean, and gentle toward 0."""
    error: float = log(size) - log_mean
    return 2.0 * (exp(error) - 1.0 - error)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def rescaled(size: float, unit: float) -> float:
    return min(max(size / unit, 1.0 / EXTREME), EXTREME) if size else 0.0


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def within(value: float, limit: float) -> float:
    return min(max(value, -limit), limit)
