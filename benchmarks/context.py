"""What a context and a prior gain in artificial worlds: python benchmarks/context.py [--worlds N]

Gains are shares of an oracle's, on worlds that no constant was chosen on. Exits 1 if a target is
missed.
"""

import argparse
import sys
from functools import partial

import context_worlds as worlds
import numpy as np
from joblib import Parallel, delayed
from timing import print_table

from opselect import Selector, Uniform

# Name → what makes a world from a seed, and the least multiple of the plain selector's gain.
CASES = {
    "one label among four features": (worlds.one_label, 1.35),
    "one quantity": (worlds.one_quantity, 1.35),
    "1 to 5 features that mean nothing": (worlds.no_effect, 0.95),
    **{
        f"a label; {twist}": (partial(worlds.twisted, twist=twist), None) for twist in worlds.TWISTS
    },
    "120 steps, after ten similar runs": (worlds.similar_runs, 1.3),
    "2,000 steps, after ten similar runs": (partial(worlds.similar_runs, steps=2000), None),
    "2,000 steps, after ten misleading runs": (worlds.misleading_runs, 0.9),
    "120 steps, after ten misleading runs": (partial(worlds.misleading_runs, steps=120), None),
}


def gains(make, seed):
    """Those of uniform choice, the plain selector, and the one with the context or the prior."""
    world = make(seed)
    return [
        world.play(Selector(world.operators, Uniform(), seed=seed), with_context=False),
        world.play(Selector(world.operators, seed=seed), with_context=False),
        world.play(Selector(world.operators, seed=seed, prior=world.prior)),
    ]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--worlds", type=int, default=200)
    count = parser.parse_args().worlds
    rows, missed = [], False
    for name, (make, target) in CASES.items():
        seeds = worlds.FIRST_REPORTING_SEED + np.arange(count if target else count // 4)
        found = np.array(Parallel(-1)(delayed(gains)(make, int(seed)) for seed in seeds))
        means = found.mean(0)
        ratio = means[2] / means[1]
        error = np.std(found[:, 2] - ratio * found[:, 1], ddof=1) / np.sqrt(len(seeds)) / means[1]
        missed |= ratio < (target or 0)
        rows.append(
            [name, *(f"{x:.2f}" for x in means), f"{ratio:.2f} ± {error:.2f}", target or ""]
        )
    print_table(["world", "Uniform", "plain", "informed", "multiple", "target"], rows)
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
