"""Stores the rivals' scores for the suite. It makes only those that are missing or out of date.

A search is out of date if its first run under `Uniform` no longer gives the stored score. The
release's scores come from that release: install it in an environment of its own, and run this there
with --release. With --quick, nothing is written.
"""

import json
import sys

from benchmarks.support import suite
from benchmarks.support.contenders import OfPolicy, Untold, own_odds
from benchmarks.support.results import Result, Table, provenance, write_json
from opselect import Auto

RELEASED_STATE_VERSION = 5


def add_options(parser):
    parser.add_argument("--split", choices=list(suite.STORED_RUNS), default="tuning")
    parser.add_argument("--release", action="store_true", help=f"opselect is {suite.RELEASE}")


def measure(options):
    if options.release and Auto.state_version != RELEASED_STATE_VERSION:
        sys.exit(f"this is not release {suite.RELEASE}: install that, or leave --release out")
    split, path = options.split, suite.stored_path(options.split)
    searches, seeds = suite.searches(split), suite.seeds_of(split, suite.STORED_RUNS[split])
    saved = json.loads(path.read_text(encoding="utf-8")) if path.exists() else {"scores": {}}
    # The release takes no `accepted`, and the others have no use for it.
    makers = {
        "Uniform": Untold(OfPolicy("uniform")),
        "EqualBudget": Untold(OfPolicy("equal_budget")),
    }
    if options.release:
        makers[suite.RELEASE] = Untold(OfPolicy())

    first, kept = suite.scores(makers["Uniform"], split, seeds[:1]), {}
    for key in searches:
        old = saved["scores"].get(key, {})
        kept[key] = old if old.get("Uniform", [None])[0] == first[key][0] else {}
    jobs = [(name, make, list(searches)) for name, make in makers.items()]
    jobs.append(("own", None, [key for key, one in searches.items() if one.own]))
    jobs.append(("own", Untold(own_odds), [key for key, one in searches.items() if one.odds]))

    rows = []
    for name, make, keys in jobs:
        missing = [key for key in keys if name not in kept[key]]
        rows += [[key, name] for key in missing]
        if missing and not options.quick:
            # A program that is run both with its odds and without has one set of baselines.
            same = {id(searches[key].run): key for key in missing if name != suite.RELEASE}
            source = {key: same.get(id(searches[key].run), key) for key in missing}
            found = suite.scores(make, split, seeds, set(source.values()))
            for key in missing:
                kept[key][name] = found[source[key]].tolist()
            write_json(path, provenance() | {"seeds": suite.in_words(seeds), "scores": kept})
    lacking = [
        f"{key} lacks the release's scores" for key in kept if suite.RELEASE not in kept[key]
    ]
    table = Table("Missing or out of date", {"search": "", "rival": ""}, rows)
    return Result([table], suite.in_words(seeds), lacking)
