"""Fits the default's constants on the tuning split, starting from the present ones.

It is an evolution strategy on their logs. Each round tries pairs of opposite changes, one run of
every search for each, and moves along the slope that they show. A search counts up to four times
as much while it is behind uniform choice or its own odds. Those that `update` uses must also
serve the published cells and some random worlds. Copy a result into core/constants.py only if
`python -m benchmarks default --contender` shows it to be better: the slopes are slight.
"""

import numpy as np
from joblib import Parallel, delayed

from benchmarks.support import leads, suite
from benchmarks.support.contenders import OfPolicy
from benchmarks.support.results import Result, Table
from benchmarks.support.variants import variant
from benchmarks.worlds.rewards import tuning_scores
from opselect.core.constants import Constants

# The suite has no context and no earlier run, and the others are limits or settings of speed.
NOT_FITTED = (
    *("group_hazard", "surest", "head_start", "stretches"),
    *("level_size", "outlier", "cost_outlier", "cost_memory", "warm_calls", "block"),
)
SHARES = ("least_worth", "untold", "survives", "start_share", "refuted")
WIDTH, PAIRS = 0.45, 12  # The standard deviation of a change of a log, and how many are tried.
USUAL_SPREAD = 0.15  # That of a mean lead from one run of each search.


def add_options(parser):
    parser.add_argument("--rounds", type=int, default=20)


def measure(options):
    start = {name: value for name, value in vars(Constants()).items() if name not in NOT_FITTED}
    rounds, pairs = (1, 1) if options.quick else (options.rounds, PAIRS)
    rivals, generator = suite.stored("tuning"), np.random.default_rng(0)
    logs, behind = np.log(list(start.values())), dict.fromkeys(rivals, 0.0)

    def named(logs):
        values = dict(zip(start, np.exp(logs).tolist(), strict=True))
        return values | {name: min(values[name], 0.99) for name in SHARES}

    for number in range(rounds):
        changes = generator.normal(size=(pairs, len(logs)))
        changes, slope = np.vstack([changes, -changes]), 0.0
        policies = [variant(**named(logs + WIDTH * change)) for change in changes]
        seeds = [100 + number * pairs + place % pairs for place in range(2 * pairs)]
        runs = [
            suite.scores(OfPolicy(p), "tuning", [s]) for p, s in zip(policies, seeds, strict=True)
        ]
        merits = {}
        for key, stored in rivals.items():
            scores = np.concatenate([run[key] for run in runs])
            spread = leads.spread(stored[suite.RELEASE], stored)
            own = np.clip((stored.get("own", stored["Uniform"]).mean() - scores) / spread, -6, 12)
            behind[key] += 0.3 * (-own.mean() - behind[key])
            merits[key] = own * (1 + np.clip(4 * behind[key], 0, 3))
        through_update = Parallel(-1)(map(delayed(merit_through_update), policies, seeds))
        for merit in (leads.mean_over_kinds(merits), np.array(through_update)):
            slope += changes.T @ (merit - merit.mean()) / len(merit) / USUAL_SPREAD
        logs += WIDTH * np.clip(slope, -0.5, 0.5) * (1 - 0.75 * number / rounds)
    rows = [[name, start[name], value] for name, value in named(logs).items()]
    table = Table("Constants", {"name": "", "present": ".3g", "fitted": ".3g"}, rows)
    return Result([table], f"100 to {100 + rounds * pairs - 1}")


def merit_through_update(policy, seed):
    """On the scale of a mean lead: a cell that is 1% short of 98% of the best costs 0.03."""
    cells, worlds = tuning_scores(policy, seed, 30_000)
    return 2 * worlds.mean() - 3 * np.maximum(0.98 - cells, 0).sum()
