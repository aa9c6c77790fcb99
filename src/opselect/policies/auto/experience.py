"""What `Auto` takes from a prior, and what a run hands on to the next, as plain data.

A prior has the operators' `names`, and their `odds`, an *experience*, or both:

    gains      what each operator earned in earlier runs, in successes of the usual size
    due        what it would have earned at its cost, had it been as good as all together
    features   the saved `Groups` of each feature of the context

Runs differ, so however long one was it counts as only so many successes, and each later run makes
it count less.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Saved = dict[str, Any]

# One run counts for at most so many successes of an operator, and this part of the run after it.
MOST_SUCCESSES, RUN_MEMORY = 10.0, 0.85
# An operator's mean reward may be the work of one accident, so it is at most so many usual ones.
LARGEST_MEAN = 4.0


def gather(
    names: Sequence[str], totals: Floats, earlier: Saved | None, features: Sequence[Saved] = ()
) -> Saved:
    """The experience after a run that had the `earlier` one as its prior.

    `totals` has three rows: each operator's successes, its reward and its cost.
    """
    successes, rewards, costs = np.minimum(totals, 1e300)
    means = _ratio(rewards, successes)
    usual = np.quantile(means[means > 0], 0.5, method="lower") if means.any() else 1.0
    gains = successes * np.minimum(_ratio(means, usual), LARGEST_MEAN)
    due = gains.sum() * _ratio(costs, costs.sum())
    run = np.stack([gains, due]) / (1.0 + np.maximum(gains, due) / MOST_SUCCESSES)
    if earlier and "gains" in earlier:
        old = np.hstack([by_name(earlier, earlier[key], names) for key in ("gains", "due")]).T
        run += old * (RUN_MEMORY if gains.any() else 1.0)
    given = {"odds": odds_of(earlier, names).tolist()} if earlier and "odds" in earlier else {}
    given |= {"lean": earlier["lean"]} if earlier and "lean" in earlier else {}
    return given | {
        "names": list(names),
        "gains": run[0].tolist(),
        "due": run[1].tolist(),
        "features": [_carried(each) for each in features],
    }


def features_of(table: Saved, places: Any) -> list[Saved]:
    """Those at some places of a saved table of `Auto`."""
    return [table[str(place)] for place in places]


def odds_of(prior: Saved, names: Sequence[str]) -> Floats:
    """With the mean 1. A name that has none gets the mean of the others."""
    given = dict(zip(prior["names"], prior["odds"], strict=True))
    mean = np.mean([given[name] for name in names if name in given] or [0.0])
    return np.array([given.get(name, mean) / mean if mean else 1.0 for name in names])


def values_of(prior: Saved, names: Sequence[str]) -> Floats:
    """Each operator's value as a multiple of the usual one. A new operator has 1.

    It is half believed, on a log scale, since this run may be unlike the earlier ones.
    """
    gains, due = (by_name(prior, prior[key], names)[:, 0] for key in ("gains", "due"))
    return np.sqrt((gains + 1.0) / (due + 1.0))


def groups_of(prior: Saved, names: Sequence[str]) -> list[Saved]:
    """The saved `Groups` of each feature, with a row for each of these operators."""
    return [each | {"cells": by_name(prior, each["cells"], names)} for each in prior["features"]]


def by_name(prior: Saved, values: Any, names: Sequence[str]) -> Floats:
    """The rows of `values` for these operators. One that the prior lacks has zeros."""
    known = np.reshape(np.array(values, float), (len(prior["names"]), -1))
    rows = {name: row for row, name in enumerate(prior["names"])}
    padded = np.vstack([known, np.zeros(known.shape[1])])
    return padded[[rows.get(name, -1) for name in names]]


def _carried(groups: Saved) -> Saved:
    """One feature's table for the next run, whose rewards may have another unit."""
    kept = np.reshape(np.array(groups["groups"], float), (-1, 6))
    kept[:, 1:3] = 0.0  # The `unit` and `recent` of the struct `Group`.
    return groups | {"groups": kept.ravel().tolist()}


def _ratio(above: Any, below: Any) -> Floats:
    """Their quotient, or 0 where it has no finite value."""
    with np.errstate(all="ignore"):
        return np.asarray(np.nan_to_num(np.divide(above, below), posinf=0.0))
