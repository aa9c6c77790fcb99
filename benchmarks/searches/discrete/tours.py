"""The travelling salesman, with wide moves beside moves that only stir neighbouring cities.

Stirring often gains, by undoing an earlier stir, but cannot mend the tour's overall shape. Every
move is a few reversals and counts no work, so all steps cost the same. City 0 stays at both ends
of the tour, and the others have the positions from 1 to `cities` - 1.
"""

import functools

import numpy as np

from benchmarks.searches.compiling import EntryPoint, below, compiled, other_than
from benchmarks.searches.discrete.problem import Problem, begin, state_type

MAX_CITIES = 128

STATE = state_type(
    cities=(),
    distance=(MAX_CITIES, MAX_CITIES),
    tour=MAX_CITIES + 1,
    length=(),
    journal=(3, 2),  # the ends of each reversal
)


@functools.cache
def generate(cities, seed):
    """Random cities in a square of side 10,000, with rounded distances."""
    points = 10_000 * np.random.default_rng(seed).random((cities, 2))
    state = np.zeros(1, STATE)
    s = state[0]
    s["cities"] = cities
    s["distance"][:cities, :cities] = np.hypot(*(points[:, None] - points).T).round()
    return state


@compiled
def mirror(s, i, j):
    """Reverse the positions from i to j, both included, without a note in the journal."""
    left, first, last, right = s.tour[i - 1], s.tour[i], s.tour[j], s.tour[j + 1]
    s.length += s.distance[left, last] + s.distance[first, right]
    s.length -= s.distance[left, first] + s.distance[last, right]
    for k in range((j - i + 1) // 2):
        s.tour[i + k], s.tour[j - k] = s.tour[j - k], s.tour[i + k]


@compiled
def reverse(s, i, j):
    if i < j:
        s.journal[s.changes, 0] = i
        s.journal[s.changes, 1] = j
        s.changes += 1
        mirror(s, i, j)


@compiled
def two_positions(s):
    i = below(s.cities - 1)
    j = other_than(i, s.cities - 1)
    return 1 + min(i, j), 1 + max(i, j)


@EntryPoint
def start(state):
    s = begin(state)
    for city in range(1, s.cities):
        position = 1 + below(city)
        s.tour[city] = s.tour[position]
        s.tour[position] = city
    s.length = 0
    for position in range(s.cities):
        s.length += s.distance[s.tour[position], s.tour[position + 1]]
    return s.length


@EntryPoint
def undo(state):
    s = state[0]
    while s.changes:
        s.changes -= 1
        mirror(s, s.journal[s.changes, 0], s.journal[s.changes, 1])


@EntryPoint
def two_opt(state):
    s = begin(state)
    i, j = two_positions(s)
    reverse(s, i, j)
    return s.length, 0


@EntryPoint
def relocate(state):
    """Move the city at one end of a random stretch to its other end."""
    s = begin(state)
    i, j = two_positions(s)
    reverse(s, i, j)
    if below(2):
        reverse(s, i, j - 1)
    else:
        reverse(s, i + 1, j)
    return s.length, 0


@EntryPoint
def swap(state):
    s = begin(state)
    i, j = two_positions(s)
    reverse(s, i, j)
    reverse(s, i + 1, j - 1)
    return s.length, 0


@EntryPoint
def swap_adjacent(state):
    s = begin(state)
    i = 1 + below(s.cities - 2)
    reverse(s, i, i + 1)
    return s.length, 0


@EntryPoint
def reverse_three(state):
    s = begin(state)
    i = 1 + below(s.cities - 3)
    reverse(s, i, i + 2)
    return s.length, 0


@EntryPoint
def shuffle_three(state):
    """Put three cities in a row into any of their six orders."""
    s = begin(state)
    i = 1 + below(s.cities - 3)
    reverse(s, i, i + below(3))
    reverse(s, i + 1, i + 1 + below(2))
    return s.length, 0


@EntryPoint
def double_bridge(state):
    """Two stretches that follow each other trade places."""
    s = begin(state)
    i, j = two_positions(s)
    cut = i + 1 + below(j - i)
    reverse(s, i, cut - 1)
    reverse(s, cut, j)
    reverse(s, i, j)
    return s.length, 0


TOURS = Problem(
    generate,
    start,
    undo,
    operators=(two_opt, relocate, swap, swap_adjacent, reverse_three, shuffle_three),
    perturbations=(double_bridge,),
    overhead=1,
    score="tour length",
)
