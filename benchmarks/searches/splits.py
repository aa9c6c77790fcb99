"""The suite: its searches by kind, split into those for tuning and those for reporting.

Choose no constant of a policy on the reporting split. It has other instances of the kinds that are
tuned on, and kinds of its own. Temperatures and budgets were set under uniform choice alone, and
hand-set odds from what the moves do, with no run. The scores of the baselines are stored, so after
changing a search, run `python -m benchmarks baselines`.
"""

import importlib
import pkgutil
from dataclasses import replace

from benchmarks.searches import outside as programs
from benchmarks.searches import ranged, vectors
from benchmarks.searches.acceptance import Annealing, Descent, Iterated, LateAcceptance, Threshold
from benchmarks.searches.assignment import Assignment
from benchmarks.searches.built_in import built_in, flow_shop, routing
from benchmarks.searches.discrete import COLOURING, MAXSAT, PACKING, ROSTERING, TOURS
from benchmarks.searches.discrete import local_search as local
from benchmarks.searches.genetic import genetic
from benchmarks.searches.permutations import QuadraticAssignment, Tardiness
from benchmarks.searches.plateaus import Makespan, Timetable
from benchmarks.searches.populations import (
    DIFFERENTIAL,
    GENETIC,
    curved_set,
    evolution,
    octant,
)
from benchmarks.searches.shapes import Shapes
from benchmarks.searches.trees import Regression, polynomial, wave
from benchmarks.searches.vectors import Vectors, descent, ladder, move_all, move_one
from benchmarks.searches.walks import tabu, walk

M = 1_000_000
# All but the last are too low to make a roster feasible.
RISING = (1.13, 3.37, 8.71, 200.19)
# The operators of each problem are in this order.
ROSTER_ODDS = (30, 40, 12, 12, 3, 3)
TOUR_ODDS = (60, 25, 6, 3, 3, 3)
COLOURING_ODDS = (10, 25, 50, 5, 9, 1)


def powers_of_ten(move, first, last):
    return ladder(move, [10.0**power for power in range(first, last - 1, -1)])


