"""Probability Matching, as in Thierens, "An Adaptive Pursuit Strategy for Allocating Operator
Probabilities", GECCO 2005.

    Q_a ← Q_a + α (r − Q_a)
    P_i = p_min + (1 − K p_min) Q_i / Σ Q

The paper leaves Σ Q = 0 open; P is uniform then.
"""

from dataclasses import dataclass

import cython
from cython.cimports.opselect.policies.base.quality import QualityState

from opselect.core.policy import Policy
from opselect.core.state import State
from opselect.credit.base import Credit, as_credit
from opselect.support.fields import Checked, checked, number


@dataclass(frozen=True)
class ProbabilityMatching(Checked, Policy):
    """Draws each operator in proportion to its recent reward.

    Args:
        p_min: The least probability of any operator, at most 1/K. The default is 0.25/K.
        alpha: The weight of a new reward in the estimate Q.
        initial: The start of Q; the paper's is 1. By default the rule has no scale.
        credit: What stands in for the reward, such as `ExtremeValue()`.
    """

    p_min: float | None = number(None, least=0, most=1)
    alpha: float = number(0.1, above=0, most=1)
    initial: float | None = number(None, least=0)
    credit: Credit | None = checked(None, as_credit)

    def start(self) -> State:
        return MatchingState(self)


@cython.final
@cython.cclass
class MatchingState(QualityState):
    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _weights(self) -> cython.p_double:
        value = self.value.data
        total: float = 0.0
        for row in range(self.size):
            total += value[row] if not self.allowed or self.allowed[row] else 0.0
        spare: float = max(0.0, 1.0 - self.size * self.p_min)
        for row in range(self.size):
            self.out[row] = self.p_min + spare * (value[row] / total if total else 1.0 / self.size)
        return self.out
