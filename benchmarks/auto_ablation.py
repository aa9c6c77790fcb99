"""What each part of `Auto` earns: the whole policy beside the policy without that part.

    python benchmarks/auto_ablation.py [--part crowding] [--case "OneMax 1,000"] [--runs N]

A change is a share of the whole policy's gain over uniform choice, on the same seeds. For each
part, the table gives the two cases that lose most without it and the one that gains most.
"""

import argparse
from dataclasses import dataclass, replace

import cases
import numpy as np
import small_searches
from joblib import Parallel, delayed
from timing import print_table

from opselect import Policy, Selector, Uniform, lab
from opselect.policies.auto.constants import Constants
from opselect.policies.auto.rule import AutoState

PARTS = {
    "joint change": {"hazard": 1e-9},
    "learning the hazard": {"prior_changes": 1e6},
    "drifting level": {"drift_weight": 0.0, "drift_onset": 0.0},
    "fading": {"fading": 0.0},
    "drought": {"drought_size": 0.0, "drought_value": 0.0},
    "size floor": {"size_floor": 0.0},
    "log sizes for heavy tails": {"heavy_tails": 1e9},
    "priors by cost": {"cost_priors": False},
    "optimism": {"optimism": 0.0},
    "jitter": {"jitter": 0.0},
    "pending choices": {"caution": 0.0},
    "crowding": {"crowding": 0.0},
    "curiosity": {"curiosity": 0.0},
}
REAL = ("X-n101", "f8, 10-D", "OneMax 1,000", "LeadingOnes 200")


@dataclass(frozen=True)
class Variant(Policy):
    constants: Constants

    def start(self):
        return AutoState(self, self.constants)


def scores(policy, case, runs):
    """One score a run, higher being better."""
    if isinstance(case, lab.TableScenario):
        runs = runs or int(np.clip(2e6 / (case.budget * max(case.operators / 5, 1)), 80, 1000))
        return lab.simulate(policy, case, runs, points=1).expected_reward
    short = case.search is small_searches.step_sizes and case.instance < 1000
    runs = runs or (400 if short else 30)
    selectors = (Selector(case.operators, policy, seed=seed) for seed in range(runs))
    return -np.array([case.search(s, seed, case.instance) for seed, s in enumerate(selectors)])


def changes(case, parts, runs):
    """Part → the change without it, and that change's standard error."""
    whole = scores(Variant(Constants()), case, runs)
    gain = whole.mean() - scores(Uniform(), case, runs).mean()
    found = {}
    for part in parts:
        shares = (scores(Variant(replace(Constants(), **PARTS[part])), case, runs) - whole) / gain
        found[part] = shares.mean(), shares.std(ddof=1) / np.sqrt(len(shares))
    return found


def clearest(found, sign, count):
    """The cases that lose (sign -1) or gain (+1) most for certain, as `count` cells of a table."""
    sure = {name: sign * change - 2 * error for name, (change, error) in found.items()}
    names = sorted((name for name in found if sure[name] > 0.001), key=sure.get, reverse=True)
    cells = ["{}: {:+.0%} ± {:.0%}".format(name, *found[name]) for name in names]
    return [*cells, *["none"] * count][:count]


def main():
    real = cases.searches("tuning")
    named = cases.scenarios("tuning") | {name: real[name] for name in REAL}
    named |= small_searches.STEP_SIZES
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--part", choices=list(PARTS), action="append")
    parser.add_argument("--case", choices=list(named), action="append")
    parser.add_argument("--runs", type=int)
    given = parser.parse_args()
    parts, names = given.part or list(PARTS), given.case or list(named)
    results = Parallel(-1)(delayed(changes)(named[name], parts, given.runs) for name in names)
    rows = []
    for part in parts:
        found = {name: result[part] for name, result in zip(names, results, strict=True)}
        rows.append([part, *clearest(found, -1, 2), *clearest(found, +1, 1)])
    print_table(["without", "largest loss", "next", "largest gain"], rows)


if __name__ == "__main__":
    main()
