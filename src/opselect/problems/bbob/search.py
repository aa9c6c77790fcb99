"""Generational differential evolution, as in the experiments on F-AUC and PM-AdapSS.

The population starts uniformly in [-5, 5]ᴰ. A trial replaces its parent, at the end of the
generation, if it is no worse. Nothing is repaired at the bounds. The objective is f - f_opt.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from opselect import Real, tunable
from opselect.core.stream import Stream, derive_key
from opselect.problems.base import Problem
from opselect.problems.bbob.mutation import STRATEGIES, WITH_ELITE, mutants
from opselect.problems.control import Budget, Run
from opselect.support.extras import require

if TYPE_CHECKING:
    from opselect.selector import Selector

RANGES = {
    "f": (1, 24),
    "dimension": (2, 160),
    "instance": (1, 100_000),
    "population": (0, 100_000),
    "batch": (0, 100_000),
}
RANGES_OF_DE = {"F": Real(0.4, 1), "CR": Real(0, 1)}


@dataclass(frozen=True)
class BBOB(Problem):
    """A noiseless BBOB function, from `ioh`.

    Attributes:
        f: The function's number: 1 is the sphere, 2 the ellipsoid, 8 Rosenbrock's.
        dimension: The number of variables.
        instance: Which of the function's shifts and rotations.
        population: The number of members; 0 means ten for each variable.
        batch: How many strategies are chosen before their rewards come; 0 means a generation's.
        replacement: Whether mutation sees the new members after each "generation" or "batch".
    """

    f: int = 1
    dimension: int = 20
    instance: int = 1
    population: int = 0
    batch: int = 0
    replacement: str = "generation"

    objective_name = "f - f_opt"

    def __post_init__(self) -> None:
        require("lab", "ioh")
        for option, (low, high) in RANGES.items():
            if not low <= (value := getattr(self, option)) <= high:
                raise ValueError(f"bbob: {option} must be from {low} to {high:,}, not {value}")
        if 0 < self.population < 6:
            raise ValueError(f"bbob: population must be at least 6, not {self.population}")
        if self.replacement not in ("generation", "batch"):
            raise ValueError(
                f"bbob: replacement must be generation or batch, not {self.replacement!r}"
            )

    @property
    def name(self) -> str:
        return f"BBOB f{self.f}, {self.dimension}-D, instance {self.instance}"

    @property
    def operators(self) -> Mapping[str, Any]:
        return {
            name: tunable(number, **RANGES_OF_DE)
            for name, number in (STRATEGIES | WITH_ELITE).items()
        }

    @property
    def fixed_operators(self) -> Mapping[str, int]:
        return STRATEGIES

    @property
    def budget(self) -> Budget:
        return Budget(100_000 * self.dimension)

    @property
    def target(self) -> float:
        return 1e-8

    def search(self, selector: Selector, run: Run) -> None:
        import ioh

        function: Any = ioh.get_problem(self.f, self.instance, self.dimension)
        optimum, stream = function.optimum.y, Stream(run.seed, "mutation")
        size = self.population or 10 * self.dimension
        generator = np.random.default_rng(derive_key(run.seed, "population"))
        members = generator.uniform(-5, 5, (size, self.dimension))
        values = np.asarray(function(members)) - optimum
        run.work += size
        run.keep(float(values.min()), members[values.argmin()].tolist())
        first = 0
        while run.continues():
            first %= size
            if first == 0 or self.replacement == "batch":
                parents, best = members.copy(), int(values.argmin())
                elite = np.argsort(values, kind="stable")[: max(size // 10, 2)].tolist()
            choices = selector.select_many(run.batch(min(self.batch or size, size - first)))
            strategies, params = [c.operator for c in choices], [c.params for c in choices]
            trials = mutants(parents, best, first, strategies, stream, params, elite)
            after = np.asarray(function(trials)) - optimum
            rows = slice(first, first := first + len(choices))
            kept, fitness = after <= values[rows], after.tolist()
            run.generation(selector, choices, values[rows].tolist(), fitness, kept.tolist())
            members[rows][kept], values[rows][kept] = trials[kept], after[kept]
            if (lowest := min(fitness)) < run.best:
                run.keep(lowest, trials[after.argmin()].tolist())