def tuning():
    nine_sizes, four_sizes = powers_of_ten(move_all, 0, -8), powers_of_ten(move_all, 0, -3)
    sticks = Shapes(12, 3, 0.8)
    return {
        "one best operator": {
            "OneMax": built_in("onemax:size=600,offspring=8,selection=plus"),
            "LeadingOnes": built_in("leadingones:size=120,offspring=1"),
            "sphere, nine steps": descent(vectors.sphere, 10, 30_000, nine_sizes, target=1e-14),
        },
        "descent": {
            "bin packing": local(PACKING, ("uniform", 1200, 1), Descent(), 6 * M),
            "rostering": local(ROSTERING, (20, 4, 1), Descent(), 200_000),
            "Max-SAT, restarts": local(MAXSAT, (600, 2900, 4), Descent(), 2 * M, restarts=2),
            "colouring, iterated": local(COLOURING, (250, 16, 5, 3), Iterated(0.02), 3 * M),
        },
        "annealing": {
            "Max-SAT": local(MAXSAT, (600, 2800, 1), Annealing(2, 0.4), 2 * M),
            "bin packing": local(PACKING, ("triplets", 1200, 2), Annealing(1e-4, 3e-6), 6 * M),
            "colouring": local(COLOURING, (250, 16, 5, 1), Annealing(1, 0.25), 3 * M),
            "tour": local(TOURS, (70, 1), Annealing(400, 25), 28_000),
        },
        "late acceptance and thresholds": {
            "rostering": local(ROSTERING, (18, 4, 3), LateAcceptance(10), 200_000),
            "tour": local(TOURS, (80, 3), Threshold(1000), 28_000),
            "Rastrigin": walk(
                Vectors(vectors.rastrigin, 12),
                LateAcceptance(40),
                6000,
                powers_of_ten(move_one, 0, -3),
            ),
        },
        "too hot, or stopped early": {
            "rostering, hot": local(ROSTERING, (16, 4, 5), Annealing(300, 15), 150_000),
            "tour, hot": local(TOURS, (50, 4), Annealing(20_000, 500), 15_000),
            "tardiness, stopped": walk(Tardiness(80, 1), Annealing(600, 400), 3000),
        },
        "penalties": {
            "assignment, 1e9": walk(Assignment(80, 8, 1e9, 1), Annealing(20, 1), 8000),
            "assignment, 1e3, kicks": walk(Assignment(60, 6, 1e3, 2, True), Iterated(0.05), 8000),
            "rostering, rising": local(
                ROSTERING, (20, 4, 4), Annealing(3, 0.5), 200_000, penalties=RISING
            ),
        },
        "packing with slack": {
            "discs": walk(Shapes(20, 1, 0.5), Annealing(0.02, 0.001), 10_000),
            "sticks": walk(sticks, Annealing(0.05, 0.001), 10_000),
        },
        "plateaus": {
            "timetable": walk(Timetable(150, 8, 0.2, 1), Descent(), 3000),
            "makespan": walk(Makespan(150, 15, 1), Descent(), 2000),
        },
        "noise": {
            "sphere": descent(vectors.sphere, 10, 2000, four_sizes, noise=0.05),
            "tardiness": walk(Tardiness(50, 2), Descent(), 6000, noise=0.003),
        },
        "generations": {
            "differential, ellipsoid": evolution(DIFFERENTIAL, vectors.running_sums, 10, 40, 80),
            "plus, Rastrigin": evolution(GENETIC, vectors.rastrigin, 20, 40, 60),
            "generational, tardiness": genetic(Tardiness(50, 3), 60, 6000, "generational"),
            "large, quadratic assignment": genetic(QuadraticAssignment(18, 1), 400, 8000, "plus"),
        },
        "ruin and recreate": {
            "routing": built_in(routing(100, 8, 1), 8 * M),
            "flow shop": built_in(flow_shop(40, 20, 1), 30 * M),
        },
        "short runs": {
            "routing": built_in(routing(80, 12, 2), 100, "steps"),
            "sphere": descent(vectors.sphere, 4, 120, four_sizes),
            "tardiness": walk(Tardiness(20, 4), Descent(), 200),
        },
        **ranged.tuning(),
        "hand-set odds": {
            "rostering, hot": local(ROSTERING, (16, 4, 6), Annealing(100, 5), 100_000, ROSTER_ODDS),
            "tour": local(TOURS, (60, 5), Annealing(400, 25), 18_000, TOUR_ODDS),
            "colouring": local(
                COLOURING, (240, 16, 5, 6), Annealing(1, 0.25), 3 * M, COLOURING_ODDS
            ),
        },
    }


