import math

import moocore
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from opselect import Solutions, advance, dominated_share

INF, NAN = math.inf, math.nan


def test_one_objective_by_hand():
    # The upper quartile is 18 and the best value 2, so the spread is 16.
    rewards = advance(Solutions([11, 10, 9, 2]), Solutions([10, 12, 14, 18, 30]))
    assert rewards == pytest.approx([0, 0, math.sqrt(1 / 16), math.sqrt(8 / 16)])


def test_two_objectives_by_hand():
    population = Solutions([[0, 8], [2, 6], [4, 4], [6, 2], [8, 0]])
    # Both spreads are 6. (3, 3) is 1 ahead of (4, 4), its only prey; (5, 5) is behind it.
    rewards = advance(Solutions([[3, 3], [5, 5], [4, 4]]), population)
    assert rewards == pytest.approx([math.sqrt(1 / 6) / 5, 0, 0])


def test_violation_comes_first():
    children = Solutions([0, 0, 99], violations=[8, 3, 0])
    assert advance(children, Solutions([5, 5], [4, 6])) == pytest.approx([0, 0.5, 1])
    assert advance(children, Solutions([5, 5], [0, 6])).tolist() == [0, 0, 0]
    assert dominated_share(children, Solutions([5, 5], [0, 6])).tolist() == [0, 0.5, 0.5]


def test_a_failed_evaluation_loses_to_everything():
    failed = Solutions([NAN, INF, 0], [0, 0, NAN])
    assert advance(failed, Solutions([1], [1e300])).tolist() == [0, 0, 0]
    assert advance(failed, failed).tolist() == [0, 0, 0]
    assert advance(Solutions([1e300], [5]), failed).tolist() == [1]
    assert Solutions([INF, -INF], goal="max").violations.tolist() == [INF, INF]


def test_a_lone_parent_still_ranks_its_children():
    assert advance(Solutions([11, 9, 6]), Solutions(10)).tolist() == [0, 0.5, 1]


@pytest.mark.parametrize("width", [1, 2, 4])
def test_units_and_goals_change_nothing(width):
    children, population = np.random.default_rng(width).normal([[[-1]], [[0]]], 1, (2, 40, width))
    expected = advance(Solutions(children), Solutions(population))
    assert expected.any()
    factors = [-1e12, 1e-12, -1, 3][:width]
    goals = ["max", "min", "max", "min"][:width]
    moved = [Solutions((each + 7) * factors, goal=goals) for each in (children, population)]
    assert advance(*moved) == pytest.approx(expected)


def test_agrees_with_moocore_on_a_large_population():
    rng = np.random.default_rng(0)
    children, population = rng.random((600, 3)) * 0.3, rng.random((700, 3))
    spread = np.quantile(population, 0.75, axis=0) - np.vstack([children, population]).min(axis=0)
    rewards = advance(Solutions(children), Solutions(population))
    for row in range(0, 600, 13):
        child = children[row : row + 1]
        lead = moocore.epsilon_additive(population / spread, ref=child / spread)
        share = np.mean([(child < member).all() for member in population])
        assert rewards[row] == pytest.approx(math.sqrt(max(lead, 0)) * share)
    assert rewards[520::13].any()


rows = st.lists(st.tuples(st.floats(), st.floats(), st.just(0.0) | st.floats()), min_size=1)


@pytest.mark.filterwarnings("error")
@given(rows, rows, st.sampled_from([1, 2]))
def test_any_numbers_give_a_reward_from_0_to_1(children, population, width):
    ours, theirs = (
        Solutions(table[:, :width], table[:, 2]) for table in map(np.array, (children, population))
    )
    rewards = advance(ours, theirs)
    assert ((rewards >= 0) & (rewards <= 1)).all()
    assert not advance(theirs, theirs).any()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Solutions([1, 2], goal="best"), "'min' or 'max'"),
        (lambda: Solutions([[1, 2]], goal=["min"] * 3), "3 entries for 2"),
        (lambda: Solutions([1, 2], [[0, 1], [1, 0]]), "sum of its constraints"),
        (lambda: advance(Solutions([1]), Solutions([])), "population is empty"),
        (lambda: advance(Solutions([1, 2]), Solutions([[1, 2]])), "a row of its own"),
    ],
)
def test_bad_input_is_explained(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_dominance_is_exact_among_the_largest_floats():
    population = Solutions([[1, 1e308], [2, 1.7e308]])
    # It leads by 1 in a range of 1.75, and dominates one of the two.
    assert advance(Solutions([[0, 1.7e308]]), population) == pytest.approx([(1 / 1.75) ** 0.5 / 2])
