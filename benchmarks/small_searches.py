"""Searches of a few lines, as a user would write them. Each sets a trap for a selector."""

import math
import random

import numpy as np

from opselect import improvement, lab


def step_sizes(selector, seed, steps):
    """A (1 + 1) descent on a sphere, where tiny steps always succeed and large ones stop doing so.

    Returns the base-10 logarithm of the objective.
    """
    generator = np.random.default_rng(seed)
    point = np.ones(5 if steps < 1000 else 10)
    for noise in generator.normal(size=(steps, len(point))):
        choice = selector.select()
        child = point + choice.operator * noise
        gain = improvement(point @ point, child @ child)
        selector.update(choice, gain)
        point = child if gain else point
    return math.log10(point @ point)


def reverse(tour, i, j):
    return tour[:i] + tour[i : j + 1][::-1] + tour[j + 1 :]


def relocate(tour, i, j):
    return tour[:i] + tour[i + 1 : j + 1] + tour[i : i + 1] + tour[j + 1 :]


def swap(tour, i, j):
    child = tour.copy()
    child[i], child[j] = tour[j], tour[i]
    return child


def swap_neighbours(tour, i, j):
    return swap(tour, j - 1, j)


def annealed_tour(selector, seed, measure):
    """Annealing on 50 cities, where swapping neighbours to and fro gains again and again."""
    cities = np.random.default_rng(0).random((50, 2))
    distance = (1000 * np.hypot(*(cities[:, None] - cities).T)).tolist()
    generator, steps = random.Random(seed), 20_000

    def length(tour):
        return sum(distance[a][b] for a, b in zip(tour, tour[1:] + tour[:1], strict=True))

    tour = list(range(50))
    best = current = length(tour)
    for step in range(steps):
        choice = selector.select()
        child = choice.operator(tour, *sorted(generator.sample(range(50), 2)))
        after = length(child)
        temperature = 100 * math.exp(-4 * step / steps)
        accepted = after <= current + temperature * generator.expovariate(1)
        selector.update(choice, measure(current, after, best, accepted, True, "min"))
        if accepted:
            tour, current, best = child, after, min(best, after)
    return best


STEP_SIZES = {
    "step sizes, 2,000 steps": lab.Case(2000, [10.0**-k for k in range(9)], "min", step_sizes),
    "step sizes, 120 steps": lab.Case(120, [1.0, 0.2, 0.01], "min", step_sizes),
}
TOUR_MOVES = (reverse, relocate, swap, swap_neighbours)
