"""The alns adapter beside the schemes that alns ships, on published routing instances.

    python benchmarks/adapter_alns.py

Every scheme gets the same operators, annealing schedule and number of iterations. None is tuned:
alns has no default parameters, so its schemes get those in `RIVALS`.
"""

import csv
import sys
from functools import partial
from itertools import pairwise
from pathlib import Path

import numpy as np
from adapter_report import options, report
from alns import ALNS
from alns.accept import SimulatedAnnealing
from alns.select import AlphaUCB, RouletteWheel, SegmentedRouletteWheel
from alns.stop import MaxIterations

from opselect.adapters.alns import AdaptiveSelection
from opselect.problems import cvrp
from opselect.problems.cvrp.routes import Routes
from opselect.problems.cvrp.search import COLD, HOT, INSERTIONS, REMOVALS

FOLDER = Path(__file__).resolve().parents[2] / "shared" / "instances" / "cvrp"
NAMES = ["X-n101-k25", "X-n153-k22", "X-n200-k36", "X-n303-k21"]
ITERATIONS = 2500
SCORES, SIZES = [5, 2, 1, 0.5], (len(REMOVALS), len(INSERTIONS))
RIVALS = {
    "RouletteWheel": partial(RouletteWheel, SCORES, 0.8, *SIZES),
    "SegmentedRouletteWheel": partial(SegmentedRouletteWheel, SCORES, 0.8, 500, *SIZES),
    "AlphaUCB": partial(AlphaUCB, SCORES, 0.05, *SIZES),
}


class Length:
    """A state for alns. The routes themselves are changed in place, and kept or undone."""

    def __init__(self, value):
        self.value = value

    def objective(self):
        return self.value


def solve(scheme, seed, instance):
    """The gap to the best known length, in percent."""
    problem, best_known = instance
    routes = Routes(problem.metric, problem.data, problem.demands, problem.capacity, seed)
    latest = Length(routes.length)

    def destroy(removal):
        def operator(current, rng):
            routes.keep() if current is latest else routes.undo()
            removal(routes)

        return operator

    def repair(insertion):
        def operator(destroyed, rng):
            nonlocal latest
            insertion(routes)
            latest = Length(routes.length)
            return latest

        return operator

    alns = ALNS(np.random.default_rng(seed))
    for name, removal in REMOVALS.items():
        alns.add_destroy_operator(destroy(removal), name)
    for name, insertion in INSERTIONS.items():
        alns.add_repair_operator(repair(insertion), name)
    leg = np.mean([routes.between(*leg) for route in routes.lists() for leg in pairwise(route)])
    accept = SimulatedAnnealing(HOT * leg, COLD * leg, (COLD / HOT) ** (1 / ITERATIONS))
    result = alns.iterate(latest, scheme, accept, MaxIterations(ITERATIONS))
    return 100 * (result.best_state.objective() / best_known - 1)


def adaptive(selector, seed, instance):
    return solve(AdaptiveSelection(selector, list(INSERTIONS)), seed, instance)


def rival(make, selector, seed, instance):
    return solve(make(), seed, instance)


def load(names):
    with open(FOLDER / "best_known.csv") as file:
        known = {row["file"]: float(row["best_known"]) for row in csv.DictReader(file)}
    return {name: (cvrp.read(FOLDER / f"{name}.vrp"), known[f"{name}.vrp"]) for name in names}


if __name__ == "__main__":
    given = options(__doc__)
    if not FOLDER.is_dir():
        sys.exit("the published routing instances are not in ../shared/instances/cvrp")
    rivals = {label: partial(rival, make) for label, make in RIVALS.items()}
    caption = f"Gap to the best known length in percent, after {ITERATIONS:,} iterations"
    report(caption, adaptive, list(REMOVALS), rivals, load(NAMES), given)
