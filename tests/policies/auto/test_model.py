"""The compiled Auto against the model as its page describes it."""

import random

import numpy as np
import pytest
from auto_model import Model

from opselect import Selector

# The chance of a success, its size and the cost, for operator i of K at step t.
WORLDS = {
    "sparse": lambda g, i, K, t: (0.05 + 0.1 * i / K, 1, 1),
    "dense": lambda g, i, K, t: (1, i + g.uniform(1, 3), 1),
    "changing": lambda g, i, K, t: (0.8 if i == t // 70 % K else 0.15, g.uniform(5, 9), 1),
    "shrinking": lambda g, i, K, t: (0.9 * 0.995**t, (i + 1) * g.random() * 0.9**t, 1),
    "heavy tails": lambda g, i, K, t: (0.6, (i + 1) * g.lognormvariate(0, 2.5), 1),
    "unequal costs": lambda g, i, K, t: (0.4, g.expovariate(1), (1 + 9 * i) * g.uniform(2, 5)),
}


def teach(selector, model, world, generator, choice, t):
    """Give both the same outcome of a `Choice`, or of the operator with that index."""
    observed = isinstance(choice, int)
    i = choice if observed else choice.index
    chance, size, cost = WORLDS[world](generator, i, model.K, t)
    reward = size * (generator.random() < chance)
    if observed:
        selector.observe(str(i), reward, cost)
    else:
        selector.update(choice, reward, cost)
    model.observe(i, reward, cost)


def assert_allowed_by_the_rule(model, pick, waiting):
    """The pick at its luckiest must reach every other operator at its unluckiest."""
    bar = max(model.score(i, -1, waiting[i]) for i in range(model.K))
    assert model.score(pick, 1, waiting[pick]) >= bar * (1 - 1e-9)


@pytest.mark.parametrize("K", [2, 5, 15])
@pytest.mark.parametrize("world", WORLDS)
def test_values_and_uncertainties_are_the_models(world, K):
    selector, model, generator = Selector(K, seed=1), Model(K), random.Random(K)
    for t in range(300):
        # The cube leaves some operators idle for long.
        teach(
            selector, model, world, generator, t if t < K else int(K * generator.random() ** 3), t
        )
        if t % 100 == 99:
            for i, row in enumerate(selector.summary().rows()):
                expected = pytest.approx(model.summary(i), rel=1e-8, abs=0)
                assert [row["value"], row["uncertainty"]] == expected


@pytest.mark.parametrize("K", [2, 5, 15])
@pytest.mark.parametrize("world", WORLDS)
def test_picks_follow_the_choice_rule_with_choices_pending(world, K):
    selector, model, generator = Selector(K, seed=1), Model(K), random.Random(K)
    pending, picks = [], []
    for t in range(120):
        waiting = [sum(choice.index == i for choice in pending) for i in range(K)]
        pending.append(selector.select())
        picks.append(pending[-1].index)
        if t >= K:
            assert_allowed_by_the_rule(model, picks[-1], waiting)
        if len(pending) > 3:
            choice = pending.pop(generator.randrange(len(pending)))
            teach(selector, model, world, generator, choice, t)
    assert sorted(picks[:K]) == list(range(K))


@pytest.mark.parametrize("world", WORLDS)
def test_each_operator_is_picked_as_often_as_the_rule_says(world):
    selector, model, generator = Selector(5, seed=1), Model(5), random.Random(3)
    draws = np.random.default_rng(0).integers(21, size=(4000, 5))
    for t in range(100):
        teach(selector, model, world, generator, selector.select(), t)
        if t % 10 == 9:
            grid = (np.arange(21) - 10) / 10.5
            scores = np.array([[model.score(i, epsilon) for i in range(5)] for epsilon in grid])
            winners = scores[draws, range(5)].argmax(axis=1)
            shares = np.bincount(winners, minlength=5) / len(winners)
            assert list(selector.probabilities().values()) == pytest.approx(shares, abs=0.05)
