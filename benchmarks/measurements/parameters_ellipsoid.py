"""Learned F and CR on a rotated ellipsoid in 10-D, of condition 1e4, in 200 generations of 50.

Under current-to-best/1 the median run should reach 1e-4.
"""

from itertools import product

import numpy as np
from joblib import Parallel, delayed

from benchmarks.searches.populations import ANY_F_AND_CR, TOWARDS_BEST, evolution
from benchmarks.searches.vectors import rotated_ellipsoid
from benchmarks.support.results import Result, Table
from opselect import Categorical, Selector, Uniform, tunable

FIRST_SEED, TARGET = 5000, -4
GRID = list(product((0.5, 0.6, 0.7, 0.8), (0.9, 1.0)))


def logs(operators, policy, seeds):
    search = evolution(operators, rotated_ellipsoid, 10, 50, 200)
    jobs = (delayed(search.run)(Selector(operators, policy, seed=seed), seed) for seed in seeds)
    return np.array(Parallel(-1 if len(seeds) > 2 else 1)(jobs))


def measure(options):
    seeds, rows = range(FIRST_SEED, FIRST_SEED + (2 if options.quick else 60)), []
    for operators in (TOWARDS_BEST, ANY_F_AND_CR):
        ((name, operator),) = operators.items()
        fixed = (
            {name: tunable(operator, F=Categorical([F]), CR=Categorical([CR]))}
            for F, CR in GRID[: 1 if options.quick else None]
        )
        best = min(np.median(logs(each, Uniform(), seeds[:10])) for each in fixed)
        at_random, learned = (logs(operators, policy, seeds) for policy in (Uniform(), None))
        reached = np.mean(learned <= TARGET)
        rows.append([name, np.median(at_random), np.median(learned), reached, best])
    columns = {"strategy": "", "at random": ".1f", "learned": ".1f", "reach 1e-4": ".0%"}
    table = Table("Median log10 of the result", columns | {"best of 8 fixed pairs": ".1f"}, rows)
    missed = ["the median run reaches 1e-4"] * bool(rows[0][2] > TARGET)
    return Result([table], f"{seeds[0]} to {seeds[-1]}; the first 10 for fixed pairs", missed)
