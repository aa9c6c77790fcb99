"""Does `Auto` do harm? It meets random worlds on which it was not fitted, beside both baselines.

    python benchmarks/auto_worlds.py [--worlds N] [--runs N] [--first SEED]

Worlds are drawn until each baseline has N in which it would see the best operator succeed ten times
or more. Exits 1 if `Auto` misses a target.
"""

import argparse
import csv
import sys
from itertools import count
from multiprocessing import Pool
from pathlib import Path

import numpy as np
import worlds
from timing import print_table

from opselect import Auto, lab

# The share of the oracle's score that `Auto` earned in 0.1.0, in worlds without accidents.
RELEASED = Path(__file__).with_name("auto_0.1.0.csv")
# Far from those, and from any world whose failure has been looked into.
FIRST_SEED = 3_000_000


def play(seed, runs):
    """The scores of `Auto` and of the baselines."""
    world = lab.RandomWorld(seed)
    # In a long world, one run of a baseline earns all but exactly what another does.
    least = runs if world.tick else min(3, runs)
    scores = {
        name: worlds.sampled(policy, world, 1e5, least=least, most=runs)
        for name, policy in worlds.BASELINES.items()
    }
    return {"Auto": worlds.score(Auto(), world, runs), **scores}


def shares_of_the_oracle(seed):
    """Those of `Auto` and of the baselines, each over 3 to 30 runs, as in `RELEASED`."""
    world = lab.RandomWorld(seed)
    policies = Auto(), *worlds.BASELINES.values()
    scores = [worlds.sampled(policy, world, 1e5, least=3, most=30) for policy in policies]
    return np.array(scores) / world.best_total


def draw(first, wanted):
    """Each baseline's worlds, and the shorter ones among the first `wanted`, as seeds."""
    groups = {name: [] for name in (*worlds.BASELINES, "shorter")}
    for seed in count(first):
        if min(len(groups[name]) for name in worlds.BASELINES) == wanted:
            return groups
        for name in worlds.long_enough(lab.RandomWorld(seed)) or ["shorter"] * (
            seed < first + wanted
        ):
            groups[name] += [seed] * (len(groups[name]) < wanted)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--worlds", type=int, default=1000)
    parser.add_argument("--runs", type=int, default=30)
    parser.add_argument("--first", type=int, default=FIRST_SEED)
    given = parser.parse_args()
    groups = draw(given.first, given.worlds)
    seeds = sorted(set().union(*groups.values()))
    released = {int(row["seed"]): float(row["share"]) for row in csv.DictReader(RELEASED.open())}
    with Pool() as pool:
        results = pool.starmap(play, [(seed, given.runs) for seed in seeds], 5)
        ours, uniform, even = np.mean(pool.map(shares_of_the_oracle, released, 5), axis=0)
    scores = dict(zip(seeds, results, strict=True))

    rows, worst, missed = [], [], False
    for group, members in groups.items():
        rivals = [group] if group in worlds.BASELINES else worlds.BASELINES
        bars = {seed: min(scores[seed][name] for name in rivals) for seed in members}
        ratios = {seed: scores[seed]["Auto"] / bar for seed, bar in bars.items() if bar}
        values = np.array(list(ratios.values()))
        low, very_low = (values < 0.9).sum(), (values < 0.7).sum()
        rows.append(
            [group, len(values), f"{np.median(values):.2f}", low, very_low, f"{values.min():.2f}"]
        )
        missed |= low > 0.01 * len(values) or very_low > 0
        for seed in sorted(ratios, key=ratios.get)[:6]:
            worst.append(
                [group, seed, worlds.describe(lab.RandomWorld(seed)), f"{ratios[seed]:.2f}"]
            )
    print_table(["against", "worlds", "median ratio", "below 0.9", "below 0.7", "least"], rows)
    print()
    print_table(["against", "seed", "world", "ratio"], worst)

    old = np.mean(list(released.values()))
    print(f"\nMean share of the oracle's score, in {len(released)} worlds without accidents:")
    print(f"Auto {ours:.3f}, Uniform {uniform:.3f}, EqualBudget {even:.3f}, 0.1.0's Auto {old:.3f}")
    return int(missed or ours < 0.95 * old)


if __name__ == "__main__":
    sys.exit(main())
