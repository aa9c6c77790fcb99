"""Continuous packing: shapes go into as small a square as possible, and must not overlap.

A shape is a row of touching discs. Most shapes have slack, so most feasible moves leave the
objective as it was, and it is those ties that make room for the gains. An overlap is infeasible.
A solution has a row for each shape: x, y, angle and the radius of its discs.
"""

import math
from dataclasses import dataclass
from functools import partial

import numpy as np

from benchmarks.searches.compiling import EntryPoint, below, compiled, other_than
from opselect import Real, tunable

X, Y, ANGLE, RADIUS = range(4)


@dataclass(frozen=True)
class Shapes:
    """`count` shapes of `discs` discs each, with radii from `smallest` to 1."""

    count: int
    discs: int
    smallest: float

    def start(self):
        """A loose grid."""
        rows, columns = np.divmod(np.arange(self.count), math.ceil(math.sqrt(self.count)))
        spacing, radii = 2.1 * self.discs, np.linspace(1, self.smallest, self.count)
        return np.column_stack([spacing * columns, spacing * rows, 0.0 * rows, radii])

    def objective(self, shapes):
        return side_of_square(shapes, self.discs)

    @property
    def operators(self):
        moves = {"nudge": partial(shift, size=0.1), "shift": partial(shift, size=0.6)}
        moves |= {"swap": swap, "pull in": pull_in}
        return moves | ({"turn": turn} if self.discs > 1 else {"jump": partial(shift, size=4.0)})

    @property
    def tunable_operators(self):
        return {"shift": tunable(shift, size=Real(0.003, 3, log=True)), "swap": swap, "turn": turn}


@EntryPoint
def side_of_square(shapes, discs):
    centres = np.empty((len(shapes), discs, 2))
    low, high = np.full(2, np.inf), np.full(2, -np.inf)
    for i, shape in enumerate(shapes):
        direction = math.cos(shape[ANGLE]), math.sin(shape[ANGLE])
        for disc in range(discs):
            for axis in (X, Y):
                centre = shape[axis] + (2 * disc + 1 - discs) * shape[RADIUS] * direction[axis]
                centres[i, disc, axis] = centre
                low[axis] = min(low[axis], centre - shape[RADIUS])
                high[axis] = max(high[axis], centre + shape[RADIUS])
        for j in range(i):
            reach = shape[RADIUS] + shapes[j, RADIUS]
            near = closer(shape[X] - shapes[j, X], shape[Y] - shapes[j, Y], discs * reach)
            if near and overlap(centres[i], centres[j], reach):
                return np.inf
    return max(high[X] - low[X], high[Y] - low[Y])


@compiled
def closer(across, up, distance):
    return across * across + up * up < distance * distance


@compiled
def overlap(ours, theirs, reach):
    for a in range(len(ours)):
        for b in range(len(theirs)):
            if closer(ours[a, X] - theirs[b, X], ours[a, Y] - theirs[b, Y], reach):
                return True
    return False


@EntryPoint
def shift(shapes, size):
    child, i = shapes.copy(), below(len(shapes))
    child[i, X] += size * np.random.randn()
    child[i, Y] += size * np.random.randn()
    return child


@EntryPoint
def turn(shapes):
    child = shapes.copy()
    child[below(len(shapes)), ANGLE] += 0.3 * np.random.randn()
    return child


@EntryPoint
def swap(shapes):
    child, i = shapes.copy(), below(len(shapes))
    j = other_than(i, len(shapes))
    child[i, RADIUS], child[j, RADIUS] = shapes[j, RADIUS], shapes[i, RADIUS]
    return child


@EntryPoint
def pull_in(shapes):
    """Move one shape a little of the way to the centre of all."""
    child, i, part = shapes.copy(), below(len(shapes)), 0.03 * np.random.random()
    for axis in (X, Y):
        child[i, axis] += part * (shapes[:, axis].mean() - shapes[i, axis])
    return child
