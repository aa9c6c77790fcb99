"""The best objective against cost for each contender, and where one overtakes another."""

import itertools
import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy import stats

from opselect.lab.statistics.differences import BETTER, Floats, difference
from opselect.lab.studies.curve import BINS
from opselect.lab.studies.record import Curve, Run

DOUBLINGS = 10  # a curve spans at most a factor of 2**10 in cost
QUARTILES = (0.25, 0.5, 0.75)
TESTED = BINS // 2  # every so many of its costs are tested for a lead
AGREEMENT = 0.9  # the rank correlation at which the ends of curves count as following the scores


class Crossing(NamedTuple):
    """`early` is found ahead of `late` at some cost below `cost`, and behind it at one above."""

    early: str
    late: str
    cost: float


@dataclass(frozen=True)
class Convergence:
    """Curves over the first 30 runs of each contender that reported its steps or returned them.

    Attributes:
        goal: "min" or "max", of the objective.
        costs: The budgets at which the curves are known, evenly spaced in their logarithm.
        medians: Label → the median of the best objective found within each budget. It is infinite
            before most runs have one, and NaN beyond the contender's longest run.
        bands: Label → the lower and upper quartiles.
        crossings: Where the ranking changes with the budget.
        part: Which entry of a tuple this is, from 0; `None` if objectives are numbers. A run
            that is behind on an earlier entry counts as having no objective yet.
    """

    goal: str
    costs: Floats
    medians: dict[str, Floats]
    bands: dict[str, tuple[Floats, Floats]]
    crossings: list[Crossing]
    part: int | None


