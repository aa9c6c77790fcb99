"""Two problems on permutations, with the usual moves and crossovers."""

import functools
from dataclasses import dataclass

import numpy as np

from benchmarks.searches.compiling import EntryPoint, below, compiled, other_than


@dataclass(frozen=True)
class Permutations:
    size: int
    seed: int

    def start(self):
        return shuffled(self.size)

    @property
    def operators(self):
        return swap, insert, reverse, swap_adjacent, scramble

    @property
    def crossovers(self):
        return one_point, by_position


class QuadraticAssignment(Permutations):
    """Place facilities on a grid, so that the sum of flow times distance is least."""

    @functools.cached_property
    def tables(self):
        generator = np.random.default_rng(self.seed)
        flows = generator.integers(1, 10, (self.size, self.size))
        flows *= generator.random(flows.shape) < 0.2
        places = np.stack(np.divmod(np.arange(self.size), 6), axis=1)
        return flows, np.abs(places[:, None] - places).sum(axis=2)

    def objective(self, order):
        return flow_times_distance(*self.tables, order)


class Tardiness(Permutations):
    """Order the jobs of one machine, with set-up times, for the least weighted tardiness."""

    @functools.cached_property
    def tables(self):
        generator = np.random.default_rng(self.seed)
        times = generator.integers(1, 100, self.size)
        set_ups = generator.integers(0, 30, (self.size, self.size))
        due = (generator.uniform(0.2, 0.7, self.size) * times.sum()).astype(np.int64)
        return times + set_ups, due, generator.integers(1, 11, self.size)

    def objective(self, order):
        return weighted_tardiness(*self.tables, order)


@EntryPoint
def flow_times_distance(flows, distances, order):
    total = 0
    for i in range(len(order)):
        for j in range(len(order)):
            total += flows[order[i], order[j]] * distances[i, j]
    return total


@EntryPoint
def weighted_tardiness(times_after, due, weights, order):
    total = clock = 0
    last = order[0]
    for job in order:
        clock += times_after[last, job]
        total += weights[job] * max(clock - due[job], 0)
        last = job
    return total


@EntryPoint
def shuffled(size):
    return np.random.permutation(size)


@compiled
def two_places(order):
    i = below(len(order))
    j = other_than(i, len(order))
    return min(i, j), max(i, j)


@EntryPoint
def swap(order):
    child, (i, j) = order.copy(), two_places(order)
    child[i], child[j] = order[j], order[i]
    return child


@EntryPoint
def insert(order):
    child, (i, j) = order.copy(), two_places(order)
    child[i : j + 1] = np.roll(order[i : j + 1], 1 - 2 * below(2))
    return child


@EntryPoint
def reverse(order):
    child, (i, j) = order.copy(), two_places(order)
    child[i : j + 1] = order[i : j + 1][::-1]
    return child


@EntryPoint
def swap_adjacent(order):
    child, i = order.copy(), below(len(order) - 1)
    child[i], child[i + 1] = order[i + 1], order[i]
    return child


@EntryPoint
def scramble(order):
    child, i = order.copy(), below(len(order) - 4)
    np.random.shuffle(child[i : i + 5])
    return child


@compiled
def filled_from(order, other, kept):
    """`order` at the places that are `kept`, and elsewhere its items in the order of `other`."""
    child, placed = order.copy(), np.zeros(len(order), np.bool_)
    placed[order[kept]] = True
    child[~kept] = other[~placed[other]]
    return child


@EntryPoint
def one_point(order, other):
    return filled_from(order, other, np.arange(len(order)) <= below(len(order) - 1))


@EntryPoint
def by_position(order, other):
    return filled_from(order, other, np.random.random(len(order)) < 0.5)
