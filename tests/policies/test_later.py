"""The later rules, with their papers' parameters: steps worked by hand."""

import math
import random

import pytest
from scipy import integrate, stats

from opselect import (
    EXP3IX,
    EXP3S,
    FRRMAB,
    AlphaUCB,
    DiscountedUCB,
    DynamicThompson,
    EpsilonGreedy,
    GLRklUCB,
    SegmentedRoulette,
    Selector,
    SlidingWindowUCB,
)
from opselect.core.kernel import Kernel

UNIT = (0, 1)


def rule_after(policy, history, size=2):
    selector = Selector(size, policy, seed=0)
    for index, reward in history:
        selector.observe(index, reward)
    return selector._kernel.state.snapshot()["rule"]


def test_roulette_by_hand(odds):
    policy, segment = SegmentedRoulette(segment=3, initial=1), [(0, 33), (0, 0), (0, 9)]
    assert odds(policy, segment[:2]) == [0.5, 0.5]
    assert odds(policy, segment) == [2.3 / 3.3, 1 / 3.3]
    assert odds(policy, segment + [(1, 0)] * 3) == [2.3 / 3.2, 0.9 / 3.2]


def test_roulette_with_no_scale_starts_at_the_first_mean(odds):
    policy = SegmentedRoulette(segment=2, reaction=0.5)
    assert odds(policy, [(0, 0), (1, 0)]) == [0.5, 0.5]
    assert odds(policy, [(0, 0), (1, 0), (0, 1e-9), (1, 0)]) == [0.75, 0.25]


@pytest.mark.parametrize(
    ("make", "history", "even"),
    [
        # m = (0.75, 0.25), n = (4, 1) and t = 5.
        (lambda x: AlphaUCB(x, UNIT), [(0, 0.75)] * 4 + [(1, 0.25)], 1 / math.log(6)),
        (lambda x: AlphaUCB(x, (10, 14)), [(0, 13)] * 4 + [(1, 11)], 1 / math.log(6)),
        # The same, once the first two have left the window.
        (
            lambda x: SlidingWindowUCB(5, x, UNIT),
            [(1, 1), (0, 0), (1, 0.25)] + [(0, 0.75)] * 4,
            1 / math.log(5),
        ),
        # S = (0.5, 0) and n = (1.5, 0.25).
        (
            lambda x: DiscountedUCB(0.5, x, UNIT),
            [(1, 0), (0, 1), (0, 0)],
            (1 / 3 / 2 / (2 - 1.5**-0.5)) ** 2 / math.log(1.75),
        ),
        # R = (3, 1), so q = (6/7, 1/7); n = (4, 1).
        (
            lambda x: FRRMAB(x, window=5, decay=0.5),
            [(1, 50), (1, 1), (0, 3), (0, 0), (0, 0), (0, 0)],
            2 * 5 / 7 / math.sqrt(2 * math.log(5)),
        ),
    ],
    ids=["alpha", "bounds", "window", "discounted", "frrmab"],
)
def test_the_indices_meet_where_they_should(odds, make, history, even):
    assert odds(make(even * 0.999), history) == [1, 0]
    assert odds(make(even * 1.001), history) == [0, 1]


def test_an_operator_that_left_the_window_is_played(odds):
    history = [(1, 0)] + [(0, 1)] * 3
    assert odds(SlidingWindowUCB(3, 0, UNIT), history) == [0, 1]
    assert odds(FRRMAB(0, 3), history) == [0, 1]


def test_a_discounted_count_that_underflows_means_untried(odds):
    assert odds(DiscountedUCB(1e-30, 0, UNIT), [(1, 0)] + [(0, 1)] * 12) == [0, 1]


def test_frrmab_draws_from_all_until_each_was_used(odds):
    assert odds(FRRMAB(5, 10), [(0, 1), (1, 1)], 3) == [1 / 3] * 3


def test_a_window_forgets_a_huge_reward_and_a_removed_operator():
    selector = Selector(3, FRRMAB(0, window=4), seed=0)
    for index, reward in [(2, 1e12), (0, 1e12), (2, 1e-12), (1, 2e-12), (2, 2e-12)]:
        selector.observe(index, reward)
    selector.remove(0)
    assert selector.probabilities() == {"1": 0, "2": 1}
    selector.observe(1, 0)
    selector.observe(1, 1e-13)
    assert selector.probabilities() == {"1": 1, "2": 0}


def test_alpha_ucb_takes_turns_without_rewards(play):
    picks = play(Selector(4, AlphaUCB(bounds=UNIT), seed=0), lambda _: 0, 40)
    assert all(sorted(picks[start : start + 4]) == [0, 1, 2, 3] for start in range(0, 40, 4))


