"""The splits, the leads, and the problems whose operators return copies."""

import itertools
import math

import numpy as np
import pytest
from scipy.spatial.distance import pdist

from benchmarks.searches import shapes, trees
from benchmarks.searches.assignment import Assignment
from benchmarks.searches.compiling import seed_operators
from benchmarks.searches.permutations import Tardiness
from benchmarks.support import leads, suite
from benchmarks.support.contenders import OfPolicy, Untold


def test_the_reporting_split_has_kinds_of_its_own_and_no_search_that_is_tuned_on():
    tuning, reporting = suite.searches("tuning"), suite.searches("reporting")
    assert len(set(map(suite.kind_of, reporting)) - set(map(suite.kind_of, tuning))) >= 6
    assert {repr(one.run) for one in tuning.values()}.isdisjoint(
        repr(one.run) for one in reporting.values()
    )


@pytest.mark.parametrize("split", ["tuning", "reporting"])
def test_every_search_has_the_scores_of_its_rivals(split):
    stored = suite.stored(split)
    assert stored.keys() == suite.searches(split).keys()
    for key, search in suite.searches(split).items():
        lengths = {name: len(scores) for name, scores in stored[key].items()}
        assert lengths == dict.fromkeys(suite.RIVALS[: 3 + (search.baseline == "own")], 60)
        assert stored[key]["Uniform"].std() > 0


@pytest.mark.parametrize("key", ["annealing: colouring", "short runs: tardiness"])
def test_a_stored_score_is_that_of_its_seed(key):
    search, make = suite.searches("tuning")[key], Untold(OfPolicy("uniform"))
    found = [search.run(make(search.operators, seed, None), seed) for seed in range(3)]
    assert found == suite.stored("tuning")[key]["Uniform"][:3].tolist()


def test_a_lead_by_hand():
    # The variances are 1, 4 and 7, so a standard deviation is 2.
    own, uniform, equal = np.array([[0, 1, 2], [2, 4, 6], [-2, 2, 3]], float)
    rivals = {"Uniform": uniform, "EqualBudget": equal, "far": uniform - 100}
    assert [leads.lead(own, rivals, name) for name in rivals] == [1.5, 0, -3]


def test_each_kind_counts_equally():
    assert leads.mean_over_kinds({"a: 1": 1.0, "a: 2": 2.0, "a: 3": 3.0, "b: 1": -1.0}) == 0.5


def test_the_standard_error_of_a_mean_lead_is_that_of_normal_scores():
    draw, keys = np.random.default_rng(1).normal, [f"{kind}: one" for kind in range(25)]
    rivals = {key: {"Uniform": draw(size=60), "EqualBudget": draw(size=60)} for key in keys}
    _, error = leads.mean_lead({key: draw(size=20) for key in keys}, rivals, "Uniform")
    assert error == pytest.approx(math.sqrt((1 / 20 + 1 / 60) / 25), rel=0.15)


def test_shapes_are_infeasible_just_where_discs_overlap():
    seed_operators(1)
    problem, feasible = shapes.Shapes(4, 2, 1.0), 0
    for _ in range(200):
        placed = shapes.turn(shapes.shift(problem.start(), 2.0))
        along = np.column_stack([np.cos(placed[:, 2]), np.sin(placed[:, 2])])
        centres = np.vstack([placed[:, :2] - along, placed[:, :2] + along])
        apart = pdist(centres).min() > 2 - 1e-9
        side = np.ptp(centres, axis=0).max() + 2 if apart else math.inf
        assert problem.objective(placed) == pytest.approx(side)
        feasible += apart
    assert 20 < feasible < 180


def test_an_assignment_pays_for_each_unit_of_overload():
    problem = Assignment(10, 2, 1e6, 1)
    (costs, needs), capacity = problem.tables
    expected = costs[:, 0].sum() + 1e6 * (needs[:, 0].sum() - capacity)
    assert problem.objective(np.zeros(10, np.int64)) == expected


def test_moves_and_crossovers_keep_a_permutation():
    seed_operators(1)
    problem = Tardiness(9, 1)
    for _, move in itertools.product(range(20), problem.operators + problem.crossovers):
        parents = [problem.start() for _ in range(1 + (move in problem.crossovers))]
        assert sorted(move(*parents)) == list(range(9))


def test_a_tree_is_read_in_prefix_order():
    x, y, two = trees.FIRST_LEAF + np.array([0, 1, 5])
    tree = np.array([trees.SUBTRACT, trees.MULTIPLY, x, y, trees.DIVIDE, x, two])
    problem = trees.Regression(lambda x, y: x * y - x / 2 + 3)
    assert problem.objective(tree) == pytest.approx(3)
