"""The methods of Thierens (2005) and Da Costa et al. (2008): steps by hand, and their limits."""

import math
import random

import pytest

from opselect import (
    DMAB,
    UCB1,
    AdaptivePursuit,
    Fixed,
    PageHinkley,
    ProbabilityMatching,
    Selector,
    Uniform,
)


def test_baselines_ignore_rewards(odds):
    assert odds(Uniform(), [(0, 9)] * 5, 4) == [0.25] * 4
    assert odds(Fixed([1, 3]), [(0, 9)] * 5) == [0.25, 0.75]


def test_matching_by_hand(odds):
    policy = ProbabilityMatching(p_min=0.1, alpha=0.5, initial=1)
    assert odds(policy, [], 3) == [1 / 3] * 3
    assert odds(policy, [(0, 5)], 3) == [0.52, 0.24, 0.24]  # Q = 3, 1, 1
    assert odds(policy, [(0, 5), (1, 0)], 3) == [0.1 + 0.7 * q / 4.5 for q in (3, 0.5, 1)]


def test_matching_is_uniform_when_all_qualities_are_zero(odds):
    assert odds(ProbabilityMatching(0, 1, initial=1), [(0, 0), (1, 0)]) == [0.5, 0.5]


def test_matching_with_no_scale_starts_from_plain_means(odds):
    assert odds(ProbabilityMatching(p_min=0), [(0, 7), (1, 7), (1, 0)]) == [2 / 3, 1 / 3]


def test_pursuit_by_hand(odds):
    policy = AdaptivePursuit(p_min=0.1, alpha=0.5, beta=0.5, initial=1)
    assert odds(policy, [(0, 5)], 4) == [0.475, 0.175, 0.175, 0.175]
    # The best after the update is pursued, whether or not it was played.
    assert odds(policy, [(0, 5), (1, 4)], 4) == [0.5875, 0.1375, 0.1375, 0.1375]
    assert odds(policy, [(0, 5), (1, 6)], 4) == [0.2875, 0.4375, 0.1375, 0.1375]


@pytest.mark.parametrize(
    ("policy", "p_best", "mean"),
    [
        (Uniform(), 0.2, 3),
        (ProbabilityMatching(0.1, 0.05, initial=1), 4 / 15, 10 / 3),
        (AdaptivePursuit(0.1, 0.05, 0.8, initial=1), 0.6, 4),
    ],
    ids=repr,
)
def test_limits_without_switching(play, policy, p_best, mean):
    draw = random.Random(0).uniform
    picks = play(Selector(5, policy, seed=0), lambda i: draw(4 - i, 6 - i), 41_000)[1000:]
    assert picks.count(0) / len(picks) == pytest.approx(p_best, abs=0.01)
    assert 5 - sum(picks) / len(picks) == pytest.approx(mean, abs=0.03)


@pytest.mark.parametrize(
    ("policy", "first"),
    [
        (ProbabilityMatching(0.1, 0.8, initial=1), 0.1 + 0.8 * 10 / 19),  # 0.52
        (AdaptivePursuit(0.1, 0.8, 0.8, initial=1), 0.9),
    ],
    ids=repr,
)
def test_two_operators_that_earn_10_and_9(play, policy, first):
    selector = Selector(2, policy, seed=0)
    play(selector, lambda index: 10 - index, 1000)
    assert selector.probabilities()["0"] == pytest.approx(first)


def test_ucb1_plays_the_untried_first(odds):
    assert odds(UCB1(scale=1), [(1, 100)], 3) == [0.5, 0, 0.5]


def test_multiplicative_ucb1_by_hand(odds):
    # m = (3, 1) and n = (4, 1): the indices meet where 2 S = sqrt(2 ln 5) (1 − 1/2).
    history, even = [(0, 2), (0, 4), (0, 3), (0, 3), (1, 1)], math.sqrt(2 * math.log(5)) / 4
    assert odds(UCB1(even * 1.001), history) == [1, 0]
    assert odds(UCB1(even * 0.999), history) == [0, 1]


def test_affine_ucb1_by_hand(odds):
    # m = (4, 2, 0), so q_0 − q_1 = S − 1/3; n = (4, 1, 4).
    history, even = [(0, 4), (2, 0)] * 4 + [(1, 2)], 1 / 3 + math.sqrt(2 * math.log(9)) / 2
    assert odds(UCB1(even * 1.001, "affine"), history, 3) == [1, 0, 0]
    assert odds(UCB1(even * 0.999, "affine"), history, 3) == [0, 1, 0]
    assert odds(UCB1(5, "affine"), [(0, 2), (0, 2), (1, 2), (2, 2)], 3) == [0, 0.5, 0.5]


def test_page_hinkley_by_hand():
    # The means are 4, 4, 3 and 2.5, so M − m is 0, 0, 1.5 and 2.5.
    for threshold, alarms in [(1.4, [0, 0, 1, 0]), (2.4, [0, 0, 0, 1]), (2.5, [0, 0, 0, 0])]:
        test = PageHinkley(threshold, delta=0.5)
        assert [test.update(x) for x in (4, 4, 1, 1)] == alarms


def test_page_hinkley_ignores_a_rise():
    test = PageHinkley(threshold=1)
    assert not any(test.update(x) for x in [0] * 50 + [100] * 50)


def test_page_hinkley_refuses_nan():
    with pytest.raises(ValueError, match="finite"):
        PageHinkley().update(math.nan)


def test_dmab_restarts_all_operators_on_unscaled_rewards(odds):
    history = [(1, 0), (0, 4), (0, 4), (0, 1), (0, 1)]
    assert odds(DMAB(scale=100, threshold=2.5, delta=0.5), history) == [1, 0]
    assert odds(DMAB(scale=100, threshold=2.4, delta=0.5), history) == [0.5, 0.5]
    # Operator 0's earlier mean of 2.5 is gone.
    assert odds(DMAB(100, 2.4, 0.5), [*history, (0, 1), (1, 1.1)]) == [0, 1]
