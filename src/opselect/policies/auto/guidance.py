# cython: infer_types=True
"""All that guides `Auto` besides this run's outcomes as a whole: a context, and a prior.

The run's own, *cold* estimates are never changed. The odds of a choice come from copies of them:

    cold estimates      ─▶ moved by the context ─▶ odds ─┐
    informed estimates  ─▶ moved by the context ─▶ odds ─┴─▶ mixed by the trust in the prior

Both sets of odds have the floor of shares.py, and so has any mixture of them.
"""

from typing import Any

import cython
from cython.cimports.libc.math import log
from cython.cimports.opselect.core.table import length
from cython.cimports.opselect.policies.auto.context import against
from cython.cimports.opselect.policies.auto.pooling import move
from cython.cimports.opselect.policies.auto.shares import Estimate, weigh

from opselect.core.table import Column, Table
from opselect.policies.auto.context import AllEffects
from opselect.policies.auto.costs import Costs
from opselect.policies.auto.gains import Gains
from opselect.policies.auto.odds import StartingOdds
from opselect.policies.auto.phases import Phases
from opselect.policies.auto.prior import EarlierRuns

# A feature that is less likely than this to matter is left out of a choice, to save time.
NEGLIGIBLE = cython.declare(cython.double, 0.01)


class Guidance(Table):
    """It has a `prior` or starting `odds` only if the selector was given one.

    Attributes:
        active: It has either, or a feature. Until then, `Auto` does not call it.
        room: For a weight and two estimates of each operator, to work in.
    """

    parts = ("effects",)
    effects: AllEffects
    prior: EarlierRuns
    odds: StartingOdds
    room: Column
    active: cython.bint

    def __init__(self, gains: Gains, costs: Costs, phases: Phases, constants: Any) -> None:
        Table.__init__(self)
        self.gains, self.costs, self.phases, self.constants = gains, costs, phases, constants
        self.effects = AllEffects(gains, constants)

    def _inherit(self, old: Table, kept: Any) -> cython.void:
        self.take_parts(old.children)
        Table._inherit(self, old, kept)

    def _restore(self, saved: Any) -> cython.void:
        self.take_parts(saved)
        Table._restore(self, saved)

    def meet(self, features: list[Any]) -> cython.void:
        self.effects.meet(features)
        self.activate()

    def recall(self, experience: Any, names: list[Any]) -> cython.void:
        """Start from starting odds, or from what experience.py has gathered."""
        if "odds" in experience:
            self.take_parts(["odds"])
            self.odds.believe(
                dict(zip(experience["names"], experience["odds"], strict=True)), names
            )
        elif any(experience["tallies"]):
            self.take_parts(["prior"])
            self.prior.expect(experience, names)
        self.effects.recall(experience, names)

    def take_parts(self, names: Any) -> cython.void:
        if "prior" in names:
            self.prior = EarlierRuns(self.gains, self.phases, self.constants)
            self._attach("prior", self.prior)
        if "odds" in names:
            self.odds = StartingOdds(self.constants)
            self._attach("odds", self.odds)
        self.activate()

    def activate(self) -> cython.void:
        if not self.active and (self.effects.tables or len(self.children) > 1):
            self.room = Column(self.size * (1 + 2 * cython.sizeof(Estimate) // 8))
            self.active = True

    def judge(self, call: Any, cost: float, edge: float) -> float:
        """See who foretold a `Call` best, before anything learns it. Returns its news."""
        cold = self.gains.belief(self.gains.settled, call.row, edge)
        if length(self.effects.tables):
            call.cost = self.costs.relative(call.row, cost)
            self.effects.judge(call[0], cold, edge)
        if self.prior is not None and self.prior.trust:
            informed = self.prior.belief(call.row, cold)
            with_prior: float = self.gains.chance_of(informed, call.reward, self.gains.noise)
            without: float = self.gains.chance_of(cold, call.reward, self.gains.noise)
            self.prior.judge(with_prior, without, informed.rate)
        return 0.0 if self.odds is None else self.odds.add(call.reward > 0.0)

    def add(self, call: Any, edge: float) -> cython.void:
        """Take in a call that was judged, once the gains have it."""
        if length(self.effects.tables):
            self.effects.add(call, self.gains.belief(self.gains.settled, call.row, edge))

    def expected_costs(self) -> cython.p_double:
        return cython.NULL if self.prior is None else self.prior.costs.data

    def inform(self, cold: Any, edges: cython.p_double) -> Any:
        """Work out the informed estimates, and return them; or NULL if there are none."""
        if self.prior is None or not self.prior.trust:
            return cython.NULL
        self.prior.trust = min(self.prior.trust, self.constants.trust * self.costs.agreement)
        self.prior.rescore(cold, edges)
        return cython.cast(cython.pointer[Estimate], self.prior.rated.data)

    def weigh(
        self, cold: Any, request: Any, out: cython.p_double, work: cython.p_double
    ) -> cython.void:
        """Fill `out` with the odds for a `Request`. `work` is scratch room."""
        constants, size = cython.address(self.constants), self.size
        allowed, spread, stall = request.allowed, request.spread, request.stall
        trust: float = 0.0 if self.prior is None else self.prior.trust
        informed = cython.cast(cython.pointer[Estimate], self.prior.rated.data) if trust else cold
        if length(self.effects.tables):
            moved = cython.cast(cython.pointer[Estimate], self.room.data + size)
            for row in range(size):
                edge: float = request.edges[row]
                rate: float = self.gains.rate(self.gains.settled, row, edge)
                verdict = self.effects.look(row, request.context, rate, edge, NEGLIGIBLE)
                verdict.effect.variance /= 1.0 + request.waiting[row] / (request.tries[row] + 1.0)
                moved[row], moved[size + row] = cold[row], informed[row]
                for side in range(2 if trust else 1):
                    own = moved + side * size + row
                    move(own, against(verdict, own.value + log(own.cost), own.variance))
            cold, informed = moved, moved + size
        weigh(cold, size, allowed, request.floor, spread, stall, constants, out, work)
        other = self.room.data
        if trust:
            weigh(informed, size, allowed, self.prior.floor, spread, stall, constants, other, work)
            for row in range(size):
                out[row] += trust * (other[row] - out[row])
        if self.odds is not None:
            weigh(cold, size, allowed, 1.0, spread, stall, constants, other, work)
            self.odds.mix(out, other, cold)
