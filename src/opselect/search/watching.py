"""What `minimize` does beside the search: it keeps the best solution, and shows the progress."""

import math
import sys
from collections.abc import Callable
from typing import Any

import numpy as np

from opselect.rewards.single import goal_sign
from opselect.search.found import Found, Point, in_words
from opselect.search.guard import Guard
from opselect.selector import Selector

# The history keeps at most so many points for each doubling of the steps.
RESOLUTION = 100
SECONDS_BETWEEN_LOOKS, BAR_WIDTH = 0.25, 30


class Observer:
    """Has the arguments of `minimize`.

    Attributes:
        stopped_by: "target" or "callback", once the search should end early.
        guard: None if operators are not to be checked.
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
        check: bool,
    ) -> None:
        self.selector, self.callback = selector, callback
        self.goal, self.sign = goal, goal_sign(goal)
        self.guard = Guard(objective, self.rank) if check else None
        self.target = None if target is None else self.rank(target, "target")
        if self.target == (math.inf,):
            if target != -self.sign * math.inf:
                raise ValueError(f"target is {target!r}: give a finite objective, or leave it out")
            self.target = None  # Nothing reaches it.
        self.stopped_by = ""
        self.next_look = SECONDS_BETWEEN_LOOKS if bar else math.inf
        self.drawn = 0
        # One tuple, so that Ctrl-C cannot part the solution from its objective.
        self.best: tuple[Any, tuple[Any, ...], Point, bytes | None] | None = None
        self.history: list[Point] = []

    def rank(self, value: Any, name: str = "objective") -> tuple[Any, ...]:
        """Lower is better, and an objective that is not finite is the worst."""
        if isinstance(value, float):  # The usual case, which is quick.
            return (self.sign * value if -math.inf < value < math.inf else math.inf,)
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
        digest = self.guard.digest(solution) if self.guard and self.guard.has_time() else None
        self.best = solution, rank, Point(steps, seconds, value), digest
        if self.history and _period(self.history[-1].steps) == _period(steps):
            self.history.pop()
        self.history.append(self.best[2])
        if self.callback is not None:
            answer = self.callback(self.found(steps, seconds, ""))
            if isinstance(answer, bool | np.bool_) and answer:
                self.stopped_by = "callback"
        if self.target and rank[: len(self.target)] <= self.target:
            self.stopped_by = "target"

    def found(self, steps: int, seconds: float, stopped_by: str) -> Found:
        """The result so far."""
        assert self.best is not None
        solution, _, point, _ = self.best
        history = self.history.copy() if stopped_by else self.history
        return Found(solution, point.objective, self.selector, steps, seconds, stopped_by, history)

    def check_best(self) -> None:
        """Raise if an operator has changed the best solution."""
        if self.guard and self.best:
            solution, _, point, digest = self.best
            self.guard.check(solution, point.objective, digest, "an operator")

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


def _period(steps: int) -> int:
    return int(RESOLUTION * math.log2(steps + 1))


def _plain(number: Any) -> Any:
    """NumPy's unsigned integers cannot be negated."""
    return number.item() if hasattr(number, "item") else number
