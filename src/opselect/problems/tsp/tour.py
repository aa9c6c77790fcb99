"""A tour that changes in place, one reversal at a time, and can take its changes back.

Every move is made of `flip`s, so the tour is always a permutation and `length` is always exact.
Distances are those of Reinelt, TSPLIB 95, section 2.
"""

from typing import Any

import cython
import numpy as np
from cython.cimports.libc.math import acos, sqrt
from cython.cimports.opselect.core.stream import Stream

METRICS = ("EXPLICIT", "EUC_2D", "EUC_3D", "CEIL_2D", "ATT", "GEO")
EXPLICIT = cython.declare(cython.int, 0)
EUC_3D = cython.declare(cython.int, 2)
ATT = cython.declare(cython.int, 4)
GEO = cython.declare(cython.int, 5)
MOST_FLIPS = cython.declare(cython.int, 256)  # between two calls of `settle`; a move needs under 50


class Tour:
    """A random tour. Cities count from 0.

    Args:
        metric: One of `METRICS`.
        data: The matrix if EXPLICIT, else three coordinates a city (for GEO, on the unit sphere).
        near: For each city, a few other cities, nearest first.
        seed: For the first order and the moves.
    """

    def __init__(self, metric: str, data: Any, near: Any, seed: object) -> None:
        """`__cinit__` does the work: unlike this method, it can be neither skipped nor repeated."""

    def __cinit__(self, metric: str, data: Any, near: Any, seed: object) -> None:
        # `near` holds indices, so it is copied: the caller could change them after the check.
        data, near = np.ascontiguousarray(data, np.float64), np.array(near, np.intc, order="C")
        size = len(near)
        if not size or data.shape != (size, size if metric == "EXPLICIT" else 3):
            raise ValueError(f"data of shape {data.shape} does not fit {size} cities")
        if not -1e12 <= data.min() <= data.max() <= 1e12:  # or a length could overflow
            raise ValueError("coordinates and distances must be numbers within ±1e12")
        if near.ndim != 2 or ((near < 0) | (near >= size)).any():
            raise ValueError("near must hold a row of cities for each city")
        self.metric: int = METRICS.index(metric)
        self.size: int = size
        self.width: int = near.shape[1]
        self.stream = Stream(seed, "tsp")
        self.arrays = [data]  # keeps alive what the pointers point to
        self.data = cython.cast(cython.p_double, cython.cast(cython.size_t, data.ctypes.data))
        self.near = self.integers(near)
        self.order = self.integers(np.arange(size, dtype=np.intc))
        self.place = self.integers(np.arange(size, dtype=np.intc))
        self.log = self.integers(np.zeros(2 * MOST_FLIPS, np.intc))
        self.queue = self.integers(np.zeros(size, np.intc))
        self.queued = self.integers(np.zeros(size, np.intc))
        self.length = self.logged = self.first = self.waiting = 0
        self.shuffle()
        self.work = 0

    def integers(self, array: Any) -> cython.p_int:
        self.arrays.append(array)
        return cython.cast(cython.p_int, cython.cast(cython.size_t, array.ctypes.data))

    def shuffle(self) -> cython.void:
        k: cython.int
        for k in range(self.size):
            other: cython.int = self.stream.below(k + 1)
            self.order[k], self.order[other] = self.order[other], self.order[k]
        for k in range(self.size):
            self.place[self.order[k]] = k
            self.length += self.between(self.order[k], self.order[(k + 1) % self.size])

    def cities(self) -> list[int]:
        """The cities in order, starting with city 0."""
        return [self.walk(0, steps) for steps in range(self.size)]

    def between(self, a: cython.int, b: cython.int) -> int:
        """The distance between two cities."""
        if not (0 <= a < self.size and 0 <= b < self.size):
            raise IndexError(f"cities count from 0 to {self.size - 1}, not {a} and {b}")
        return self.distance(a, b) if a != b else 0

    def distance(self, a: cython.int, b: cython.int) -> cython.longlong:
        self.work += 1
        if self.metric == EXPLICIT:
            row: cython.Py_ssize_t = a
            return cython.cast(cython.longlong, self.data[row * self.size + b])
        p: cython.p_double = self.data + 3 * a
        q: cython.p_double = self.data + 3 * b
        x: float = p[0] - q[0]
        y: float = p[1] - q[1]
        z: float = p[2] - q[2]
        square: float = x * x + y * y + z * z
        if self.metric <= EUC_3D:
            return cython.cast(cython.longlong, sqrt(square) + 0.5)
        if self.metric == GEO:
            return cython.cast(cython.longlong, 6378.388 * acos(max(1 - square / 2, -1.0)) + 1)
        exact: float = sqrt(square / 10 if self.metric == ATT else square)
        whole: cython.longlong = cython.cast(cython.longlong, exact)
        return whole + (whole < exact)

    def walk(self, city: cython.int, steps: cython.int) -> cython.int:
        """The city `steps` further along, or back if negative. At most one round."""
        place: cython.int = self.place[city] + steps
        if place < 0:
            place += self.size
        return self.order[place if place < self.size else place - self.size]

    def flip(self, a: cython.int, b: cython.int, c: cython.int) -> cython.void:
        """The 2-opt move from a b … c d to a c … b d, in whichever direction b follows a."""
        if self.walk(a, 1) != b:
            b, c = c, b
        start: cython.int = self.place[b]
        count: cython.int = (self.place[c] - start + self.size) % self.size + 1
        if 2 * count > self.size:  # reversing the rest gives the same cycle
            start, count = (start + count) % self.size, self.size - count
        if count < 2 or self.logged == MOST_FLIPS:
            return
        b = self.order[start]
        self.wake(self.walk(b, -1))
        self.wake(b)
        self.wake(self.walk(b, count - 1))
        self.wake(self.walk(b, count))
        self.reverse(start, count)
        self.log[2 * self.logged], self.log[2 * self.logged + 1] = start, count
        self.logged += 1

    def reverse(self, start: cython.int, count: cython.int) -> cython.void:
        end: cython.int = (start + count - 1) % self.size
        b: cython.int = self.order[start]
        c: cython.int = self.order[end]
        a: cython.int = self.walk(b, -1)
        d: cython.int = self.walk(c, 1)
        self.length += self.distance(a, c) + self.distance(b, d)
        self.length -= self.distance(a, b) + self.distance(c, d)
        self.work += count // 4  # moving four cities takes about as long as one distance
        _pair: cython.int
        for _pair in range(count // 2):
            b, c = self.order[start], self.order[end]
            self.order[start], self.order[end] = c, b
            self.place[c], self.place[b] = start, end
            start = start + 1 if start + 1 < self.size else 0
            end = end - 1 if end else self.size - 1

    def wake(self, city: cython.int) -> cython.void:
        if not self.queued[city]:
            self.queued[city] = 1
            self.queue[(self.first + self.waiting) % self.size] = city
            self.waiting += 1

    def next_awake(self) -> cython.int:
        """A city whose edges changed since it was last returned, or -1 (Bentley's queue)."""
        if not self.waiting:
            return -1
        city: cython.int = self.queue[self.first]
        self.queued[city] = 0
        self.first = (self.first + 1) % self.size
        self.waiting -= 1
        return city

    def settle(self, keep: cython.bint) -> int:
        """Keep or undo the changes since the last call, and return the work done since then."""
        while self.logged:
            self.logged -= 1
            if not keep:
                self.reverse(self.log[2 * self.logged], self.log[2 * self.logged + 1])
        while self.next_awake() >= 0:
            pass
        work, self.work = self.work, 0
        return work
