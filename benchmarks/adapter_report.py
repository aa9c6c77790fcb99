"""What the adapters' benchmarks share: their options, and a table of scores and verdicts."""

import argparse
import time

import numpy as np
from timing import print_table

from opselect import EqualBudget, Uniform, lab


def options(description, runs=30):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--runs", type=int, default=runs)
    parser.add_argument("--policy", default="auto", help="a spec, such as ap:beta=0.3")
    parser.add_argument("--workers", type=int, help="by default one a core")
    return parser.parse_args()


def report(caption, search, operators, rivals, instances, given, *, costs_differ=False):
    """Print how `search` does under the policy, under uniform choice, and how each rival does.

    A rival is a search that ignores its selector. Lower scores are better.
    """
    began = time.perf_counter()
    policies = {"opselect": given.policy, "uniform choice": Uniform()}
    policies |= {"equal budget": EqualBudget()} if costs_differ else {}
    policies |= {label: (Uniform(), rival) for label, rival in rivals.items()}
    result = lab.compare(
        search, operators, policies, instances=instances, runs=given.runs, workers=given.workers
    )
    others = {label: result.against(label) for label in list(policies)[1:]}
    rows = []
    for name, own in result.by_instance.items():
        medians = {label: f"{np.median(scores):.4g}" for label, scores in own.scores.items()}
        cells = [
            f"{medians[label]} ({against.by_instance[name].verdicts['opselect']})"
            for label, against in others.items()
        ]
        rows.append([name, medians["opselect"], *cells])
    rows.append(["all", "", *(against.verdicts["opselect"] for against in others.values())])
    print(f"{caption}; medians of {given.runs} runs. The verdicts are opselect's against each.\n")
    print_table(["problem", *policies], rows)
    print(f"\n({time.perf_counter() - began:.0f} s)\n")
