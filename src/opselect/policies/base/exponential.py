"""What EXP3.S and EXP3-IX share."""

from typing import ClassVar

import cython
from cython.cimports.libc.math import sqrt

from opselect.policies.base.bandit import BanditState


class ExponentialState(BanditState):
    """Keeps the recent mean of all rewards, `level`, and that of each operator.

    The weights of all but the favourite soon become alike, so when a mask hides the favourite, the
    means say who takes its place.
    """

    scalars: ClassVar[tuple[str, ...]] = ("steps", "level")

    def _configure(self) -> cython.void:
        BanditState._configure(self)
        self.opening = False
        self.steps = self.level = 0.0

    def learn_value(self, row: cython.Py_ssize_t, value: float) -> cython.void:
        self.steps += 1.0
        level: float = self.level + (value - self.level) / min(self.steps, 500.0)
        self.level = level if level > 1e-200 else 0.0
        self.move_mean(row, value, 1.0 / min(self.count.data[row], 100.0))

    def spread(self) -> float:
        """What rewards are divided by: a bound on their standard deviation, or 1 with bounds."""
        return sqrt(self.level) if self.scale_free and self.level else 1.0

    def _scores(self) -> cython.p_double:
        return self.mean.data
