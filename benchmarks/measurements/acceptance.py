"""`Acceptance` against each search's hand-set rule, at a tenth of its budget, at all, and at ten.

Both run under the default selector, and a lead is in their pooled standard deviation. The searches
that are too hot on purpose count like any other; the mean without them stands beside it.
"""

import math
from dataclasses import replace

import numpy as np
from joblib import Parallel, delayed

from benchmarks.searches.acceptance import Adaptive
from benchmarks.support import leads, suite
from benchmarks.support.results import Result, Table
from opselect import Selector

LARGEST_LOSS = 1.0
VARIANTS = {
    "the whole rule": Adaptive(),
    "no loss is accepted": Adaptive(heat=0),
    "no bound on the climb (A3)": Adaptive(changes=(("_most_climb", math.inf),)),
    "no patience (A3)": Adaptive(changes=(("_patience", 0),)),
    "no reheating (A4)": Adaptive(changes=(("_reheat_steps", math.inf),)),
}


def add_options(parser):
    parser.add_argument("--split", choices=["tuning", "reporting"], default="reporting")
    parser.add_argument("--runs", type=int, default=40, help="and 0.3 as many at ten times")
    parser.add_argument("--ablation", action="store_true", help="leave out each part in turn")


def leads_of(rules, split, key, scale, seeds):
    search = suite.searches(split)[key]
    unit = "steps" if hasattr(search.run, "steps") else "budget"
    by_hand = replace(search.run, **{unit: round(scale * getattr(search.run, unit))})
    theirs, *ours = (
        np.array([run(Selector(search.operators, seed=s, prior=search.odds), s) for s in seeds])
        for run in (by_hand, *(replace(by_hand, acceptance=rule) for rule in rules))
    )
    return [leads.plain_lead(own, theirs) for own in ours]


def ablation(split, keys, seeds):
    rules = list(VARIANTS.values())
    found = Parallel(-1, batch_size=1)(delayed(leads_of)(rules, split, k, 1, seeds) for k in keys)
    rows = []
    for name, column in zip(VARIANTS, np.transpose(found), strict=True):
        mean = leads.mean_over_kinds(dict(zip(keys, column, strict=True)))
        rows.append([name, mean, column.min(), keys[column.argmin()]])
    columns = {"rule": "", "mean lead": "+.2f", "worst": "+.2f", "on": ""}
    table = Table("Leads over the hand-set rules", columns, rows)
    return Result([table], suite.in_words(seeds), [], f"{split}-ablation")


def measure(options):
    split, searches = options.split, suite.searches(options.split)
    keys = [key for key in searches if hasattr(searches[key].run, "acceptance")]
    runs = {0.1: options.runs, 1: options.runs, 10: round(0.3 * options.runs)}
    if options.quick:
        keys, runs = [key for key in keys if "short runs" in key], dict.fromkeys(runs, 3)
    if options.ablation:
        return ablation(split, keys, suite.seeds_of(split, runs[1]))
    found = Parallel(-1, batch_size=1)(
        delayed(leads_of)([Adaptive()], split, key, scale, suite.seeds_of(split, count))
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
