"""Annealing of a tour under Numba, with the selector inside the compiled loop.

A move puts one city after another: by reversing the stretch between them, by inserting it, or by a
swap. Its gain is known before it is made. The moves also differ in how they pick the second city:
at random, among the near ones, or by a scan of the whole tour.
"""

import numba
import numpy as np

import opselect

KINDS = ("reverse", "insert", "swap")
PICKS = ("at random", "near", "by a scan")
MOVES = [f"{kind} {pick}" for kind in KINDS for pick in PICKS]
NEIGHBOURS = 6
# What a step takes besides its looks at a move, in such looks.
OVERHEAD = 25


@numba.njit(inline="always")
def distance(points, a, b):
    return np.sqrt((points[a, 0] - points[b, 0]) ** 2 + (points[a, 1] - points[b, 1]) ** 2)


@numba.njit
def change(points, tour, kind, i, j):
    """How much longer the tour gets if the city at place j comes to follow that at place i."""
    size = len(tour)
    a, b, c = tour[i], tour[(i + 1) % size], tour[(i + 2) % size]
    x, y, z = tour[j - 1], tour[j], tour[(j + 1) % size]
    if y in (a, b, c) or z == a:
        return np.inf
    joined = distance(points, a, y) - distance(points, a, b) - distance(points, y, z)
    if kind == 0:
        return joined + distance(points, b, z)
    if kind == 1:
        return joined + distance(points, y, b) + distance(points, x, z) - distance(points, x, y)
    joined += distance(points, y, c) + distance(points, x, b) + distance(points, b, z)
    return joined - distance(points, b, c) - distance(points, x, y)


@numba.njit
def reverse(tour, place, first, last):
    while first < last:
        tour[first], tour[last] = tour[last], tour[first]
        place[tour[first]], place[tour[last]] = first, last
        first, last = first + 1, last - 1


@numba.njit
def make(tour, place, kind, i, j):
    if kind == 0:
        reverse(tour, place, min(i, j) + 1, max(i, j))
    elif kind == 1 and i < j:
        reverse(tour, place, i + 1, j)
        reverse(tour, place, i + 2, j)
    elif kind == 1:
        reverse(tour, place, j, i)
        reverse(tour, place, j, i - 1)
    else:
        i = (i + 1) % len(tour)
        tour[i], tour[j] = tour[j], tour[i]
        place[tour[i]], place[tour[j]] = i, j


@numba.njit
def step(state, move, temperature):
    """Try a move, and make it if it is accepted. Returns its change, that, and its cost."""
    points, near, tour, place = state
    kind, pick = divmod(move, len(PICKS))
    i, j, looks = np.random.randint(len(tour)), np.random.randint(len(tour)), 1
    if pick == 1:
        j = place[near[tour[i], j % NEIGHBOURS]]
    longer = change(points, tour, kind, i, j)
    if pick == 2:
        looks = len(tour)
        for other in range(looks):
            found = change(points, tour, kind, i, other)
            if found < longer:
                longer, j = found, other
    accepted = longer < -temperature * np.log(np.random.random())
    if accepted:
        make(tour, place, kind, i, j)
    return longer, accepted, OVERHEAD + looks


@numba.njit
def anneal(selector, state, length, temperature, work):
    """Go on at one temperature until so much work is done. Returns the tour's length."""
    while work > 0:
        choice = selector.select()
        longer, accepted, cost = step(state, choice.index, temperature)
        selector.report(choice, length, length + longer, cost, accepted=accepted)
        length += longer if accepted else 0.0
        work -= cost
    return length


@numba.njit
def seed_moves(seed):
    np.random.seed(seed)


def start(cities, seed):
    """Random cities in a square with one for each unit of area, and a random tour of them."""
    seed_moves(seed)
    points = np.random.default_rng(seed).random((cities, 2)) * np.sqrt(cities)
    distances = np.linalg.norm(points[:, None] - points, axis=2)
    near = np.argsort(distances, axis=1)[:, 1 : NEIGHBOURS + 1].copy()
    return points, near, np.arange(cities), np.arange(cities)


def length_of(state):
    points, _, tour, _ = state
    return np.linalg.norm(points[tour] - points[np.roll(tour, 1)], axis=1).sum()


def temperature_at(progress):
    return 0.5 * 0.05**progress


if __name__ == "__main__":
    state, selector = start(1000, seed=1), opselect.Selector(MOVES, seed=1)
    first = length = length_of(state)
    for progress in np.linspace(0, 1, 100):
        length = anneal(selector, state, length, temperature_at(progress), 200_000)
    print(selector.summary())
    print(f"\nThe tour's length was {first:.0f} at first, {length_of(state):.0f} now.")
