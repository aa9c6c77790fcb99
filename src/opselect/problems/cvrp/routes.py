# cython: infer_types=True
"""Routes as linked lists, from which customers are removed and into which they are inserted.

Node 0 is the depot. Routes 0 to `count` - 1 are in use, and route `count` is the empty one that
an insertion may open. A unit of `work` is one place or customer looked at.
"""

from typing import Any

import cython
import numpy as np
from cython.cimports.libc.math import ceil, sqrt
from cython.cimports.libc.string import memcpy
from cython.cimports.opselect.core.stream import Stream

LARGEST_MATRIX = 1500  # with more nodes, distances are computed, and memory grows linearly
SEEN = cython.declare(cython.longlong, 65521)


class Routes:
    """A trial solution that the operators change, and the current one that `undo` returns to.

    In the first, each vehicle drives on to the nearest customer for whom it has room.

    Args:
        metric: "EXPLICIT", "EUC_2D" or "CEIL_2D".
        data: A symmetric matrix if EXPLICIT, else two coordinates for each node.
        demands: One for each node, none above `capacity`.
        capacity: Of a vehicle. There are as many vehicles as needed.
        seed: For the operators.
    """

    def __init__(self, metric: str, data: Any, demands: Any, capacity: int, seed: object) -> None:
        """`__cinit__` does the work: unlike this method, it can be neither skipped nor repeated."""

    def __cinit__(self, metric: str, data: Any, demands: Any, capacity: int, seed: object) -> None:
        # `own` copies both, so that the caller cannot change them after the checks.
        data, demands = np.asarray(data, float), np.asarray(demands, float).ravel()
        size: cython.Py_ssize_t = len(demands)
        if size < 2 or data.shape != (size, size if metric == "EXPLICIT" else 2):
            raise ValueError(f"data of shape {data.shape} does not fit {size} nodes")
        # Sums that overflowed would make the insertions pick places that do not exist.
        if not -1e12 <= data.min() <= data.max() <= 1e12:
            raise ValueError("coordinates and distances must be numbers within ±1e12")
        if not 0 <= demands.min() <= demands.max() <= capacity <= 1e15:
            raise ValueError(f"demands must be from 0 to the capacity, {capacity} (at most 1e15)")
        self.size, self.capacity, self.ceiling = size, capacity, metric == "CEIL_2D"
        self.most_waiting = min(100, size - 1)
        self.stream = Stream(seed, "cvrp")
        self.arrays: list[Any] = []
        self.demand = self.own(demands)
        if metric == "EXPLICIT":
            self.matrix = self.own(data)
        else:
            self.points = cython.cast(cython.p_double, self.own(data.copy().view(np.int64)))
        if metric != "EXPLICIT" and size <= LARGEST_MATRIX:
            matrix = self.own(np.zeros(size * size, np.int64))
            for pair in range(size * size):
                matrix[pair] = self.distance(pair // size, pair % size)
            self.matrix = matrix
        self.following = self.own(np.zeros(7 * size))
        self.previous, self.route = self.following + size, self.following + 2 * size
        self.arrival, self.first = self.following + 3 * size, self.following + 4 * size
        self.load, self.home = self.following + 5 * size, self.following + 6 * size
        self.kept, self.seen = self.own(np.zeros(7 * size)), self.own(np.zeros(SEEN))
        self.keys, self.items = self.own(np.zeros(size)), self.own(np.zeros(size))
        self.removed = self.own(np.zeros(self.most_waiting))
        self.prices = self.own(np.zeros(self.most_waiting * size, np.int64))
        self.places = self.own(np.zeros(self.most_waiting * size, np.int64))
        self.length = self.work = self.count = self.waiting = 0
        self.reach: int = max([self.between(0, node) for node in range(size)])
        self.construct()
        self.keep()

    def own(self, values: Any) -> cython.p_longlong:
        self.arrays.append(np.ascontiguousarray(values, np.int64))
        address: cython.size_t = self.arrays[-1].ctypes.data
        return cython.cast(cython.p_longlong, address)

    def construct(self) -> cython.void:
        for index in range(self.size):
            self.items[index] = index
        left, last = self.size - 1, 0
        while left:
            route = self.route[last] if last else self.count
            room, nearest = self.capacity - self.load[route], 0
            shortest: cython.longlong = 0
            for index in range(1, left + 1):
                if self.demand[self.items[index]] <= room:
                    span = self.distance(last, self.items[index])
                    if not nearest or span < shortest:
                        nearest, shortest = index, span
            if nearest:
                self.insert(self.items[nearest], route, last)
                last, self.items[nearest] = self.items[nearest], self.items[left]
                left -= 1
            else:
                last = 0

    def between(self, a: cython.longlong, b: cython.longlong) -> int:
        """The distance between two nodes."""
        if not (0 <= a < self.size and 0 <= b < self.size):
            raise IndexError(f"nodes count from 0 to {self.size - 1}, not {a} and {b}")
        return self.distance(a, b)

    def distance(self, a: cython.longlong, b: cython.longlong) -> cython.longlong:
        if self.matrix != cython.NULL:
            return self.matrix[a * self.size + b]
        x = self.points[2 * a] - self.points[2 * b]
        y = self.points[2 * a + 1] - self.points[2 * b + 1]
        exact = sqrt(x * x + y * y)
        return cython.cast(cython.longlong, ceil(exact) if self.ceiling else exact + 0.5)

    def lists(self) -> list[list[int]]:
        """The customers of each route, in order."""
        routes: list[list[int]] = []
        for route in range(self.count):
            routes.append([])
            customer = self.first[route]
            while customer:
                routes[-1].append(customer)
                customer = self.following[customer]
        return routes

    def keep(self) -> bool:
        """Make the trial solution the current one, and say whether it is new.

        Solutions are remembered by a hash of their edges, in a table of fixed size.
        """
        if self.waiting:
            raise ValueError("customers are still waiting to be inserted")
        memcpy(self.kept, self.following, 7 * self.size * cython.sizeof(cython.longlong))
        self.kept_length, self.kept_count = self.length, self.count
        mark: cython.ulonglong = 0
        for customer in range(1, self.size):
            a: cython.ulonglong = self.previous[customer]
            b: cython.ulonglong = self.following[customer]
            mark = ((mark << 7 | mark >> 57) + a * a + b * b) * 2147483647
        signed = cython.cast(cython.longlong, mark >> 1) + 1
        slot = (mark >> 1) % SEEN
        new: cython.bint = self.seen[slot] != signed
        self.seen[slot] = signed
        return new

    def undo(self) -> None:
        """Return to the current solution."""
        memcpy(self.following, self.kept, 7 * self.size * cython.sizeof(cython.longlong))
        self.length, self.count, self.waiting = self.kept_length, self.kept_count, 0

    def remove(self, customer: cython.longlong) -> cython.void:
        """Move a customer from its route to `removed`, unless that is full."""
        route = self.route[customer]
        if route < 0 or self.waiting == self.most_waiting:
            return
        before, after = self.previous[customer], self.following[customer]
        edge = self.arrival + after if after else self.home + route
        shortcut = self.distance(before, after)
        self.length += shortcut - self.arrival[customer] - edge[0]
        edge[0] = shortcut
        link = self.following + before if before else self.first + route
        link[0], self.previous[after] = after, before
        self.load[route] -= self.demand[customer]
        self.route[customer] = -1
        self.removed[self.waiting] = customer
        self.waiting += 1
        self.work += 10

    def insert(
        self, customer: cython.longlong, route: cython.longlong, after: cython.longlong
    ) -> cython.void:
        link = self.following + after if after else self.first + route
        then = link[0]
        edge = self.arrival + then if then else self.home + route
        self.arrival[customer] = self.distance(customer, after)
        onward = self.distance(customer, then)
        self.length += self.arrival[customer] + onward - edge[0]
        edge[0] = onward
        link[0] = self.previous[then] = customer
        self.previous[customer], self.following[customer] = after, then
        self.load[route] += self.demand[customer]
        self.route[customer] = route
        self.count += route == self.count
        self.work += 10

    def drop_empty(self) -> cython.void:
        for route in range(self.count - 1, -1, -1):
            if not self.first[route]:
                last = self.count = self.count - 1
                customer = self.first[route] = self.first[last]
                self.load[route], self.home[route] = self.load[last], self.home[last]
                self.first[last] = self.load[last] = self.home[last] = 0
                while customer:
                    self.route[customer] = route
                    customer = self.following[customer]

    def cheapest(
        self, customer: cython.longlong, route: cython.longlong, after: cython.p_longlong
    ) -> cython.longlong:
        """The least detour for `customer` in `route`; `after` receives its place."""
        depot = behind = self.distance(customer, 0)
        best: cython.longlong = 1 << 62
        stop, last, place, looks = self.first[route], 0, 0, 3
        while stop:
            ahead = self.distance(customer, stop)
            detour = behind + ahead - self.arrival[stop]
            if detour < best:
                best, place = detour, last
            behind, last, stop = ahead, stop, self.following[stop]
            looks += 1
        if behind + depot - self.home[route] < best:
            best, place = behind + depot - self.home[route], last
        after[0] = place
        self.work += looks
        return best

    def insert_cheapest(self, customer: cython.longlong) -> cython.void:
        best, best_route, best_place = 2 * self.distance(customer, 0) + 1, self.count, 0
        place: cython.longlong = 0
        for route in range(self.count):
            if self.load[route] + self.demand[customer] <= self.capacity:
                detour = self.cheapest(customer, route, cython.address(place))
                if detour < best:
                    best, best_route, best_place = detour, route, place
        self.work += self.count
        self.insert(customer, best_route, best_place)
