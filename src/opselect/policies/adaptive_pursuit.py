"""Adaptive Pursuit: Thierens, "An Adaptive Pursuit Strategy for Allocating Operator
Probabilities", GECCO 2005.

    Q_a ← Q_a + α (r − Q_a)
    P_b ← P_b + β (p_max − P_b)      for b = argmax Q, with p_max = 1 − (K − 1) p_min
    P_i ← P_i + β (p_min − P_i)      for i ≠ b
"""

from dataclasses import dataclass

import cython
from cython.cimports.opselect.core.table import Column
from cython.cimports.opselect.policies.base.quality import QualityState

from opselect.core.policy import Policy
from opselect.core.state import State
from opselect.credit.base import Credit, as_credit
from opselect.support.fields import Checked, checked, number


@dataclass(frozen=True)
class AdaptivePursuit(Checked, Policy):
    """Moves the probabilities toward the operator with the best recent reward.

    Args:
        p_min: The least probability of any operator, at most 1/K. The default is 0.25/K.
        alpha: The weight of a new reward in the estimate Q.
        beta: How far the probabilities move in a step.
        initial: The start of Q; the paper's is 1. By default the rule has no scale.
        credit: What stands in for the reward, such as `ExtremeValue()`.
    """

    p_min: float | None = number(None, least=0, most=1)
    alpha: float = number(0.1, above=0, most=1)
    beta: float = number(0.3, above=0, most=1)
    initial: float | None = number(None, least=0)
    credit: Credit | None = checked(None, as_credit)

    def start(self) -> State:
        return PursuitState(self)


@cython.final
@cython.cclass
class PursuitState(QualityState):
    columns = ("probability",)
    probability = cython.declare(Column, visibility="public")
    beta: float

    @cython.cfunc
    def _configure(self) -> cython.void:
        QualityState._configure(self)
        self.beta = self.policy.beta

    @cython.cfunc
    def _start(self, row: cython.Py_ssize_t) -> cython.void:
        QualityState._start(self, row)
        self.probability.data[row] = 1.0 / self.size

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def after_values(self) -> cython.void:
        probability, beta = self.probability.data, self.beta
        floor: float = max(self.p_min, 1e-300)  # Subnormal numbers are slow.
        p_max: float = 1.0 - (self.size - 1) * self.p_min
        best = self.argmax(self.value.data)
        pursued: float = probability[best] + beta * (p_max - probability[best])
        for other in range(self.size):
            probability[other] += beta * (floor - probability[other])
        probability[best] = pursued

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _weights(self) -> cython.p_double:
        return self.probability.data

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _scores(self) -> cython.p_double:
        return self.value.data
