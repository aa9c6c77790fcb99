"""UCB1 with scaled rewards: the MAB-M and MAB-A of Da Costa, Fialho, Schoenauer and Sebag,
"Adaptive Operator Selection with Dynamic Multi-Armed Bandits", GECCO 2008.

Each untried operator is played first, then, with n_i uses and mean reward m_i,

    argmax  q_i + sqrt(2 ln(Σ n) / n_i)

    multiplicative:  q_i = S m_i
    affine:          q_i = 1/K + (S − 1/K) (m_i − mean m) / (max m − mean m)

With credit from ranks, m_i is the credit itself, and n_i counts the entries in its window. Our
default normalises the rewards, and has S = 2.5 / sqrt(max m), or 1 for the affine form.
"""

from dataclasses import dataclass
from typing import ClassVar, Literal

import cython
from cython.cimports.libc.math import log

from opselect.core.policy import Policy
from opselect.core.state import State
from opselect.core.table import Column
from opselect.credit.base import Credit, as_credit
from opselect.policies.base.default_scale import DefaultScaleState
from opselect.support.fields import Checked, checked, number, option

# After each restart, D-MAB asks for the logarithms of the same few counts again.
LOGS = cython.declare(cython.double[2048])  # type: ignore[misc, valid-type]
LOGS[:] = [log(max(count, 1)) for count in range(2048)]


@dataclass(frozen=True)
class UCB1(Checked, Policy):
    """Plays the operator whose mean reward could plausibly be the largest. It never forgets.

    Args:
        scale: The factor S. By default the rule has no scale.
        scaling: "multiplicative", or "affine", for which S must be at least 1/K.
        credit: What stands in for the reward, such as `ExtremeValue()`.
    """

    scale: float | None = number(None, above=0)
    scaling: Literal["multiplicative", "affine"] = option("multiplicative", "affine")
    credit: Credit | None = checked(None, as_credit)

    follows_change: ClassVar[bool] = False

    def start(self) -> State:
        return UCB1State(self)


class UCB1State(DefaultScaleState):
    """`factor` is S. `value` is m for each unit of cost: the mean reward over the mean `price`."""

    scale_parameters: ClassVar[tuple[str, ...]] = ("scale",)
    columns: ClassVar[tuple[str, ...]] = ("price", "value")
    price: Column
    value: Column

    def _configure(self) -> cython.void:
        policy = self.policy
        self.affine = policy.scaling == "affine"
        self.bounded, self.averages_cost = False, True
        DefaultScaleState._configure(self)
        self.factor = policy.scale or 1.0
        if self.scale_free and not self.affine:
            self.factor = self.default_factor()
        if self.affine and self.factor < 1.0 / self.size:
            raise ValueError(
                f"{type(policy).__name__}: scale={policy.scale} is below 1/K for K={self.size} "
                f"operators, so affine scaling would prefer the worst: give {1.0 / self.size:.4g} "
                "or more"
            )

    def learn_value(self, row: cython.Py_ssize_t, value: float) -> cython.void:
        DefaultScaleState.learn_value(self, row, value)
        price, mean = self.price.data, self.mean.data[row]
        # These two divisions are slow, and with equal costs they change nothing.
        if self.cost != price[row]:
            price[row] += (self.cost - price[row]) / self.count.data[row]
        self.value.data[row] = mean / price[row] if price[row] != 1.0 else mean

    def _scores(self) -> cython.p_double:
        means: cython.p_double = self.value.data
        counts: cython.p_double = self.tries
        ranked: cython.bint = self.credit is not None and self.credit.ordinal
        if ranked and self.credit.counts():
            means, counts = self.rank_credit(), self.credit.counts()
        # Adding the same number to every q changes no choice, so q is measured from the largest.
        top: float = self.largest(means)
        if self.scale_free and self.lacks_signal(top):  # The first test only spares a call.
            return self.all_tied()
        slope: float = self.factor * self.usual_cost()
        if self.affine:
            lead: float = 0.0  # max m − mean m
            for row in range(self.size):
                lead += max(top - means[row], 0.0) / self.size
            slope = (self.factor - 1.0 / self.size) / lead if lead > 1e-300 else 0.0
        elif self.scale_free:
            slope = self.default_slope(top, counts, ranked)
        for row in range(self.size):
            self.out[row] = slope * (means[row] - top)
        return self.upper_bounds(self.out, counts, 2.0 * log_of(self.total_tries(counts)))


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def log_of(tries: float) -> float:
    """ln(tries), but at least 0."""
    whole = cython.cast(cython.Py_ssize_t, tries if 0.0 <= tries < 2048.0 else 0.0)
    return float(LOGS[whole]) if whole == tries else log(max(tries, 1.0))
