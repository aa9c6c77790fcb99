# cython: infer_types=True
"""`Auto`: it starts from given odds, and leans toward the operators that earn most for their cost.

    start_i = 1 / K,  or ∝ given odds_i × cost_i                              (12)
    lean_i  ∝ start_i max(exp(−sharpness × its lag in score), least_i)        (13)
    share_i = keep start_i + (1 − keep) lean_i                                (14)

These are shares of the budget, so an operator is drawn with the odds share_i / cost_i. `report`
advises how much each should *keep*, and a *caution* that lowers the sharpness.
"""

from dataclasses import dataclass
from typing import Any, ClassVar

import cython
import numpy as np
from cython.cimports.libc.math import INFINITY, exp, pow, sqrt
from cython.cimports.opselect.core.constants import Numbers
from cython.cimports.opselect.core.drawing import Drawings
from cython.cimports.opselect.core.state import State
from cython.cimports.opselect.core.table import Column, Table, item, length
from cython.cimports.opselect.policies.auto.context import Groups
from cython.cimports.opselect.policies.auto.costs import Costs
from cython.cimports.opselect.policies.auto.evidence import Evidence, score_of

from opselect.core.policy import Policy
from opselect.policies.auto import experience


@dataclass(frozen=True)
class Auto(Policy):
    """The default. It starts from even odds or yours, and leans as far as the evidence warrants."""

    state_version: ClassVar[int] = 6

    def start(self) -> State:
        return AutoState(self, self._constants)


