"""Move operators for the TSP. Each changes a `Tour` in place; the search may then undo it.

Three take a random city and make the best shortening move of their kind that joins it to one of
its nearest cities. One is blind. Three are kicks, which spoil the tour and then make up to
ten 2-opt and Or-opt moves around the changed edges (Martin, Otto and Felten 1991).
"""

import cython
from cython.cimports.opselect.problems.tsp.tour import Tour


def swap(tour: Tour) -> None:
    """Exchange a city's successor with a city near it."""
    a: cython.int = tour.stream.below(tour.size)
    way: cython.int = 2 * tour.stream.below(2) - 1
    b: cython.int = tour.walk(a, way)
    after: cython.int = tour.walk(b, way)
    best: cython.longlong = 0
    chosen: cython.int = -1
    k: cython.int
    for k in range(tour.width):
        c: cython.int = tour.near[a * tour.width + k]
        p: cython.int = tour.walk(c, -way)
        q: cython.int = tour.walk(c, way)
        if c in (b, after) or q == b:
            continue
        gain: cython.longlong = _detour(tour, a, b, after) + _detour(tour, p, c, q)
        gain -= _detour(tour, a, c, after) + _detour(tour, p, b, q)
        if gain > best:
            best, chosen = gain, c
    if chosen >= 0:
        p = tour.walk(chosen, -way)
        tour.flip(a, b, chosen)
        tour.flip(chosen, p, after)


def or_opt(tour: Tour) -> None:
    """Move one to three consecutive cities elsewhere, either way round (Or 1976)."""
    _shift(tour, tour.stream.below(tour.size))


def two_opt(tour: Tour) -> None:
    """Replace two edges by reversing the path between them (Croes 1958)."""
    _uncross(tour, tour.stream.below(tour.size))


def inversion(tour: Tour) -> None:
    """Reverse the path between two random cities, as genetic algorithms do."""
    a: cython.int = tour.stream.below(tour.size)
    c: cython.int = tour.stream.below(tour.size)
    b: cython.int = tour.walk(a, 1)
    d: cython.int = tour.walk(c, 1)
    if tour.distance(a, c) + tour.distance(b, d) <= tour.distance(a, b) + tour.distance(c, d):
        tour.flip(a, b, c)


def scramble(tour: Tour) -> None:
    """Kick: shuffle ten consecutive cities."""
    a: cython.int = tour.stream.below(tour.size)
    left: cython.int
    for left in range(min(10, tour.size - 1), 1, -1):
        city: cython.int = tour.walk(a, 1 + tour.stream.below(left))
        last: cython.int = tour.walk(a, left)
        # The stretch is short, so it is the side that `flip` reverses on all but tiny tours.
        tour.flip(tour.walk(city, -1), city, last)
    _descend(tour)


def segment_swap(tour: Tour) -> None:
    """Kick: let two adjacent paths of up to 30 cities change places."""
    _bridge(tour, min(30, (tour.size - 1) // 2), False)


def double_bridge(tour: Tour) -> None:
    """Kick: cut the whole tour into four random paths A B C D and join them as A D C B."""
    _bridge(tour, (tour.size - 1) // 3, True)


@cython.cfunc
def _bridge(tour: Tour, longest: cython.int, double: cython.bint) -> cython.void:
    if not longest:
        return
    a: cython.int = tour.stream.below(tour.size)
    b: cython.int = tour.walk(a, 1 + tour.stream.below(longest))
    c: cython.int = tour.walk(b, 1 + tour.stream.below(longest))
    d: cython.int = tour.walk(c, 1 + tour.stream.below(longest)) if double else c
    b_first: cython.int = tour.walk(a, 1)
    c_first: cython.int = tour.walk(b, 1)
    d_first: cython.int = tour.walk(c, 1)
    # Reverse the paths together, then turn each one back.
    tour.flip(a, b_first, d)
    if double:
        tour.flip(a, d, d_first)
    tour.flip(d if double else a, c, c_first)
    tour.flip(c, b, b_first)
    _descend(tour)


@cython.cfunc
def _descend(tour: Tour) -> cython.void:
    # Without a limit, the first kick's descent would spread over the whole tour.
    left: cython.int = 10
    city: cython.int = tour.next_awake()
    while city >= 0 and left:
        left -= _uncross(tour, city) or _shift(tour, city)
        city = tour.next_awake()


@cython.cfunc
def _detour(tour: Tour, a: cython.int, b: cython.int, c: cython.int) -> cython.longlong:
    return tour.distance(a, b) + tour.distance(b, c)


@cython.cfunc
def _uncross(tour: Tour, a: cython.int) -> cython.bint:
    """Make the best shortening 2-opt move that gives `a` a shorter edge, if there is one."""
    best: cython.longlong = 0
    best_b: cython.int = 0
    best_c: cython.int = 0
    way: cython.int
    k: cython.int
    for way in range(-1, 2, 2):
        b: cython.int = tour.walk(a, way)
        removed: cython.longlong = tour.distance(a, b)
        for k in range(tour.width):
            c: cython.int = tour.near[a * tour.width + k]
            gain: cython.longlong = removed - tour.distance(a, c)
            if gain <= 0:
                break
            d: cython.int = tour.walk(c, way)
            gain += tour.distance(c, d) - tour.distance(b, d)
            if gain > best:
                best, best_b, best_c = gain, b, c
    if best:
        tour.flip(a, best_b, best_c)
    return best > 0


@cython.cfunc
def _shift(tour: Tour, a: cython.int) -> cython.bint:
    """Make the best shortening move of a path from `a` to the side of a city near `a`."""
    best: cython.longlong = 0
    move: tuple[cython.int, cython.int, cython.int, cython.int, cython.int] = (0, 0, 0, 0, 0)
    count: cython.int
    way: cython.int
    side: cython.int
    k: cython.int
    for count in range(1, min(3, tour.size - 3) + 1):
        for way in range(-1 if count > 1 else 1, 2, 2):
            p: cython.int = tour.walk(a, -way)
            end: cython.int = tour.walk(a, way * (count - 1))
            q: cython.int = tour.walk(end, way)
            middle: cython.int = tour.walk(a, way) if count > 1 else a
            freed: cython.longlong = tour.distance(p, a) + tour.distance(end, q)
            freed -= tour.distance(p, q)
            for k in range(tour.width):
                c: cython.int = tour.near[a * tour.width + k]
                left: cython.longlong = freed - tour.distance(a, c)
                if left <= 0:
                    break
                for side in range(-1, 2, 2):
                    d: cython.int = tour.walk(c, way * side)
                    if c in (middle, end) or d in (a, end):
                        continue
                    gain: cython.longlong = left + tour.distance(c, d) - tour.distance(end, d)
                    if gain > best:
                        best, move = gain, (p, end, q, c if side > 0 else d, side)
    if best:
        p, end, q, c, side = move
        tour.flip(p, a, c)  # p c … q end … a
        tour.flip(p, c, q)  # p q … c end … a
        if side > 0:
            tour.flip(c, end, a)
    return best > 0
