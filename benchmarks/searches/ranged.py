"""The suite's searches whose operators have ranges. See splits.py.

A start is a customary value, or one that suits the first temperature. None came from a run.
"""

from dataclasses import replace
from functools import partial

from benchmarks.searches import vectors
from benchmarks.searches.acceptance import Annealing, LateAcceptance, Threshold
from benchmarks.searches.built_in import built_in, flow_shop, routing
from benchmarks.searches.populations import ANY_F_AND_CR, evolution
from benchmarks.searches.shapes import Shapes
from benchmarks.searches.vectors import Vectors, any_size, descent, move_all, move_one
from benchmarks.searches.walks import walk
from benchmarks.support.contenders import OfPolicy, Untold
from opselect import Categorical, tunable

M = 1_000_000


def starting(search, **values):
    """The same search, whose author has these values today. Its `own` way keeps them."""

    def with_ranges(change):
        return {
            name: tunable(
                each,
                **{key: change(given, values[key]) for key, given in each.ranges.items()},
            )
            if hasattr(each, "ranges")
            else each
            for name, each in search.operators.items()
        }

    def started(given, value):  # The release that is compared with has no `start`.
        return replace(given, start=value) if hasattr(given, "start") else given

    own = partial(_uniformly, search.run, with_ranges(lambda _, value: Categorical([value])))
    return replace(search, operators=with_ranges(started), own=own, starts=values)


def _uniformly(run, operators, seed):
    return run(Untold(OfPolicy("uniform"))(operators, seed, None), seed)


def tuning():
    sticks = Shapes(12, 3, 0.8)
    packing = walk(sticks, Annealing(0.05, 0.001), 8000, sticks.tunable_operators)
    steps, single_steps = any_size(move_all, 1e-6, 10), any_size(move_one, 1e-4, 10)
    annealer = walk(Vectors(vectors.rastrigin, 12), Annealing(5, 0.01), 5000, single_steps)
    rotated = evolution(ANY_F_AND_CR, vectors.rotated_ellipsoid, 8, 40, 120)
    return {
        "ranges": {
            "sphere": descent(vectors.sphere, 10, 1500, any_size(move_all, 1e-9, 10)),
            "ridge": descent(vectors.largest_coordinate, 10, 3000, steps),
            "sphere, noise": descent(vectors.sphere, 8, 2000, steps, noise=0.1),
            "Rastrigin, descent": descent(vectors.rastrigin, 10, 2500, single_steps),
            "Rastrigin, annealing": annealer,
            "LeadingOnes": built_in("leadingones:size=80,offspring=1,mutations=1..32", ranges=True),
            "sticks": packing,
            "F and CR, rotated": rotated,
            "F and CR, Rastrigin": evolution(ANY_F_AND_CR, vectors.rastrigin, 10, 30, 120),
            "flow shop": built_in(flow_shop(30, 15, 2), 10 * M, ranges=True),
        },
        "ranges with a start": {
            "sticks": starting(packing, size=0.3),
            "Rastrigin, annealing": starting(annealer, size=0.5),
            "F and CR, rotated": starting(rotated, F=0.5, CR=0.9),
        },
    }


def reporting():
    pairs, steps = Shapes(16, 2, 0.6), any_size(move_all, 1e-7, 5)
    packing = walk(pairs, Threshold(0.02), 10_000, pairs.tunable_operators)
    routes = built_in(routing(120, 10, 12), 12 * M, ranges=True)
    late = walk(Vectors(vectors.rosenbrock, 10), LateAcceptance(20), 6000, steps, logarithm=True)
    valley = evolution(ANY_F_AND_CR, vectors.rosenbrock, 8, 30, 200)
    return {
        "ranges": {
            "F and CR": evolution(ANY_F_AND_CR, vectors.running_sums, 10, 40, 150),
            "F and CR, Rosenbrock": valley,
            "routing": routes,
            "ellipsoid": descent(vectors.running_sums, 15, 4000, steps),
            "sum of sizes": descent(vectors.sum_of_sizes, 12, 3000, steps),
            "ellipsoid, noise": descent(vectors.running_sums, 6, 3000, steps, noise=0.03),
            "Rosenbrock, late acceptance": late,
            "LeadingOnes": built_in(
                "leadingones:size=150,offspring=1,mutations=1..64", ranges=True
            ),
            "pairs of discs": packing,
        },
        "ranges with a start": {
            "F and CR, Rosenbrock": starting(valley, F=0.8, CR=0.9),
            "routing": starting(routes, size=15),
            "Rosenbrock, late acceptance": starting(late, size=0.05),
            "pairs of discs": starting(packing, size=0.2),
        },
    }
