"""Defaults under batches, plateaus, rare rewards and widely unequal costs."""

import random
from collections import Counter

import numpy as np
import pytest

import opselect
from opselect import Selector

ADAPTIVE = [
    name
    for name in opselect.policies.__all__
    if name not in ("Auto", "EqualBudget", "Fixed", "Uniform")
]
every = pytest.mark.parametrize("name", ADAPTIVE)


def make(name, size, seed=0):
    return Selector(size, getattr(opselect, name)(), seed=seed)


def shares(selector, chances, steps, costs=None, seed=0):
    draw, picks = random.Random(seed).random, []
    for _ in range(steps):
        choice = selector.select()
        gain = float(draw() < chances[choice.index])
        selector.update(choice, gain, costs[choice.index] if costs else 1.0, fitness=-gain)
        picks.append(choice.index)
    return np.bincount(picks, minlength=len(chances)) / steps


@every
def test_a_few_failures_do_not_rule_out_a_far_cheaper_operator(name):
    for seed in range(4):
        assert shares(make(name, 2, seed), [0.8, 0.1], 2000, [100, 1], seed)[1] > 0.52


@every
def test_an_operator_that_is_always_discarded_does_not_take_over_a_plateau(name):
    selector = make(name, 4)
    for _ in range(3000):
        choice = selector.select()
        if choice.index:
            selector.update(choice, 0.0, fitness=0.0)
        else:
            selector.discard(choice)
    assert selector.summary().rows()[0]["discards"] < 0.35 * 3000


@every
def test_no_operator_is_favoured_within_one_run_of_zeros(name):
    assert shares(make(name, 5), [0] * 5, 5000).min() > 0.15


@pytest.mark.parametrize("name", ["SlidingWindowUCB", "FRRMAB", "f_auc"])
def test_a_batch_does_not_go_to_the_worst_once_the_window_holds_no_reward(name):
    selector = make(name, 2)
    selector.observe(0, 0.0, fitness=0.0)
    for step in range(300):
        selector.observe(1, step < 20, fitness=0.0)
    assert 15 <= sum(choice.index for choice in selector.select_many(50)) <= 35


def test_ranks_do_not_give_one_operator_a_batch_that_is_longer_than_their_window():
    selector = make("f_auc", 4)
    shares(selector, [0, 0, 1, 0], 300)
    counts = Counter(choice.index for choice in selector.select_many(200))
    assert counts[2] > 100
    assert min(counts[index] for index in range(4)) >= 10


def test_the_dynamic_bandit_notices_when_rare_rewards_stop():
    selector = make("DMAB", 2)
    for step in range(2000):
        selector.observe(0, step % 20 == 0)
        selector.observe(1, 0.0)
    assert selector.probabilities()["0"] == 1
    assert shares(selector, [0, 0.05], 1000)[1] > 0.6
