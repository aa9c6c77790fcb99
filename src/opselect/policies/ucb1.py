"""UCB1 with scaled rewards: the MAB-M and MAB-A of Da Costa, Fialho, Schoenauer and Sebag,
"Adaptive Operator Selection with Dynamic Multi-Armed Bandits", GECCO 2008.

Each untried operator is played first, then, with n_i uses and mean reward m_i,

    argmax  q_i + sqrt(2 ln(Σ n) / n_i)

    multiplicative:  q_i = S m_i
    affine:          q_i = 1/K + (S − 1/K) (m_i − mean m) / (max m − mean m)

Without S, rewards are normalised, and S = 2.5 / sqrt(max m), or 1 for the affine form.
With credit from ranks, m_i is the credit itself, n_i counts the entries in its window, and the
default S is 2.5 / max m, less while choices are pending.
"""

from dataclasses import dataclass
from typing import ClassVar, Literal

import cython
from cython.cimports.libc.math import log, sqrt

from opselect.core.policy import Policy, check_number, check_option
from opselect.core.state import State
from opselect.core.table import Column
from opselect.credit.base import Credit, check_credit
from opselect.policies.base.bandit import BanditState


@dataclass(frozen=True)
class UCB1(Policy):
    """Plays the operator whose mean reward could plausibly be the largest. It never forgets.

    Args:
        scale: The factor S. By default the rule has no scale.
        scaling: "multiplicative", or "affine", for which S must be at least 1/K.
        credit: What stands in for the reward, such as `ExtremeValue()`.
    """

    scale: float | None = None
    scaling: Literal["multiplicative", "affine"] = "multiplicative"
    credit: Credit | None = None

    follows_change: ClassVar[bool] = False

    def __post_init__(self) -> None:
        check_scaling(self)

    def start(self) -> State:
        return UCB1State(self)


def check_scaling(policy: Policy) -> None:
    check_number(policy, "scale", above=0, optional=True)
    check_option(policy, "scaling", "multiplicative", "affine")
    check_credit(policy)


class UCB1State(BanditState):
    columns: ClassVar[tuple[str, ...]] = (*BanditState.columns, "price", "value")

    def has_scale(self) -> bool:
        return self.policy.scale is not None

    def configure(self) -> None:
        policy = self.policy
        self.price = self.value = Column(0)
        self.affine = policy.scaling == "affine"
        self.bounded, self.averages_cost = False, True
        BanditState.configure(self)
        self.factor = policy.scale or 1.0
        if self.scale_free and not self.affine:
            # One lucky reward makes many extreme values, so these prove less.
            self.factor = 2.5 / (1 if self.credit is None else self.credit.span()) ** (1.0 / 3.0)
        if self.affine and self.factor < 1.0 / self.size:
            raise ValueError(
                f"{type(policy).__name__}: scale={policy.scale} is below 1/K for K={self.size} "
                f"operators, so affine scaling would prefer the worst: give {1.0 / self.size:.4g} "
                "or more"
            )

    def absorb(self, row: cython.Py_ssize_t, value: float) -> cython.void:
        BanditState.absorb(self, row, value)
        price = self.price.data
        price[row] += (self.cost - price[row]) / self.count.data[row]
        self.value.data[row] = self.mean.data[row] / price[row]

    def score(self) -> cython.p_double:
        value: cython.p_double = self.value.data
        counts: cython.p_double = self.tries
        unit: float = self.scale.mean_cost if self.credit is None else 1.0
        slope: float = self.factor * unit
        ranked: cython.bint = self.credit is not None and self.credit.ordinal
        if ranked and self.credit.counts():
            value, counts = self.out, self.credit.counts()
            # Shares of one tie only reflect the counts, and would keep an early favourite ahead.
            blank: cython.bint = self.scale_free and self.credit.tied()
            for row in range(self.size):
                value[row] = 0.0 if blank else self.worth(row, 1.0)
        # Adding the same number to every q changes no choice, so q is measured from the top.
        top: float = self.largest(value)
        if self.adrift(top):
            return self.all_tied()
        if self.affine:
            lead: float = 0.0
            for row in range(self.size):
                lead += max(top - value[row], 0.0) / self.size
            slope = (self.factor - 1.0 / self.size) / lead if lead > 1e-300 else 0.0
        elif self.scale_free and ranked:
            # Pending choices will push the ranked outcomes out of the window, so these count less.
            held: float = 0.0
            for row in range(self.size):
                held += counts[row]
            # When a mask hides the leader, the shares that are left can be tiny.
            slope = self.factor / top * (held / self.plays(counts)) if top > 1e-200 else 0.0
        elif self.scale_free:
            # The noise of sparse rewards grows with the root of their mean.
            slope = self.factor * sqrt(unit / top) if top > 1e-200 else 0.0
        for row in range(self.size):
            self.out[row] = slope * (value[row] - top)
        return self.upper_bounds(self.out, counts, 2.0 * log(max(self.plays(counts), 1.0)))
