"""`Auto` on the published cells, and on other shapes of change against tuned founding methods.

    python benchmarks/auto_scenarios.py

For each shape, the founding methods are tuned on that very scenario: a grid, then its ten best
settings again, and the winner is scored on fresh seeds. Exits 1 if `Auto` misses a target.
"""

import sys
from itertools import product

import numpy as np
from joblib import Parallel, delayed
from timing import print_table
from worlds import score

from opselect import (
    DMAB,
    UCB1,
    AdaptivePursuit,
    Auto,
    EqualBudget,
    ProbabilityMatching,
    Uniform,
    lab,
)
from opselect.lab.reproduce.result import published

OF_PUBLISHED = 0.97
KEPT = 0.85


def held_out():
    """Families on which no part or constant of `Auto` was chosen."""
    rates = np.array([0.6, 0.3, 0.1, 0.04, 0.02])
    calm, burst = [0.3, 0.2, 0.15, 0.1, 0.05], [0.3, 0.2, 0.15, 0.1, 0.8]
    settings = {
        "rare-jackpots": {"rates": rates, "sizes": [1, 2, 3, 6, 4] / rates, "lengths": 5000},
        "bursts": {"rates": [calm, burst] * 4, "lengths": [700, 300] * 4},
        "close-race": {"rates": [0.5, 0.45, 0.4, 0.35, 0.3], "lengths": 10_000},
        "sparse-epochs": {"rates": rates / 20, "lengths": [5000] * 4, "shuffle": True},
    }
    new = {name: lab.TableScenario(noise="exponential", **kind) for name, kind in settings.items()}
    return {"uneven-epochs": lab.shapes(seed=1)["uneven-epochs"], **new}


def published_best():
    best = {}
    for row in published("dacosta-2008"):
        cell = int(row["epoch"]), row["scenario"]
        best[cell] = max(best.get(cell, 0), int(row["total_reward"]))
    return best


def founding_grid(size):
    for floor, alpha, initial in product((0, 0.03, 0.1, 0.3), (0.01, 0.03, 0.1, 0.3), (None, 1)):
        yield ProbabilityMatching(floor / size, alpha, initial)
        yield AdaptivePursuit(floor / size, alpha, 0.5, initial)
    for scaling, scales in (("multiplicative", (0.25, 0.5, 1, 2, 4, 8, 16)), ("affine", (0.5, 1))):
        yield from (UCB1(scaling=scaling), DMAB(scaling=scaling))
        for scale in scales:
            yield UCB1(scale, scaling)
            yield from (DMAB(scale, threshold, scaling=scaling) for threshold in (3, 6, 12, 24, 96))


def founding_scores(scenario):
    """The best founding method for this very scenario; the scores of uniform choice and of it."""
    grid = founding_grid(scenario.operators)
    finalists = sorted(grid, key=lambda policy: -score(policy, scenario, 20, 1))[:10]
    tuned = max(finalists, key=lambda policy: score(policy, scenario, 150, 2))
    return tuned, score(Uniform(), scenario, 400, 3), score(tuned, scenario, 400, 3)


def shape_row(name, scenario):
    tuned, uniform, rival = founding_scores(scenario)
    auto, even = (score(policy, scenario, 400, 3) for policy in (Auto(), EqualBudget()))
    kept = (auto - uniform) / (rival - uniform)
    label = name + " (held out)" * (name in held_out())
    figures = (f"{total:,.1f}" for total in (uniform, even, rival, auto))
    return [
        label,
        type(tuned).__name__,
        *figures,
        f"{kept:.2f}",
    ], kept >= KEPT or name in held_out()


def cell_row(epoch, kind, best):
    scenario = lab.Scenario(kind, epoch)
    uniform, auto = (lab.simulate(p, scenario, 1000, 7).total_reward for p in (Uniform(), Auto()))
    error = auto.std(ddof=1) / np.sqrt(len(auto))
    figures = [f"{uniform.mean():,.0f}", f"{best:,}", f"{auto.mean():,.0f} ± {error:.0f}"]
    return [f"{kind}, ΔT = {epoch}", *figures], auto.mean() >= OF_PUBLISHED * best


def main():
    with Parallel(-1) as parallel:
        cells = parallel(delayed(cell_row)(*cell, best) for cell, best in published_best().items())
        print_table(["cell", "uniform", "best published", "Auto"], [row for row, _ in cells])
        print()
        named = {k: v for k, v in lab.shapes(seed=1).items() if k not in held_out()} | held_out()
        shapes = parallel(delayed(shape_row)(*shape) for shape in named.items())
    header = ["shape", "best tuned method", "uniform", "equal budget", "tuned", "Auto", "gain kept"]
    print_table(header, [row for row, _ in shapes])
    return not all(met for _, met in cells + shapes)


if __name__ == "__main__":
    sys.exit(main())
