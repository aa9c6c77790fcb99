import math
import pickle
from itertools import pairwise, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from opselect import Selector, Uniform
from opselect.problems import Budget
from opselect.problems.cvrp import CVRP, read, read_solution
from opselect.problems.cvrp import routes as routes_module
from opselect.problems.cvrp.routes import Routes
from opselect.problems.cvrp.search import INSERTIONS, REMOVALS


def instance(size, seed, capacity=30, side=1000):
    generator = np.random.default_rng(seed)
    demands = generator.integers(0, 11, size)
    demands[0] = 0
    return CVRP("random", "EUC_2D", generator.uniform(0, side, (size, 2)), demands, capacity)


def start(problem, seed):
    return Routes(problem.metric, problem.data, problem.demands, problem.capacity, seed)


def length(problem, routes):
    legs = (leg for route in routes for leg in pairwise([0, *route, 0]))
    return sum(int(math.dist(problem.data[a], problem.data[b]) + 0.5) for a, b in legs)


def solve(problem, seed, steps, policy=None):
    selector = Selector(problem.operators, policy, seed=seed)
    return selector, problem.solve(selector, seed, budget=Budget(steps))


@given(
    st.integers(2, 130),
    st.integers(0, 99),
    st.sampled_from([10, 30, 9999]),
    st.sampled_from([0, 3, 1000]),
)
def test_every_pair_of_operators_leaves_feasible_routes(size, seed, capacity, side):
    problem = instance(size, seed, capacity, side)
    routes = start(problem, seed)
    for step, (remove, insert) in enumerate(product(REMOVALS.values(), INSERTIONS.values())):
        before = routes.lists()
        remove(routes)
        assert routes.waiting > 0
        insert(routes)
        after = routes.lists()
        assert sorted(stop for route in after for stop in route) == list(range(1, size))
        assert all(route and problem.demands[route].sum() <= capacity for route in after)
        assert routes.length == length(problem, after)
        if step % 3:
            routes.keep()
        else:
            routes.undo()
            assert routes.lists() == before


@pytest.mark.parametrize(("name", "depth"), [("greedy", 1), ("regret 2", 2), ("regret 3", 3)])
def test_insertions_follow_their_definition(name, depth):
    for seed in range(10):
        problem = instance(30, seed, side=1e8)  # so large that nothing ties
        routes = start(problem, seed)
        REMOVALS["radial" if seed % 2 else "random"](routes)
        expected = [route for route in routes.lists() if route]
        waiting = set(range(1, 30)).difference(*expected)
        while waiting:
            bids = [bid(problem, [*expected, []], customer, depth) for customer in waiting]
            *_, customer, index, place = min(bids)
            expected.append([])
            expected[index].insert(place, customer)
            expected = [route for route in expected if route]
            waiting.remove(customer)
        INSERTIONS[name](routes)
        assert routes.length == length(problem, expected)


def bid(problem, routes, customer, depth):
    def detour(route, place):
        longer = [*route[:place], customer, *route[place:]]
        return length(problem, [longer]) - length(problem, [route])

    offers = sorted(
        min((detour(route, place), index, place) for place in range(len(route) + 1))
        for index, route in enumerate(routes)
        if problem.demands[[*route, customer]].sum() <= problem.capacity
    )
    prices = [offer[0] for offer in offers] + [2**50] * 2
    regret = sum(price - prices[0] for price in prices[:depth])
    return -regret, prices[0], customer, *offers[0][1:]


def removed_by(name, routes):
    REMOVALS[name](routes)
    removed = set(range(1, routes.size)).difference(*routes.lists())
    routes.undo()
    return removed


def test_removals_take_what_their_names_say():
    problem = instance(80, 1, capacity=100, side=1e8)
    routes = start(problem, 1)
    whole = routes.lists()
    nearest = [
        sorted(range(1, 80), key=lambda other: routes.between(c, other)) for c in range(1, 80)
    ]
    for _ in range(20):
        assert removed_by("route", routes) in map(set, whole)
        disc = removed_by("radial", routes)
        assert disc in [set(order[: len(disc)]) for order in nearest]
        cut = removed_by("strings", routes)
        for route in whole:
            places = [place for place, stop in enumerate(route) if stop in cut]
            assert not places or places[-1] - places[0] + 1 == len(places) <= 10


def test_worst_and_related_removal_differ_from_chance():
    problem = instance(200, 2)
    routes = start(problem, 2)

    def saving(name):
        before = routes.length
        REMOVALS[name](routes)
        each = (before - routes.length) / routes.waiting
        routes.undo()
        return each

    def spread(name):
        return problem.data[list(removed_by(name, routes))].std(axis=0).mean()

    assert sum(saving("worst") for _ in range(50)) > 1.5 * sum(saving("random") for _ in range(50))
    assert sum(spread("related") for _ in range(50)) < 0.9 * sum(
        spread("random") for _ in range(50)
    )


def test_a_solution_is_new_only_once():
    routes = start(instance(40, 3), 3)
    seen = {str(sorted(min(route, route[::-1]) for route in routes.lists()))}
    for _ in range(300):
        REMOVALS["route"](routes)
        INSERTIONS["random order"](routes)
        key = str(sorted(min(route, route[::-1]) for route in routes.lists()))
        assert routes.keep() == (key not in seen)
        seen.add(key)
    assert 1 < len(seen) < 300


def test_computed_distances_give_the_same_run_as_the_matrix(monkeypatch):
    problem = instance(60, 4)
    with_matrix = solve(problem, 1, 300)[1]
    monkeypatch.setattr(routes_module, "LARGEST_MATRIX", 0)
    assert solve(pickle.loads(pickle.dumps(problem)), 1, 300)[1] == with_matrix
    assert solve(problem, 2, 300)[1] != with_matrix


def test_both_selectors_learn_of_every_step_and_the_solution_file_reads_back(tmp_path):
    problem = instance(50, 5)
    selector, result = solve(problem, 1, 500)
    for name in ("", "insertion"):
        assert sum(r["uses"] for r in selector.summary().rows() if r["selector"] == name) == 500
    text = problem.solution_text(result)
    (tmp_path / "best.sol").write_text(text)
    assert read_solution(tmp_path / "best.sol") == result.solution
    assert text.startswith("Route #1: ")
    assert text.endswith(f"\nCost {length(problem, result.solution)}\n")


@pytest.mark.parametrize("policy", [None, Uniform()])
@pytest.mark.parametrize(("name", "best"), [("A-n32-k5", 784), ("X-n153-k22", 21220)])
def test_a_short_run_ends_within_five_percent(instances, name, best, policy):
    problem = read(instances / "cvrp" / f"{name}.vrp")
    result = solve(problem, 1, 8000, policy)[1]
    assert best <= problem.length(result.solution) == result.objective <= 1.05 * best
