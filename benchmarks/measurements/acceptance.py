"""`Acceptance` against each search's hand-set rule, at a tenth of its budget, at all, and at ten.

Both run under the default selector, and a lead is in their pooled standard deviation. The searches
that are too hot on purpose count like any other; the mean without them stands beside it.
"""

from dataclasses import replace

import numpy as np
from joblib import Parallel, delayed

from benchmarks.searches.acceptance import Adaptive
from benchmarks.support import leads, suite
from benchmarks.support.results import Result, Table
from opselect import Selector

LARGEST_LOSS = 1.0


def add_options(parser):
    parser.add_argument("--split", choices=["tuning", "reporting"], default="reporting")
    parser.add_argument("--runs", type=int, default=40, help="and 0.3 as many at ten times")


def lead(split, key, scale, seeds):
    search = suite.searches(split)[key]
    unit = "steps" if hasattr(search.run, "steps") else "budget"
    by_hand = replace(search.run, **{unit: round(scale * getattr(search.run, unit))})
    ours, theirs = (
        np.array([run(Selector(search.operators, seed=s, prior=search.odds), s) for s in seeds])
        for run in (replace(by_hand, acceptance=Adaptive()), by_hand)
    )
    return leads.plain_lead(ours, theirs)


def measure(options):
    split, searches = options.split, suite.searches(options.split)
    keys = [key for key in searches if hasattr(searches[key].run, "acceptance")]
    runs = {0.1: options.runs, 1: options.runs, 10: round(0.3 * options.runs)}
    if options.quick:
        keys, runs = [key for key in keys if "short runs" in key], dict.fromkeys(runs, 3)
    found = Parallel(-1, batch_size=1)(
        delayed(lead)(split, key, scale, suite.seeds_of(split, count))
        for key in keys
        for scale, count in runs.items()
    )
    table = dict(zip(keys, np.reshape(found, (len(keys), -1)), strict=True))
    fair = {key: own for key, own in table.items() if "too hot" not in key}
    rows = [[key, type(searches[key].run.acceptance).__name__, *table[key]] for key in keys]
    rows.append(["mean", "", *leads.mean_over_kinds(table)])
    rows.append(["mean, without those that are too hot", "", *leads.mean_over_kinds(fair)])
    missed = [
        f"at {scale} times the budget, {row[0]} is at most {limit:g} behind"
        for row in rows
        for limit in [LARGEST_LOSS * (row[0] in table)]
        for scale, own in zip(runs, row[2:], strict=True)
        if own < -limit
    ]
    columns = {"search": "", "its rule": "", **{f"{scale} × budget": "+.2f" for scale in runs}}
    seeds = suite.in_words(suite.seeds_of(split, runs[1]))
    return Result([Table("Leads over the hand-set rule", columns, rows)], seeds, missed, split)
