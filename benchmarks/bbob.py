"""Differential evolution on BBOB: evaluations to f - f_opt ≤ 1e-8, beside the published ones.

    python benchmarks/bbob.py [METHOD_PATTERN] [--instances N]

There is one run on each instance, in 20 dimensions, seeded with the instance's number. A cell is
the evaluations of all runs divided by the runs that arrived, and the mean's standard error.
"""

import argparse
from fnmatch import fnmatch
from statistics import stdev

from timing import print_table

import opselect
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
METHODS = {
    "F-AUC": (F_AUC, "improvement", {"batch": 1}),
    "F-AUC, replacing at once": (F_AUC, "improvement", {"batch": 1, "replacement": "batch"}),
    "F-AUC, 200 choices in a batch": (F_AUC, "improvement", {}),
    "PM-AdapSS": (opselect.pm_adapss(p_min=0, alpha=0.6, initial=0), "adapss", {}),
    "uniform choice": (opselect.Uniform(), "improvement", {}),
    "rand-to-best/2 alone": (opselect.Fixed([0, 0, 1, 0]), "improvement", {}),
    "`Auto`": (opselect.Auto(), "report", {}),
}


def cell(function, instances, policy, measure, options):
    results = []
    for instance in range(1, instances + 1):
        problem = BBOB(function, 20, instance, **options)
        selector = opselect.Selector(problem.fixed_operators, policy, seed=instance)
        results.append(problem.solve(selector, instance, measure=measure))
    work, arrived = [result.work for result in results], sum(result.reached for result in results)
    if arrived < instances:
        return f"{sum(work) / arrived:,.0f} ({arrived} of {instances})" if arrived else "never"
    return f"{sum(work) / instances:,.0f} ± {stdev(work) / instances**0.5:,.0f}"


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("pattern", nargs="?", default="*", help="such as 'F-AUC*' or '*Auto*'")
    parser.add_argument("--instances", type=int, choices=range(2, 16), default=15, metavar="2..15")
    options = parser.parse_args()
    rows = []
    for label, method in METHODS.items():
        if fnmatch(label, options.pattern):
            if label in PUBLISHED:
                rows.append([f"{label}, published", *(f"{mean:,}" for mean in PUBLISHED[label])])
            rows.append([label, *(cell(f, options.instances, *method) for f in FUNCTIONS)])
    print_table(["method", *FUNCTIONS.values()], rows)


if __name__ == "__main__":
    main()
