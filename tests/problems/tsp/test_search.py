import itertools
import math
import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from opselect import Selector, Uniform, problems
from opselect.problems.tsp import moves, read
from opselect.problems.tsp.search import MOVES
from opselect.problems.tsp.tour import Tour

POINTS = st.lists(st.tuples(st.integers(0, 60), st.integers(0, 60)), min_size=1, max_size=40)


def tour_of(points, seed):
    matrix = np.array([[int(math.dist(p, q) + 0.5) for q in points] for p in points])
    near = [[b for b in np.argsort(row) if b != a][:10] for a, row in enumerate(matrix)]
    return Tour("EUC_2D", [(x, y, 0) for x, y in points], near, seed), matrix


def edges(cities):
    return {frozenset(pair) for pair in itertools.pairwise([*cities, cities[0]])}


@given(POINTS, st.integers(0, 1000))
def test_moves_keep_a_permutation_and_its_length_and_can_be_undone(points, seed):
    tour, matrix = tour_of(points, seed)
    for move, keep in itertools.product(MOVES * 3, (False, True)):
        before = tour.cities()
        move(tour)
        tour.settle(keep)
        cities = tour.cities()
        assert sorted(cities) == list(range(len(points)))
        assert tour.length == matrix[cities, np.roll(cities, 1)].sum()
        assert keep or cities == before


@pytest.mark.parametrize(
    ("move", "most_edges"),
    [(moves.swap, 4), (moves.or_opt, 3), (moves.two_opt, 2), (moves.inversion, 2)],
)
def test_a_plain_move_never_lengthens_and_changes_only_its_own_edges(move, most_edges):
    changed = set()
    for seed in range(30):
        tour, _ = tour_of(np.random.default_rng(seed).integers(1000, size=(30, 2)), seed)
        for _ in range(60):
            length, before = tour.length, edges(tour.cities())
            move(tour)
            tour.settle(True)
            assert tour.length <= length
            changed.add(len(edges(tour.cities()) - before))
    assert max(changed) == most_edges


@pytest.mark.parametrize(("kick", "count"), [(moves.segment_swap, 3), (moves.double_bridge, 4)])
def test_a_bridge_replaces_its_number_of_edges(kick, count):
    tour = Tour("EUC_2D", np.zeros((200, 3)), np.zeros((200, 0)), 1)  # nothing to descend to
    changed = []
    for _ in range(30):
        before = edges(tour.cities())
        kick(tour)
        changed.append(len(edges(tour.cities()) - before))
        tour.settle(True)
    assert max(changed) == np.median(changed) == count


@pytest.mark.parametrize("size", [1, 2, 3, 4, 5, 8])
def test_tiny_instances_reach_the_optimum_found_by_brute_force(tmp_path, size):
    points = np.random.default_rng(size).integers(100, size=(size, 2))
    rows = "".join(f"{k + 1} {x} {y}\n" for k, (x, y) in enumerate(points))
    path = tmp_path / "tiny.tsp"
    path.write_text(f"DIMENSION: {size}\nEDGE_WEIGHT_TYPE: EUC_2D\nNODE_COORD_SECTION\n{rows}")
    problem = pickle.loads(pickle.dumps(read(path)))
    result = problem.solve(Selector(problem.operators, seed=0), 0, budget=problems.Budget(500))
    tours = itertools.permutations(range(2, size + 1))
    assert result.objective == min(problem.length([1, *rest]) for rest in tours)


@pytest.mark.parametrize("policy", [None, Uniform()])
@pytest.mark.parametrize(
    ("name", "best"), [("brg180", 1950), ("gr96", 55209), ("pcb442", 50778), ("pr1002", 259045)]
)
def test_a_tenth_of_the_default_budget_comes_within_five_percent(instances, policy, name, best):
    problem = read(instances / "tsp" / f"{name}.tsp")
    selector = Selector(problem.operators, policy, seed=1)
    result = problem.solve(selector, 1, budget=problem.budget.scaled(0.1))
    assert best <= result.objective == problem.length(result.solution) <= 1.05 * best
