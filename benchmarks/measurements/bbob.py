"""Differential evolution on BBOB: evaluations to f - f_opt ≤ 1e-8, beside the published ones.

There is one run on each instance, in 20 dimensions, seeded with the instance's number. A figure is
the evaluations of all runs divided by the runs that arrived.
"""

from joblib import Parallel, delayed

import opselect
from benchmarks.support.means import mean_and_error
from benchmarks.support.results import Result, Table
from opselect.problems.bbob import BBOB

FUNCTIONS = {1: "f1 sphere", 2: "f2 ellipsoid", 8: "f8 Rosenbrock", 10: "f10 rotated ellipsoid"}
# Means over instances 1 to 15 of the BBOB 2010 archive's runs: F-AUC's to the hit, and
# PM-AdapSS's to the end of that generation.
PUBLISHED = {
    "F-AUC": (36548, 51991, 120811, 52284),
    "PM-AdapSS": (39493, 55547, 186200, 55387),
}
F_AUC = opselect.f_auc(window=50, scale=2)
# The policy, its measure, and the search's options.
UNIFORM = {"uniform choice": (opselect.Uniform(), "improvement", {})}
IN_BATCHES = {
    "Auto": (opselect.Auto(), "report", {}),
    "F-AUC, 200 choices in a batch": (F_AUC, "improvement", {}),
    "PM-AdapSS": (opselect.pm_adapss(p_min=0, alpha=0.6, initial=0), "adapss", {}),
    "rand-to-best/2 alone": (opselect.Fixed([0, 0, 1, 0]), "improvement", {}),
}
SINGLY = {
    "F-AUC": (F_AUC, "improvement", {"batch": 1}),
    "F-AUC, replacing at once": (F_AUC, "improvement", {"batch": 1, "replacement": "batch"}),
}


def evaluations(function, instances, policy, reward, settings):
    """The figure, its standard error if every run arrived, and the number that did."""
    results = []
    for instance in range(1, instances + 1):
        problem = BBOB(function, 20, instance, **settings)
        selector = opselect.Selector(problem.fixed_operators, policy, seed=instance)
        results.append(problem.solve(selector, instance, measure=reward))
    work, arrived = [result.work for result in results], sum(result.reached for result in results)
    if arrived < instances:
        return sum(work) / arrived if arrived else "never", None, arrived
    return *mean_and_error(work), arrived


def add_options(parser):
    parser.add_argument(
        "--singly", action="store_true", help="F-AUC as published, with a reward after each trial"
    )


def measure(options):
    methods = (SINGLY if options.singly else IN_BATCHES) | UNIFORM
    functions, instances = ([1], 2) if options.quick else (FUNCTIONS, 15)
    columns = {"method": "", "evaluations": ",.0f", "standard error": ",.0f", "arrived": "d"}
    tables = []
    for place, function in enumerate(functions):
        found = Parallel(1 if options.quick else -1)(
            delayed(evaluations)(function, instances, *method) for method in methods.values()
        )
        rows = [[label, *figures] for label, figures in zip(methods, found, strict=True)]
        rows += [
            [f"{label}, published", means[place], None, None]
            for label, means in PUBLISHED.items()
            if label in methods
        ]
        tables.append(Table(f"{FUNCTIONS[function]}, {instances} runs", columns, rows))
    return Result(tables, f"1 to {instances}", variant="singly" * options.singly)
