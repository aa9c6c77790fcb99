"""A selector that notes which operators it chose when, in memory that does not grow with a run."""

from collections import defaultdict
from typing import Any, SupportsIndex

import numpy as np
from numpy.typing import ArrayLike

from opselect import Choice, Selector
from opselect.lab.studies.record import OperatorUse

PERIODS = 40
_MARKS = 256


class FollowedSelector(Selector):
    """Makes exactly the choices of a `Selector`, and counts them at evenly spaced marks."""

    def follow(self, without: str, prefix: str = "") -> None:
        """Start counting. `without` is the path of an operator to remove, here or in a child."""
        self._without, self._prefix = without, prefix
        self._chosen: defaultdict[int, int] = defaultdict(int)
        self._marks: list[dict[int, int]] = [{}]
        self._spacing = self._to_mark = 1
        self._noted = -1
        for name in self.operators:
            if without and prefix + name == without:
                self.remove(name)

    def select(self, allowed: Any = None) -> Choice:
        choice = Selector.select(self, allowed)
        if choice.id != self._noted:  # or it came through select_many
            self._chosen[choice.index] += 1
            self._to_mark -= 1
            if self._to_mark <= 0:
                self._mark()
        return choice

    def select_many(self, n: SupportsIndex, allowed: Any = None) -> list[Choice]:
        choices = Selector.select_many(self, n, allowed)
        for choice in choices:
            self._noted = choice.id
            self._chosen[choice.index] += 1
            self._to_mark -= 1
            if self._to_mark <= 0:
                self._mark()
        return choices

    def add(self, operator: Any, name: str | None = None) -> str:
        name = super().add(operator, name)
        if self._without and self._prefix + name == self._without:
            self.remove(name)
        return name

    def spawn(self, operators: Any, name: str) -> Selector:
        child = super().spawn(operators, name)
        child.__class__ = FollowedSelector
        assert isinstance(child, FollowedSelector)
        child.follow(self._without, f"{self._prefix}{name}/")
        return child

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
            for index, row in enumerate(self.summary().rows()[: len(self.names)])
        ]
        for child in self.children.values():
            uses += child.usage() if isinstance(child, FollowedSelector) else []
        return uses


def periods(times: ArrayLike, counts: ArrayLike) -> list[float]:
    """From a running count to the count in each of `PERIODS` equal parts of the time."""
    clock = np.asarray(times, dtype=float)
    at_edges = np.interp(np.linspace(0, clock[-1], PERIODS + 1), clock, np.asarray(counts, float))
    return [
        round(count, 2) if count < 100 else round(count) for count in np.diff(at_edges).tolist()
    ]
