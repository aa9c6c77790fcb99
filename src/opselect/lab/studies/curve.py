"""Notes a run's best objective against its cost, in memory that does not grow with the run."""

import math
from collections import deque
from typing import Any

from opselect.lab.studies.record import Curve

# Costs are cut into bins, this many to a doubling, and a bin keeps its last improvement. So the
# curves of all runs are exact at the same costs, the bins' edges, whatever their budgets.
BINS = 16
_KEPT = 12 * BINS


class BestSoFar:
    """Takes the steps that a search reports, from all its selectors."""

    def __init__(self) -> None:
        self._goal, self._spent = "min", 0.0
        self._best: tuple[float, ...] = ()
        self._points: deque[tuple[float, tuple[float, ...]]] = deque(maxlen=_KEPT)

    def step(self, objective: Any, cost: float, goal: str) -> None:
        """`objective` is a number, or a tuple compared in order. NaN is never the best."""
        self._spent += cost
        parts = objective if isinstance(objective, tuple) else (objective,)
        if self._best and not (parts < self._best if goal == "min" else parts > self._best):
            return
        if any(map(math.isnan, parts)):
            return
        self._goal, self._best = goal, parts
        if self._points and _bin(self._points[-1][0]) == _bin(self._spent):
            self._points.pop()
        self._points.append((self._spent, parts))

    def curve(self) -> Curve | None:
        """What was noted, or `None` if nothing was reported."""
        if not self._best:
            return None
        costs, best = zip(*self._points, (self._spent, self._best), strict=True)
        return Curve(
            goal=self._goal,
            costs=list(map(float, costs)),
            best=[list(map(float, parts)) for parts in best],
        )


def _bin(cost: float) -> float:
    return math.ceil(BINS * math.log2(cost)) if 0 < cost < math.inf else -math.inf
