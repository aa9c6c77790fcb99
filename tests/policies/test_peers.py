"""The rules that river or alns also has, on one sequence of rewards."""

import random

import numpy as np
import pytest

from opselect import (
    EXP3S,
    UCB1,
    AlphaUCB,
    DynamicThompson,
    EpsilonGreedy,
    PageHinkley,
    ProbabilityMatching,
    SegmentedRoulette,
    Selector,
)

river = pytest.importorskip("river")
bandit = pytest.importorskip("river.bandit")
drift = pytest.importorskip("river.drift")
select = pytest.importorskip("alns.select")

ARMS = [0, 1, 2, 3]
SCORES = [1.0, 0.6, 0.3, 0.05]


def odds(selector):
    return list(selector.probabilities().values())


def follow(policy, peer):
    """Each of our choices, before both learn its reward."""
    selector, draw = Selector(4, policy, seed=0), random.Random(0).random
    for _ in range(500):
        before, choice = odds(selector), selector.select()
        yield before, choice.index
        reward = draw() * (choice.index + 4) / 7
        selector.update(choice, reward)
        peer.update(choice.index, reward)


def test_ucb1_is_rivers_ucb():
    peer = bandit.UCB(delta=1 / 3, seed=0)
    for ours, _ in follow(UCB1(scale=3), peer):
        assert ours[peer.pull(ARMS)] > 0


def test_epsilon_greedy_favours_what_rivers_does():
    peer = bandit.EpsilonGreedy(epsilon=0, seed=0)
    for step, (ours, _) in enumerate(follow(EpsilonGreedy(0.4, initial=0), peer)):
        assert ours[peer.pull(ARMS)] == pytest.approx(0.7 if step else 0.25)


def test_exp3s_that_shares_nothing_is_rivers_exp3():
    peer = bandit.Exp3(gamma=0.2, seed=0)
    for ours, _ in follow(EXP3S(0.2, alpha=0, bounds=(0, 1)), peer):
        peer.pull(ARMS)
        assert ours == pytest.approx(list(peer._probabilities.values()))


def test_thompson_that_never_forgets_is_rivers():
    peer = bandit.ThompsonSampling(river.proba.Beta(), seed=0)
    selector, draw = Selector(4, DynamicThompson(1e9, bounds=(0, 1)), seed=0), random.Random(0)
    for arm in ARMS * 8:
        reward = draw.random() < 0.5
        selector.observe(arm, reward)
        peer.update(arm, reward)
    pulls = [peer.pull(ARMS) for _ in range(4000)]
    assert odds(selector) == pytest.approx([pulls.count(arm) / 4000 for arm in ARMS], abs=0.04)


def test_page_hinkley_is_rivers():
    peer = drift.PageHinkley(min_instances=1, delta=0.15, threshold=5, alpha=1, mode="down")
    ours, draw, alarms = PageHinkley(threshold=5, delta=0.15), random.Random(0).gauss, 0
    for step in range(2000):
        x = draw(step // 100 % 3, 1)
        peer.update(x)
        assert ours.update(x) == peer.drift_detected
        alarms += peer.drift_detected
    assert alarms > 5


def test_matching_with_no_floor_is_the_roulette_wheel_of_alns():
    peer, draw = select.RouletteWheel(SCORES, 0.8, 4, 1), random.Random(0).randrange
    selector = Selector(4, ProbabilityMatching(p_min=0, alpha=0.2, initial=1), seed=0)
    for _ in range(300):
        choice, outcome = selector.select(), draw(4)
        selector.update(choice, SCORES[outcome])
        peer.update(None, choice.index, 0, outcome)
        assert odds(selector) == pytest.approx(peer.destroy_weights / peer.destroy_weights.sum())


def test_the_segmented_wheel_is_that_of_alns_at_one_use_a_segment():
    # alns does not divide by the uses.
    peer, generator = select.SegmentedRouletteWheel(SCORES, 0.9, 4, 4, 1), np.random.default_rng(0)
    selector = Selector(4, SegmentedRoulette(segment=4, initial=1), seed=0)
    for _ in range(50):
        for arm in ARMS:
            outcome = generator.integers(4)
            selector.observe(arm, SCORES[outcome])
            peer.update(None, arm, 0, outcome)
            peer(generator, None, None)
        assert odds(selector) == pytest.approx(peer.destroy_weights / peer.destroy_weights.sum())


def test_alpha_ucb_is_that_of_alns_given_its_counts():
    # alns divides by n + 1. So ours gets one more reward for each operator, at its mean, and an α
    # that makes up for those four steps in ln(1 + t).
    generator = np.random.default_rng(0)
    favourites = set()
    for _ in range(40):
        history = [(arm, generator.integers(4)) for arm in [*ARMS, *generator.integers(4, size=20)]]
        peer = select.AlphaUCB(SCORES, 0.5, 4, 1)
        selector = Selector(4, AlphaUCB(0.5 * np.log(25) / np.log(29), (0, 1)), seed=0)
        for arm, outcome in history:
            peer.update(None, arm, 0, outcome)
            selector.observe(int(arm), SCORES[outcome])
        for arm in ARMS:
            selector.observe(arm, np.mean([SCORES[o] for a, o in history if a == arm]))
        favourites.add(favourite := peer(generator, None, None)[0])
        assert odds(selector)[favourite] > 0
    assert len(favourites) == 4
