"""Do real searches end better? The default's lead over each rival, on every search of a split.

A search is "ahead" or "behind" if a paired test says so, corrected for the number of searches.
"Could miss" is the largest loss to uniform choice, as a lead, that the test leaves open.
"""

import sys

from benchmarks.support import contenders, leads, suite, variants
from benchmarks.support.results import Result, Table
from opselect.lab.statistics.differences import difference

RUNS = {"tuning": 20, "reporting": 60, "outside": 30}
QUICK_RUNS = 3
MARKS = {"better": "ahead", "worse": "behind", "no difference found": ""}


def add_options(parser):
    parser.add_argument("--split", choices=list(RUNS), default="tuning")
    parser.add_argument("--runs", type=int, help="of each search")
    parser.add_argument("--only", default="", help="the searches whose name has this text")
    parser.add_argument(
        "--contender",
        default="auto",
        help=f"a policy's spec, constant=value,… of the default, @module:name or {suite.RELEASE}",
    )
    parser.add_argument("--untold", action="store_true", help="leave out `accepted`")


def measure(options):
    split, most = options.split, suite.STORED_RUNS[options.split]
    runs = options.runs or (QUICK_RUNS if options.quick else RUNS[split])
    keys = [key for key in suite.searches(split) if options.only in key]
    if not (keys and 2 <= runs <= most):
        sys.exit(f"give --only a part of a search's name, and --runs from 2 to {most}")
    seeds, rivals = suite.seeds_of(split, runs), suite.stored(split)
    if options.contender == suite.RELEASE:
        found = {key: rivals[key].pop(suite.RELEASE)[:runs] for key in keys}
    else:
        make = variants.from_text(options.contender)
        make = contenders.Untold(make) if options.untold else make
        found = suite.scores(make, split, seeds, keys)
    tests = {
        key: {
            name: difference(-own, -scores[:runs], len(keys))
            for name, scores in rivals[key].items()
        }
        for key, own in found.items()
    }
    starts = {key: suite.searches(split)[key].baseline for key in keys}
    missed = [
        f"{key} is not behind {name}"
        for key, name in starts.items()
        if tests[key][name].verdict == "worse"
    ]
    return Result(
        [by_search(found, rivals, tests), by_rival(found, rivals, tests)],
        suite.in_words(seeds),
        missed,
        split + "-untold" * options.untold + "-release" * (options.contender == suite.RELEASE),
    )


def by_search(found, rivals, tests):
    columns = {"search": "", "mean score": ".5g", "Uniform's": ".5g"}
    for name in suite.RIVALS:
        columns |= {f"over {name}": "+.2f", f"test, {name}": ""}
    rows = []
    for key, own in found.items():
        row = [key, own.mean(), rivals[key]["Uniform"].mean()]
        for name in suite.RIVALS:
            test = tests[key].get(name)
            row += [leads.lead(own, rivals[key], name), MARKS[test.verdict]] if test else [None] * 2
        could_miss = max(-tests[key]["Uniform"].low, 0) / leads.spread(own, rivals[key])
        rows.append([*row, could_miss])
    return Table("Leads, in standard deviations of a run", columns | {"could miss": ".2f"}, rows)


def by_rival(found, rivals, tests):
    rows = []
    for name in suite.RIVALS:
        met = {
            key: leads.lead(found[key], rivals[key], name) for key in found if name in tests[key]
        }
        if met:
            verdicts, worst = [tests[key][name].verdict for key in met], min(met, key=met.get)
            counts = len(met), verdicts.count("better"), verdicts.count("worse")
            rows.append([name, *leads.mean_lead(found, rivals, name), *counts, met[worst], worst])
    columns = {"rival": "", "mean lead": "+.2f", "standard error": ".2f"}
    columns |= {"searches": "d", "ahead": "d", "behind": "d", "worst": "+.2f", "worst search": ""}
    return Table("Over all searches, with each kind counting equally", columns, rows)
