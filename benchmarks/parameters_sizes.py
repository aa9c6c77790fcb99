"""The size of a removal in routing and the flow shop: learned, at random, and the best fixed one.

    python benchmarks/parameters_sizes.py [--split tuning] [--runs N]

The best fixed size is picked on the very runs that it is shown with, which flatters it. A + or −
marks a rival that the learned size beats, or loses to, significantly, with the tests corrected for
all the instances. Exits 1 if it loses to the best fixed size.
"""

import argparse
import sys
from functools import partial

import cases
import numpy as np
from outcomes import MARKS
from timing import print_table

from opselect import EqualBudget, Tunable, Uniform, lab
from opselect.lab.statistics.differences import difference

SIZES = {"cvrp": (2, 4, 8, 16, 32), "flowshop": (1, 2, 4, 8, 16)}


def with_size(operators, size):
    return {
        name: partial(each, size=size) if isinstance(each, Tunable) else each
        for name, each in operators.items()
    }


def contenders(problem, sizes):
    fixed = {f"size {n}": lab.Contender(operators=with_size(problem.operators, n)) for n in sizes}
    published = lab.Contender(operators=problem.fixed_operators)
    baselines = {"Uniform": Uniform(), "EqualBudget": EqualBudget()}
    return {"learned": "auto", **baselines, "as published": published, **fixed}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--split", choices=list(cases.SEARCHES), default="reporting")
    parser.add_argument("--runs", type=int, default=30)
    given = parser.parse_args()
    kinds = {
        name: text.partition("/")[0] for name, (text, _) in cases.SEARCHES[given.split].items()
    }
    chosen = {
        name: case for name, case in cases.searches(given.split).items() if kinds[name] in SIZES
    }
    rows, lost = [], False
    for name, case in chosen.items():
        problem, _ = case.instance
        policies = contenders(problem, SIZES[kinds[name]])
        scores = lab.compare(
            case.search,
            problem.operators,
            policies,
            instances={name: case.instance},
            runs=given.runs,
            seed=5,
        ).scores
        means = {label: np.mean(runs) for label, runs in scores.items()}
        best = min((label for label in means if label.startswith("size")), key=means.get)
        rivals = ("Uniform", "EqualBudget", "as published", best)
        tests = [difference(-scores["learned"], -scores[rival], len(chosen)) for rival in rivals]
        cells = [f"{means[r]:,.0f}{MARKS[t.verdict]}" for r, t in zip(rivals, tests, strict=True)]
        could_miss = max(-tests[-1].low, 0) / means[best]
        rows.append([name, f"{means['learned']:,.0f}", *cells, best[5:], f"{could_miss:.2%}"])
        lost |= tests[-1].verdict == "worse"
    header = ["instance", "learned", "Uniform", "EqualBudget", "as published", "best fixed"]
    print_table([*header, "its size", "possible loss"], rows)
    return int(lost)


if __name__ == "__main__":
    sys.exit(main())
