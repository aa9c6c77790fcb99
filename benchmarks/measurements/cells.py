"""`Auto` on the six scenarios of Da Costa et al. (2008), answered through `update`.

It should come within 3% of their best total, which is that of a method tuned on that scenario.
"""

from benchmarks.support.means import mean_and_error
from benchmarks.support.results import Result, Table
from benchmarks.worlds.rewards import published_cells
from opselect import Auto, Uniform, lab

SEED = 7
LEAST_SHARE = 0.97


def measure(options):
    runs, rows, missed = 20 if options.quick else 1000, [], []
    for name, (scenario, best) in published_cells().items():
        uniform = lab.simulate(Uniform(), scenario, runs, SEED).total_reward.mean()
        auto, error = mean_and_error(lab.simulate(Auto(), scenario, runs, SEED).total_reward)
        rows.append([name, uniform, best, auto, error, auto / best])
        if auto < LEAST_SHARE * best:
            missed.append(f"{name}: Auto earns at least {LEAST_SHARE:.0%} of the best published")
    totals = dict.fromkeys(["Uniform", "best published", "Auto", "standard error"], ",.0f")
    columns = {"cell": "", **totals, "Auto over the best": ".3f"}
    table = Table(f"Total reward: the mean of {runs:,} runs", columns, rows)
    return Result([table], f"{runs:,} runs from seed {SEED}", missed)
