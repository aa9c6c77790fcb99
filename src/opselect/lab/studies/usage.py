"""Notes which operators and values a selector chose when, in memory of a bounded size."""

import json
import math
from collections import defaultdict
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from opselect import Categorical, Choice, Selector, Watcher
from opselect.lab.studies.curve import BestSoFar
from opselect.lab.studies.record import OperatorUse, ParameterUse
from opselect.parameters.ranges import Range, describe
from opselect.parameters.tunable import ranges_of

PERIODS = 40
_MARKS = 256
MOST_LABELS = 12  # of a `Categorical`; its later values are counted together

Series = tuple[int, str, str]  # an operator's index, a parameter's name, and any label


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
        self._ranges: dict[str, dict[str, Range]] = {}
        # Running sums of the values or their logs, or counts of a category; and their marks.
        self._drawn: defaultdict[Series, float] = defaultdict(float)
        self._drawn_marks: list[dict[Series, float]] = [{}]
        self._children: list[Usage] = []
        self._given = set(selector.names)
        self._added: list[str] = []
        self._annealed = False
        self._spacing = self._to_mark = 1
        selector.watch(self)
        for name, operator in selector.operators.items():
            self._meet(name, operator)

    def chose(self, choice: Choice) -> None:
        self._chosen[choice.index] += 1
        if self._ranges and choice.name in self._ranges:
            self._note_values(choice)
        self._to_mark -= 1
        if self._to_mark <= 0:
            self._mark()

    def added(self, selector: Selector, name: str) -> None:
        if name not in self._given:
            self._added.append(self._prefix + name)
        self._meet(name, selector.operators[name])

    def made_acceptance(self, acceptance: Any) -> None:
        self._annealed = True

    def _meet(self, name: str, operator: Any) -> None:
        if ranges := ranges_of(operator):
            self._ranges[name] = ranges
        if self._without and self._prefix + name == self._without:
            self._selector.remove(name)

    def _note_values(self, choice: Choice) -> None:
        for name, given in self._ranges[choice.name].items():
            value = choice.params[name]
            if isinstance(given, Categorical):
                shown = zip(given.labels[:MOST_LABELS], given.values, strict=False)
                label = next((label for label, each in shown if each is value), "others")
                self._drawn[choice.index, name, label] += 1
            else:
                self._drawn[choice.index, name, ""] += math.log(value) if given.log else value

    def spawned(self, child: Selector, name: str) -> None:
        self._children.append(Usage(child, self._without, f"{self._prefix}{name}/", self.best))

    def reported(self, objective: Any, cost: float, goal: str) -> None:
        self.best.step(objective, cost, goal)

    def _mark(self) -> None:
        self._marks.append(dict(self._chosen))
        self._drawn_marks.append(dict(self._drawn))
        if len(self._marks) > _MARKS:
            del self._marks[1::2], self._drawn_marks[1::2]
            self._spacing *= 2
        self._to_mark = self._spacing

    def additions(self) -> list[str]:
        """The paths of the operators that were added, here and in spawned selectors."""
        inner = [path for child in self._children for path in child.additions()]
        return list(dict.fromkeys(self._added + inner))

    def annealed(self) -> bool:
        """Whether `Selector.acceptance` was called, here or in a spawned selector."""
        return self._annealed or any(child.annealed() for child in self._children)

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
                accepted_rate=row["accepted_rate"],
                gain=row["gain"],
                net_gain=row["net_gain"],
                cost=row["cost"],
                periods=periods(times, [mark.get(index, 0) for mark in marks]),
            )
            for index, row in enumerate(self._selector._rows())
            if not row["selector"]
        ]
        return uses + [use for child in self._children for use in child.usage()]

    def parameters(self) -> list[ParameterUse]:
        """Each parameter over time, here and in spawned selectors."""
        marks, sums = [*self._marks, self._chosen], [*self._drawn_marks, self._drawn]
        times, names = [sum(mark.values()) for mark in marks], self._selector.names
        uses = []
        for series in sorted(self._drawn):
            index, name, label = series
            given = self._ranges[names[index]][name]
            draws = _by_period(times, [mark.get(index, 0) for mark in marks])
            totals = _by_period(times, [mark.get(series, 0) for mark in sums])
            means = (totals / np.where(draws > 0, draws, np.nan)).tolist()
            uses.append(
                ParameterUse(
                    operator=self._prefix + names[index],
                    name=name,
                    label=label,
                    log=getattr(given, "log", False),
                    range=_as_json(given),
                    means=[float(f"{mean:.6g}") for mean in means],
                )
            )
        return uses + [use for child in self._children for use in child.parameters()]


def _as_json(given: Range) -> str:
    if not isinstance(given, Categorical):
        return json.dumps([describe(given), None])
    values = list(given.values)
    if len(values) > MOST_LABELS:
        return ""
    plain = all(isinstance(value, str | int | float | None) for value in values)
    return json.dumps([describe(given), values if plain else None])


def periods(times: ArrayLike, counts: ArrayLike) -> list[float]:
    """From a running count to the count in each of `PERIODS` equal parts of the time."""
    found = _by_period(times, counts).tolist()
    return [round(count, 2) if count < 100 else round(count) for count in found]


def _by_period(times: ArrayLike, sums: ArrayLike) -> NDArray[np.float64]:
    clock = np.asarray(times, dtype=float)
    edges = np.linspace(0, clock[-1], PERIODS + 1)
    return np.diff(np.asarray(np.interp(edges, clock, np.asarray(sums, float)), np.float64))
