"""The second way not to learn: the operator that has cost the least so far goes next."""

from dataclasses import dataclass
from typing import Any, ClassVar

import cython
from cython.cimports.opselect.core.state import State
from cython.cimports.opselect.core.table import Column, Table, add_at

from opselect.core.policy import Policy


@dataclass(frozen=True)
class EqualBudget(Policy):
    """Every operator gets the same share of the budget, so a cheap one is called more often.

    Where costs are equal, the operators take turns, in a new random order each round. Values of
    parameters are drawn evenly.
    """

    adapts: ClassVar[bool] = False
    follows_change: ClassVar[bool] = False
    learns_parameters: ClassVar[bool] = False

    def start(self) -> State:
        return EqualBudgetState(self)


@cython.final
@cython.cclass
class EqualBudgetState(State):
    """A choice that is `unanswered` counts at its operator's usual cost, discarded or not."""

    columns = ("spent", "unanswered")
    spent = cython.declare(Column, visibility="public")
    unanswered = cython.declare(Column, visibility="public")

    @cython.cfunc
    def _configure(self) -> cython.void:
        self.normalised = self.bounded = False

    @cython.cfunc
    def _inherit(self, old: Table, kept: Any) -> cython.void:
        """A new operator starts level with the others, or it would run alone until it was."""
        State._inherit(self, old, kept)
        self.spent.values[len(kept) :] = self.spent.values[: len(kept)].min()

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def choose(self, allowed: cython.p_uchar) -> cython.Py_ssize_t:
        row = State.choose(self, allowed)
        add_at(self.unanswered, row, 1.0)
        return row

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _learn(self, row: cython.Py_ssize_t, reward: float) -> cython.void:
        self.unanswered.data[row] = max(self.unanswered.data[row] - 1.0, 0.0)
        # A call that the clock missed counts for a little, or a free operator would never stop.
        add_at(self.spent, row, 1e-3 if self.unmeasured and self.scale.unit else self.cost)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _scores(self) -> cython.p_double:
        for row in range(self.size):
            expected_cost: float = self.scale.costs.data[row] or self.scale.mean_cost or 1.0
            self.out[row] = -(self.spent.data[row] + self.unanswered.data[row] * expected_cost)
        return self.out
