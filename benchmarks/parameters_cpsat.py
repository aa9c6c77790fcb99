"""The search of examples/cpsat_job_shop.py: a learned size beside CP-SAT's own rule for it.

    python benchmarks/parameters_cpsat.py [--runs N] [--seed N]

Each run has a new job shop of 15 jobs and 10 machines, the same for every contender. `Auto` chooses
the kind of neighbourhood, but under the baselines. Seed 0 was used for tuning. Exits 1 if the
learned size loses significantly to CP-SAT's rule.
"""

import argparse
import math
import sys
from functools import partial
from pathlib import Path

import numpy as np
from timing import print_table

from opselect import EqualBudget, Real, Uniform, lab, tunable
from opselect.lab.statistics.differences import difference

sys.path.append(str(Path(__file__).resolve().parents[1] / "examples"))
import cpsat_job_shop as example


def shop_of(seed):
    return example.JobShop(15, 10, seed)


def search(selector, seed):
    return example.search(selector, seed, shop_of(seed))


def search_by_the_rule(selector, seed):
    """Each kind's share grows when its sub-problem is closed, and shrinks when it is not."""
    shop, generator, budget = shop_of(seed), np.random.default_rng(seed), example.BUDGET
    starts, shares = shop.first_schedule(), dict.fromkeys(selector.names, (0.5, 0))
    while budget > 0:
        choice = selector.select()
        share, changes = shares[choice.name]
        freed = choice.operator(shop, starts, generator, share)
        child, cost, closed = shop.improve(starts, freed)
        selector.report(choice, shop.makespan(starts), shop.makespan(child), cost)
        factor = 1 + 1 / math.sqrt(changes + 2)
        larger = min(share * factor, 1 - (1 - share) / factor)
        smaller = max(share / factor, 1 - (1 - share) * factor)
        shares[choice.name] = larger if closed else smaller, changes + 1
        starts, budget = child, budget - cost
    return shop.makespan(starts)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=30)
    parser.add_argument("--seed", type=int, default=1)
    given = parser.parse_args()
    policies = {
        "learned": "auto",
        "CP-SAT's rule": lab.Contender(search=search_by_the_rule, operators=example.KINDS),
        "Uniform": Uniform(),
        "EqualBudget": EqualBudget(),
        "learned on a linear scale": lab.Contender(
            operators=[tunable(kind, share=Real(0.05, 1)) for kind in example.KINDS]
        ),
    }
    for share in (0.1, 0.2, 0.35):
        kinds = [partial(kind, share=share) for kind in example.KINDS]
        policies[f"fixed at {share}"] = lab.Contender(operators=kinds)
    scores = lab.compare(
        search, example.OPERATORS, policies, runs=given.runs, seed=given.seed
    ).scores
    learned = scores.pop("learned")
    tests = {label: difference(-learned, -own, len(scores)) for label, own in scores.items()}
    rows = [
        [
            label,
            f"{scores[label].mean():,.1f}",
            f"{test.low:+.1f} to {test.high:+.1f}",
            test.verdict,
        ]
        for label, test in tests.items()
    ]
    header = ["share", "makespan", "lead of the learned share", "verdict"]
    print_table(header, [["learned", f"{learned.mean():,.1f}", "", ""], *rows])
    return int(tests["CP-SAT's rule"].verdict == "worse")


if __name__ == "__main__":
    sys.exit(main())
