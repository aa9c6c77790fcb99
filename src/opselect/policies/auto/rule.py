# cython: infer_types=True
"""The default policy: a Bayesian estimate of each operator's reward per cost, and a choice by it.

    value = chance of a success × mean size of one / mean cost

`hypotheses` estimates the first two under change, and `priors` says what is typical. The choice is
the largest mean + (0.28 ± 0.3) × deviation, lowered for a drought and for pending choices.
"""

from dataclasses import dataclass
from typing import Any

import cython
import numpy as np
from cython.cimports.libc.math import log, sqrt
from cython.cimports.opselect.core.state import State
from cython.cimports.opselect.core.table import Column
from cython.cimports.opselect.policies.auto.hypotheses import Hypotheses
from cython.cimports.opselect.policies.auto.priors import Priors

from opselect.core.policy import Policy
from opselect.policies.auto.constants import Constants


@dataclass(frozen=True)
class Auto(Policy):
    """The default. It learns the size and rarity of rewards and the pace of change from the run."""

    def start(self) -> State:
        return AutoState(self, Constants())


@cython.final
@cython.cclass
class AutoState(State):
    # A price is the mean of the last `priced` costs. A drought is the number of successes missed
    # since the last one, at the `last_rate` expected then: 0 for an operator that never succeeded.
    columns = ("price", "priced", "used_at", "drought", "last_rate")
    parts = ("priors", "hypotheses")
    price = cython.declare(Column, visibility="public")
    priced = cython.declare(Column, visibility="public")
    used_at = cython.declare(Column, visibility="public")
    drought = cython.declare(Column, visibility="public")
    last_rate = cython.declare(Column, visibility="public")
    priors = cython.declare(Priors, visibility="readonly")
    hypotheses = cython.declare(Hypotheses, visibility="readonly")
    constants: Constants
    # The constants that every step reads, as C numbers.
    prior_successes: float
    size_floor: float
    heavy_tails: float
    cost_priors: cython.bint
    fading: float
    drought_size: float
    drought_value: float
    drought_decay: float
    optimism: float
    jitter: float
    caution: float
    crowding: float
    curiosity: float

    def __init__(self, policy: Policy, constants: Constants) -> None:
        State.__init__(self, policy)
        self.normalised = self.bounded = False
        self.averages_cost = True
        self.constants = constants
        self.priors, self.hypotheses = Priors(constants), Hypotheses(constants)
        self.size_floor, self.heavy_tails = constants.size_floor, constants.heavy_tails
        self.drought_size, self.drought_value = constants.drought_size, constants.drought_value
        self.drought_decay, self.cost_priors = constants.drought_decay, constants.cost_priors
        self.optimism, self.jitter = constants.optimism, constants.jitter
        self.crowding = constants.crowding
        self.caution, self.curiosity = constants.caution, constants.curiosity

    @cython.cfunc
    def _configure(self) -> cython.void:
        # Among many operators, each is retried less often, and the typical one says less of it.
        self.fading = self.constants.fading * 8.0 / (self.size + 3.0)
        self.prior_successes = self.constants.prior_successes * min(10.0 / self.size, 1.0)

    @cython.cfunc
    @cython.final
    @cython.exceptval(check=False)
    def attend(self, row: cython.Py_ssize_t, waiting: float) -> cython.void:
        """Set the hypotheses' prior for this operator.

        One that costs c times the usual is expected to give c times as much: √c times the odds of
        a success, and √c times the size. Choices that are `waiting` will soon end its idleness.
        """
        priors, prior = self.priors, cython.address(self.hypotheses.prior)
        cost: float = 1.0
        if self.price.data[row] and priors.paid:
            cost = self.price.data[row] / priors.typical_cost()
        root: float = sqrt(cost) if self.cost_priors else 1.0
        prior.successes = self.prior_successes * root
        prior.failures = self.prior_successes * (1.0 - priors.rate) / priors.rate
        prior.size, prior.sizes = priors.mean_size * root, priors.within / priors.between
        prior.usual, prior.log_usual = root, log(root) if root != 1.0 else 0.0
        prior.tails = min(max(2.5 * (priors.within - self.heavy_tails), 0.0), 0.95)
        prior.within, prior.between = priors.within, priors.between
        idle: float = self.hypotheses.clock - self.used_at.data[row]
        # Retries of a very dear operator must not eat the budget.
        prior.fading = (self.fading * idle / ((1.0 + waiting) * max(cost / 30.0, 1.0))) ** 2
        prior.size_fading = prior.fading + (self.drought_size * self.drought.data[row]) ** 2

    @cython.cfunc
    def _learn(self, row: cython.Py_ssize_t, reward: float) -> cython.void:
        priors, hypotheses = self.priors, self.hypotheses
        self.attend(row, 0.0)
        self.used_at.data[row] = hypotheses.clock
        if reward > 0.0:
            usual: float = hypotheses.prior.usual
            if not priors.sizes:
                priors.unit = reward / usual
            size: float = min(reward / priors.unit, 1e30)
            # How far below the usual a size lies decides nothing, so it is no evidence of change.
            excess: float = log((size / usual + self.size_floor) / (1.0 + self.size_floor) + 1e-30)
            hypotheses.observe(row, True, size, excess)
            shift = priors.measure(row, excess, hypotheses.noise, hypotheses.noise_weight)
            hypotheses.rescale(shift)
            for other in range(self.size):
                drought: float = self.drought.data[other] * (1.0 - self.drought_decay)
                self.drought.data[other] = drought if drought > 1e-30 else 0.0  # Never subnormal.
            self.drought.data[row], self.last_rate.data[row] = 0.0, hypotheses.rate
        else:
            hypotheses.observe(row, False, 0.0, 0.0)
            self.drought.data[row] += self.last_rate.data[row]
        hypotheses.advance(priors.rate)
        # Old costs fade too, or one slow call would bar an operator for good.
        priced: float = self.priced.data[row]
        priced = min(priced / (1.0 + 4.0 * hypotheses.prior.fading * priced) + 1.0, 64.0)
        self.priced.data[row] = priced
        if self.cost != self.price.data[row]:  # Equal costs stay exactly equal.
            self.price.data[row] = (self.price.data[row] * (priced - 1.0) + self.cost) / priced
        priors.count(reward > 0.0, self.cost, self.tries[row] > 1.0)

    @cython.cfunc
    def _scores(self) -> cython.p_double:
        hypotheses = self.hypotheses
        for row in range(self.size):
            self.attend(row, self.waiting[row] if self.caution else 0.0)
            cost: float = self.price.data[row] or self.priors.typical_cost()
            prior = cython.address(hypotheses.prior)
            if prior.usual > 1.0:
                # A rate cannot pass 1, so a dear operator's prior alone would never earn a retry.
                cost /= min(1.0 + prior.fading / 4.0, 1.0 + self.priors.rate * (prior.usual - 1.0))
            hypotheses.estimate(row)
            boldness: float = self.optimism + self.jitter * (2.0 * self.random.uniform() - 1.0)
            if self.waiting[row]:
                boldness -= self.caution * log(1.0 + self.waiting[row] / (self.tries[row] + 1.0))
                # The children of one generation compete, so many of a kind are worth less each.
                cost *= 1.0 + self.crowding / (1.0 + (30.0 / self.waiting[row]) ** 2)
            value: float = hypotheses.mean + boldness * hypotheses.deviation
            value = max(value, 0.01 * hypotheses.mean)
            self.out[row] = self.temper(row, value, boldness) / cost
        return self.out

    @cython.cfunc
    @cython.final
    @cython.exceptval(check=False)
    def temper(self, row: cython.Py_ssize_t, value: float, boldness: float) -> float:
        """Correct the value of the operator last attended to, for the successes it has not had."""
        prior, drought = self.hypotheses.prior, self.drought.data[row]
        # Where sizes vary, an operator that is slow to succeed may succeed on a larger scale.
        promise: float = 1.0 + self.curiosity * min(prior.within, 0.5) / self.size
        if not self.last_rate.data[row]:
            return value * promise
        # At worst, a drought leaves it what it would be worth had it never succeeded.
        spread: float = sqrt((1.0 + 1.0 / prior.successes) * (1.0 + min(prior.between, 4.0)) - 1.0)
        hopeless: float = promise * self.hypotheses.barren * (1.0 + boldness * spread)
        return max(value / (1.0 + (self.drought_value * drought) ** 2), min(value, hopeless))

    @cython.cfunc
    def _estimates(self) -> Any:
        values = np.full((2, self.size), np.nan)
        for row in range(self.size):
            if self.tries[row] and self.priors.sizes and self.scale.unit:
                self.attend(row, 0.0)
                self.hypotheses.estimate(row)
                unit: float = self.priors.unit / (self.price.data[row] * self.scale.unit)
                values[:, row] = unit * self.hypotheses.mean, unit * self.hypotheses.deviation
        return values[0], values[1]
