"""Bin packing, with Falkenauer's (1996) fitness turned into an objective to minimise:

    1 - mean over the bins in use of (load / capacity)²

The square favours full bins beside nearly empty ones, which leads towards emptying a bin. Every
solution is feasible. A unit of work is one look at a bin or an item.
"""

import functools

import numpy as np

from benchmarks.searches.compiling import EntryPoint, below, compiled, other_than
from benchmarks.searches.discrete.problem import Problem, begin, state_type

MAX_ITEMS, MAX_IN_BIN = 1536, 8
UNPACKED = -1
TRIES = 8  # random partners that a swap or a move tries, to find one that fits
RUINED = 3  # bins
SCANNED = 3000  # pairs of items that one local search tries
PERTURBED = 3  # bins

STATE = state_type(
    items=(),
    capacity=(),
    size=MAX_ITEMS,
    bin_of=MAX_ITEMS,
    load=MAX_ITEMS,
    count=MAX_ITEMS,
    contents=(MAX_ITEMS, MAX_IN_BIN),
    used=(),
    bins=MAX_ITEMS,  # all bins, with those in use first
    place=MAX_ITEMS,  # of a bin in that list
    squares=(),  # the sum of the squared loads
    journal=(4 * SCANNED, 2),  # an item, and the bin that it left
)


