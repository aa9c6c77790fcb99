"""A search for the TSP: from a random tour, keep each move that is no worse."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from opselect.problems.base import Problem, Result
from opselect.problems.control import Budget, Run
from opselect.problems.tsp import moves
from opselect.problems.tsp.tour import Tour

if TYPE_CHECKING:
    from opselect.selector import Selector

MOVES = (
    moves.swap,
    moves.or_opt,
    moves.two_opt,
    moves.inversion,
    moves.scramble,
    moves.segment_swap,
    moves.double_bridge,
)
# The loop takes time too. Were it free, a budget in work would buy the cheapest move without end.
LOOP_WORK = 100


@dataclass(frozen=True, eq=False)
class TSP(Problem):
    """A symmetric instance, as `read` returns it. `Tour` describes the fields."""

    name: str = field()
    metric: str
    data: NDArray[np.float64] = field(repr=False)
    near: NDArray[np.intc] = field(repr=False)

    objective_name = "tour length"
    work_unit = "distance look-ups"

    @property
    def counts(self) -> dict[str, int]:
        """The size of the instance."""
        return {"cities": len(self.near)}

    @property
    def operators(self) -> dict[str, Callable[[Tour], None]]:
        return {move.__name__: move for move in MOVES}

    @property
    def budget(self) -> Budget:
        return Budget(min(300_000 * len(self.near), 1_000_000_000), "work")

    def search(self, selector: Selector, run: Run) -> None:
        tour = Tour(self.metric, self.data, self.near, run.seed)
        run.keep(tour.length, tour)
        while run.continues():
            choice = selector.select()
            before = tour.length
            choice.operator(tour)
            after = tour.length
            accepted = after <= before
            work = tour.settle(accepted) + LOOP_WORK
            run.step([(selector, choice)], before, after, work, accepted)
            if after < before:
                run.keep(after, tour)

    def export(self, solution: Tour) -> list[int]:
        return [city + 1 for city in solution.cities()]

    def length(self, cities: Sequence[int]) -> int:
        """The length of a tour whose cities are numbered from 1."""
        if sorted(cities) != list(range(1, len(self.near) + 1)):
            raise ValueError(f"a tour must hold each city from 1 to {len(self.near)} once")
        tour = Tour(self.metric, self.data, self.near, 0)
        return sum(tour.between(cities[k - 1] - 1, city - 1) for k, city in enumerate(cities))

    def solution_text(self, result: Result) -> str:
        lines = [
            f"NAME : {self.name}.tour",
            f"COMMENT : Length = {result.objective}",
            "TYPE : TOUR",
            f"DIMENSION : {len(result.solution)}",
            "TOUR_SECTION",
            *map(str, result.solution),
            "-1",
            "EOF",
        ]
        return "\n".join(lines) + "\n"
