import math
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from opselect import alns_score, improvement, net_improvement, relative_improvement

INF, NAN = math.inf, math.nan
objectives = st.floats() | st.integers(-(10**30), 10**30)


@pytest.mark.parametrize(
    ("before", "after", "reward"),
    [
        (10, 7.5, 2.5),
        (7, 10, 0),
        (0, 0, 0),
        (-3, -5, 2),
        (2**60 + 1, 2**60, 1),
        (1e308, -1e308, sys.float_info.max),
        (INF, 5, 1),
        (NAN, 5, 1),
        (5, -INF, 1),
        (5, INF, 0),
        (5, NAN, 0),
        (INF, INF, 0),
        (NAN, INF, 0),
        (INF, NAN, 0),
        (NAN, NAN, 0),
    ],
)
def test_improvement_for_either_goal(before, after, reward):
    assert improvement(before, after) == reward
    assert improvement(-before, -after, goal="max") == reward


def test_unsigned_numpy_integers_do_not_wrap_around():
    assert improvement(np.uint8(3), np.uint8(5)) == 0
    assert improvement(np.uint8(3), np.uint8(5), "max") == 2


@given(objectives, objectives, st.none() | objectives, st.sampled_from(["min", "max"]))
def test_any_objectives_give_a_valid_reward(before, after, best, goal):
    for reward in (
        improvement(before, after, goal),
        relative_improvement(before, after, goal, best),
        net_improvement(before, after, before if best is None else best, goal),
    ):
        assert type(reward) is float
        assert 0 <= reward < INF
    assert not (improvement(before, after, goal) and improvement(after, before, goal))


def test_a_wrong_goal_is_refused():
    with pytest.raises(ValueError, match="'min' or 'max', not 'maximise'"):
        improvement(1, 2, "maximise")
    with pytest.raises(ValueError, match="'min' or 'max', not 'maximise'"):
        net_improvement(1, 2, 1, "maximise")


@pytest.mark.parametrize(
    ("before", "after", "best", "reward"),
    [
        (12, 7, 10, 3),
        (12, 10, 10, 0),
        (12, 11, 10, 0),
        (10, 7, 10, 3),
        (10, 12, 10, 0),
        (-1, -5, -3, 2),
        (8, 7, 10, 1),
        (8, 7, INF, 1),
        (8, 5, NAN, 3),
        (INF, 7, 10, 3),
        (NAN, 7, 10, 3),
        (INF, 11, 10, 0),
        (INF, 7, INF, 1),
        (12, NAN, 10, 0),
        (2**60 + 2, 2**60, 2**60 + 1, 1),
    ],
)
def test_net_improvement_for_either_goal(before, after, best, reward):
    assert net_improvement(before, after, best) == reward
    assert net_improvement(-before, -after, -best, goal="max") == reward


@given(st.lists(st.integers(-50, 50), min_size=2))
def test_net_improvements_add_up_to_what_the_search_gained(walk):
    steps = range(1, len(walk))
    rewards = [net_improvement(walk[t - 1], walk[t], min(walk[:t])) for t in steps]
    assert sum(rewards) == walk[0] - min(walk)


def test_relative_improvement_by_hand():
    assert relative_improvement(50, 40) == pytest.approx(10 / 50)
    assert relative_improvement(-50, -60) == pytest.approx(10 / 50)
    assert relative_improvement(50, 40, best=10) == pytest.approx(10 * 10 / 40)
    assert relative_improvement(40, 50, "max", best=100) == pytest.approx(10 * 50 / 100)
    assert relative_improvement(0, -3) == 3


@pytest.mark.parametrize(
    ("after", "accepted", "new", "score"),
    [
        (4, True, True, 33),
        (5, True, True, 9),
        (5, True, False, 0),
        (10, True, True, 0),
        (12, True, True, 13),
        (12, True, False, 0),
        (12, False, True, 0),
    ],
)
def test_alns_scores_are_ropke_and_pisingers(after, accepted, new, score):
    assert alns_score(10, after, 5, accepted, new=new) == score
    assert alns_score(-10, -after, -5, accepted, "max", new) == score
