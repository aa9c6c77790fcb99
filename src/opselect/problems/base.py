"""The interface of the built-in searches.

A problem gives `name`, `operators`, `budget` and `search`; the other members have defaults.
It holds only plain data (NumPy arrays, no compiled objects), so that it pickles.
"""

from __future__ import annotations

import signal
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, ClassVar, Literal

from opselect.problems.control import UNITS, Budget, Point, Run, Unit
from opselect.rewards.by_name import MEASURES

if TYPE_CHECKING:
    from opselect.selector import Selector


@dataclass(frozen=True)
class Result:
    """What a search found and what it used.

    Attributes:
        objective: The value of the best solution.
        solution: That solution as lists of numbers, numbered as in the format's solution files.
        steps: Operator applications.
        work: Effort, in the problem's `work_unit`.
        seconds: Elapsed time.
        reached: Whether the search stopped at the problem's `target`.
        interrupted: Whether Ctrl-C stopped it.
        trace: At most 1,001 evenly spaced points, from the first solution to the last.
    """

    objective: float
    solution: Any = field(repr=False)
    steps: int
    work: float
    seconds: float = field(compare=False)
    reached: bool
    interrupted: bool
    trace: list[Point] = field(repr=False)


class Problem(ABC):
    """An instance together with a search for it, which uses the public selector alone."""

    goal: ClassVar[Literal["min", "max"]] = "min"
    objective_name: ClassVar[str] = "objective"
    work_unit: ClassVar[str] = "evaluations"
    measure: ClassVar[str] = "report"  # the default, a key of rewards.by_name.MEASURES

    if TYPE_CHECKING:  # a subclass may make it a field or a property

        @property
        def name(self) -> str: ...

    @property
    @abstractmethod
    def operators(self) -> Mapping[str, Any]:
        """What to build the selector from. A second decision is spawned inside `search`."""

    @property
    def fixed_operators(self) -> Mapping[str, Any]:
        """The papers' set-up, in which nothing is `tunable`. `search` takes these as well."""
        return self.operators

    @property
    @abstractmethod
    def budget(self) -> Budget:
        """The default budget, in steps or in work, so that one seed gives one result."""

    @property
    def counts(self) -> dict[str, int]:
        """The size that was read from a file, such as {"cities": 52}."""
        return {}

    @property
    def target(self) -> float | None:
        """An objective at which the search stops early, if one is known."""
        return None

    @abstractmethod
    def search(self, selector: Selector, run: Run) -> None:
        """Give `run.keep` a first solution, then search while `run.continues()`."""

    def export(self, solution: Any) -> Any:
        """Turn what the search gave to `run.keep` into `Result.solution`."""
        return solution

    def solution_text(self, result: Result) -> str:
        """The content of the format's own solution file; by default one line of numbers."""
        return " ".join(map(str, result.solution)) + "\n"

    def optimal_operators(self, objectives: Sequence[float]) -> list[str] | None:
        """The name of the best operator at each of these objectives, where theory knows it."""
        return None

    @property
    def score_goal(self) -> Literal["min", "max"]:
        """Whether a lower or a higher `score` is better."""
        return self.goal if self.target is None else "min"

    @property
    def score_name(self) -> str:
        """What `score` measures."""
        return self.objective_name if self.target is None else f"{self.work_unit} to the target"

    def score(self, result: Result) -> float:
        """The figure by which to compare runs.

        It is the objective or, with a `target`, the work used. A run that fell short adds its
        distance from the target, which ranks it behind those that arrived within the same work.
        """
        if self.target is None:
            return float(result.objective)
        return float(result.work + (0 if result.reached else abs(result.objective - self.target)))

    def solve(
        self,
        selector: Selector,
        seed: int | None = None,
        *,
        budget: Budget | None = None,
        measure: str | None = None,
        cost: Unit | None = None,
        progress: Callable[[Run], None] | None = None,
        interruptible: bool = False,
    ) -> Result:
        """Run the search.

        Args:
            selector: A new `Selector(problem.operators, policy, seed=seed)`.
            seed: For the search's own random numbers.
            budget: When to stop; by default `problem.budget`.
            measure: A key of `MEASURES`: "report", or how an outcome becomes a reward for `update`.
            cost: What the selector is told that a step cost: "steps" (always 1), "work" or
                "seconds". By default it is what the budget runs out of.
            progress: Called now and then with the `Run`, which has `fraction` and `best`.
            interruptible: Let Ctrl-C end the search after the current step, instead of raising
                `KeyboardInterrupt`. Only for the main thread.
        """
        budget = budget or self.budget
        measure, cost = measure or self.measure, cost or budget.unit
        if measure not in MEASURES:
            raise ValueError(f"measure must be one of {', '.join(MEASURES)}, not {measure!r}")
        if cost not in UNITS:
            raise ValueError(f"cost must be one of {', '.join(UNITS)}, not {cost!r}")
        run = Run(seed, self.goal, budget, MEASURES[measure], cost, self.target, progress)
        with _stopping_on_interrupt(run) if interruptible else nullcontext():
            self.search(selector, run)
        trace = [point for point in run.trace if point.steps < run.steps] + [run.point()]
        solution = self.export(run.solution)
        return Result(
            run.best,
            solution,
            run.steps,
            run.work,
            run.seconds,
            run.reached,
            run.interrupted,
            trace,
        )


@contextmanager
def _stopping_on_interrupt(run: Run) -> Iterator[None]:
    # An exception could land between two lines of a move and leave half a solution.
    def stop(*_: object) -> None:
        if run.interrupted:
            raise KeyboardInterrupt
        run.interrupted = True

    previous = signal.signal(signal.SIGINT, stop)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, previous)
