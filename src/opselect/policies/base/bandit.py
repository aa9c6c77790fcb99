"""What the bandit rules share: bounds on the rewards, a mean for each operator, and the index

    value_i + sqrt(radius / n_i)

in which n_i includes the choices that await their reward, and n_i = 0 gives +∞.
"""

import math
from typing import Any, ClassVar

import cython
from cython.cimports.libc.math import INFINITY, sqrt

from opselect.core.table import Column
from opselect.policies.base.credited import CreditedState


def as_bounds(label: str, bounds: Any) -> tuple[float, float] | None:
    """The check for the `bounds` parameter of a policy."""
    if bounds is None:
        return None
    try:
        low, high = (math.ldexp(bound, 0) for bound in bounds)
    except (TypeError, ValueError, OverflowError):
        low = high = math.nan
    if not 0 <= low < high < math.inf:
        raise ValueError(
            f"{label} must be the least and the largest reward, finite "
            f"and with 0 <= least < largest, such as (0, 1), not {bounds!r}"
        )
    return low, high


class BanditState(CreditedState):
    scale_parameters: ClassVar[tuple[str, ...]] = ("bounds",)
    columns: ClassVar[tuple[str, ...]] = ("mean",)
    mean: Column

    def _configure(self) -> cython.void:
        self.low, self.high = getattr(self.policy, "bounds", None) or (0.0, 1.0)
        CreditedState._configure(self)

    def exploration(self, given: float | None, published: float, per_variance: float) -> float:
        """The weight of the bonus, which is to be multiplied by `variance`."""
        self.follows_variance = given is None and self.scale_free
        if given is None:
            return per_variance if self.scale_free else published
        return given

    def learn_value(self, row: cython.Py_ssize_t, value: float) -> cython.void:
        self.move_mean(row, value, 1.0 / self.count.data[row])

    def move_mean(self, row: cython.Py_ssize_t, value: float, step: float) -> cython.void:
        """Move an operator's mean toward `value`."""
        mean: float = self.mean.data[row] + step * (value - self.mean.data[row])
        # Subnormal numbers are slow, and never reach 0.
        self.mean.data[row] = mean if mean > 1e-300 else 0.0

    def total_tries(self, counts: cython.p_double) -> float:
        """The sum of `counts`, and of the choices that await their reward."""
        total: float = 0.0
        for row in range(self.size):
            total += counts[row] + self.waiting[row]
        return total

    def variance(self) -> float:
        """The largest mean, which bounds the variance of any operator's rewards in [0, 1].

        Default bonuses grow with its root, as the noise does, so that one constant suits both
        dense and sparse rewards. It is 1 for a given or published weight, and while there is no
        reward, so that the operators take turns.
        """
        if not self.follows_variance:
            return 1.0
        top: float = self.largest(self.mean.data)
        return top if top > 1e-200 else 1.0

    def lacks_signal(self, top: float) -> cython.bint:
        """Whether a default rule should draw uniformly: its best value is 0, and choices wait.

        Evening out the counts would then give whole batches to the operator that did worst, and
        most choices to one that is always discarded.
        """
        if top > 1e-200 or not self.scale_free:
            return False
        return self.total(self.waiting) > 0.0 and self.total(self.tries) > 0.0

    def all_tied(self) -> cython.p_double:
        """Equal scores or weights, in `out`."""
        for row in range(self.size):
            self.out[row] = 1.0
        return self.out

    def weight_of_try(self, row: cython.Py_ssize_t) -> float:
        """What a try counts for by default. A few cheap failures must not rule an operator out."""
        cost: float = self.scale.costs.data[row]
        if self.scale_free and 0.0 < cost < self.scale.mean_cost:
            return max(cost / self.scale.mean_cost, 0.05)
        return 1.0

    def upper_bounds(
        self, values: cython.p_double, counts: cython.p_double, radius: float
    ) -> cython.p_double:
        """The indices, in `out`, which may also be `values`."""
        radius = max(radius, 0.0)  # A negative logarithm counts as 0.
        costs: cython.p_double = self.scale.costs.data
        usual: float = self.scale.mean_cost
        row: cython.Py_ssize_t
        for row in range(self.size):
            uses: float = counts[row] + self.waiting[row]
            if costs[row] < usual:  # Spares a call for each operator where costs are equal.
                uses *= self.weight_of_try(row)
            self.out[row] = values[row] + sqrt(radius / uses) if uses > 0.0 else INFINITY
        return self.out
