# cython: infer_types=True
"""The effects of all features of the context together, and the evidence that each has any.

Each feature keeps its outcomes twice, against two references:

    moving   what the run expected of the operator at the time. Such evidence stays good when an
             operator gets better or worse in all contexts at once, but it is noisy.
    fixed    a constant. Such evidence is exact for as long as nothing changes.

Under each, outcomes may follow the feature's groups or ignore them. That makes four accounts, and
each outcome multiplies their odds by its likelihood under them. A feature's effect counts by the
probability of the two that heed it, and the effects of several multiply. Each is judged with the
others' effects taken as given, so two that say the same share one effect.
"""

from typing import Any

import cython
from cython.cimports.libc.math import exp, log
from cython.cimports.opselect.core.table import item, length
from cython.cimports.opselect.policies.auto.context import Verdict
from cython.cimports.opselect.policies.auto.gains import EXTREME, deviance, noise_sample
from cython.cimports.opselect.policies.auto.pooling import (
    Evidence,
    departed,
    no_departure,
    plus,
    within_one,
)

from opselect.core.table import Table
from opselect.policies.auto.effects import Effects
from opselect.policies.auto.experience import by_name
from opselect.policies.auto.gains import Gains


class AllEffects(Table):
    """Its parts are two `Effects` for each feature: the moving one, and then the fixed one.

    Attributes:
        noise: As in `Gains`, but of the sizes within one context.
    """

    scalars = ("noise", "noise_weight")
    noise: float
    noise_weight: float
    tables: list[Any]
    gains: Gains

    def __init__(self, gains: Gains, constants: Any) -> None:
        Table.__init__(self)
        self.tables, self.gains, self.constants = [], gains, constants

    def _clear(self) -> cython.void:
        Table._clear(self)
        self.noise = self.noise_weight = 1.0

    def meet(self, features: list[Any]) -> cython.void:
        while len(self.tables) < 2 * len(features):
            place, fixed = divmod(len(self.tables), 2)
            effects: Effects = Effects(features[place], place, fixed == 1, self.constants)
            self._attach(str(len(self.tables)), effects)
            effects.heeded = first_heeded(len(features))
            effects.ignored = 0.5 - effects.heeded
            self.tables.append(effects)

    def recall(self, experience: Any, names: list[Any]) -> cython.void:
        for place, saved in enumerate(experience.get("effects", ())):
            evidence = by_name(experience, saved["evidence"], names)
            cython.cast(Effects, self.tables[place])._restore(saved | {"evidence": evidence})

    def offset(self, table: Effects) -> float:
        """The log of a table's unit of sizes, in that of the gains. It is 0 for a moving table."""
        return log(limited(table.unit / self.gains.unit, EXTREME)) if table.unit else 0.0

    def fixed_size(self, table: Effects, reward: float, log_size: float) -> float:
        """A reward in a fixed table's unit. The run's belief has the size `log_size`.

        The unit follows what the table fails to explain, and so gains that all shrink together.
        """
        constants = cython.address(self.constants)
        expected: float = exp(table.own.size - self.offset(table))
        if not table.unit:
            table.unit = reward / expected
        most: float = constants.outlier * max(expected, exp(log_size - self.offset(table)))
        size: float = limited(reward / table.unit, most)
        # An error says something of the unit only as far as this group's own size is known.
        known: float = 1.0 / (1.0 + constants.outlier * table.own.variance * table.own.variance)
        table.unit_weight = min(table.unit_weight + known, constants.memory)
        error: float = min(size / expected, constants.tails) - 1.0
        unit: float = table.unit * (1.0 + error * known / (table.unit_weight + 1.0))
        table.unit = min(max(unit, 5e-324), 1e300)
        return size

    def look(
        self,
        row: cython.Py_ssize_t,
        context: cython.p_double,
        rate: float,
        edge: float,
        least: float,
    ) -> Any:
        """The `Verdict` of the tables whose groups are heeded with a probability of `least`."""
        verdict = cython.declare(Verdict)
        verdict.effect, verdict.whole, verdict.fixed = no_departure(), no_departure(), 0.0
        for place in range(length(self.tables)):
            table = item(self.tables, place)
            if cython.cast(Effects, table).heeded >= least:
                code: float = context[cython.cast(Effects, table).feature] if context else 0.0
                self.consult(cython.cast(Effects, table), code, row, rate, edge)
                heed(cython.address(verdict), cython.cast(Effects, table))
        if verdict.fixed:
            verdict.whole = plus(no_departure(), 1.0 / verdict.fixed, verdict.whole)
        verdict.fixed = min(verdict.fixed, 1.0)
        return verdict

    def consult(
        self,
        table: Effects,
        code: float,
        row: cython.Py_ssize_t,
        rate: float,
        edge: float,
    ) -> cython.void:
        """Have a table `look` at an operator, and bring its sizes to the unit of the gains."""
        usual, offset = no_departure(), self.offset(table)
        if table.fixed:
            usual.size = (log(edge) if edge != 1.0 else 0.0) - offset
            usual.rate = log(min(self.gains.usual_rate * edge, 1.0))
        table.look(row, code, usual, within_one(rate, self.noise))
        table.whole.size += offset
        table.own.size += offset

    def recorded(
        self, feature: cython.Py_ssize_t, code: float, row: cython.Py_ssize_t, edge: float
    ) -> Any:
        """What an operator has done in a group, by the fixed reference alone, for summaries."""
        table = item(self.tables, 2 * feature + 1)
        self.consult(cython.cast(Effects, table), code, row, self.gains.usual_rate, edge)
        return cython.cast(Effects, table).own

    def judge(self, call: Any, belief: Any, edge: float) -> cython.void:
        """Weigh each feature's accounts by a `Call`, of which the run had this `Belief`."""
        verdict = self.look(call.row, call.context, belief.rate, edge, 0.0)
        for feature in range(length(self.tables) // 2):
            moving, fixed = item(self.tables, 2 * feature), item(self.tables, 2 * feature + 1)
            self.judge_one(
                cython.cast(Effects, moving),
                cython.cast(Effects, fixed),
                call,
                belief,
                verdict.effect,
            )
        if call.reward and self.gains.seen >= 2.0:
            whole: float = verdict.fixed * (verdict.whole.size - belief.log_size)
            belief.log_size += verdict.effect.size + whole
            self.add_noise(limited(call.reward / self.gains.unit, EXTREME), belief)

    def judge_one(
        self, moving: Effects, fixed: Effects, call: Any, belief: Any, total: Any
    ) -> cython.void:
        """One feature's four accounts. `total` is the effect of all features, itself included."""
        others = plus(total, -moving.heeded, plus(moving.own, -1.0, moving.whole))
        others = plus(others, -fixed.heeded, plus(fixed.own, -1.0, fixed.whole))
        constant = belief
        constant.rate, constant.log_size = 1.0, 0.0
        moving.ignored *= self.likelihood(call, belief, plus(others, 1.0, moving.whole))
        moving.heeded *= self.likelihood(call, belief, plus(others, 1.0, moving.own))
        fixed.ignored *= self.likelihood(call, constant, plus(others, 1.0, fixed.whole))
        fixed.heeded *= self.likelihood(call, constant, plus(others, 1.0, fixed.own))
        mass: float = (moving.ignored + moving.heeded) + (fixed.ignored + fixed.heeded)
        change: float = departed(belief, total).rate * self.constants.switching
        first: float = first_heeded(length(self.tables) // 2)
        renew(moving, mass, change, first)
        renew(fixed, mass, change, first)

    def add_noise(self, size: float, belief: Any) -> cython.void:
        constants = cython.address(self.constants)
        sample: float = noise_sample(size, belief, self.noise, constants.tails)
        self.noise_weight = min(self.noise_weight + 1.0, constants.memory)
        self.noise += (sample - self.noise) / self.noise_weight
        self.noise = min(max(self.noise, constants.least_noise), constants.tails)

    def add(self, call: Any, belief: Any) -> cython.void:
        """Take in a call that was just judged. `belief` has it already, or it would count twice."""
        for place in range(length(self.tables)):
            self.add_to(cython.cast(Effects, item(self.tables, place)), call, belief)

    def add_to(self, table: Effects, call: Any, belief: Any) -> cython.void:
        outlier: float = self.constants.outlier
        seen = cython.declare(Evidence, [0.0, 0.0, 0.0, 0.0, 0.0])
        seen.successes, seen.expected = call.reward > 0.0, 1.0 if table.fixed else belief.rate
        if call.reward and self.gains.seen <= 2.0:
            seen.sizes = exp(table.own.size)  # Nothing yet tells an outlier from the rest.
        elif call.reward and table.fixed:
            seen.sizes = self.fixed_size(table, call.reward, belief.log_size)
        elif call.reward:
            size: float = call.reward / self.gains.unit / exp(belief.log_size)
            seen.sizes = limited(size, outlier * exp(table.own.size))
        if call.cost:
            seen.calls, seen.costs = 1.0, limited(call.cost, outlier * exp(table.own.cost))
        code: float = call.context[table.feature] if call.context else 0.0
        table.add(call.row, code, seen, -self.offset(table) if call.reward else 0.0)

    def likelihood(self, call: Any, belief: Any, by: Any) -> float:
        """Of a call's outcome and its cost, up to a factor that is the same for any departure."""
        found: float = self.gains.chance_of(departed(belief, by), call.reward, self.noise)
        if call.cost and (by.cost or call.cost != 1.0):
            found /= 1.0 + deviance(call.cost, by.cost)  # A density with heavy tails.
        return max(found, 1e-200)


def against(verdict: Any, value: float, variance: float) -> Any:
    """The departure in a context from the log `value` of a call, which has this `variance`."""
    found = verdict.effect
    found.rate += verdict.fixed * (verdict.whole.rate + verdict.whole.size - value)
    found.variance = max((1.0 - verdict.fixed) * variance, found.variance) - variance
    return found


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def heed(verdict: cython.pointer[Verdict], table: Effects) -> cython.void:
    """Add what a table has just said, by the probability that its groups are heeded."""
    verdict.effect = plus(verdict.effect, table.heeded, plus(table.own, -1.0, table.whole))
    verdict.effect.variance = max(verdict.effect.variance, table.heeded * table.own.variance)
    if table.fixed:
        verdict.whole = plus(verdict.whole, table.heeded, table.whole)
        verdict.fixed += table.heeded


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def renew(table: Effects, mass: float, change: float, first: float) -> cython.void:
    """Make probabilities of its two accounts' odds. With the chance `change`, they start afresh."""
    table.heeded = (1.0 - change) * table.heeded / mass + change * first
    table.ignored = (1.0 - change) * table.ignored / mass + change * (0.5 - first)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def first_heeded(features: cython.Py_ssize_t) -> float:
    """Before any outcome, about one feature is expected to matter, under either reference."""
    return 0.5 / (features + 1.0)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def limited(ratio: float, most: float) -> float:
    return min(max(min(ratio, most), 1.0 / EXTREME), EXTREME)