def convergence(series: Mapping[str, list[Run]], instances: int = 1) -> Convergence | None:
    """The curves of each label's runs on one instance, of a study with so many `instances`."""
    series = {label: as_scored(runs) for label, runs in series.items()}
    # The first curve sets the goal: one with the other goal is of another objective.
    goal = next((run.curve["goal"] for runs in series.values() for run in runs if run.curve), "")
    curves = {label: _usable(runs, goal) for label, runs in series.items()}
    every = [curve for own in curves.values() for curve in own.values()]
    if not every or of_deltas(series) or misleading(series):
        return None
    costs, sign = _costs(every), 1 if goal == "min" else -1
    width = max(len(parts) for curve in every for parts in curve["best"])
    # For each label, runs × costs × the entries of a tuple, with lower better.
    tables, ends = {}, {}
    for label, own in curves.items():
        if own:
            rows = [_at(own.get(number), costs, sign, width) for number in range(max(own) + 1)]
            tables[label] = np.array(rows)
            longest = max(curve["costs"][-1] for curve in own.values())
            ends[label] = int(np.searchsorted(costs, longest)) + 1

    # Of a tuple, the first entry is shown on which the contenders' typical results differ.
    finals = [sorted(table[:, -1].tolist())[(len(table) - 1) // 2] for table in tables.values()]
    part = next((at for at in range(width) if len({f[at] for f in finals}) > 1), width - 1)
    medians, bands = {}, {}
    for label, table in tables.items():
        values = table[..., part]
        for at in reversed(range(part)):
            behind = np.where(table[..., at] > finals[0][at], np.inf, -np.inf)
            values = np.where(table[..., at] == finals[0][at], values, behind)
        # NumPy's own interpolation makes NaN of infinite values.
        below = np.quantile(values, QUARTILES, axis=0, method="lower")
        above = np.quantile(values, QUARTILES, axis=0, method="higher")
        with np.errstate(invalid="ignore"):
            quartiles = sign * (below / 2 + above / 2)
        quartiles[:, ends[label] :] = np.nan
        low, medians[label], high = quartiles[::sign]
        bands[label] = low, high
    crossings = sorted(_crossings(tables, ends, costs, instances), key=lambda one: -one.cost)
    return Convergence(goal, costs, medians, bands, crossings, part if width > 1 else None)


def as_scored(runs: list[Run]) -> list[Run]:
    """If a search reports its score negated, so as to maximise, turn its curves back."""
    ends = [(run.score, run.curve["best"][-1][-1]) for run in runs if run.curve]
    if not (any(end for _, end in ends) and all(score == -end for score, end in ends)):
        return runs
    return [replace(run, curve=_negated(run.curve)) if run.curve else run for run in runs]


def _negated(curve: Curve) -> Curve:
    best = [[0.0 - part for part in parts] for parts in curve["best"]]
    return Curve(goal="max" if curve["goal"] == "min" else "min", costs=curve["costs"], best=best)


def of_deltas(series: Mapping[str, list[Run]]) -> bool:
    """Whether most runs of a contender reported changes, of which the best is no objective."""
    return _most_runs_of_a_contender(series, lambda run: run.deltas)


def misleading(series: Mapping[str, list[Run]]) -> bool:
    """Whether the best that was reported says too little of how the runs ended.

    Under a rising penalty, an early objective is never reached again, and is no best at all. But an
    annealer also leaves its best behind. The scores tell them apart: they follow a true best.
    """
    if not _most_runs_of_a_contender(series, lambda run: run.left_best):
        return False
    left = [run for runs in series.values() for run in runs if run.curve and run.left_best]
    ends = [run.curve["best"][-1] for run in left if run.curve]
    order = {end: place for place, end in enumerate(sorted(map(tuple, ends)))}
    by_end = stats.rankdata([order[tuple(end)] for end in ends])
    by_score, count = stats.rankdata([run.score for run in left]), len(left)
    # Spearman's correlation is 1 − 6 Σd² / (n³ − n). The score may have the other goal.
    squares = min(((by_end - ranks) ** 2).sum() for ranks in (by_score, count + 1 - by_score))
    return bool(6 * squares > (1 - AGREEMENT) * (count**3 - count))


def _most_runs_of_a_contender(series: Mapping[str, list[Run]], test: Callable[[Run], bool]) -> bool:
    """Whether, for some contender, most of the runs that have a curve pass the `test`."""
    curved = [[run for run in runs if run.curve] for runs in series.values()]
    return any(2 * sum(map(test, runs)) > len(runs) for runs in curved)


def _usable(runs: list[Run], goal: str) -> dict[int, Curve]:
    """A run's number → its curve."""
    given = {number: run.curve for number, run in enumerate(runs) if run.curve}
    return {n: c for n, c in given.items() if c["goal"] == goal and 0 < c["costs"][-1] < math.inf}


def _costs(curves: list[Curve]) -> Floats:
    """The edges of the bins in which the curves were noted, up to the end of the longest run."""
    end = max(curve["costs"][-1] for curve in curves)
    start = min(next(cost for cost in curve["costs"] if cost > 0) for curve in curves)
    first, last = (math.ceil(BINS * math.log2(cost)) for cost in (start, end))
    return np.append(2 ** (np.arange(max(first, last - DOUBLINGS * BINS), last) / BINS), end)


def _at(curve: Curve | None, costs: Floats, sign: int, width: int) -> Floats:
    """A run's best objective within each budget, with infinity before its first."""
    best, spent = (curve["best"], curve["costs"]) if curve else ([], [])
    padded = [[sign * math.inf] * width, *(row + [0.0] * (width - len(row)) for row in best)]
    return np.asarray(sign * np.array(padded)[np.searchsorted(spent, costs, side="right")])


def _crossings(
    tables: dict[str, Floats], ends: dict[str, int], costs: Floats, instances: int
) -> Iterator[Crossing]:
    """Noise alone makes curves cross, so each of the two leads must pass a test.

    The test is paired, on ranks among both contenders' runs at that cost. Its level is shared by
    all pairs, instances and tested costs.
    """
    # Each objective, number or tuple, becomes its place in the order of them all.
    every = np.concatenate(list(tables.values()))
    _, order = np.unique(every.reshape(-1, every.shape[-1]), axis=0, return_inverse=True)
    starts = np.cumsum([len(table) for table in tables.values()])
    places = dict(zip(tables, np.split(order.reshape(every.shape[:2]), starts), strict=False))
    pairs = list(itertools.combinations(tables, 2))
    for one, other in pairs:
        runs, end = min(len(tables[one]), len(tables[other])), min(ends[one], ends[other])
        ranks = stats.rankdata(np.concatenate([places[one][:runs], places[other][:runs]]), axis=0)
        ranks = ranks.reshape(2, runs, -1)[..., :end]
        lead = (ranks[1] - ranks[0]).mean(axis=0)  # positive where `one` is ahead
        tested = np.arange(end)[::-TESTED]
        ahead, behind = tested[lead[tested].argmax()], tested[lead[tested].argmin()]
        family = len(pairs) * instances * len(tested)
        if (
            lead[ahead] > 0 > lead[behind]
            and difference(ranks[1, :, ahead], ranks[0, :, ahead], family).verdict == BETTER
            and difference(ranks[0, :, behind], ranks[1, :, behind], family).verdict == BETTER
        ):
            first, last = sorted((ahead, behind))
            # The cost up to which the early lead adds up to the most.
            turn = first + int(np.cumsum(np.sign(lead[first]) * lead[first:last]).argmax()) + 1
            early, late = (one, other) if ahead < behind else (other, one)
            yield Crossing(early, late, float(costs[turn]))
