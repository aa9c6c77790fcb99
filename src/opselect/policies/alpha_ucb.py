"""α-UCB: Hendel, "Adaptive Large Neighborhood Search for Mixed Integer Programming", 2022.

Each operator is played once, in random order. Then, after t steps,

    argmax  m_i + sqrt(α ln(1 + t) / n_i)
"""

from dataclasses import dataclass
from typing import ClassVar

import cython
from cython.cimports.libc.math import log
from cython.cimports.opselect.policies.base.bandit import BanditState

from opselect.core.policy import Policy
from opselect.core.state import State
from opselect.credit.base import Credit, as_credit
from opselect.policies.base.bandit import as_bounds
from opselect.support.fields import Checked, checked, number

ALPHA_PER_VARIANCE = 0.5


@dataclass(frozen=True)
class AlphaUCB(Checked, Policy):
    """The bandit of the SCIP solver's ALNS: UCB with a weight on exploration. It never forgets.

    Args:
        alpha: α. The default is SCIP's 0.0016 with `bounds`, and half the largest mean without.
        bounds: The least and the largest reward. By default rewards are normalised.
        credit: What stands in for the reward, such as `ExtremeValue()`.
    """

    alpha: float | None = number(None, least=0)
    bounds: tuple[float, float] | None = checked(None, as_bounds)
    credit: Credit | None = checked(None, as_credit)

    follows_change: ClassVar[bool] = False

    def start(self) -> State:
        return AlphaUCBState(self)


@cython.final
@cython.cclass
class AlphaUCBState(BanditState):
    alpha: float

    @cython.cfunc
    def _configure(self) -> cython.void:
        BanditState._configure(self)
        self.alpha = self.exploration(self.policy.alpha, 0.0016, ALPHA_PER_VARIANCE)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _scores(self) -> cython.p_double:
        if self.lacks_signal(self.largest(self.mean.data)):
            return self.all_tied()
        radius: float = self.alpha * self.variance() * log(1.0 + self.total_tries(self.tries))
        return self.upper_bounds(self.mean.data, self.tries, radius)
