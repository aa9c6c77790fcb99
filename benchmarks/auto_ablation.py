"""What each part of `Auto` earns: the whole policy beside the policy without that part.

    python benchmarks/auto_ablation.py

A change is a share of the whole policy's gain over uniform choice, on the same seeds. For each
part, the table gives the two cases that lose most without it and the one that gains most.
"""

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


def scores(policy, case):
    """One score a run, higher being better."""
    if isinstance(case, lab.TableScenario):
        runs = int(np.clip(2e6 / (case.budget * max(case.operators / 5, 1)), 80, 1000))
        return lab.simulate(policy, case, runs, points=1).expected_reward
    runs = 400 if case.search is small_searches.step_sizes and case.instance < 1000 else 30
    selectors = (Selector(case.operators, policy, seed=seed) for seed in range(runs))
    return -np.array([case.search(s, seed, case.instance) for seed, s in enumerate(selectors)])


def changes(case):
    """Part → the change without it, and that change's standard error."""
    whole = scores(Variant(Constants()), case)
    gain = whole.mean() - scores(Uniform(), case).mean()
    found = {}
    for part, off in PARTS.items():
        shares = (scores(Variant(replace(Constants(), **off)), case) - whole) / gain
        found[part] = shares.mean(), shares.std(ddof=1) / np.sqrt(len(shares))
    return found


def main():
    real = cases.searches("tuning")
    named = cases.scenarios("tuning") | {name: real[name] for name in REAL}
    named |= small_searches.STEP_SIZES
    results = dict(zip(named, Parallel(-1)(map(delayed(changes), named.values())), strict=True))
    rows = []
    for part in PARTS:
        # Ordered by what is certain, so that one noisy case does not lead every row.
        losses = sorted(named, key=lambda name: np.dot(results[name][part], (1, 2)))
        gain = max(named, key=lambda name: np.dot(results[name][part], (1, -2)))
        cells = {name: "{}: {:+.0%} ± {:.0%}".format(name, *results[name][part]) for name in named}
        certain = np.dot(results[gain][part], (1, -2)) > 0
        rows.append([part, cells[losses[0]], cells[losses[1]], cells[gain] if certain else "none"])
    print_table(["without", "largest loss", "next", "largest gain"], rows)


if __name__ == "__main__":
    main()
