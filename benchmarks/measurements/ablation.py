"""Does each mechanism of the default earn its place? The tuning split is run without it.

The figures are changes from the whole default, so a mechanism pays where they are negative. One
stays if the suite, a kind of search in it, or `update` is clearly worse without it. "Untold" is
tried on searches that report only the change of the objective, and not what they accepted.
"""

import numpy as np

from benchmarks.support import leads, suite
from benchmarks.support.contenders import OfPolicy, Untold
from benchmarks.support.results import Result, Table
from benchmarks.support.variants import variant
from benchmarks.worlds.rewards import tuning_scores, tuning_worlds
from opselect.core.constants import Constants

USUAL, NEVER = Constants(), 1e9
# A mechanism, with its equation → the constants that take it out.
WITHOUT = {
    "limit on sizes (1)": {"largest_size": NEVER},
    "worth (2)": {"least_worth": 1},
    "boldness (3)": {"boldness": 0},
    "helping by ties (4)": {"few_gains": 0},
    "churning (6)": {"frequent": NEVER},
    "blind steps (7)": {"blind": NEVER},
    "untold (7)": {"untold": 0},
    "learned hazard (10)": {"prior_changes": NEVER},
    "alarm (11)": {"survives": 1},
    "wary hazard (11)": {"wary_hazard": 1},
    "optimism (13)": {"optimism": 1 / NEVER, "wary_optimism": 1 / NEVER},
    "wary optimism (13)": {"wary_optimism": USUAL.optimism},
    "wary sharpness (13)": {"wary_sharpness": USUAL.sharpness},
    "refuting given odds (13)": {"refuted": 0},
    "moving centres (16)": {"centre_memory": NEVER},
    "narrowing (16)": {"widest_share": 1},
    "an interval's own optimism": {
        "near_optimism": USUAL.optimism,
        "near_prior": USUAL.prior_successes,
    },
    "limit on one reward": {"outlier": NEVER},
    "limit on one cost": {"cost_outlier": NEVER},
}


def add_options(parser):
    parser.add_argument("--runs", type=int, default=20, help="of each search")
    parser.add_argument("--only", default="", help="the mechanisms whose name has this text")


def measure(options):
    seeds = suite.seeds_of("tuning", 2 if options.quick else options.runs)
    rivals, effort = suite.stored("tuning"), 2000 if options.quick else 400_000
    keys = list(rivals)[:3] if options.quick else list(rivals)

    def play(changes, told):
        make = OfPolicy(variant(**changes))
        found = suite.scores(make if told else Untold(make, deltas=True), "tuning", seeds, keys)
        return found, *tuning_scores(make.policy, 0, effort)

    accidents = np.array([world.accident or "none" for world in tuning_worlds(0, effort)])
    whole, rows = {told: play({}, told) for told in (True, False)}, []
    for name, changes in WITHOUT.items():
        if options.only in name:
            told = "untold" not in changes
            (found, cells, worlds), (usual, usual_cells, usual_worlds) = (
                play(changes, told),
                whole[told],
            )
            beside = {key: rivals[key] | {"whole": usual[key]} for key in keys}
            kinds = {
                kind: leads.mean_lead(
                    {key: found[key] for key in keys if suite.kind_of(key) == kind}, beside, "whole"
                )
                for kind in map(suite.kind_of, keys)
            }
            worst = min(kinds, key=lambda kind: kinds[kind][0] / max(kinds[kind][1], 0.05))
            by_accident = {
                each: worlds[accidents == each].mean() / usual_worlds[accidents == each].mean() - 1
                for each in accidents.tolist()
            }
            accident = min(by_accident, key=by_accident.get)
            update = np.min(cells / usual_cells) - 1, accident, by_accident[accident]
            rows.append(
                [name, *leads.mean_lead(found, beside, "whole"), worst, *kinds[worst], *update]
            )
    columns = {"without": "", "mean lead": "+.2f", "±": ".2f", "worst kind": "", "its lead": "+.2f"}
    columns |= {"its ±": ".2f", "worst cell": "+.1%", "worst accident": ""}
    columns |= {"its random worlds": "+.1%"}
    return Result([Table("Changes from the whole default", columns, rows)], suite.in_words(seeds))
