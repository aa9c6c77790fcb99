"""Every policy on short runs of expensive steps: python benchmarks/auto_short_runs.py

Exits 1 unless `Auto` has the best mean score, and loses nothing by being told the costs.
"""

import sys
from multiprocessing import Pool

import numpy as np
import worlds
from timing import print_table

import opselect

SEEDS = range(worlds.FIRST_REPORTING_SEED, worlds.FIRST_REPORTING_SEED + 1000)
RUNS = 30
NAMES = sorted(set(opselect.policies.__all__) - {"Fixed"})


def shares(seed):
    """Each policy's share of the oracle's score; last, that of `Auto` with the costs withheld."""
    world = worlds.short_run(seed)
    scores = [worlds.score(getattr(opselect, name)(), world, RUNS) for name in NAMES]
    world.tick = 1e300  # A clock that never ticks: every cost is reported as the same.
    return np.array([*scores, worlds.score(opselect.Auto(), world, RUNS)]) / world.best_total


def main():
    with Pool() as pool:
        table = np.array(pool.map(shares, SEEDS, 20))
    leads = table[:, [NAMES.index("Auto")]] - table
    labels = [*NAMES, "Auto, costs withheld"]
    errors = leads.std(axis=0, ddof=1) / len(leads) ** 0.5
    rows = sorted(zip(table.mean(axis=0), labels, leads.mean(axis=0), errors, strict=True))[::-1]
    print_table(
        ["policy", "share of the oracle", "Auto's lead"],
        [[label, f"{mean:.3f}", f"{lead:.3f} ± {error:.3f}"] for mean, label, lead, error in rows],
    )
    return int(rows[0][1] != "Auto")


if __name__ == "__main__":
    sys.exit(main())
