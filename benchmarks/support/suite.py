"""Runs a contender on the searches of a split, and holds the baselines' stored scores.

A search is known by its *key*, which is "kind: name".
"""

import functools
import json
import warnings

import numpy as np
from joblib import Parallel, delayed

from benchmarks.searches.splits import SPLITS
from benchmarks.support.results import FOLDER

RELEASE = "3b62371"
# What a contender is compared with. "own" is a search's own way to choose, if it has one.
RIVALS = ("Uniform", "EqualBudget", RELEASE, "own")
STORED_RUNS = {"tuning": 60, "reporting": 60, "outside": 30}
FIRST_SEED = {"tuning": 0, "reporting": 1000, "outside": 2000}


@functools.cache
def searches(split):
    """Key → `Search`."""
    kinds = SPLITS[split]()
    return {f"{kind}: {name}": one for kind in kinds for name, one in kinds[kind].items()}


def kind_of(key):
    return key.partition(": ")[0]


def seeds_of(split, runs, skipped=0):
    return range(FIRST_SEED[split] + skipped, FIRST_SEED[split] + skipped + runs)


def in_words(seeds):
    return f"{seeds[0]} to {seeds[-1]} for each search"


def scores(make, split, seeds, keys=None):
    """Key → an array with each seed's score. If `make` is None, each search's `own` runs."""
    keys = list(searches(split) if keys is None else keys)
    found = Parallel(-1, batch_size=1)(delayed(_run)(make, split, key, seeds) for key in keys)
    return dict(zip(keys, map(np.array, found), strict=True))


def _run(make, split, key, seeds):
    warnings.filterwarnings("ignore", "the selector cannot tell")  # That is what `Untold` is for.
    search = searches(split)[key]
    if make is None:
        return [float(search.own(seed)) for seed in seeds]
    return [float(search.run(make(search.operators, seed, search.odds), seed)) for seed in seeds]


def stored_path(split):
    return FOLDER / "baselines" / f"{split}.json"


def stored(split):
    """Key → a rival's name → its scores, from the split's first seed on."""
    rivals = json.loads(stored_path(split).read_text(encoding="utf-8"))["scores"]
    return {key: {name: np.array(own) for name, own in rivals[key].items()} for key in rivals}
