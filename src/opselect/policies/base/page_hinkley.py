"""The one-sided Page-Hinkley test for a drop in the mean (Page 1954, Hinkley 1971).

    m_t = Σ (x_l − mean(x_1 … x_l) + δ)        M_t = max(m_1 … m_t)        alarm if M_t − m_t > λ

Only the difference M_t − m_t is kept, so that nothing grows with t.
"""

import math

import cython

from opselect.support.fields import as_number


def shortfall(before: float, x: float, mean: float, delta: float) -> cython.double:
    """M_t − m_t, from its value a step before; `mean` includes `x`."""
    return max(0.0, before - (x - mean + delta))


class PageHinkley:
    """Detects a drop in the mean of a stream of numbers. After an alarm it starts afresh.

    Args:
        threshold: λ, the total shortfall at which the alarm goes off.
        delta: δ, the shortfall that each number is forgiven.
    """

    def __init__(self, threshold: float = 15.0, delta: float = 0.15) -> None:
        self.threshold: float = as_number(f"{type(self).__name__}: threshold", threshold, above=0)
        self.delta: float = as_number(f"{type(self).__name__}: delta", delta, least=0)
        self.reset()

    def __repr__(self) -> str:
        return f"PageHinkley(threshold={self.threshold}, delta={self.delta})"

    def reset(self) -> None:
        """Forget all numbers so far."""
        self._count, self._mean, self._shortfall = 0, 0.0, 0.0

    def update(self, x: float) -> bool:
        """Take in the next number, and tell whether the mean has dropped."""
        if not math.isfinite(x):
            raise ValueError(f"x must be a finite number, not {x}: skip failed measurements")
        self._count += 1
        self._mean += (x - self._mean) / self._count
        self._shortfall = shortfall(self._shortfall, x, self._mean, self.delta)
        alarm = self._shortfall > self.threshold
        if alarm:
            self.reset()
        return alarm
