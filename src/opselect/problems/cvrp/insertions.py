# cython: infer_types=True
"""Ways to put the removed customers back, each at the cheapest place of a route with room.

Greedy and regret insertion and the noise follow Ropke and Pisinger 2006. With c₁ ≤ c₂ ≤ … a
customer's least detours in the different routes, greedy serves the lowest c₁ first, and regret-k
the highest Σ (cᵢ - c₁) over i ≤ k. The fixed orders are those of Christiaens and Vanden Berghe
2020, without their blinks.
"""

import cython
from cython.cimports.opselect.problems.cvrp.routes import Routes

NO_ROOM = cython.declare(cython.longlong, 1 << 50)


def greedy(routes: Routes) -> None:
    """The cheapest insertion first."""
    _by_regret(routes, 1, 0)


def noisy_greedy(routes: Routes) -> None:
    """The same, with detours off by up to 2.5% of the longest trip from the depot and back."""
    _by_regret(routes, 1, 0.025 * 2 * routes.reach)


def regret_2(routes: Routes) -> None:
    """First the customer who loses most in the second-best route."""
    _by_regret(routes, 2, 0)


def regret_3(routes: Routes) -> None:
    """First the customer who loses most in the second- and third-best routes."""
    _by_regret(routes, 3, 0)


def random_order(routes: Routes) -> None:
    """The customers in random order."""
    routes.drop_empty()
    while routes.waiting:
        routes.insert_cheapest(_take(routes, routes.stream.below(routes.waiting)))


def largest_first(routes: Routes) -> None:
    """The customers by falling demand, with ties broken at random."""
    routes.drop_empty()
    while routes.waiting:
        chosen = routes.stream.below(routes.waiting)
        for index in range(routes.waiting):
            if routes.demand[routes.removed[index]] > routes.demand[routes.removed[chosen]]:
                chosen = index
        routes.work += routes.waiting
        routes.insert_cheapest(_take(routes, chosen))


@cython.cfunc
def _take(routes: Routes, index: cython.Py_ssize_t) -> cython.longlong:
    customer = routes.removed[index]
    routes.waiting -= 1
    routes.removed[index] = routes.removed[routes.waiting]
    return customer


@cython.cfunc
def _by_regret(routes: Routes, depth: cython.int, noise: cython.double) -> cython.void:
    # `prices` and `places` have a row for each waiting customer and a column for each route.
    routes.drop_empty()
    width = min(routes.count + routes.waiting + 1, routes.size)
    for route in range(routes.count + 1):
        _price(routes, route, width, noise)
    while routes.waiting:
        chosen, chosen_route = 0, 0
        highest: cython.longlong = -1
        lowest = NO_ROOM
        for index in range(routes.waiting):
            first = second = third = NO_ROOM
            best_route = routes.count
            for route in range(routes.count + 1):
                price = routes.prices[index * width + route]
                if price < first:
                    first, second, third, best_route = price, first, second, route
                elif price < third:
                    second, third = min(price, second), max(price, second)
            regret = (second - first if depth > 1 else 0) + (third - first if depth > 2 else 0)
            if regret > highest or (regret == highest and first < lowest):
                chosen, chosen_route, highest, lowest = index, best_route, regret, first
        routes.work += routes.waiting * (routes.count + 1)
        place, opened = routes.places[chosen * width + chosen_route], chosen_route == routes.count
        routes.insert(_take(routes, chosen), chosen_route, place)
        for route in range(routes.count + 1):  # the last row moves up, as its customer did
            routes.prices[chosen * width + route] = routes.prices[routes.waiting * width + route]
            routes.places[chosen * width + route] = routes.places[routes.waiting * width + route]
        _price(routes, chosen_route, width, noise)
        if opened:
            _price(routes, routes.count, width, noise)


@cython.cfunc
def _price(
    routes: Routes, route: cython.Py_ssize_t, width: cython.Py_ssize_t, noise: cython.double
) -> cython.void:
    for index in range(routes.waiting):
        customer, cell = routes.removed[index], index * width + route
        price = NO_ROOM
        if routes.load[route] + routes.demand[customer] <= routes.capacity:
            price = routes.cheapest(customer, route, routes.places + cell)
            if noise:
                price += cython.cast(cython.longlong, noise * (2 * routes.stream.uniform() - 1))
        routes.prices[cell] = price
    routes.work += routes.waiting
