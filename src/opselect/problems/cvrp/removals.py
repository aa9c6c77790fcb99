# cython: infer_types=True
"""Ways to take customers out of their routes.

Random, worst and related removal follow Ropke and Pisinger 2006: from a ranked list they take the
entry at y^p of its length, y uniform in [0, 1). Radial removal is that of Schrimpf et al. 2000,
and string removal that of Christiaens and Vanden Berghe 2020, without split strings.
"""

import cython
from cython.cimports.libc.math import pow
from cython.cimports.opselect.problems.cvrp.routes import Routes

MOST_REMOVED = cython.declare(cython.Py_ssize_t, 40)


def random(routes: Routes, size: cython.Py_ssize_t = 0) -> None:
    """Any customers."""
    count = _how_many(routes, size)
    while routes.waiting < count:
        routes.remove(_any_customer(routes))


def worst(routes: Routes, size: cython.Py_ssize_t = 0) -> None:
    """One by one, customers whose visit is a long detour (p = 3)."""
    count = _how_many(routes, size)
    while routes.waiting < count:
        left = _list_served(routes)
        for index in range(left):
            customer = routes.items[index]
            before, after = routes.previous[customer], routes.following[customer]
            onward = routes.arrival[after] if after else routes.home[routes.route[customer]]
            routes.keys[index] = routes.distance(before, after) - routes.arrival[customer] - onward
        routes.remove(_biased_pick(routes, left, 3))


def related(routes: Routes, size: cython.Py_ssize_t = 0) -> None:
    """Shaw's: customers like one already removed, in place (weight 9) and demand (2); p = 6."""
    count = _how_many(routes, size)
    per_demand: cython.double = 2.0 * 2 * routes.reach / max(routes.capacity, 1)
    routes.remove(_any_customer(routes))
    while routes.waiting < count:
        model = routes.removed[routes.stream.below(routes.waiting)]
        left = _list_served(routes)
        for index in range(left):
            customer = routes.items[index]
            unlike = per_demand * abs(routes.demand[model] - routes.demand[customer])
            unlike += 9.0 * routes.distance(model, customer)
            routes.keys[index] = cython.cast(cython.longlong, unlike)
        routes.remove(_biased_pick(routes, left, 6))


def radial(routes: Routes, size: cython.Py_ssize_t = 0) -> None:
    """The customers nearest to a random one."""
    count, centre = _how_many(routes, size), _any_customer(routes)
    left = _list_served(routes)
    for index in range(left):
        routes.keys[index] = routes.distance(centre, routes.items[index])
    count = min(count, left)
    _partition(routes, left, count - 1)
    for index in range(count):
        routes.remove(routes.items[index])


def route(routes: Routes) -> None:
    """A whole route, or the first 100 customers of a longer one."""
    chosen = routes.stream.below(routes.count)
    while routes.first[chosen] and routes.waiting < routes.most_waiting:
        routes.remove(routes.first[chosen])


def strings(routes: Routes) -> None:
    """Up to 10 successive customers from each of a few routes near a random customer."""
    longest: cython.double = min(10.0, (routes.size - 1.0) / routes.count)
    cuts = 1 + cython.cast(cython.Py_ssize_t, routes.stream.uniform() * (40 / (1 + longest) - 1))
    cuts, centre = min(cuts, routes.count), _any_customer(routes)
    for index in range(routes.count):
        routes.items[index] = 0
    for customer in range(1, routes.size):  # each route's customer nearest to the centre
        own, span = routes.route[customer], routes.distance(centre, customer)
        if own >= 0 and (not routes.items[own] or span < routes.keys[own]):
            routes.items[own], routes.keys[own] = customer, span
    routes.work += 2 * routes.size
    _partition(routes, routes.count, cuts - 1)
    for index in range(cuts):
        length = 1 + cython.cast(cython.Py_ssize_t, routes.stream.uniform() * longest)
        stop = routes.items[index]
        for _ in range(routes.stream.below(length)):
            stop = routes.previous[stop] or stop
        while length and stop:
            routes.remove(stop)
            length, stop = length - 1, routes.following[stop]


@cython.cfunc
def _how_many(routes: Routes, size: cython.Py_ssize_t) -> cython.Py_ssize_t:
    """Without a `size`, from 4 up to two fifths of the customers, within `MOST_REMOVED`."""
    if size > 0:
        return min(size, routes.most_waiting)
    most = min(max(4, min(MOST_REMOVED, 2 * (routes.size - 1) // 5)), routes.most_waiting)
    least = min(4, most)
    return least + routes.stream.below(most - least + 1)


@cython.cfunc
def _any_customer(routes: Routes) -> cython.longlong:
    return 1 + routes.stream.below(routes.size - 1)


@cython.cfunc
def _list_served(routes: Routes) -> cython.Py_ssize_t:
    """Put the customers that are in a route into `items`, and count them."""
    count: cython.Py_ssize_t = 0
    for customer in range(1, routes.size):
        routes.items[count] = customer
        count += routes.route[customer] >= 0
    routes.work += 2 * routes.size
    return count


@cython.cfunc
def _biased_pick(routes: Routes, count: cython.Py_ssize_t, power: cython.double) -> cython.longlong:
    rank = cython.cast(cython.Py_ssize_t, pow(routes.stream.uniform(), power) * count)
    _partition(routes, count, rank)
    return routes.items[rank]


@cython.cfunc
def _partition(routes: Routes, count: cython.Py_ssize_t, rank: cython.Py_ssize_t) -> cython.void:
    """Hoare's selection: the item with the key of that `rank` goes there, smaller ones before."""
    keys, items = routes.keys, routes.items
    low: cython.Py_ssize_t = 0
    high = count - 1
    while low < high:
        pivot, left, right = keys[low + routes.stream.below(high - low + 1)], low, high
        routes.work += 4 * (high - low)  # an unpredictable comparison is worth several look-ups
        while left <= right:
            while keys[left] < pivot:
                left += 1
            while keys[right] > pivot:
                right -= 1
            if left <= right:
                keys[left], keys[right] = keys[right], keys[left]
                items[left], items[right] = items[right], items[left]
                left, right = left + 1, right - 1
        if rank <= right:
            high = right
        elif rank >= left:
            low = left
        else:
            break
