"""Evolution of real vectors in NumPy, with one objective or several.

Points lie in the unit cube. An operator makes a child of x from three other members and the best.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

import moocore
import numpy as np

from benchmarks.searches.search import Search
from opselect import Real, Solutions, tunable


def some_variables(old, new, rate, rng):
    taken = rng.random(old.shape) < rate
    taken[np.arange(len(old)), rng.integers(old.shape[1], size=len(old))] = True
    return np.where(taken, new, old)


def gaussian(width):
    return lambda x, a, b, c, best, rng: some_variables(x, rng.normal(x, width), 0, rng)


def difference(base, rate=None):
    def operator(x, a, b, c, best, rng, F=0.6, CR=rate):
        start = {"rand": a, "best": best, "current-to-best": (x + best) / 2}[base]
        return some_variables(x, start + F * (b - c), CR, rng)

    return operator


GENETIC = {
    "uniform crossover": lambda x, a, b, c, best, rng: some_variables(x, a, 0.5, rng),
    "midpoint": lambda x, a, b, c, best, rng: (x + a) / 2,
    "blend": lambda x, a, b, c, best, rng: x + rng.uniform(-0.5, 1.5, x.shape) * (a - x),
    "difference": difference("rand", 0.9),
    **{f"gaussian {width}": gaussian(width) for width in (0.3, 0.03, 0.0001)},
}
CROSSOVERS = ("uniform crossover", "midpoint", "blend")  # of x and a
DIFFERENTIAL = {
    f"{base} {rate}": difference(base, rate)
    for base in ("rand", "best", "current-to-best")
    for rate in (0.2, 0.9)
}
ANY_F_AND_CR = {"rand": tunable(difference("rand"), F=Real(0.1, 1), CR=Real(0, 1))}


def towards_best(x, a, b, c, best, rng, F, CR):
    """DE/current-to-best/1/bin."""
    return some_variables(x, x + F * (best - x) + F * (b - c), CR, rng)


TOWARDS_BEST = {"current-to-best": tunable(towards_best, F=Real(0.1, 1), CR=Real(0, 1))}


def evolution(operators, function, dimension, size, generations):
    """A `Search` that runs an `Evolution`: a (μ + λ) one with `GENETIC`, or else differential."""
    one_to_one = operators is not GENETIC
    return Search(
        operators, Evolution(operators, function, dimension, size, generations, one_to_one)
    )


@dataclass(frozen=True)
class Evolution:
    """Its score is the logarithm of the best objective or, with several, the negated hypervolume.

    Attributes:
        operators: By name.
        function: Of one point in [-5, 5] in each dimension, or one of `FRONTS`.
        dimension: The number of variables.
        size: Of the population.
        generations: The budget.
        one_to_one: Each child competes with its own parent alone.
    """

    operators: dict
    function: Callable
    dimension: int
    size: int
    generations: int
    one_to_one: bool

    def __call__(self, selector, seed):
        rng, size = np.random.default_rng(seed), self.size
        points = rng.random((size, self.dimension))
        values = self.evaluate(points)
        for _ in range(self.generations):
            order = best_first(values)
            points, values = points[order], values[order]
            if self.one_to_one:
                parents = np.vstack([np.arange(size), rng.integers(size, size=(3, size))])
            else:
                parents = rng.integers(size, size=(2, 4, size)).min(axis=0)  # binary tournaments
            choices = selector.select_many(size)
            born = breed(self.operators, choices, points, parents, rng)
            after = self.evaluate(born)
            kept = self.survivors(values, after)
            accepted = np.isin(size + np.arange(size), kept).tolist()
            # The population is sorted, so the better of two parents is the earlier.
            crossed = [choice.name in CROSSOVERS for choice in choices]
            before = values[np.where(crossed, parents[:2].min(axis=0), parents[0])]
            pair = (Solutions(each) if each.ndim > 1 else each.tolist() for each in (before, after))
            selector.report_many(choices, *pair, accepted=accepted)
            points, values = np.vstack([points, born])[kept], np.concatenate([values, after])[kept]
        if values.ndim > 1:
            return -moocore.hypervolume(values, ref=[2.0] * values.shape[1])
        return math.log10(values.min() + 1e-30)

    def evaluate(self, points):
        if self.function in FRONTS:
            return self.function(points)
        return np.array([self.function(point) for point in 10 * points - 5])

    def survivors(self, values, after):
        """Their places among the members followed by the children."""
        if self.one_to_one:
            return np.arange(self.size) + self.size * (after <= values)
        # A child that repeats the objectives of another solution is thrown away.
        both, places = np.unique(np.concatenate([values, after]), axis=0, return_index=True)
        return places[best_first(both)[: self.size]]


def breed(operators, choices, points, parents, rng):
    """The children of one operator are made together, with a column for each of its parameters."""
    born = np.empty_like(points)
    indices = np.array([choice.index for choice in choices])
    for index in np.unique(indices):
        rows = np.flatnonzero(indices == index)
        first = choices[rows[0]]
        params = {
            name: np.array([[choices[r].params[name]] for r in rows]) for name in first.params
        }
        born[rows] = operators[first.name](*points[parents[:, rows]], points[0], rng, **params)
    return born.clip(0, 1)


def best_first(values):
    """Order by objective or, as NSGA-II does, by front and crowding."""
    if values.ndim == 1:
        return np.argsort(values, kind="stable")
    fronts, crowding = moocore.pareto_rank(values), np.zeros(len(values))
    for column in values.T:
        order = np.lexsort([column, fronts])
        gaps = np.full(len(order), np.inf)
        inside = fronts[order[2:]] == fronts[order[:-2]]
        gaps[1:-1][inside] = (column[order[2:]] - column[order[:-2]])[inside]
        crowding[order] += gaps / (np.ptp(column[fronts == fronts.min()]) or 1)
    return np.lexsort([-crowding, fronts])


def curved_set(points):
    """Two objectives, whose best points lie on a curve: problem UF1 of CEC 2009."""
    first, count = points[:, :1], points.shape[1]
    curve = np.sin(6 * np.pi * first + np.arange(2, count + 1) * np.pi / count)
    errors = (2 * points[:, 1:] - 1 - curve) ** 2
    distances = np.column_stack([errors[:, 1::2].mean(axis=1), errors[:, ::2].mean(axis=1)])
    return np.hstack([first, 1 - np.sqrt(first)]) + 2 * distances


def octant(points):
    """Three objectives, whose front is an eighth of the unit sphere: DTLZ2."""
    radius = 1 + ((points[:, 2:] - 0.5) ** 2).sum(axis=1)
    up, around = np.pi / 2 * points[:, :2].T
    flat = np.cos(up)
    return (radius * [flat * np.cos(around), flat * np.sin(around), np.sin(up)]).T


FRONTS = (curved_set, octant)
