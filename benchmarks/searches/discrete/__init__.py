"""Searches that are hard for a selector, split into those for tuning and for reporting.

They accept worse solutions, their operators complement each other, and some operators cost a
hundred times as much as others. Cost is counted work, so one seed gives one result:

    case = cases("tuning")["tour, annealing"]
    score = case.search(Selector(case.operators, seed=1), 1, case.instance)

The settings of the rules of acceptance come from a coarse grid, run with uniform choice alone.
Choose no constant of a policy on the reporting split.

Numba's cache notices a change only in a function's own file. After editing the compiled functions
of `problem.py`, delete `__pycache__` here.
"""

from benchmarks.searches.acceptance import Annealing, Descent, Iterated, LateAcceptance, Threshold
from benchmarks.searches.discrete.colouring import COLOURING
from benchmarks.searches.discrete.loop import Instance, search
from benchmarks.searches.discrete.maxsat import MAXSAT
from benchmarks.searches.discrete.measured import Measured
from benchmarks.searches.discrete.packing import PACKING
from benchmarks.searches.discrete.rostering import ROSTERING
from benchmarks.searches.discrete.tours import TOURS
from opselect import lab

__all__ = ["Instance", "Measured", "cases", "search"]

# All but the last are too low to make a roster feasible. The fractions keep the weighted objective
# from taking, after a change, a value that it had before.
PENALTIES = (1.13072, 3.37191, 8.71437, 200.19313)

# Each instance gives the arguments of its problem's `generate`, of which the last is a seed.
TUNING = {
    "Max-SAT, annealing": Instance(MAXSAT, (1000, 4600, 1), Annealing(2, 0.4), 4_000_000),
    "Max-SAT, late acceptance": Instance(MAXSAT, (1000, 4400, 2), LateAcceptance(100), 4_000_000),
    "Max-SAT, iterated": Instance(MAXSAT, (900, 4500, 3), Iterated(0.02), 4_000_000),
    "Max-SAT, restarts": Instance(MAXSAT, (900, 4300, 4), Descent(), 4_000_000, restarts=2),
    "packing, descent": Instance(PACKING, ("uniform", 1200, 1), Descent(), 6_000_000),
    "packing, annealing": Instance(
        PACKING, ("triplets", 1200, 2), Annealing(1e-4, 3e-6), 6_000_000
    ),
    "packing, threshold": Instance(PACKING, ("uniform", 1000, 3), Threshold(1e-4), 6_000_000),
    "packing, iterated": Instance(PACKING, ("uniform", 1000, 4), Iterated(0.02), 6_000_000),
    "rostering, descent": Instance(ROSTERING, (20, 4, 1), Descent(), 280_000),
    "rostering, annealing": Instance(ROSTERING, (20, 4, 2), Annealing(8, 1.3), 280_000),
    "rostering, late acceptance": Instance(ROSTERING, (18, 4, 3), LateAcceptance(10), 280_000),
    "rostering, penalties": Instance(
        ROSTERING, (20, 4, 4), Annealing(3, 0.5), 280_000, penalties=PENALTIES
    ),
    "colouring, annealing": Instance(COLOURING, (250, 16, 5, 1), Annealing(1, 0.25), 4_000_000),
    "colouring, threshold": Instance(COLOURING, (300, 11, 4, 2), Threshold(3), 4_000_000),
    "colouring, iterated": Instance(COLOURING, (250, 16, 5, 3), Iterated(0.02), 4_000_000),
    "colouring, restarts": Instance(COLOURING, (200, 16, 5, 4), Descent(), 4_000_000, restarts=3),
    "tour, annealing": Instance(TOURS, (70, 1), Annealing(400, 25), 28_000),
    "tour, late acceptance": Instance(TOURS, (70, 2), LateAcceptance(30), 28_000),
    "tour, threshold": Instance(TOURS, (80, 3), Threshold(1000), 28_000),
}

REPORTING = {
    "Max-SAT, annealing": Instance(MAXSAT, (1200, 5400, 11), Annealing(2, 0.4), 4_000_000),
    "Max-SAT, threshold": Instance(MAXSAT, (1100, 5300, 12), Threshold(3), 4_000_000),
    "Max-SAT, restarts": Instance(MAXSAT, (800, 3800, 13), Descent(), 4_000_000, restarts=2),
    "packing, annealing": Instance(
        PACKING, ("uniform", 1100, 11), Annealing(1e-4, 3e-6), 6_000_000
    ),
    "packing, late acceptance": Instance(
        PACKING, ("triplets", 1350, 12), LateAcceptance(10), 6_000_000
    ),
    "packing, iterated": Instance(PACKING, ("uniform", 900, 13), Iterated(0.02), 6_000_000),
    "rostering, annealing": Instance(ROSTERING, (16, 6, 11), Annealing(8, 1.3), 300_000),
    "rostering, threshold": Instance(ROSTERING, (24, 4, 12), Threshold(12), 300_000),
    "rostering, iterated": Instance(ROSTERING, (16, 2, 13), Iterated(0.06), 300_000),
    "rostering, penalties": Instance(
        ROSTERING, (28, 3, 14), Descent(), 300_000, penalties=PENALTIES
    ),
    "colouring, descent": Instance(COLOURING, (400, 11, 4, 11), Descent(), 4_000_000),
    "colouring, annealing": Instance(COLOURING, (280, 21, 6, 12), Annealing(1, 0.25), 4_000_000),
    "colouring, late acceptance": Instance(
        COLOURING, (220, 17, 5, 13), LateAcceptance(40), 4_000_000
    ),
    "tour, descent": Instance(TOURS, (100, 11), Descent(), 30_000),
    "tour, annealing": Instance(TOURS, (90, 12), Annealing(350, 22), 30_000),
    "tour, late acceptance": Instance(TOURS, (60, 13), LateAcceptance(30), 24_000),
}


def cases(split):
    """Name → `lab.Case`, for the split "tuning" or "reporting"."""
    found = {}
    for name, instance in {"tuning": TUNING, "reporting": REPORTING}[split].items():
        problem = instance.problem
        operators = problem.operators
        if isinstance(instance.acceptance, Iterated):
            operators += problem.perturbations
        found[name] = lab.Case(instance, operators, "min", search, problem.score)
    return found
