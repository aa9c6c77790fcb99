"""A check that `Auto` collapses nowhere: random worlds, short runs and shapes of change.

A score is the expected reward as a share of an oracle's. A world's ratio is the score of `Auto`
over the better baseline's, of those that would see the best operator succeed ten times, or else
over the worse one's. `Auto` should lead both baselines on average in each family, and have a ratio
below 0.7 in at most 2% of a family's worlds.
"""

import numpy as np

from benchmarks.support.results import Result, Table
from benchmarks.worlds import rewards
from opselect import Auto, EqualBudget, Uniform, lab

POLICIES = {"Auto": Auto(), "Uniform": Uniform(), "EqualBudget": EqualBudget()}
FIRST_SEED = 3_000_000  # Fit constants on other seeds.
SHAPES_SEED = 1
COLLAPSE, MOST_COLLAPSED = 0.7, 0.02


def play(world, steps):
    """The score of each policy, and then the ratio."""
    auto, *baselines = (rewards.share_of_oracle(each, world, steps) for each in POLICIES.values())
    to_match = rewards.share_to_match(world, *baselines)
    return [auto, *baselines, auto / to_match if to_match else 1.0]


def measure(options):
    count, steps = (10, 5_000) if options.quick else (400, 100_000)
    seeds = range(FIRST_SEED, FIRST_SEED + count)
    random_worlds = {f"{seed}: {rewards.describe(w := lab.RandomWorld(seed))}": w for seed in seeds}
    families = {
        "random worlds": random_worlds,
        "short runs": {seed: rewards.short_run(seed) for seed in seeds},
        "shapes": rewards.shapes(SHAPES_SEED),
    }
    played, rows, missed = {}, [], []
    for family, worlds in families.items():
        played[family] = [[name, *play(world, steps)] for name, world in worlds.items()]
        *scores, ratios = np.transpose([row[1:] for row in played[family]])
        auto, *baselines = np.mean(scores, axis=1)
        collapsed = np.mean(ratios < COLLAPSE)
        rows.append(
            [family, len(worlds), auto, *baselines, np.median(ratios), ratios.min(), collapsed]
        )
        if auto <= max(baselines):
            missed.append(f"{family}: Auto leads both baselines on average")
        if collapsed > MOST_COLLAPSED:
            missed.append(f"{family}: at most {MOST_COLLAPSED:.0%} have a ratio below {COLLAPSE}")

    shares = dict.fromkeys(POLICIES, ".3f")
    spread = {"median ratio": ".2f", "least ratio": ".2f", f"below {COLLAPSE}": ".1%"}
    of_one = {"world": "", **shares, "ratio": ".2f"}
    worst = sorted(played["random worlds"], key=lambda row: row[-1])[:5]
    tables = [
        Table("Mean share of the oracle", {"family": "", "worlds": "d", **shares, **spread}, rows),
        Table("Each shape of change", of_one, played["shapes"]),
        Table("The worst random worlds, by seed", of_one, worst),
    ]
    return Result(tables, f"worlds {seeds[0]} to {seeds[-1]}, shapes {SHAPES_SEED}, runs 0", missed)