@functools.cache
def generate(kind, items, seed):
    """Falkenauer's two kinds: "uniform" sizes, or "triplets" that fill their bins exactly."""
    generator = np.random.default_rng(seed)
    if kind == "uniform":
        capacity, sizes = 150, generator.integers(20, 101, items)
    else:
        capacity, large = 1000, generator.integers(380, 491, items // 3)
        small = generator.integers(250, (capacity - large) // 2 + 1)
        sizes = generator.permutation(np.concatenate([large, small, capacity - large - small]))
    state = np.zeros(1, STATE)
    s = state[0]
    s["items"], s["capacity"] = len(sizes), capacity
    s["size"][: len(sizes)] = sizes
    return state


@compiled
def objective(s):
    return 1.0 - s.squares / (s.used * float(s.capacity) ** 2)


@compiled
def add_load(s, target, amount):
    s.squares += amount * (2 * s.load[target] + amount)
    s.load[target] += amount


@compiled
def list_at(s, target, place):
    """Bring a bin to a place in the list of bins, in exchange for the one that is there."""
    other = s.bins[place]
    s.bins[s.place[target]] = other
    s.place[other] = s.place[target]
    s.bins[place] = target
    s.place[target] = place


@compiled
def transfer(s, item, target):
    """Put an item in a bin, or leave it UNPACKED, without a note in the journal."""
    source = s.bin_of[item]
    s.bin_of[item] = target
    if source != UNPACKED:
        add_load(s, source, 0 - s.size[item])
        s.count[source] -= 1
        for k in range(s.count[source]):
            if s.contents[source, k] == item:
                s.contents[source, k] = s.contents[source, s.count[source]]
        if s.count[source] == 0:
            s.used -= 1
            list_at(s, source, s.used)
    if target != UNPACKED:
        if s.count[target] == 0:
            list_at(s, target, s.used)
            s.used += 1
        add_load(s, target, s.size[item])
        s.contents[target, s.count[target]] = item
        s.count[target] += 1


@compiled
def put(s, item, target):
    s.journal[s.changes, 0] = item
    s.journal[s.changes, 1] = s.bin_of[item]
    s.changes += 1
    s.work += 2
    transfer(s, item, target)


@compiled
def exchange(s, item, other):
    source = s.bin_of[item]
    put(s, item, s.bin_of[other])
    put(s, other, source)


@compiled
def can_exchange(s, item, other):
    here, there = s.bin_of[item], s.bin_of[other]
    growth = s.size[other] - s.size[item]
    fullest = max(s.load[here] + growth, s.load[there] - growth)
    return (here != there) & (fullest <= s.capacity)


@compiled
def best_fit(s, item):
    """Pack an item into the fullest bin that has room, or else into a new one."""
    chosen, fullest = s.bins[s.used], 0
    limit = s.capacity - s.size[item]
    for place in range(s.used):
        load = s.load[s.bins[place]]
        if (load if load <= limit else 0) > fullest:
            chosen, fullest = s.bins[place], load
    s.work += s.used
    put(s, item, chosen)


@compiled
def extreme_bin(s, sign):
    """The fullest bin if `sign` is 1, the emptiest if it is -1. Ties go by a random start."""
    place = below(s.used)
    chosen = s.bins[place]
    for _ in range(s.used):
        place = place + 1 if place + 1 < s.used else 0
        if sign * s.load[s.bins[place]] > sign * s.load[chosen]:
            chosen = s.bins[place]
    s.work += s.used
    return chosen


@compiled
def unpack(s, source):
    while s.count[source]:
        put(s, s.contents[source, 0], np.int32(UNPACKED))


@compiled
def recreate(s):
    """Pack by best fit, in random order, the items that this step has unpacked."""
    waiting = np.empty(s.changes, np.int32)
    for k in range(s.changes):
        waiting[k] = s.journal[k, 0]
    for left in range(len(waiting), 0, -1):
        k = below(left)
        best_fit(s, waiting[k])
        waiting[k] = waiting[left - 1]


@compiled
def split(s):
    source, target = s.bins[below(s.used)], s.bins[s.used]
    for _ in range(s.count[source] // 2):
        put(s, s.contents[source, below(s.count[source])], target)


@EntryPoint
def start(state):
    """Best fit in random order."""
    s = begin(state)
    s.used = s.squares = 0
    for k in range(MAX_ITEMS):
        s.bin_of[k] = UNPACKED
        s.load[k] = s.count[k] = 0
        s.bins[k] = s.place[k] = k
    for item in range(s.items):
        put(s, np.int32(item), np.int32(UNPACKED))
    recreate(s)
    return objective(s)


@EntryPoint
def undo(state):
    s = state[0]
    while s.changes:
        s.changes -= 1
        transfer(s, s.journal[s.changes, 0], s.journal[s.changes, 1])


@EntryPoint
def swap(state):
    s = begin(state)
    item = np.int32(below(s.items))
    for _ in range(TRIES):
        other = np.int32(other_than(item, s.items))
        s.work += 1
        if can_exchange(s, item, other):
            exchange(s, item, other)
            break
    return objective(s), s.work


@EntryPoint
def move(state):
    """Move a random item to a random bin with room, or to a new one if it finds none."""
    s = begin(state)
    item, target = np.int32(below(s.items)), s.bins[s.used]
    for _ in range(TRIES):
        tried = s.bins[other_than(s.place[s.bin_of[item]], s.used)]
        s.work += 1
        if s.load[tried] + s.size[item] <= s.capacity:
            target = tried
            break
    put(s, item, target)
    return objective(s), s.work


@EntryPoint
def split_bin(state):
    s = begin(state)
    split(s)
    return objective(s), s.work


@EntryPoint
def repack_emptiest(state):
    s = begin(state)
    unpack(s, extreme_bin(s, np.int64(-1)))
    recreate(s)
    return objective(s), s.work


@compiled
def ruin_extremes(s, sign):
    for _ in range(RUINED):
        unpack(s, extreme_bin(s, sign))
    recreate(s)
    return objective(s), s.work


@EntryPoint
def ruin_fullest(state):
    return ruin_extremes(begin(state), np.int64(1))


@EntryPoint
def ruin_emptiest(state):
    return ruin_extremes(begin(state), np.int64(-1))


@EntryPoint
def ruin_random(state):
    s = begin(state)
    for _ in range(RUINED):
        unpack(s, s.bins[below(s.used)])
    recreate(s)
    return objective(s), s.work


@EntryPoint
def local_search(state):
    """Try a few random items against all others, and make each swap that improves at once."""
    s = begin(state)
    for _ in range(SCANNED // s.items):
        item = np.int32(below(s.items))
        for other in range(s.items):
            growth = s.size[other] - s.size[item]
            lead = s.load[s.bin_of[item]] - s.load[s.bin_of[other]]
            # The swap adds 2 × growth × (lead + growth) to the sum of the squared loads.
            if (growth * (lead + growth) > 0) & can_exchange(s, item, np.int32(other)):
                exchange(s, item, np.int32(other))
        s.work += s.items
    return objective(s), s.work


@EntryPoint
def split_many(state):
    s = begin(state)
    for _ in range(PERTURBED):
        split(s)
    return objective(s), s.work


PACKING = Problem(
    generate,
    start,
    undo,
    operators=(
        swap,
        move,
        split_bin,
        repack_emptiest,
        ruin_fullest,
        ruin_emptiest,
        ruin_random,
        local_search,
    ),
    perturbations=(split_many,),
    overhead=40,
    score="1 - mean squared fill",
)
