"""The dynamic bandit: the D-MAB of Da Costa, Fialho, Schoenauer and Sebag, "Adaptive Operator
Selection with Dynamic Multi-Armed Bandits", GECCO 2008.

UCB1, and for each operator a Page-Hinkley test on its unscaled rewards. An alarm on any operator
restarts them all. Our default has the S of `UCB1` and λ = 6, on normalised rewards.
"""

from dataclasses import dataclass
from typing import Literal

import cython
from cython.cimports.opselect.core.table import Column
from cython.cimports.opselect.policies.base.page_hinkley import shortfall
from cython.cimports.opselect.policies.ucb1 import UCB1State

from opselect.core.policy import Policy
from opselect.core.state import State
from opselect.credit.base import Credit, as_credit
from opselect.support.fields import Checked, checked, number, option


@dataclass(frozen=True)
class DMAB(Checked, Policy):
    """UCB1 that starts afresh when an operator's rewards drop.

    With none of `scale`, `threshold` and `delta`, rewards are normalised and the rule has no scale.
    With any of them, the others take the paper's values: S = 1, λ = 15 and δ = 0.15.

    Args:
        scale: The factor S of `UCB1`.
        threshold: λ of the Page-Hinkley test.
        delta: δ of the Page-Hinkley test.
        scaling: "multiplicative", or "affine", for which S must be at least 1/K.
        credit: What stands in for the reward, such as `ExtremeValue()`.
    """

    scale: float | None = number(None, above=0)
    threshold: float | None = number(None, above=0)
    delta: float | None = number(None, least=0)
    scaling: Literal["multiplicative", "affine"] = option("multiplicative", "affine")
    credit: Credit | None = checked(None, as_credit)

    def start(self) -> State:
        return DMABState(self)


@cython.final
@cython.cclass
class DMABState(UCB1State):
    scale_parameters = ("scale", "threshold", "delta")
    columns = ("drop",)
    drop = cython.declare(Column, visibility="public")
    threshold: float
    delta: float
    alarm: cython.bint

    @cython.cfunc
    def _configure(self) -> cython.void:
        UCB1State._configure(self)
        # One lucky reward sets an extreme value for all its span, and its end is no real drop.
        span = 1 if self.credit is None else self.credit.span()
        self.threshold = self.policy.threshold or (6.0 * span if self.scale_free else 15.0)
        self.delta = 0.15 if self.policy.delta is None else self.policy.delta

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def learn_value(self, row: cython.Py_ssize_t, value: float) -> cython.void:
        UCB1State.learn_value(self, row, value)
        drop = self.drop.data
        mean: float = self.mean.data[row]
        # Rewards cannot fall by more than their mean, so a larger δ would hide every drop.
        delta: float = min(self.delta, 0.5 * mean) if self.scale_free else self.delta
        drop[row] = shortfall(drop[row], value, mean, delta)
        self.alarm |= drop[row] > self.threshold

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def after_values(self) -> cython.void:
        if self.alarm:
            self.alarm = False
            self.start_again(self)