def reporting():
    seven_sizes = ladder(move_all, [4.0**-power for power in range(7)])
    five_sizes = ladder(move_one, [3, 1, 0.3, 0.1, 0.01])
    pairs = Shapes(18, 2, 0.6)
    other_instances = {
        "one best operator": {
            "OneMax": built_in("onemax:size=1500,offspring=10,selection=plus,choice=generation"),
            "LeadingOnes": built_in("leadingones:size=200,offspring=4"),
            "sphere, seven steps": descent(vectors.sphere, 20, 30_000, seven_sizes, target=1e-5),
        },
        "descent": {
            "colouring": local(COLOURING, (400, 11, 4, 11), Descent(), 4 * M),
            "bin packing, iterated": local(PACKING, ("uniform", 900, 13), Iterated(0.02), 6 * M),
        },
        "annealing": {
            "rostering": local(ROSTERING, (16, 6, 11), Annealing(8, 1.3), 300_000),
            "quadratic assignment": walk(QuadraticAssignment(30, 11), Annealing(40, 2), 12_000),
        },
        "late acceptance and thresholds": {
            "Max-SAT": local(MAXSAT, (1100, 5300, 12), Threshold(3), 4 * M),
            "tour": local(TOURS, (60, 13), LateAcceptance(30), 24_000),
        },
        "too hot, or stopped early": {
            "colouring, hot": local(COLOURING, (220, 17, 5, 13), Annealing(20, 1), 2 * M),
            "Max-SAT, stopped": local(MAXSAT, (1200, 5400, 11), Annealing(2, 1.5), M // 2),
        },
        "penalties": {
            "assignment, 1e6": walk(Assignment(100, 5, 1e6, 11), LateAcceptance(30), 10_000),
            "rostering, 1e7": local(
                ROSTERING, (28, 3, 14), Annealing(6, 1), 250_000, penalties=(1e7,)
            ),
        },
        "packing with slack": {"pairs of discs": walk(pairs, Threshold(0.02), 15_000)},
        "plateaus": {
            "timetable": walk(Timetable(240, 14, 0.3, 11), Annealing(0.15, 0.05), 6000),
            "makespan": walk(Makespan(120, 24, 11), Descent(), 2500),
        },
        "noise": {
            "quadratic assignment": walk(QuadraticAssignment(24, 12), Descent(), 6000, noise=0.01),
        },
        "generations": {
            "differential, Rosenbrock": evolution(DIFFERENTIAL, vectors.rosenbrock, 8, 40, 100),
            "large, sum of sizes": evolution(GENETIC, vectors.sum_of_sizes, 20, 1000, 20),
        },
        "ruin and recreate": {"routing": built_in(routing(160, 14, 11), 20 * M)},
        "short runs": {
            "flow shop": built_in(flow_shop(30, 15, 11), 60, "steps"),
            "Rosenbrock": descent(vectors.rosenbrock, 5, 150, five_sizes),
        },
        **ranged.reporting(),
        "hand-set odds": {
            "colouring": local(
                COLOURING, (280, 21, 6, 12), Annealing(1, 0.25), 3 * M, COLOURING_ODDS
            ),
            "rostering": local(ROSTERING, (24, 4, 12), Threshold(12), 200_000, ROSTER_ODDS),
        },
    }
    other_kinds = {
        "deltas": {
            "tour": local(TOURS, (90, 12), Annealing(350, 22), 30_000, deltas=True),
            "bin packing": local(
                PACKING, ("triplets", 1350, 12), LateAcceptance(10), 6 * M, deltas=True
            ),
        },
        "several chains": {
            "tour": local(TOURS, (40, 14), Annealing(500, 30), 24_000, chains=4),
            "colouring": local(COLOURING, (150, 16, 5, 14), Annealing(1, 0.25), 3 * M, chains=3),
        },
        "tabu search": {
            "quadratic assignment": tabu(QuadraticAssignment(30, 13), 400, 30, 12),
            "tardiness": tabu(Tardiness(70, 11), 400, 20, 8),
        },
        "genetic programming": {
            "polynomial": genetic(Regression(polynomial), 200, 6000, "generational"),
            "wave": genetic(Regression(wave), 100, 6000, "plus"),
        },
        "steady state": {
            "tardiness": genetic(Tardiness(60, 12), 30, 5000, "steady"),
            "quadratic assignment": genetic(QuadraticAssignment(24, 14), 50, 5000, "steady"),
        },
        "several objectives": {
            "two": evolution(GENETIC, curved_set, 12, 40, 60),
            "three": evolution(GENETIC, octant, 16, 60, 30),
        },
    }
    return other_instances | other_kinds


def outside():
    """Each program is a kind. One with odds of its own is run both without them and with them."""
    kinds = {}
    for module in pkgutil.iter_modules(programs.__path__):
        search = importlib.import_module(f"{programs.__name__}.{module.name}").SEARCH
        kinds[module.name] = {"no odds": replace(search, odds=None)}
        if search.odds:
            kinds[module.name]["given its odds"] = search
    return kinds


# Each gives its searches by kind, and then by name.
SPLITS = {"tuning": tuning, "reporting": reporting, "outside": outside}
