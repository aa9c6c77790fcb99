"""Notes a run's best objective against its cost, in memory that does not grow with the run."""

import math
from collections import deque
from collections.abc import Iterable, Mapping
from typing import Any, Self

from opselect.lab.studies.record import Curve

# Costs are cut into bins, this many to a doubling, and a bin keeps its last improvement. So the
# curves of all runs are exact at the same costs, the bins' edges, whatever their budgets.
BINS = 16
_KEPT = 12 * BINS


class BestSoFar:
    """Takes the steps that a search reports, from all its selectors. The first sets the `goal`."""

    def __init__(self) -> None:
        self.goal, self._spent, self._seen = "", 0.0, 0.0
        self._best: tuple[float, ...] = ()
        self._behind_zero = self._back_at_zero = False
        self._points: deque[tuple[float, tuple[float, ...]]] = deque(maxlen=_KEPT)

    @classmethod
    def of(cls, history: Iterable[Any], goal: str) -> Self:
        """From an objective for each step, or from pairs of the cost so far and an objective."""
        best = cls()
        for step, point in enumerate(history.items() if isinstance(history, Mapping) else history):
            try:
                cost, objective = point if isinstance(point, Iterable) else (step + 1, point)
                if not best._spent <= cost < math.inf:
                    raise ValueError
                best._spent = cost
                best.step(objective, 0.0, goal)
            except (TypeError, ValueError):
                raise ValueError(
                    f"entry {step} of the curve is {point!r}: give an objective for each step, or "
                    "pairs (cost so far, objective) whose costs never fall"
                ) from None
        return best

    @property
    def left(self) -> bool:
        """Whether the last tenth of the run saw nothing as good as the best."""
        return self._seen < 0.9 * self._spent

    def are_deltas(self, score: float) -> bool:
        """Whether the steps look like changes from 0, and the `score` is not the best of them.

        The better of 0 and a change is never worse than 0, and is 0 again whenever a step fails.
        """
        if self._behind_zero or not self._best or score == self._best[-1]:
            return False
        return self._back_at_zero or not any(self._best)

    def step(self, objective: Any, cost: float, goal: str) -> None:
        """`objective` is a number, or a tuple compared in order. NaN is never the best."""
        self._spent += cost
        parts = objective if isinstance(objective, tuple) else (objective,)
        if not self._behind_zero:
            self._compare_with_zero(parts, goal)
        if self._best and (parts > self._best if goal == "min" else parts < self._best):
            return
        if goal != (self.goal or goal) or any(map(math.isnan, parts)):
            return
        if any(map(math.isinf, parts)):  # Any infinity is infeasible, and so the worst.
            if self._best and math.isfinite(self._best[0]):
                return
            parts = (math.inf if goal == "min" else -math.inf,) * len(parts)
        self._seen = self._spent
        if parts == self._best:
            return
        self.goal, self._best = goal, parts
        if self._points and _bin(self._points[-1][0]) == _bin(self._spent):
            self._points.pop()
        self._points.append((self._spent, parts))

    def _compare_with_zero(self, parts: tuple[float, ...], goal: str) -> None:
        zero = (0,) * len(parts)
        self._behind_zero = bool(parts > zero if goal == "min" else parts < zero)
        if parts == zero and any(self._best):
            self._back_at_zero = True

    def curve(self) -> Curve | None:
        """What was noted, or `None` if nothing was reported."""
        if not self._best:
            return None
        costs, best = zip(*self._points, (self._spent, self._best), strict=True)
        return Curve(
            goal=self.goal,
            costs=list(map(float, costs)),
            best=[list(map(float, parts)) for parts in best],
        )


def _bin(cost: float) -> float:
    return math.ceil(BINS * math.log2(cost)) if 0 < cost < math.inf else -math.inf
