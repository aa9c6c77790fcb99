"""alns with nothing to tune: route trucks from a depot to 40 customers."""

from itertools import pairwise

import numpy as np
from alns import ALNS
from alns.stop import MaxIterations

from opselect.adapters.alns import AdaptiveAcceptance, AdaptiveSelection

CAPACITY, REMOVED, ITERATIONS = 40, 7, 1500
layout = np.random.default_rng(0)
places = np.append(50 + 50j, layout.uniform(0, 100, 40) + 1j * layout.uniform(0, 100, 40))
distance = np.abs(places[:, None] - places).tolist()
demand = [0, *layout.integers(1, 10, 40).tolist()]
customers = range(1, len(places))


class Plan:
    def __init__(self, routes, unserved=()):
        self.routes, self.unserved = routes, list(unserved)

    def objective(self):
        return sum(distance[a][b] for route in self.routes for a, b in pairwise([0, *route, 0]))

    def without(self, removed):
        routes = [[stop for stop in route if stop not in removed] for route in self.routes]
        return Plan([route for route in routes if route], removed)

    def serving(self, order):
        """Insert each customer where it adds the least distance, in a new route if need be."""
        routes = self.routes
        for new in order:
            routes = [*filter(None, routes), []]
            _, number, place = min(
                (distance[a][new] + distance[new][b] - distance[a][b], number, place)
                for number, route in enumerate(routes)
                if sum(demand[stop] for stop in route) + demand[new] <= CAPACITY
                for place, (a, b) in enumerate(pairwise([0, *route, 0]))
            )
            routes[number].insert(place, new)
        return Plan([*filter(None, routes)])


def random_customers(plan, rng):
    return plan.without(rng.choice(customers, REMOVED, replace=False).tolist())


def neighbours(plan, rng):
    centre = distance[rng.choice(customers)]
    return plan.without(sorted(customers, key=centre.__getitem__)[:REMOVED])


def whole_route(plan, rng):
    return plan.without(plan.routes[rng.integers(len(plan.routes))])


def random_order(plan, rng):
    return plan.serving(rng.permutation(plan.unserved).tolist())


def farthest_first(plan, rng):
    return plan.serving(sorted(plan.unserved, key=distance[0].__getitem__, reverse=True))


alns = ALNS(np.random.default_rng(1))
for operator in (random_customers, neighbours, whole_route):
    alns.add_destroy_operator(operator)
for operator in (random_order, farthest_first):
    alns.add_repair_operator(operator)

first = Plan([]).serving(customers)
select, stop = AdaptiveSelection(alns), MaxIterations(ITERATIONS)
best = alns.iterate(first, select, AdaptiveAcceptance(stop), stop).best_state

print(f"total distance: {first.objective():.0f} at first, {best.objective():.0f} now\n")
print(select.summary())
