# cython: infer_types=True
"""A user's own belief as a prior: the odds with which the run starts, until evidence replaces them.

    weight of the belief = 1 / (1 + (evidence / belief)²)

A success is one unit of evidence, and so are 3 K failures: a belief that finds nothing fades too.
"""

from typing import Any

import cython

from opselect.core.table import Column, Table


class StartingOdds(Table):
    """The `odds` have the mean 1, which is also what an operator that is added later gets."""

    columns = ("odds",)
    scalars = ("evidence",)
    odds: Column
    evidence: float

    def __init__(self, constants: Any) -> None:
        Table.__init__(self)
        self.constants = constants

    def _start(self, row: cython.Py_ssize_t) -> cython.void:
        self.odds.data[row] = 1.0

    def believe(self, given: dict[str, Any], names: list[Any]) -> cython.void:
        """An operator whose name is not `given` has the mean of the others' odds."""
        known = [given[name] for name in names if name in given]
        if any(known):
            mean = sum(known) / len(known)
            self.odds.values[:] = [given[name] / mean if name in given else 1.0 for name in names]

    def add(self, success: cython.bint) -> float:
        """Count an outcome. Returns how much evidence it was."""
        more: float = 1.0 if success else 1.0 / (3 * self.size)
        self.evidence += more
        return more

    def mix(self, weights: cython.p_double, starts: cython.p_double, estimates: Any) -> cython.void:
        """Move `weights` toward the belief. `starts` are the starting weights, and 0 if hidden.

        A weight times its operator's cost is a share of the budget. Each keeps its floor.
        """
        floor: float = self.constants.floor
        faded: float = self.evidence / self.constants.belief
        budget: float = 0.0
        for row in range(self.size):
            budget += self.odds.data[row] * estimates[row].cost if starts[row] else 0.0
        for row in range(self.size):
            if starts[row] and budget:
                believed: float = floor * starts[row] + (1.0 - floor) * self.odds.data[row] / budget
                weights[row] += (believed - weights[row]) / (1.0 + faded * faded)
