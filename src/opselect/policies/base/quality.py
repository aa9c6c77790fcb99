"""The running estimate that Probability Matching and Adaptive Pursuit share (Thierens 2005).

    Q_a ← Q_a + α (r − Q_a)

Without `initial` there is no starting Q to assume a scale: every operator is tried once, rewards
are normalised, and the step is 1/n until that falls below α.
"""

from typing import ClassVar

import cython

from opselect.core.table import Column
from opselect.policies.base.credited import CreditedState


class QualityState(CreditedState):
    """`quality` is Q, `price` the cost averaged in the same way, and `value` is Q per cost."""

    scale_parameters: ClassVar[tuple[str, ...]] = ("initial",)
    columns: ClassVar[tuple[str, ...]] = ("quality", "price", "value")
    quality: Column
    price: Column
    value: Column

    def _configure(self) -> cython.void:
        policy = self.policy
        self.alpha, self.initial = policy.alpha, policy.initial or 0.0
        self.p_min = 0.25 / self.size if policy.p_min is None else policy.p_min
        self.bounded, self.averages_cost = False, True
        CreditedState._configure(self)
        self.opening, self.idle_get_zero = self.scale_free, not self.scale_free
        if self.p_min > 1.0 / self.size:
            raise ValueError(
                f"{type(policy).__name__}: p_min={policy.p_min} is more than 1/K for "
                f"K={self.size} operators: give at most {1.0 / self.size:.4g}, or leave it out"
            )

    def _start(self, row: cython.Py_ssize_t) -> cython.void:
        self.quality.data[row] = self.value.data[row] = self.initial

    def learn_value(self, row: cython.Py_ssize_t, value: float) -> cython.void:
        quality, price = self.quality.data, self.price.data
        step: float = self.alpha
        if self.scale_free and self.count.data[row] * step < 1.0:
            step = 1.0 / self.count.data[row]
        quality[row] += step * (value - quality[row])
        if quality[row] < 1e-300:  # Subnormal numbers are slow, and never reach 0.
            quality[row] = 0.0
        price[row] = price[row] + step * (self.cost - price[row]) if price[row] else self.cost
        self.value.data[row] = quality[row] / price[row] if price[row] != 1.0 else quality[row]
