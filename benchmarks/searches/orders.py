"""Three problems on an order of items, with moves as `minimize`, simanneal and alns can all take.

An objective also takes an order that lacks some items, so one set of removals and insertions
serves all three. The moves draw from the generator of `compiling.py`.
"""

import functools

import numpy as np

from benchmarks.searches import permutations
from benchmarks.searches.compiling import below, compiled

MOVES = permutations.swap, permutations.insert, permutations.reverse, permutations.swap_adjacent
TOUR, FLOW_SHOP, TARDINESS = range(3)
SIZES = {"tour": (TOUR, 100), "flow shop": (FLOW_SHOP, 50), "tardiness": (TARDINESS, 200)}


class Orders:
    """`data` has a row for each item: two coordinates, 15 times, or a time, due date and weight."""

    def __init__(self, name, seed):
        self.kind, self.size = SIZES[name]
        data = np.random.default_rng(seed).integers(1, 100, (self.size, 15)).astype(float)
        if self.kind == TARDINESS:
            data[:, 1] = (0.2 + 0.005 * data[:, 1]) * data[:, 0].sum()
        self.objective = functools.partial(objective, self.kind, data)
        self.repairs = {
            "greedy": functools.partial(insert, self.kind, data, 0.0),
            "noisy greedy": functools.partial(insert, self.kind, data, 0.3),
        }
        self.removals = {
            f"{way} {count}": functools.partial(remove, way == "block", count)
            for way in ("random", "block")
            for count in (3, 10)
        }


@compiled
def objective(kind, data, order):
    total, clocks = 0.0, np.zeros(15 if kind == FLOW_SHOP else 1)
    for place, item in enumerate(order):
        if kind == TOUR:
            last = order[place - 1]
            total += np.sqrt(
                (data[item, 0] - data[last, 0]) ** 2 + (data[item, 1] - data[last, 1]) ** 2
            )
        elif kind == FLOW_SHOP:
            total = 0.0
            for machine in range(15):
                total = clocks[machine] = max(total, clocks[machine]) + data[item, machine]
        else:
            clocks[0] += data[item, 0]
            total += data[item, 2] * max(clocks[0] - data[item, 1], 0.0)
    return total


@compiled
def remove(as_block, count, order):
    """What is left of the order, and the removed items in a random order."""
    places = np.random.permutation(count if as_block else len(order))[:count]
    if as_block:
        places += below(len(order) - count + 1)
    return np.delete(order, places), order[places]


@compiled
def insert(kind, data, blink, order, removed):
    """Put each item at its best place. A place is overlooked with the chance `blink`."""
    for item in removed:
        trial = np.append(order, item)
        order, least = trial.copy(), objective(kind, data, trial)
        for place in range(len(trial) - 1, 0, -1):
            trial[place], trial[place - 1] = trial[place - 1], item
            found = objective(kind, data, trial)
            if found < least and np.random.random() >= blink:
                order, least = trial.copy(), found
    return order