def test_epsilon_greedy_by_hand(odds):
    history = [(0, 8), (0, 0), (0, 1), (1, 2.75)]
    assert odds(EpsilonGreedy(0.1, initial=0), []) == [0.5, 0.5]
    assert odds(EpsilonGreedy(0.1, initial=0), history) == [0.95, 0.05]  # m_0 = 3
    assert odds(EpsilonGreedy(0.1, beta=0.5, initial=0), history) == [0.05, 0.95]  # m_0 = 2.5
    falling = EpsilonGreedy(0.4, "falling", initial=0)
    assert odds(falling, [(0, 1)] * 7) == [0.9, 0.1]  # 0.4 sqrt(2 / 8) = 0.2


def test_thompson_by_hand():
    rule = rule_after(DynamicThompson(100, prior=50, bounds=UNIT), [(0, 1)])
    assert rule["a"] + rule["b"] == pytest.approx([50.495, 50, 49.505, 50], abs=1e-3)
    rule = rule_after(DynamicThompson(bounds=UNIT), [(0, 1), (0, 0.25)])
    assert (rule["a"], rule["b"]) == ([2.25, 1], [1.75, 1])


@pytest.mark.parametrize(("prior", "wins", "losses"), [(1, 3, 1), (0.3, 0, 1), (20, 2, 9)])
def test_thompson_draws_from_beta_distributions(prior, wins, losses):
    selector = Selector(2, DynamicThompson(prior=prior, bounds=UNIT), seed=0)
    for reward in [1] * wins + [0] * losses:
        selector.observe(0, reward)
    first, second = stats.beta(prior + wins, prior + losses), stats.beta(prior, prior)
    exact, _ = integrate.quad(lambda u: second.cdf(first.ppf(u)), 0, 1)
    shares = []
    for seed in range(10):
        selector.reseed(seed)
        shares.append(selector.probabilities()["0"])
    assert sum(shares) / 10 == pytest.approx(exact, abs=0.012)


def test_exp3s_by_hand():
    selector = Selector(2, EXP3S(gamma=0.5, alpha=0.1, bounds=UNIT), seed=0)
    first, late = selector.select_many(2)
    selector.update(first, 1)
    weights = [1 + math.e * 0.1] * 2
    weights[first.index] = math.exp(0.5) + math.e * 0.1
    assert selector.probabilities()["0"] == pytest.approx(0.5 * weights[0] / sum(weights) + 0.25)
    # A late reward is divided by the 1/2 with which its operator was drawn.
    selector.update(late, 0.5)
    shared = math.e * 0.1 * sum(weights) / 2
    weights[late.index] *= math.exp(0.25)
    expected = 0.5 * (weights[0] + shared) / (sum(weights) + 2 * shared) + 0.25
    assert selector.probabilities()["0"] == pytest.approx(expected)


def test_exp3ix_by_hand():
    selector = Selector(2, EXP3IX(eta=1, bounds=UNIT), seed=0)
    choice = selector.select()
    selector.update(choice, 0.25)  # L = 0.75 / (1/2 + 1/2)
    assert selector.probabilities()[choice.name] == pytest.approx(1 / (1 + math.exp(0.75)))


def test_glr_takes_turns_at_the_start_of_each_period(play):
    policy = GLRklUCB(alpha=0.1, exploration=0, bounds=UNIT)
    picks = play(Selector(3, policy, seed=0), lambda index: index == 1, 90)
    assert picks == ([0, 1, 2] + [1] * 27) * 3


def test_glr_restarts_by_hand():
    # After 1, 1, 1, 1 and z zeros, the statistic is 4 ln((4 + z)/4) + z ln((4 + z)/z). For z = 2
    # and 3 that is 3.82 and 4.78, against thresholds of 3.89 and 4.12.
    history = [(1, 1)] + [(0, 1)] * 4 + [(0, 0)] * 3
    for restart, counts in [("global", [0, 0]), ("local", [0, 1])]:
        policy = GLRklUCB(delta=0.9, restart=restart, stride=1, bounds=UNIT)
        assert rule_after(policy, history[:-1])["count"] == [6, 1]
        assert rule_after(policy, history)["count"] == counts


def test_glr_finds_a_late_change_with_its_few_split_points():
    draw = random.Random(0).random
    before = [(0, draw() < 0.3) for _ in range(50_000)]
    after = [(0, draw() < 0.6) for _ in range(200)]
    assert rule_after(GLRklUCB(bounds=UNIT), before)["count"][0] == 50_000
    assert rule_after(GLRklUCB(bounds=UNIT), before + after)["count"][0] < 200


def test_glr_checks_its_saved_split_points():
    saved = Kernel(GLRklUCB(), "ab", 0).snapshot()
    saved["state"]["rule"]["splits"][0] = 33.0
    with pytest.raises(ValueError, match="split points"):
        Kernel(GLRklUCB(), "ab", 0, saved)


def test_an_unchecked_stride_below_one_does_not_divide_by_zero():
    class Unchecked(GLRklUCB):
        def __post_init__(self):
            pass

    selector = Selector(2, Unchecked(stride=0.5), seed=1)
    selector.update(selector.select(), 1.0)
    assert selector.pending == 0
