"""Discounted UCB: Garivier and Moulines, "On Upper-Confidence Bound Policies for Switching Bandit
Problems", 2011.

Each step multiplies every sum S_i and count n_i by γ, and then adds r and 1 to the played one's.

    argmax  S_i / n_i + 2 sqrt(ξ ln(Σ n) / n_i)
"""

from dataclasses import dataclass

import cython
from cython.cimports.libc.math import log
from cython.cimports.opselect.core.table import Column
from cython.cimports.opselect.policies.base.bandit import BanditState

from opselect.core.policy import Policy
from opselect.core.state import State
from opselect.credit.base import Credit, as_credit
from opselect.policies.base.bandit import as_bounds
from opselect.support.fields import Checked, checked, number

XI_PER_VARIANCE = 0.06
STEPS_PER_OPERATOR = 100


@dataclass(frozen=True)
class DiscountedUCB(Checked, Policy):
    """UCB in which old outcomes fade.

    Args:
        gamma: γ. The default is 1 − 1/(100 K).
        xi: ξ. The default is 0.6 with `bounds`, and 0.06 times the largest mean without.
        bounds: The least and the largest reward. By default rewards are normalised.
        credit: What stands in for the reward, such as `ExtremeValue()`.
    """

    gamma: float | None = number(None, above=0, most=1)
    xi: float | None = number(None, least=0)
    bounds: tuple[float, float] | None = checked(None, as_bounds)
    credit: Credit | None = checked(None, as_credit)

    def start(self) -> State:
        return DiscountedState(self)


@cython.final
@cython.cclass
class DiscountedState(BanditState):
    columns = ("weight",)
    weight = cython.declare(Column, visibility="public")
    gamma: float
    xi: float

    @cython.cfunc
    def _configure(self) -> cython.void:
        BanditState._configure(self)
        self.gamma = self.policy.gamma or 1.0 - 1.0 / (STEPS_PER_OPERATOR * self.size)
        self.xi = self.exploration(self.policy.xi, 0.6, XI_PER_VARIANCE)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def learn_value(self, row: cython.Py_ssize_t, value: float) -> cython.void:
        weight = self.weight.data
        for other in range(self.size):
            # A count that would underflow means untried. Subnormal numbers are slow.
            weight[other] = weight[other] * self.gamma if weight[other] > 1e-200 else 0.0
        weight[row] += 1.0
        self.move_mean(row, value, 1.0 / weight[row])  # Discounting leaves S / n as it is.

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _scores(self) -> cython.p_double:
        if self.lacks_signal(self.largest(self.mean.data)):
            return self.all_tied()
        weight = self.weight.data
        radius: float = 4.0 * self.xi * self.variance() * log(max(self.total_tries(weight), 1.0))
        return self.upper_bounds(self.mean.data, weight, radius)
