"""What the adapters' measurements share: their options, and a table of scores and verdicts."""

import numpy as np

from benchmarks.support.results import Table
from opselect import EqualBudget, Uniform, lab

SEEDS = "those of lab.compare with seed 0"


def add_options(parser):
    parser.add_argument("--runs", type=int, default=30, help="paired runs on each problem")


def compared(title, search, operators, rivals, instances, options, *, costs_differ=False):
    """How `search` does under the default policy and under the baselines, and how each rival does.

    A rival is a search that ignores its selector. Lower scores are better.
    """
    runs, workers = options.runs, None
    if options.quick:
        runs, workers, instances = 2, 1, dict(list(instances.items())[:1])
    policies = {"opselect": "auto", "uniform choice": Uniform()}
    policies |= {"equal budget": EqualBudget()} if costs_differ else {}
    policies |= {label: (Uniform(), rival) for label, rival in rivals.items()}
    result = lab.compare(
        search, operators, policies, instances=instances, runs=runs, seed=0, workers=workers
    )

    columns = {"problem": "", "opselect": ".4g"}
    rows = [[name, np.median(own.scores["opselect"])] for name, own in result.by_instance.items()]
    overall = ["all", None]
    for label in list(policies)[1:]:
        against = result.against(label)
        columns |= {label: ".4g", f"against {label}": ""}
        for row, own in zip(rows, against.by_instance.values(), strict=True):
            row += [np.median(own.scores[label]), own.verdicts["opselect"]]
        overall += [None, against.verdicts["opselect"]]
    return Table(f"{title}: medians of {runs} runs", columns, [*rows, overall])
