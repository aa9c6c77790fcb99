# cython: infer_types=True
"""Several accounts of when the operators last changed, each weighted by how well it predicts.

This is Bayesian online change-point detection (Adams and MacKay 2007) over all operators jointly,
with a bounded number of hypotheses and a learned hazard (Wilson, Nassar and Gold 2010). Each holds,
for each operator, the counts of successes and failures since its change, and the sums of their
sizes and log sizes. Hypothesis 0 also lets the level of all operators drift while their ratios
stay: the way of a search that converges.
"""

from collections.abc import Mapping
from typing import Any

import cython
from cython.cimports.libc.math import INFINITY, exp, fabs, sqrt

from opselect.core.table import Column, Table
from opselect.policies.auto.constants import Constants

# Keeps weights and counts from becoming subnormal, which is slow.
TINY = cython.declare(cython.double, 1e-30)
# The variance of log size that is always allowed for, so that equal sizes prove nothing.
BLUR = cython.declare(cython.double, 1e-3)


class Hypotheses(Table):
    """Set `prior` for an operator before `estimate` or `observe`; both leave results in fields."""

    columns = ("successes", "failures", "sizes", "log_total", "total")
    scalars = ("clock",)
    successes: Column
    failures: Column
    sizes: Column
    log_total: Column
    total: Column
    weight: Column
    age: Column
    changes: Column

    def __init__(self, constants: Constants) -> None:
        self.count = constants.hypotheses
        self.hazard, self.prior_changes = constants.hazard, constants.prior_changes
        self.drift_weight, self.drift_onset = constants.drift_weight, constants.drift_onset
        self.rate_drift, self.size_drift = constants.rate_drift, constants.size_drift
        self.clock = 0.0
        self.prior: Any = self.prior  # A C struct, declared in the .pxd; this tells mypy of it.

    def widths(self) -> Mapping[str, int]:
        return dict.fromkeys(self.columns, self.count)

    def buffers(self) -> Mapping[str, int]:
        return dict.fromkeys(("weight", "age", "changes"), self.count)

    def _clear(self) -> cython.void:
        Table._clear(self)
        self.weight.data[0], self.weight.data[1] = self.drift_weight, 1.0 - self.drift_weight

    def estimate(self, row: cython.Py_ssize_t) -> cython.void:
        """Set the `mean` and the `deviation` of the operator's expected reward.

        `barren` is what the mean would be if all its tries had failed.
        """
        prior, weight, first = self.prior, self.weight.data, row * self.count
        successes, failures = self.successes.data + first, self.failures.data + first
        sizes, total = self.sizes.data + first, self.total.data + first
        prior_tries: float = prior.successes + prior.failures
        prior_rate: float = prior.successes / prior_tries
        prior_doubt: float = 1.0 / (prior_tries + 1.0)
        mean: float = 0.0
        square: float = 0.0
        pull: float = 0.0
        for h in range(self.count):
            # Evidence that has faded leaves more of the say to the prior.
            tries: float = successes[h] + failures[h]
            rate_pull: float = prior_tries + prior.fading * tries
            size_pull: float = prior.sizes + prior.size_fading * sizes[h]
            per_try: float = 1.0 / (tries + rate_pull)
            per_size: float = 1.0 / (sizes[h] + size_pull)
            rate: float = (successes[h] + rate_pull * prior_rate) * per_try
            size: float = (total[h] + size_pull * prior.size) * per_size
            if prior.tails:  # Under heavy tails, logs tell sizes apart much sooner than sums do.
                offset: float = self.log_total.data[first + h] - sizes[h] * prior.log_usual
                size += prior.tails * (prior.size * exp(offset * per_size) - size)
            rate_variance: float = rate * (1.0 - rate) * rate_pull * per_try * prior_doubt
            size_variance: float = min(prior.between * size_pull * per_size, 4.0)
            pull += weight[h] * rate_pull * per_try
            mean += weight[h] * rate * size
            square += weight[h] * (rate**2 + rate_variance) * size**2 * (1.0 + size_variance)
        self.barren = pull * prior_rate * prior.size
        self.mean, self.deviation = mean, sqrt(max(square - mean**2, 0.0))

    def observe(
        self, row: cython.Py_ssize_t, success: cython.bint, size: float, excess: float
    ) -> cython.void:
        """Weigh the hypotheses by one outcome, and add it to each.

        Sets the `rate` of success that was expected. After a success, whose log size was `excess`
        above the prior's, also sets a sample of the `noise` within an operator with its
        `noise_weight`, and the `surprise` of hypothesis 0.
        """
        prior, weight, first = self.prior, self.weight.data, row * self.count
        successes, failures = self.successes.data + first, self.failures.data + first
        sizes, total = self.sizes.data + first, self.total.data + first
        log_total = self.log_total.data + first
        prior_tries: float = prior.successes + prior.failures
        evidence: float = 0.0
        drift: float = 1.0
        self.rate = self.noise = self.noise_weight = 0.0
        for h in range(self.count):
            # Evidence fades for the time that the operator was idle.
            keep: float = prior_tries / (prior_tries + prior.fading * (successes[h] + failures[h]))
            successes[h] = keep * successes[h] + TINY
            failures[h] = keep * failures[h] + TINY
            keep = prior.sizes / (prior.sizes + prior.fading * sizes[h])
            sizes[h] *= keep
            total[h] *= keep
            log_total[h] *= keep
            per_try: float = 1.0 / (successes[h] + failures[h] + prior_tries)
            rate: float = (successes[h] + prior.successes) * per_try
            if h == 0:
                drift = 1.0 - self.rate_drift * (success - rate)
            if success:
                per_size: float = 1.0 / (sizes[h] + prior.sizes)
                error: float = excess - (log_total[h] - sizes[h] * prior.log_usual) * per_size
                variance: float = prior.within * (1.0 + per_size) + BLUR
                # Student's t with 4 degrees of freedom; `trust` also tempers outliers below.
                trust: float = 4.0 * variance / (4.0 * variance + error**2)
                weight[h] *= rate * trust**2 * sqrt(trust / variance)
                known: float = sizes[h] * per_size
                vote: float = weight[h] * known**2
                self.noise += vote * 1.5 * trust * error**2 / (1.0 + per_size)
                self.noise_weight += vote
                if h == 0:
                    self.surprise = known * trust * error
                successes[h] += 1.0
                sizes[h] += 1.0
                total[h] += size
                log_total[h] += prior.log_usual + excess
                self.age.data[h] += 1.0
            else:
                weight[h] *= (failures[h] + prior.failures) * per_try
                failures[h] += 1.0
            evidence += weight[h]
            self.rate += weight[h] * rate
        for h in range(self.count):
            weight[h] = weight[h] / evidence + TINY
        self.rate /= evidence
        if self.noise_weight:
            self.noise /= self.noise_weight
            self.noise_weight /= evidence
        for other in range(self.size):
            self.failures.data[other * self.count] *= drift

    def rescale(self, shift: float) -> cython.void:
        """After a success: the unit of size has grown by exp(`shift`), and the level drifts."""
        sizes, total, log_total = self.sizes.data, self.total.data, self.log_total.data
        drift: float = self.size_drift * self.surprise
        growth: float = exp(drift)
        for row in range(self.size):
            total[row * self.count] *= growth
            log_total[row * self.count] += drift * sizes[row * self.count]
        growth = exp(-shift)
        for cell in range(self.size * self.count):
            total[cell] = min(growth * total[cell], 1e60)
            log_total[cell] -= shift * sizes[cell]

    def advance(self, time: float) -> cython.void:
        """Let `time` pass: move weight to a drift that starts now, and to a change just now."""
        weight, age, changes = self.weight.data, self.age.data, self.changes.data
        self.clock += time
        heaviest: cython.Py_ssize_t = 1
        youngest: cython.Py_ssize_t = 1
        for h in range(1, self.count):
            age[h] += time
            heaviest = h if weight[h] > weight[heaviest] else heaviest
            youngest = h if age[h] < age[youngest] else youngest
        self.pour(heaviest, 0, self.drift_onset * time * weight[heaviest])

        exposure: float = time / (self.clock + self.prior_changes / self.hazard)
        born: float = 0.0
        born_changes: float = 0.0
        for h in range(self.count):
            leaving: float = weight[h] * exposure * (changes[h] + self.prior_changes)
            weight[h] -= leaving
            born += leaving
            born_changes += leaving * (changes[h] + 1.0)
        # One that has seen next to nothing can stand for the new one, which spares sparse runs.
        if age[youngest] >= 0.25:
            youngest = self.vacate()
        born_changes += weight[youngest] * changes[youngest]
        weight[youngest] += born
        changes[youngest] = born_changes / weight[youngest]

    def vacate(self) -> cython.Py_ssize_t:
        """Merge the two hypotheses whose difference matters least, and return the emptied one."""
        weight, age = self.weight.data, self.age.data
        source: cython.Py_ssize_t = self.count - 1
        target: cython.Py_ssize_t = 1
        least: float = INFINITY
        for one in range(1, self.count):
            for other in range(one + 1, self.count):
                harm: float = weight[one] * weight[other] * (age[one] - age[other]) ** 2
                room: float = (weight[one] + weight[other]) * (age[one] + age[other]) ** 2
                if harm < least * room:
                    least, source, target = harm / room, other, one
        self.pour(source, target, weight[source])
        age[source] = 0.0
        for row in range(self.size):
            cell = row * self.count + source
            self.successes.data[cell] = self.failures.data[cell] = self.sizes.data[cell] = 0.0
            self.total.data[cell] = self.log_total.data[cell] = 0.0
        return source

    def pour(
        self, source: cython.Py_ssize_t, target: cython.Py_ssize_t, weight: float
    ) -> cython.void:
        """Move `weight` between hypotheses. The target becomes the weighted mean of the two."""
        self.weight.data[source] -= weight
        self.weight.data[target] += weight
        share: float = weight / self.weight.data[target]
        blend(self.age.data, source, target, share)
        blend(self.changes.data, source, target, share)
        for row in range(self.size):
            first = row * self.count
            blend(self.successes.data + first, source, target, share)
            blend(self.failures.data + first, source, target, share)
            blend(self.sizes.data + first, source, target, share)
            blend(self.total.data + first, source, target, share)
            blend(self.log_total.data + first, source, target, share)


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def blend(
    values: cython.p_double, source: cython.Py_ssize_t, target: cython.Py_ssize_t, share: float
) -> cython.void:
    mean: float = (1.0 - share) * values[target] + share * values[source]
    # The evidence of an operator that is masked for long would dwindle to a subnormal number.
    values[target] = 0.0 if fabs(mean) < 1e-100 else mean
