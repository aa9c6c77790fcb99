"""What every search needs around its loop: budget, reward, cost, best so far, trace, progress.

A search with one choice a step reads:

    run.keep(value, solution)
    while run.continues():
        choice = selector.select()
        child, after, work = choice.operator(solution)
        accepted = after <= value
        run.step([(selector, choice)], value, after, work, accepted)
        if accepted:
            solution, value = child, after
        if after < run.best:
            run.keep(after, child)

One with generations calls `select_many(run.batch(size))`, and then `run.generation`.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from time import perf_counter
from typing import Any, Literal, NamedTuple

from opselect import Choice, Selector
from opselect.rewards.by_name import Measure
from opselect.rewards.single import goal_sign

Unit = Literal["steps", "work", "seconds"]
UNITS: tuple[Unit, ...] = ("steps", "work", "seconds")
TRACE_POINTS = 1000


@dataclass(frozen=True)
class Budget:
    """When a search ends.

    Attributes:
        amount: How many units it may use. The step that uses them up is finished.
        unit: "steps" (operator applications), "work" (the problem's own count of effort, which
            compares policies at equal cost) or "seconds". The first two are repeatable.
    """

    amount: float
    unit: Unit = "steps"

    def __post_init__(self) -> None:
        if self.unit not in UNITS:
            raise ValueError(f"a budget's unit is one of {', '.join(UNITS)}, not {self.unit!r}")
        if not 0 <= self.amount < math.inf:
            raise ValueError(f"a budget in {self.unit} must be finite and >= 0, not {self.amount}")

    def scaled(self, factor: float) -> "Budget":
        """The same kind of budget, `factor` times as large."""
        return Budget(self.amount * factor, self.unit)


class Point(NamedTuple):
    """The search at one moment: `current` is the objective of the solution it works on."""

    steps: int
    work: float
    current: float
    best: float


class Run:
    """The state that one search shares with whoever started it. `Problem.solve` makes it.

    Attributes:
        seed: For the search's own random numbers.
        best: The objective last given to `keep`.
        current: The objective last accepted. A search with generations sets it, for the trace.
        fraction: The share of the budget used, from 0 to 1, as of the last `continues()`.
    """

    def __init__(
        self,
        seed: int | None,
        goal: str,
        budget: Budget,
        measure: Measure | None,
        cost: Unit,
        target: float | None = None,
        progress: Callable[["Run"], None] | None = None,
    ) -> None:
        self.seed, self.goal, self.budget = seed, goal, budget
        self._measure, self._cost, self._progress = measure, cost, progress
        self._sign = goal_sign(goal)
        self._target = -math.inf if target is None else self._sign * target
        self.best = self.current = self._sign * math.inf
        self.solution: Any = None
        self.steps = 0
        self.work: float = 0
        self.fraction = 0.0
        self.reached = self.interrupted = False
        self.trace: list[Point] = []
        self._timed = "seconds" in (budget.unit, cost)
        self._started = self._step_started = perf_counter()
        self._stride, self._countdown = 1, 0

    @property
    def seconds(self) -> float:
        """The time since the search began."""
        return perf_counter() - self._started

    def keep(self, objective: float, solution: Any) -> None:
        """Note the first solution or a better one. It is not copied: do not spoil it later."""
        self.best = self.current = objective
        self.solution = solution
        self.reached = self._sign * objective <= self._target

    def continues(self) -> bool:
        """Whether to take another step. Call it once before each step or generation."""
        if not self._countdown:
            self._mark()
        self._countdown -= 1
        unit, amount = self.budget.unit, self.budget.amount
        used = self.steps if unit == "steps" else self.work
        if self._timed:
            self._step_started = perf_counter()
            if unit == "seconds":
                used = self._step_started - self._started
        if used >= amount:
            self.fraction = 1.0
            return False
        self.fraction = used / amount
        return not (self.reached or self.interrupted)

    def step(
        self,
        choices: Sequence[tuple[Selector, Choice]],
        before: float,
        after: float,
        work: float,
        accepted: bool,
        new: bool = True,
    ) -> None:
        """Count one step, before `keep`, and answer each of its choices on its selector.

        `new` is false for a solution that the search has accepted before. An unchanged objective
        is taken for an unchanged solution.
        """
        self.steps += 1
        self.work += work
        if accepted:
            self.current = after
        cost = work if self._cost == "work" else 1.0
        if self._cost == "seconds":
            cost = perf_counter() - self._step_started
        if self._measure is None:
            for selector, choice in choices:
                selector.report(choice, before, after, cost, accepted=accepted, goal=self.goal)
            return
        reward = 0.0
        if after != before and (accepted or self._sign * (before - after) > 0):
            reward = self._measure(before, after, self.best, accepted, new, self.goal)
        for selector, choice in choices:
            selector.update(choice, reward, cost, fitness=self._sign * after)

    def batch(self, size: int) -> int:
        """The size of the next generation: `size`, or what is left of a budget in steps."""
        if self.budget.unit == "steps":
            return min(size, math.ceil(self.budget.amount - self.steps))
        return size

    def generation(
        self,
        selector: Selector,
        choices: list[Choice],
        before: list[float],
        after: list[float],
        accepted: list[bool] | None = None,
    ) -> None:
        """Count one step and one unit of work for each child, and answer their choices.

        `accepted` says whether each child survives. Children cost the same, so the selector needs
        no costs. Under a measure, only an improvement earns a reward.
        """
        self.steps += len(after)
        self.work += len(after)
        measure, best, goal, sign = self._measure, self.best, self.goal, self._sign
        if measure is None:
            selector.report_many(choices, before, after, accepted=accepted, goal=goal)
            return
        rewards = [
            measure(parent, child, best, True, True, goal) if sign * (parent - child) > 0 else 0.0
            for parent, child in zip(before, after, strict=True)
        ]
        selector.update_many(choices, rewards, fitness=[sign * child for child in after])

    def point(self) -> Point:
        """Where the search stands."""
        return Point(self.steps, self.work, self.current, self.best)

    def _mark(self) -> None:
        # Dropping every other point keeps the trace bounded and evenly spaced.
        if len(self.trace) == TRACE_POINTS:
            del self.trace[1::2]
            self._stride *= 2
        self.trace.append(self.point())
        self._countdown = self._stride
        if self._progress is not None:
            self._progress(self)