@cython.final
@cython.cclass
class AutoState(State):
    """Its parts are the `costs`, the `evidence`, and the `Groups` of each feature by its place.

    Attributes:
        given: The user's odds, with the mean 1, if it `has_odds`.
        least: The least that an operator's lean can be, as a part of the best one's.
        uneven: They tell operators apart. It is `wary` of leaving them, until they are refuted.
        planned_keep: What a plan has each operator keep: 1 less its lean.
        has_prior: It started from earlier runs.
        advised_keep: What `report` last advised, as are `advised_caution` and `advised_least`.
        score: Each operator's in this block, as are `keep`, `caution` and the odds in `weight`.
        news: How much has happened in this block, in successes.
    """

    columns = ("given", "advised_least", "least", "score", "weight")
    scalars = (
        *("has_odds", "uneven", "wary", "planned_keep", "has_prior"),
        *("advised_caution", "advised_keep", "caution", "keep", "news"),
    )
    parts = ("costs", "evidence")
    given = cython.declare(Column, visibility="public")
    advised_least = cython.declare(Column, visibility="public")
    least = cython.declare(Column, visibility="public")
    score = cython.declare(Column, visibility="public")
    weight = cython.declare(Column, visibility="public")
    has_odds = cython.declare(cython.double, visibility="public")
    uneven = cython.declare(cython.double, visibility="public")
    planned_keep = cython.declare(cython.double, visibility="public")
    wary = cython.declare(cython.double, visibility="public")
    has_prior = cython.declare(cython.double, visibility="public")
    advised_keep = cython.declare(cython.double, visibility="public")
    keep = cython.declare(cython.double, visibility="public")
    advised_caution = cython.declare(cython.double, visibility="public")
    caution = cython.declare(cython.double, visibility="public")
    news = cython.declare(cython.double, visibility="public")
    costs = cython.declare(Costs, visibility="readonly")
    evidence = cython.declare(Evidence, visibility="readonly")
    features: list[Any]
    constants: Numbers
    block: float

    def __init__(self, policy: Policy, constants: Any) -> None:
        State.__init__(self, policy)
        self.normalised = self.bounded = False
        self.averages_cost = self.concludes = self.pools = True
        self.constants = numbers = vars(constants)
        self.costs, self.evidence, self.features = Costs(numbers), Evidence(numbers), []

    # A step

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _learn(self, row: cython.Py_ssize_t, reward: float) -> cython.void:
        cost: float = self.costs.expected.data[row]
        if self.context:
            self.learn_context(row, reward, cost)
        self.advised_keep, self.advised_caution = self.advice.keep, self.advice.caution
        self.advised_least.data[row] = max(self.advice.helps, self.uneven * self.advice.hold)
        self.news += self.evidence.add(row, reward, cost)
        if self.costs.add(row, self.cost, not self.unmeasured):
            self.news += self.block / sqrt(self.size)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def learn_context(self, row: cython.Py_ssize_t, reward: float, cost: float) -> cython.void:
        calls: float = min(self.cost / cost, self.constants.cost_outlier)
        for place in range(length(self.features)):
            if self.context[place]:
                cython.cast(Groups, item(self.features, place)).add(
                    self.context[place], row, reward, calls, self.costs.expected.data
                )

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _conclude(self) -> cython.void:
        if self.news >= self.block:
            self.news, self.caution = 0.0, self.advised_caution
            self.evidence.end_block(self.by_caution(1.0, self.constants.wary_hazard))
            self.rescore()

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _weights(self) -> cython.p_double:
        if not (self.allowed or self.context):
            return self.weight.data
        self.weigh(self.scores_in_context() if self.context else self.score.data, self.out)
        return self.out

    # From the evidence to the odds

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def by_caution(self, bold: float, wary: float) -> float:
        """A constant that has one value with no caution, and another under full caution.

        Odds that the user gave are a reason for full caution in any search.
        """
        if self.wary:
            return wary
        return bold * pow(wary / bold, self.caution) if self.caution else bold

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def rescore(self) -> cython.void:
        constants = cython.address(self.constants)
        self.costs.estimate()
        self.evidence.estimate(self.costs.expected.data)
        self.wary = self.uneven and not self.odds_are_refuted()
        optimism = self.by_caution(constants.optimism, constants.wary_optimism)
        keep: float = max(self.advised_keep, self.planned_keep)
        if not self.has_prior:  # Until successes come, failures tell little apart.
            keep = max(keep, 1.0 / (1.0 + self.evidence.seen))
        self.keep = constants.floor + (1.0 - constants.floor) * keep
        for row in range(self.size):
            successes: float = self.evidence.gain.data[row] + constants.prior_successes
            # Choices that are pending or discarded count as tries, so it cannot stay a promise.
            successes *= 1.0 + self.waiting[row] / (self.evidence.calls.data[row] + 1.0)
            self.least.data[row] = self.advised_least.data[row]
            self.score.data[row] = score_of(self.evidence.value.data[row], successes, optimism)
        self.weigh(self.score.data, self.weight.data)
        self.drawings.forget(False)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def odds_are_refuted(self) -> cython.bint:
        """Whether the given odds earn only a small part of what the best operator does."""
        best: float = 0.0
        earned: float = 0.0
        spent: float = 0.0
        for row in range(self.size):
            cost: float = self.given.data[row] * self.costs.expected.data[row]
            best = max(best, self.evidence.value.data[row])
            earned, spent = earned + cost * self.evidence.value.data[row], spent + cost
        enough: float = self.constants.refuted * best * spent
        return earned < enough

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def scores_in_context(self) -> cython.p_double:
        """The mean of the features' scores by their weights. What is left goes to the run's."""
        optimism = self.by_caution(self.constants.optimism, self.constants.wary_optimism)
        sums, weights = self.work, 0.0
        for row in range(self.size):
            sums[row] = 0.0
        for place in range(length(self.features)):
            weights += cython.cast(Groups, item(self.features, place)).add_scores(
                self.context[place], self.costs.expected.data, optimism, sums
            )
        left: float = max(1.0 - weights, 0.0)
        for row in range(self.size):
            sums[row] = (sums[row] + left * self.score.data[row]) / (weights + left)
        return sums

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def weigh(self, scores: cython.p_double, odds: cython.p_double) -> cython.void:
        """(13, 14) Fill in the odds of the allowed operators. This writes over `work`."""
        constants, costs = cython.address(self.constants), self.costs.expected.data
        sharpness = self.by_caution(constants.sharpness, constants.wary_sharpness)
        starts, leans = self.starting_shares(odds), self.work
        top: float = -INFINITY
        for row in range(self.size):
            top = max(top, scores[row]) if starts[row] else top
        all_leans: float = 0.0
        for row in range(self.size):
            lag: float = sharpness * (top - scores[row])
            lean: float = exp(-lag) if 0.0 <= lag < 30.0 else 0.0
            leans[row] = starts[row] * max(lean, self.least.data[row])
            all_leans += leans[row]
        for row in range(self.size):
            share: float = self.keep * starts[row] + (1.0 - self.keep) * leans[row] / all_leans
            odds[row] = share / costs[row]

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def starting_shares(self, shares: cython.p_double) -> cython.p_double:
        """(12) Of the budget. An operator that is not allowed has 0."""
        count: float = 0.0
        all_given: float = 0.0
        costs, given = self.costs.expected.data, self.given.data
        for row in range(self.size):
            shares[row] = not self.allowed or self.allowed[row] != 0
            count += shares[row]
            all_given += self.has_odds * shares[row] * given[row] * costs[row]
        for row in range(self.size):  # A mask may leave only operators whose odds are 0.
            shares[row] *= given[row] * costs[row] / all_given if all_given else 1.0 / count
        return shares

    # Setting up, changing and saving

    @cython.cfunc
    def _configure(self) -> cython.void:
        if self.evidence is None:
            raise TypeError("this AutoState was never set up: get one from Auto().start()")
        self.drawings = Drawings(self.size)
        self.block = self.constants.block * sqrt(self.size)

    @cython.cfunc
    def _start(self, row: cython.Py_ssize_t) -> cython.void:
        self.given.data[row] = 1.0

    @cython.cfunc
    def _clear(self) -> cython.void:
        State._clear(self)
        self.rescore()

    @cython.cfunc
    def _inherit(self, old: Table, kept: Any) -> cython.void:
        State._inherit(self, old, kept)
        given = self.given.values[: len(kept)]
        given /= given.mean() or 1.0  # A new operator has 1, and so the mean of the others.
        self.opening &= not (self.has_prior or self.has_odds)
        self.rescore()

    @cython.cfunc
    def _restore(self, saved: Any) -> cython.void:
        State._restore(self, saved)
        self.opening &= not (self.has_prior or self.has_odds)
        self.drawings.forget(False)
        if not self.weight.values.any():  # A migration leaves the odds to be worked out.
            self.rescore()

    @cython.cfunc
    def _meet(self, features: list[Any]) -> cython.void:
        for place in range(len(self.features), len(features)):
            groups: Groups = Groups(features[place].groups, self.constants)
            self._attach(str(place), groups)
            groups.log_odds = -np.log(len(features))  # About one feature is expected to matter.
            self.features.append(groups)

    @cython.cfunc
    def _recall(self, prior: Any) -> cython.void:
        names = [self.name_list[index] for index in self.indices.tolist()]
        if "odds" in prior:
            self.given.values[:], self.has_odds = experience.odds_of(prior, names), 1.0
            self.uneven = np.ptp(self.given.values) > 0.0
        if "lean" in prior:  # A plan has measured how far to lean.
            self.planned_keep, self.uneven = 1.0 - prior["lean"], 0.0
        if "gains" in prior:
            self.evidence.expected.values[:] = experience.values_of(prior, names)
            for place, saved in enumerate(experience.groups_of(prior, names)):
                cython.cast(Groups, self.features[place])._restore(saved)
        # With a prior that tells operators apart, the run does not begin with a try of each.
        self.has_prior = np.ptp(self.evidence.expected.values) > 0.0
        self.opening &= not (self.has_prior or self.has_odds)
        self.rescore()

    # For summaries

    def tallies(self) -> list[tuple[float, Any, Any]]:
        costs = self.costs.expected.values if self.size else None
        return [groups.tallies(costs) for groups in self.features or ()]

    @cython.cfunc
    def _estimates(self) -> Any:
        if not self.evidence.unit:
            return None
        successes = self.evidence.gain.values + self.constants.prior_successes
        with np.errstate(all="ignore"):  # The summary leaves out what overflows.
            values = self.evidence.value.values * self.evidence.unit / (self.scale.unit or 1.0)
            values[self.costs.calls.values == 0] = np.nan
            return values, values / np.sqrt(successes)
