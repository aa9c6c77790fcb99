"""What `minimize` does beside the search: it keeps the best solution, guards it, and shows it."""

import math
import sys
from collections.abc import Callable
from typing import Any

from opselect.rewards.single import goal_sign
from opselect.search.found import Found, Point, in_words
from opselect.selector import Selector

# After these calls of an operator, its argument is evaluated again.
CHECKED_CALLS = frozenset(8**power for power in range(20))
# An objective that gives the same new value so often is not merely noisy.
REPEATS = 6
MOST_POINTS = 2000
SECONDS_BETWEEN_LOOKS, BAR_WIDTH = 0.25, 30


class ChangedInPlace(ValueError):
    """A solution no longer has the objective that it had."""


class Observer:
    """Has the arguments of `minimize`.

    Attributes:
        stopped_by: "target" or "callback", once the search should end early.
        next_look: The seconds after which the bar is to be drawn again.
    """

    def __init__(
        self,
        objective: Callable[[Any], Any],
        selector: Selector,
        goal: str,
        target: Any,
        callback: Callable[[Found], object] | None,
        bar: bool,
    ) -> None:
        self.objective, self.selector, self.callback = objective, selector, callback
        self.goal, self.sign = goal, goal_sign(goal)
        self.target = None if target is None else self.rank(target, "target")
        self.stopped_by = ""
        self.next_look = SECONDS_BETWEEN_LOOKS if bar else math.inf
        self.drawn = 0
        # One tuple, so that Ctrl-C cannot part the solution from its objective.
        self.best: tuple[Any, tuple[Any, ...], Point] | None = None
        self.history: list[Point] = []

    def rank(self, value: Any, name: str = "objective") -> tuple[Any, ...]:
        """Lower is better, and an objective that is not finite is the worst."""
        entries = value if isinstance(value, tuple) else (value,)
        try:
            if all(-math.inf < float(entry + 0) < math.inf for entry in entries):
                return entries if self.sign > 0 else tuple(-1 * _plain(each) for each in entries)
        except TypeError:
            raise TypeError(
                f"the {name} is {value!r}: it must be a number, or a tuple of numbers"
            ) from None
        return (math.inf,)

    def offer(self, solution: Any, value: Any, steps: int, seconds: float) -> None:
        """Keep a solution if it is the best so far."""
        rank = self.rank(value)
        if self.best is not None and not rank < self.best[1]:
            return
        self.best = solution, rank, Point(steps, seconds, value)
        if len(self.history) == MOST_POINTS:
            del self.history[1::2]
        self.history.append(self.best[2])
        if self.callback is not None and self.callback(self.found(steps, seconds, "")):
            self.stopped_by = "callback"
        if self.target is not None and rank <= self.target and rank < (math.inf,):
            self.stopped_by = "target"

    def found(self, steps: int, seconds: float, stopped_by: str) -> Found:
        """The result so far."""
        assert self.best is not None
        solution, _, point = self.best
        history = self.history.copy() if stopped_by else self.history
        return Found(solution, point.objective, self.selector, steps, seconds, stopped_by, history)

    def check_unchanged(self, solution: Any, value: Any, operator: str | None) -> None:
        """Raise if the solution's objective is now another, and not by noise or rounding."""
        now = self.rank(again := self.objective(solution))
        if _agree(now, self.rank(value)):
            return
        if all(self.rank(self.objective(solution)) == now for _ in range(REPEATS)):
            culprit = "an operator" if operator is None else f"the operator {operator!r}"
            raise ChangedInPlace(
                f"a solution's objective went from {value} to {again}, so {culprit} seems to "
                "change its argument in place: have it change a copy, and return that. "
                "A solution with lists inside it needs a deep copy"
            )

    def show(self, progress: float, seconds: float) -> None:
        """Draw the bar over the last one."""
        assert self.best is not None
        bar = ("#" * round(BAR_WIDTH * progress)).ljust(BAR_WIDTH, ".")
        line = f"[{bar}] {progress:4.0%}  best {in_words(self.best[2].objective)}"[:79]
        print("\r" + line.ljust(self.drawn), end="", file=sys.stderr, flush=True)
        self.drawn, self.next_look = len(line), seconds + SECONDS_BETWEEN_LOOKS

    def hide(self) -> None:
        """Erase the bar, if there is one."""
        if self.drawn:
            print("\r" + " " * self.drawn, end="\r", file=sys.stderr, flush=True)


def _plain(number: Any) -> Any:
    """NumPy's unsigned integers cannot be negated."""
    return number.item() if hasattr(number, "item") else number


def _agree(one: tuple[Any, ...], other: tuple[Any, ...]) -> bool:
    pairs = zip(one, other, strict=False)
    return one == other or all(isinstance(a, float) and math.isclose(a, b) for a, b in pairs)
