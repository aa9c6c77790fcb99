"""Sliding-window UCB: Garivier and Moulines, "On Upper-Confidence Bound Policies for Switching
Bandit Problems", 2011.

With the mean m_i and the count n_i taken over the last τ steps of all operators,

    argmax  m_i + sqrt(ξ ln min(t, τ) / n_i)
"""

from dataclasses import dataclass
from typing import Any

import cython
from cython.cimports.libc.math import log
from cython.cimports.opselect.core.table import Table
from cython.cimports.opselect.credit.window import Window
from cython.cimports.opselect.policies.base.bandit import BanditState

from opselect.core.policy import Policy
from opselect.core.state import State
from opselect.credit.base import LONGEST_WINDOW, Credit, as_credit
from opselect.policies.base.bandit import as_bounds
from opselect.support.fields import Checked, checked, number

XI_PER_VARIANCE = 0.3
STEPS_PER_OPERATOR = 100


@dataclass(frozen=True)
class SlidingWindowUCB(Checked, Policy):
    """UCB that knows only the latest outcomes.

    Args:
        window: τ. The default is 100 K, up to a million.
        xi: ξ. The default is 0.6 with `bounds`, and 0.3 times the largest mean without.
        bounds: The least and the largest reward. By default rewards are normalised.
        credit: What stands in for the reward, such as `ExtremeValue()`.
    """

    window: int | None = number(None, least=1, most=LONGEST_WINDOW, whole=True)
    xi: float | None = number(None, least=0)
    bounds: tuple[float, float] | None = checked(None, as_bounds)
    credit: Credit | None = checked(None, as_credit)

    def start(self) -> State:
        return SlidingWindowState(self)


@cython.final
@cython.cclass
class SlidingWindowState(BanditState):
    parts = ("window",)
    window = cython.declare(Window, visibility="public")
    xi: float

    @cython.cfunc
    def _configure(self) -> cython.void:
        BanditState._configure(self)
        default = min(STEPS_PER_OPERATOR * self.size, LONGEST_WINDOW)
        self.window = Window(self.policy.window or default)
        self.xi = self.exploration(self.policy.xi, 0.6, XI_PER_VARIANCE)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def learn_value(self, row: cython.Py_ssize_t, value: float) -> cython.void:
        self.window.push(row, value)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def after_values(self) -> cython.void:
        row: cython.Py_ssize_t
        for row in range(self.size):
            self.mean.data[row] = self.window.total(row) / max(self.window.count.data[row], 1.0)

    @cython.cfunc
    def _inherit(self, old: Table, kept: Any) -> cython.void:
        BanditState._inherit(self, old, kept)
        self.after_values()  # The window may have become shorter.

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _scores(self) -> cython.p_double:
        if self.lacks_signal(self.largest(self.mean.data)):
            return self.all_tied()
        counts = self.window.count.data
        radius: float = self.xi * self.variance() * log(max(self.total_tries(counts), 1.0))
        return self.upper_bounds(self.mean.data, counts, radius)
