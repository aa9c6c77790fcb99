"""Iterated greedy for the makespan of a permutation flow shop (Ruiz and Stützle 2007).

Each step perturbs the order, with or without a descent afterwards. A worse order is accepted with
probability exp(-increase / T), where T = 0.4 · mean processing time / 10 stays constant.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from opselect import Integer, tunable
from opselect.core.stream import Stream
from opselect.problems.base import Problem
from opselect.problems.control import Budget, Run
from opselect.problems.flowshop.schedule import Schedule

if TYPE_CHECKING:
    from opselect.selector import Selector

# What the loop itself takes, in units of work. Without it the cheap moves would look free.
STEP_WORK = 2000
LARGEST_REMOVAL = 16
LARGEST_TOTAL = 10**12  # keeps every makespan exact as a float


@dataclass(frozen=True)
class Perturbation:
    """A method of `Schedule` with its arguments, and whether a descent follows."""

    move: str
    arguments: tuple[int, ...] = ()
    descent: bool = False

    def __call__(self, schedule: Schedule, size: int = 0) -> None:
        """A `size` takes the place of the first argument."""
        arguments = (size, *self.arguments[1:]) if size else self.arguments
        getattr(schedule, self.move)(*arguments)
        if self.descent:
            schedule.descend()


PERTURBATIONS: dict[str, Callable[[Schedule], None]] = {
    "shift": Perturbation("shift"),
    "swap": Perturbation("swap", (1,)),
    "rebuild 4": Perturbation("rebuild", (4,)),
    "rebuild 2 + descent": Perturbation("rebuild", (2,), descent=True),
    "rebuild 4 + descent": Perturbation("rebuild", (4,), descent=True),
    "rebuild 8 + descent": Perturbation("rebuild", (8,), descent=True),
    "rebuild block + descent": Perturbation("rebuild", (4, True), descent=True),
    "swap 3 + descent": Perturbation("swap", (3,), descent=True),
}


@dataclass(frozen=True, eq=False)
class FlowShop(Problem):
    """Jobs that pass all machines in one common order.

    Attributes:
        times: Whole processing times, a row for each job and a column for each machine.
    """

    times: NDArray[Any]
    name: str = "flow shop"

    objective_name = "makespan"
    work_unit = "completion times"

    def __post_init__(self) -> None:
        times = np.asarray(self.times, float)
        if times.ndim != 2 or not times.size:
            raise ValueError("times needs a row for each job and a column for each machine")
        longest = LARGEST_TOTAL // times.size
        if len(wrong := times[(times < 0) | (times > longest) | (times != np.floor(times))]):
            cure = "change their unit" if 0 < wrong[0] < np.inf else "correct it"
            raise ValueError(
                f"a processing time is {wrong[0]:g}: times must be whole numbers "
                f"from 0 to {longest:,}, so {cure}"
            )
        object.__setattr__(self, "times", np.ascontiguousarray(times, np.int64))

    @property
    def counts(self) -> dict[str, int]:
        """The size of the instance."""
        return {"jobs": self.times.shape[0], "machines": self.times.shape[1]}

    @property
    def operators(self) -> Mapping[str, Callable[[Schedule], None]]:
        most = min(LARGEST_REMOVAL, len(self.times))
        size = Integer(min(2, most), most, log=True)
        fixed = PERTURBATIONS
        return {
            "shift": fixed["shift"],
            "swap": fixed["swap"],
            "rebuild": tunable(fixed["rebuild 4"], size=size),
            "rebuild + descent": tunable(fixed["rebuild 4 + descent"], size=size),
            "rebuild block + descent": tunable(fixed["rebuild block + descent"], size=size),
            "swap 3 + descent": fixed["swap 3 + descent"],
        }

    @property
    def fixed_operators(self) -> Mapping[str, Callable[[Schedule], None]]:
        return PERTURBATIONS

    @property
    def budget(self) -> Budget:
        return Budget(min(80_000 * self.times.size * len(self.times), 4_000_000_000), "work")

    def search(self, selector: Selector, run: Run) -> None:
        schedule, stream = Schedule(self.times, run.seed), Stream(run.seed, "acceptance")
        temperature = 0.4 * float(self.times.mean()) / 10
        current = schedule.makespan
        run.keep(current, schedule.order())
        while run.continues():
            choice = selector.select()
            work = schedule.work
            choice.operator(schedule)
            after = schedule.makespan
            accepted = after <= current - temperature * math.log(1 - stream.uniform())
            work = schedule.work - work + STEP_WORK
            run.step([(selector, choice)], current, after, work, accepted)
            if after < run.best:
                run.keep(after, schedule.order())
            if accepted:
                schedule.keep()
                current = after
            else:
                schedule.undo()

    def export(self, solution: list[int]) -> list[int]:
        return [job + 1 for job in solution]
