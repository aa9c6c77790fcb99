"""α-UCB: Hendel, "Adaptive Large Neighborhood Search for Mixed Integer Programming", 2022.

Each operator is played once, in random order. Then, after t steps,

    argmax  m_i + sqrt(α ln(1 + t) / n_i)
"""

from dataclasses import dataclass
from typing import ClassVar

import cython
from cython.cimports.libc.math import log
from cython.cimports.opselect.policies.base.bandit import BanditState

from opselect.core.policy import Policy, check_number
from opselect.core.state import State
from opselect.credit.base import Credit, check_credit
from opselect.policies.base.bandit import check_bounds

ALPHA_PER_VARIANCE = 0.5


@dataclass(frozen=True)
class AlphaUCB(Policy):
    """The bandit of the SCIP solver's ALNS: UCB with a weight on exploration. It never forgets.

    Args:
        alpha: α. The default is SCIP's 0.0016 with `bounds`, and half the largest mean without.
        bounds: The least and the largest reward. By default rewards are normalised.
        credit: What stands in for the reward, such as `ExtremeValue()`.
    """

    alpha: float | None = None
    bounds: tuple[float, float] | None = None
    credit: Credit | None = None

    follows_change: ClassVar[bool] = False

    def __post_init__(self) -> None:
        check_number(self, "alpha", least=0, optional=True)
        check_bounds(self)
        check_credit(self)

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
    def _scores(self) -> cython.p_double:
        if self.lacks_signal(self.largest(self.mean.data)):
            return self.all_tied()
        radius: float = self.alpha * self.variance() * log(1.0 + self.total_tries(self.tries))
        return self.upper_bounds(self.mean.data, self.tries, radius)
