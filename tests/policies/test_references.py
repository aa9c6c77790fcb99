"""Whole runs against naive transcriptions of the papers, which work from the full history."""

import math
import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import rel_entr

from opselect import (
    EXP3IX,
    EXP3S,
    FRRMAB,
    UCB1,
    AlphaUCB,
    DiscountedUCB,
    GLRklUCB,
    Selector,
    SlidingWindowUCB,
)

UNIT = (0, 1)
quick = settings(max_examples=20)
runs = given(size=st.integers(2, 5), seed=st.integers(0, 10_000))


def steps(policy, size, seed, length=80):
    """Each step's probabilities and history so far, on rewards that change half-way."""
    selector, draw, history = Selector(size, policy, seed=seed), random.Random(seed).random, []
    for step in range(length):
        yield list(selector.probabilities().values()), history
        choice = selector.select()
        good = choice.index == (step > length / 2)
        reward = (0.9 + 0.1 * draw()) * (draw() < (0.95 if good else 0.1))
        selector.update(choice, reward)
        history.append((choice.index, reward))


def own(history, size):
    return [[reward for index, reward in history if index == i] for i in range(size)]


def assert_maximises(probabilities, indices):
    assert all(x >= max(indices) - 1e-6 for p, x in zip(probabilities, indices, strict=True) if p)


def bounds(history, size, radius, scale=1):
    return [
        scale * sum(mine) / len(mine) + math.sqrt(radius / len(mine)) if mine else math.inf
        for mine in own(history, size)
    ]


def ln(x):
    return math.log(max(x, 1))


@quick
@runs
def test_ucb1(size, seed):
    for odds, history in steps(UCB1(scale=1.5), size, seed):
        assert_maximises(odds, bounds(history, size, 2 * ln(len(history)), 1.5))


@quick
@runs
def test_alpha_ucb(size, seed):
    for odds, history in steps(AlphaUCB(bounds=UNIT), size, seed):
        assert_maximises(odds, bounds(history, size, 0.0016 * ln(1 + len(history))))


@quick
@runs
def test_sliding_window_ucb(size, seed):
    for odds, history in steps(SlidingWindowUCB(17, bounds=UNIT), size, seed):
        assert_maximises(odds, bounds(history[-17:], size, 0.6 * ln(min(len(history), 17))))


@quick
@runs
def test_discounted_ucb(size, seed):
    for odds, history in steps(DiscountedUCB(0.9, bounds=UNIT), size, seed):
        aged = list(enumerate(reversed(history)))
        counts = [sum(0.9**age for age, (j, _) in aged if j == i) for i in range(size)]
        sums = [sum(0.9**age * r for age, (j, r) in aged if j == i) for i in range(size)]
        indices = [
            total / n + 2 * math.sqrt(0.6 * ln(sum(counts)) / n) if n else math.inf
            for total, n in zip(sums, counts, strict=True)
        ]
        assert_maximises(odds, indices)


@quick
@runs
@pytest.mark.parametrize("decay", [1, 0.5])
def test_frrmab(decay, size, seed):
    for odds, history in steps(FRRMAB(0.8, 13, decay), size, seed):
        if all(own(history, size)):
            sums = [sum(mine) for mine in own(history[-13:], size)]
            decayed = [decay ** sum(other > total for other in sums) * total for total in sums]
            bonuses = bounds(history[-13:], size, 2 * ln(len(history[-13:])), scale=0)
            shares = [x / (sum(decayed) or 1) for x in decayed]
            assert_maximises(odds, [q + 0.8 * b for q, b in zip(shares, bonuses, strict=True)])


@quick
@runs
def test_exp3s(size, seed):
    weights, expected = [1.0] * size, None
    for odds, history in steps(EXP3S(0.3, 0.01, UNIT), size, seed):
        if history:
            (played, reward), total = history[-1], sum(weights)
            weights[played] *= math.exp(0.3 * reward / expected[played] / size)
            weights = [weight + math.e * 0.01 * total / size for weight in weights]
        expected = [0.7 * weight / sum(weights) + 0.3 / size for weight in weights]
        assert odds == pytest.approx(expected)


@quick
@runs
def test_exp3ix(size, seed):
    losses, expected, eta = [0.0] * size, None, None
    for odds, history in steps(EXP3IX(bounds=UNIT), size, seed):
        if history:
            played, reward = history[-1]
            losses[played] += (1 - reward) / (expected[played] + eta / 2)
        eta = math.sqrt(math.log(size) / (size * (len(history) + 1)))
        weights = [math.exp(-eta * loss) for loss in losses]
        expected = [weight / sum(weights) for weight in weights]
        assert odds == pytest.approx(expected)


def kl(x, y):
    x, y = (min(max(z, 1e-10), 1 - 1e-10) for z in (x, y))
    return rel_entr(x, y) + rel_entr(1 - x, 1 - y)


def kl_index(mine, u):
    if not mine:
        return math.inf
    mean = low = sum(mine) / len(mine)
    for power in range(1, 25):
        trial = low + (1 - mean) / 2**power
        if len(mine) * kl(mean, trial) <= ln(u) + 3 * ln(ln(u)):
            low = trial
    return low


def has_changed(mine, delta):
    n, mean = len(mine), sum(mine) / len(mine)
    return any(
        s * kl(sum(mine[:s]) / s, mean) + (n - s) * kl(sum(mine[s:]) / (n - s), mean)
        >= math.log(3 * n**1.5 / delta)
        for s in range(1, n)
    )


@pytest.mark.parametrize("restart", ["global", "local"])
def test_glr_klucb(restart):
    restarts = 0
    policy = GLRklUCB(alpha=0.2, delta=0.9, restart=restart, stride=1, bounds=UNIT)
    for seed in range(10):
        size = 2 + seed % 3
        since = [0] * size
        # A short run, since the reference tries all split points and the rule only 32.
        for odds, history in steps(policy, size, seed, length=50):
            now = len(history)
            if history and has_changed(own(history[since[i := history[-1][0]] :], size)[i], 0.9):
                since = [now if restart == "global" or j == i else since[j] for j in range(size)]
                restarts += 1
            turn = (now - max(since)) % math.ceil(size / 0.2)
            if turn < size:
                assert odds[turn] == 1
            else:
                recent = [own(history[start:], size)[j] for j, start in enumerate(since)]
                assert_maximises(odds, [*map(kl_index, recent, (now - s for s in since))])
    assert restarts >= 5
