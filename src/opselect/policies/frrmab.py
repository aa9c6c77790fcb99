"""FRRMAB: Li, Fialho, Kwong and Zhang, "Adaptive Operator Selection With Bandits for a
Multiobjective Evolutionary Algorithm Based on Decomposition", 2014.

Operators are drawn uniformly until each has been used. R_i and n_i are the sum and the count of
operator i's rewards among the last W of all operators, and rank_i is R_i's place, largest first.

    q_i = D^rank_i R_i / Σ_j D^rank_j R_j
    argmax  q_i + C sqrt(2 ln(Σ n) / n_i)

Equal sums share the best rank, and q is 0 if all sums are.
"""

import math
from dataclasses import dataclass

import cython
from cython.cimports.libc.math import log, pow
from cython.cimports.opselect.credit.window import Window
from cython.cimports.opselect.policies.base.bandit import BanditState

from opselect.core.policy import Policy
from opselect.core.state import State
from opselect.credit.base import LONGEST_WINDOW
from opselect.support.fields import Checked, number

STEPS_PER_OPERATOR = 50


@dataclass(frozen=True)
class FRRMAB(Checked, Policy):
    """UCB on each operator's share of the latest rewards.

    The paper has C = 5, D = 1, a window of half the population and `relative_improvement`.

    Args:
        exploration: C. By default it is 0.3 sqrt(W) / K, rewards are normalised, and the
            untried operators come first.
        window: W. The default is 50 K, up to a million.
        decay: D; below 1 it favours the leading operators.
    """

    exploration: float | None = number(None, least=0)
    window: int | None = number(None, least=1, most=LONGEST_WINDOW, whole=True)
    decay: float = number(1.0, above=0, most=1)

    def start(self) -> State:
        return FRRMABState(self)


@cython.final
@cython.cclass
class FRRMABState(BanditState):
    scale_parameters = ("exploration",)
    parts = ("window",)
    window = cython.declare(Window, visibility="public")
    factor: float
    decay: float

    @cython.cfunc
    def _configure(self) -> cython.void:
        self.bounded = False
        BanditState._configure(self)
        length = self.policy.window or min(STEPS_PER_OPERATOR * self.size, LONGEST_WINDOW)
        self.window = Window(length)
        self.opening, self.decay = self.scale_free, self.policy.decay
        default = 0.3 * math.sqrt(length) / self.size
        self.factor = default if self.scale_free else self.policy.exploration

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def learn_value(self, row: cython.Py_ssize_t, value: float) -> cython.void:
        self.window.push(row, value)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _weights(self) -> cython.p_double:
        for row in range(self.size):
            unused: cython.bint = self.tries[row] + self.waiting[row] == 0.0
            if unused and (not self.allowed or self.allowed[row]):
                return self.all_tied()
        return cython.cast(cython.p_double, cython.NULL)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _scores(self) -> cython.p_double:
        share, counts = self.out, self.window.count.data
        total: float = 0.0
        for row in range(self.size):
            share[row] = self.window.total(row) if not self.allowed or self.allowed[row] else 0.0
            if self.decay < 1.0 and share[row]:
                share[row] *= pow(self.decay, self.rank(share[row]))
            total += share[row]
        if self.lacks_signal(total):
            return self.all_tied()
        for row in range(self.size):
            share[row] = share[row] / total if total else 0.0
        radius: float = 2.0 * log(max(self.total_tries(counts), 1.0))
        return self.upper_bounds(share, counts, self.factor * self.factor * radius)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def rank(self, total: float) -> float:
        """How many of the allowed operators have a larger sum."""
        ahead: float = 0.0
        for row in range(self.size):
            ahead += self.window.total(row) > total and (not self.allowed or self.allowed[row] != 0)
        return ahead
