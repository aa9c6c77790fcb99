"""The segmented roulette wheel: Ropke and Pisinger, "An Adaptive Large Neighborhood Search
Heuristic for the Pickup and Delivery Problem with Time Windows", 2006.

Operators are drawn in proportion to w. At the end of each segment, for each one that it used,

    w_i ← (1 − ρ) w_i + ρ (sum of scores / uses)

Without `initial`, rewards are normalised, the weights start at the mean reward of the first segment
that has any, and none counts for less than a tenth of their mean.
"""

from dataclasses import dataclass
from typing import Any

import cython
from cython.cimports.opselect.core.table import Column, Table, add_at
from cython.cimports.opselect.policies.base.credited import CreditedState

from opselect.core.policy import Policy
from opselect.core.state import State
from opselect.credit.base import Credit, as_credit
from opselect.support.fields import Checked, checked, number


@dataclass(frozen=True)
class SegmentedRoulette(Checked, Policy):
    """The adaptive layer of ALNS: draws by weights that follow each segment's mean scores.

    The paper's setting is `SegmentedRoulette(initial=1)`, with `alns_score` as the reward.

    Args:
        segment: The outcomes in a segment.
        reaction: ρ. The default is the paper's 0.1 with `initial`, and 0.4 without.
        initial: The start of the weights. By default the rule has no scale.
        credit: What stands in for the reward, such as `ExtremeValue()`.
    """

    segment: int = number(100, least=1, whole=True)
    reaction: float | None = number(None, least=0, most=1)
    initial: float | None = number(None, above=0)
    credit: Credit | None = checked(None, as_credit)

    def start(self) -> State:
        return RouletteState(self)


@cython.final
@cython.cclass
class RouletteState(CreditedState):
    scale_parameters = ("initial",)
    columns = ("weight", "earned", "spent")
    scalars = ("outcomes",)
    weight = cython.declare(Column, visibility="public")
    earned = cython.declare(Column, visibility="public")
    spent = cython.declare(Column, visibility="public")
    outcomes = cython.declare(cython.double, visibility="public")
    segment: float
    reaction: float

    @cython.cfunc
    def _configure(self) -> cython.void:
        self.opening = self.bounded = False
        self.averages_cost = True
        CreditedState._configure(self)
        self.segment = self.policy.segment
        default = 0.4 if self.scale_free else 0.1
        self.reaction = default if self.policy.reaction is None else self.policy.reaction

    @cython.cfunc
    def _start(self, row: cython.Py_ssize_t) -> cython.void:
        self.weight.data[row] = self.policy.initial or 0.0

    @cython.cfunc
    def _inherit(self, old: Table, kept: Any) -> cython.void:
        CreditedState._inherit(self, old, kept)
        self.weight.values[len(kept) :] = self.weight.values[: len(kept)].mean()

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def learn_value(self, row: cython.Py_ssize_t, value: float) -> cython.void:
        add_at(self.earned, row, value)
        add_at(self.spent, row, self.cost)
        self.outcomes += 1.0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def after_values(self) -> cython.void:
        if self.outcomes < self.segment:
            return
        weight, earned, spent = self.weight.data, self.earned.data, self.spent.data
        all_earned: float = self.total(earned)
        all_spent: float = self.total(spent)
        for row in range(self.size):
            if not weight[row]:
                weight[row] = all_earned / self.outcomes
            if spent[row] and weight[row]:
                uses: float = spent[row] * (self.outcomes / all_spent)
                moved: float = weight[row] + self.reaction * (earned[row] / uses - weight[row])
                weight[row] = max(moved, 1e-250)  # 0 means not started, and subnormals are slow.
            earned[row] = spent[row] = 0.0
        self.outcomes = 0.0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _weights(self) -> cython.p_double:
        if not self.scale_free:
            return self.weight.data
        total: float = 0.0
        for row in range(self.size):
            total += self.weight.data[row] if not self.allowed or self.allowed[row] else 0.0
        floor: float = 0.1 * total / self.size
        for row in range(self.size):
            self.out[row] = max(self.weight.data[row], floor)
        return self.out
