"""EXP3-IX: Neu, "Explore No More: Improved High-Probability Regret Bounds for Non-Stochastic
Bandits", 2015.

    p_i ∝ exp(−η L_i)
    L_a ← L_a + (1 − r) / (p_a + η / 2)        with the p_a of its draw

By default η = sqrt(ln K / (K s)) at step s = 1, 2, …, and it applies to all of L. Without bounds,
the loss is (m − r) / sqrt(m) for the recent mean m of the normalised rewards: measured from 1, the
losses of sparse rewards are too alike to learn from.
"""

from dataclasses import dataclass
from typing import ClassVar

import cython
from cython.cimports.libc.math import INFINITY, exp, log, sqrt
from cython.cimports.opselect.core.table import Column, add_at
from cython.cimports.opselect.policies.base.exponential import ExponentialState

from opselect.core.policy import Policy
from opselect.core.state import State
from opselect.policies.base.bandit import as_bounds
from opselect.support.fields import Checked, checked, number


@dataclass(frozen=True)
class EXP3IX(Checked, Policy):
    """Exponential weights that explore by underrating the losses of unlikely operators.

    Args:
        eta: A fixed η, such as the paper's sqrt(2 ln K / (K T)) for a known horizon T.
        bounds: The least and the largest reward. By default rewards are normalised.
    """

    eta: float | None = number(None, above=0)
    bounds: tuple[float, float] | None = checked(None, as_bounds)

    follows_change: ClassVar[bool] = False

    def start(self) -> State:
        return EXP3IXState(self)


@cython.final
@cython.cclass
class EXP3IXState(ExponentialState):
    columns = ("loss",)
    loss = cython.declare(Column, visibility="public")
    fixed: float
    first: float

    @cython.cfunc
    def _configure(self) -> cython.void:
        ExponentialState._configure(self)
        self.fixed, self.first = self.policy.eta or 0.0, sqrt(log(self.size) / self.size)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def eta(self) -> float:
        return self.fixed or self.first / sqrt(self.steps + 1.0)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def least(self) -> float:
        least: float = INFINITY
        for row in range(self.size):
            least = min(least, self.loss.data[row])
        return least

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def learn_value(self, row: cython.Py_ssize_t, value: float) -> cython.void:
        eta: float = self.eta()
        ExponentialState.learn_value(self, row, value)
        loss: float = ((self.level if self.scale_free else 1.0) - value) / self.spread()
        add_at(self.loss, row, loss / (self.chance + 0.5 * eta))
        # With the least loss at 0, an operator that is added starts level with the best.
        least: float = self.least()
        for other in range(self.size):
            add_at(self.loss, other, -least)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _weights(self) -> cython.p_double:
        eta: float = self.eta()
        least: float = self.least()
        for row in range(self.size):
            self.out[row] = exp(-min(eta * (self.loss.data[row] - least), 600.0))
        return self.out
