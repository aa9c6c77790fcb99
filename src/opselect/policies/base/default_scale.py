"""Our default for the scale S of UCB1 and D-MAB, whose paper tunes it for each problem.

Rewards are normalised, and S = 2.5 / sqrt(max m): the noise of sparse rewards grows with the root
of their mean, so the bonus should too. With credit from ranks it is 2.5 / max m.
"""

import cython
from cython.cimports.libc.math import sqrt

from opselect.policies.base.bandit import BanditState


class DefaultScaleState(BanditState):
    factor: float

    def default_factor(self) -> float:
        """Less with extreme values as credit: one lucky reward sets many, so each proves less."""
        return float(2.5 / (1 if self.credit is None else self.credit.span()) ** (1.0 / 3.0))

    def usual_cost(self) -> float:
        """The cost at which a mean is taken. Credit is per cost already."""
        return self.scale.mean_cost if self.credit is None else 1.0

    def default_slope(self, top: float, counts: cython.p_double, ranked: cython.bint) -> float:
        """S, when the largest mean among the allowed operators is `top`."""
        if not top > 1e-200:
            return 0.0
        if not ranked:
            return self.factor * sqrt(self.usual_cost() / top)
        # Pending choices will push the ranked outcomes out of the window, so these count less.
        return self.factor / top * (self.total(counts) / self.total_tries(counts))

    def rank_credit(self) -> cython.p_double:
        """Each operator's credit, in `out`. By default it is 0 if all outcomes rank the same.

        The credit then only reflects the counts, and would keep an early favourite ahead.
        """
        blank: cython.bint = self.scale_free and self.credit.tied()
        for row in range(self.size):
            self.out[row] = 0.0 if blank else self.credit_of(row, 1.0)
        return self.out
