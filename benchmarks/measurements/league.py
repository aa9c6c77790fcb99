"""Every policy, with its defaults and through `report`, on the reporting split of the suite."""

import opselect
from benchmarks.support import leads, suite
from benchmarks.support.contenders import OfPolicy
from benchmarks.support.results import Result, Table

BASELINES = ("Uniform", "EqualBudget")


def measure(options):
    seeds, rivals = (
        suite.seeds_of("reporting", 2 if options.quick else 5),
        suite.stored("reporting"),
    )
    keys = list(rivals)[:2] if options.quick else None
    rows = []
    for name in sorted(set(opselect.policies.__all__) - {"Fixed", *BASELINES}):
        found = suite.scores(OfPolicy(getattr(opselect, name)()), "reporting", seeds, keys)
        worst = min(leads.lead(found[key], rivals[key], "Uniform") for key in found)
        uniform, equal = (leads.mean_lead(found, rivals, baseline) for baseline in BASELINES)
        rows.append([name, *uniform, equal[0], worst])
    columns = {"policy": "", "over Uniform": "+.2f", "standard error": ".2f"}
    columns |= {"over EqualBudget": "+.2f", "worst over Uniform": "+.2f"}
    rows.sort(key=lambda row: -row[1])
    return Result([Table("Mean leads", columns, rows)], suite.in_words(seeds))
