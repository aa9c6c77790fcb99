"""Notes which operators a selector chose when, in memory that does not grow with a run."""

from collections import defaultdict
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from opselect import Choice, Selector, Watcher
from opselect.lab.studies.curve import BestSoFar
from opselect.lab.studies.record import OperatorUse

PERIODS = 40
_MARKS = 256


class Usage(Watcher):
    """Counts a selector's choices at evenly spaced marks, and those of the selectors it spawns.

    `without` is the path of an operator to remove as soon as it appears, here or in a child.
    `best` takes the steps that any of them reports.
    """

    def __init__(
        self, selector: Selector, without: str, prefix: str = "", best: BestSoFar | None = None
    ) -> None:
        self.best = best or BestSoFar()
        self._selector, self._without, self._prefix = selector, without, prefix
        self._chosen: defaultdict[int, int] = defaultdict(int)
        self._marks: list[dict[int, int]] = [{}]
        self._children: list[Usage] = []
        self._spacing = self._to_mark = 1
        selector.watch(self)
        for name in selector.operators:
            self.added(selector, name)

    def chose(self, choice: Choice) -> None:
        self._chosen[choice.index] += 1
        self._to_mark -= 1
        if self._to_mark <= 0:
            self._mark()

    def added(self, selector: Selector, name: str) -> None:
        if self._without and self._prefix + name == self._without:
            selector.remove(name)

    def spawned(self, child: Selector, name: str) -> None:
        self._children.append(Usage(child, self._without, f"{self._prefix}{name}/", self.best))

    def reported(self, objective: Any, cost: float, goal: str) -> None:
        self.best.step(objective, cost, goal)

    def _mark(self) -> None:
        self._marks.append(dict(self._chosen))
        if len(self._marks) > _MARKS:
            del self._marks[1::2]
            self._spacing *= 2
        self._to_mark = self._spacing

    def usage(self) -> list[OperatorUse]:
        """What each operator did, here and in spawned selectors."""
        marks = [*self._marks, self._chosen]
        times = [sum(mark.values()) for mark in marks]
        uses = [
            OperatorUse(
                selector=self._prefix.removesuffix("/"),
                name=row["name"],
                uses=row["uses"],
                successes=row["successes"],
                gain=row["gain"],
                cost=row["cost"],
                periods=periods(times, [mark.get(index, 0) for mark in marks]),
            )
            for index, row in enumerate(self._selector.summary().rows())
            if not row["selector"]
        ]
        return uses + [use for child in self._children for use in child.usage()]


def periods(times: ArrayLike, counts: ArrayLike) -> list[float]:
    """From a running count to the count in each of `PERIODS` equal parts of the time."""
    clock = np.asarray(times, dtype=float)
    at_edges = np.interp(np.linspace(0, clock[-1], PERIODS + 1), clock, np.asarray(counts, float))
    return [
        round(count, 2) if count < 100 else round(count) for count in np.diff(at_edges).tolist()
    ]
