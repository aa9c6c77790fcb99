"""Functions of real vectors whose least value is 0, and normal steps of several sizes."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial

import numpy as np

from benchmarks.searches.acceptance import Descent
from benchmarks.searches.compiling import EntryPoint
from benchmarks.searches.walks import walk
from opselect import Real, tunable


@dataclass(frozen=True)
class Vectors:
    """A function on [-5, 5] in each dimension. Each search names its own operators."""

    objective: Callable
    dimension: int

    def start(self):
        return random_point(self.dimension)


def descent(function, dimension, steps, operators, **settings):
    """A (1 + 1) strategy, scored by the logarithm of its objective."""
    return walk(
        Vectors(function, dimension), Descent(), steps, operators, logarithm=True, **settings
    )


def ladder(move, sizes):
    """An operator for each size of step."""
    return {f"step {size:g}": partial(move, size=float(size)) for size in sizes}


def any_size(move, low, high):
    """One operator, whose size of step is to be learned."""
    return {"step": tunable(move, size=Real(low, high, log=True))}


@EntryPoint
def random_point(dimension):
    return np.random.uniform(-5, 5, dimension)


@EntryPoint
def move_all(point, size):
    return point + size * np.random.randn(len(point))


@EntryPoint
def move_one(point, size):
    child = point.copy()
    child[np.random.randint(len(point))] += size * np.random.randn()
    return child


@EntryPoint
def sphere(point):
    return np.sum(point * point)


@EntryPoint
def largest_coordinate(point):
    return np.abs(point).max()


@EntryPoint
def sum_of_sizes(point):
    return np.abs(point).sum()


@EntryPoint
def rastrigin(point):
    return np.sum(point * point + 20 * np.sin(math.pi * point) ** 2)


@EntryPoint
def rosenbrock(point):
    return np.sum(100 * (point[1:] - point[:-1] ** 2) ** 2 + (1 - point[:-1]) ** 2)


@EntryPoint
def running_sums(point):
    """Schwefel's problem 1.2: an ellipsoid whose axes are not the coordinates."""
    return np.sum(np.cumsum(point) ** 2)


@cache
def _axes(dimension):
    rotation, _ = np.linalg.qr(np.random.default_rng(0).standard_normal((dimension, dimension)))
    return np.logspace(0, 2, dimension)[:, None] * rotation


def rotated_ellipsoid(point):
    """Its condition number is 1e4."""
    stretched = _axes(len(point)) @ point
    return stretched @ stretched
