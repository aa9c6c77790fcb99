"""Adaptive large neighbourhood search for capacitated vehicle routing (Ropke and Pisinger 2006).

One selector picks a removal and a second one an insertion. Both get the reward and the cost of
the whole step, since the removal decides how much there is to insert. A longer solution is
accepted with probability exp(-increase / T), and T falls geometrically over the budget.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from opselect import Integer, tunable
from opselect.core.stream import Stream
from opselect.problems.base import Problem, Result
from opselect.problems.control import Budget, Run
from opselect.problems.cvrp import insertions, removals
from opselect.problems.cvrp.routes import Routes

if TYPE_CHECKING:
    from opselect.selector import Selector

REMOVALS: dict[str, Callable[..., None]] = {
    "random": removals.random,
    "worst": removals.worst,
    "related": removals.related,
    "radial": removals.radial,
    "route": removals.route,
    "strings": removals.strings,
}
# These take out as many customers as they are told.
SIZED, LARGEST_REMOVAL = ("random", "worst", "related", "radial"), 60
INSERTIONS = {
    "greedy": insertions.greedy,
    "noisy greedy": insertions.noisy_greedy,
    "regret 2": insertions.regret_2,
    "regret 3": insertions.regret_3,
    "random order": insertions.random_order,
    "largest first": insertions.largest_first,
}
# The first and the last temperature, as shares of the first solution's mean leg between customers.
HOT, COLD = 1.0, 0.05
# What the loop itself takes, in units of work. Without it the cheap steps would look free.
STEP_WORK = 1500


@dataclass(frozen=True, eq=False)
class CVRP(Problem):
    """An instance with one depot, node 0, and any number of vehicles. `Routes` has the fields."""

    name: str = field()
    metric: str
    data: NDArray[np.float64] = field(repr=False)
    demands: NDArray[np.int64] = field(repr=False)
    capacity: int

    objective_name = "total distance"
    work_unit = "look-ups"

    @property
    def counts(self) -> dict[str, int]:
        """The size of the instance."""
        return {"customers": len(self.demands) - 1}

    @property
    def operators(self) -> Mapping[str, Callable[[Routes], None]]:
        most = min(LARGEST_REMOVAL, len(self.demands) - 1)
        size = Integer(min(4, most), most, log=True)
        return REMOVALS | {name: tunable(REMOVALS[name], size=size) for name in SIZED}

    @property
    def fixed_operators(self) -> Mapping[str, Callable[[Routes], None]]:
        return REMOVALS

    @property
    def budget(self) -> Budget:
        return Budget(min(7_000_000 * len(self.demands), 2_500_000_000), "work")

    def search(self, selector: Selector, run: Run) -> None:
        routes = Routes(self.metric, self.data, self.demands, self.capacity, run.seed)
        inserter, stream = selector.spawn(INSERTIONS, "insertion"), Stream(run.seed, "acceptance")
        current = routes.length
        run.keep(current, routes.lists())
        legs = [routes.between(*leg) for route in run.solution for leg in pairwise(route)]
        hot, overhead = HOT * sum(legs) / max(len(legs), 1), STEP_WORK + routes.size
        while run.continues():
            removal, insertion = selector.select(), inserter.select()
            work = routes.work
            removal.operator(routes)
            insertion.operator(routes)
            after = routes.length
            temperature = hot * (COLD / HOT) ** run.fraction
            accepted = after <= current - temperature * math.log(1 - stream.uniform())
            new = accepted and routes.keep()
            choices = (selector, removal), (inserter, insertion)
            run.step(choices, current, after, routes.work - work + overhead, accepted, new)
            if after < run.best:
                run.keep(after, routes.lists())
            if accepted:
                current = after
            else:
                routes.undo()

    def length(self, solution: Sequence[Sequence[int]]) -> int:
        """The total distance of routes numbered as in a `.sol`; `ValueError` if infeasible."""
        size = len(self.demands)
        if sorted(stop for route in solution for stop in route) != list(range(1, size)):
            raise ValueError(f"the routes must serve each customer from 1 to {size - 1} once")
        for number, route in enumerate(solution, 1):
            if (load := self.demands[list(route)].sum()) > self.capacity:
                raise ValueError(f"route {number} carries {load}; the capacity is {self.capacity}")
        between = Routes(self.metric, self.data, self.demands, self.capacity, 0).between
        return sum(between(a, b) for route in solution for a, b in pairwise([0, *route, 0]))

    def solution_text(self, result: Result) -> str:
        lines = [
            f"Route #{number}: {' '.join(map(str, route))}"
            for number, route in enumerate(result.solution, 1)
        ]
        return "\n".join([*lines, f"Cost {result.objective}"]) + "\n"
