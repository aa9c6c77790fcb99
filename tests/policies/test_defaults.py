"""What every rule and recipe promises with no arguments, and what it refuses."""

import math
import random

import numpy as np
import pytest

import opselect
from opselect import Selector
from opselect.storage.specs import parse_policy

MAKERS = [
    getattr(opselect, name)
    for name in opselect.policies.__all__
    if name not in ("Auto", "EqualBudget", "Fixed", "Uniform")
]
every = pytest.mark.parametrize("make", MAKERS, ids=lambda make: make.__name__)


def share_of_last(make, size, reward, runs=8):
    total = 0
    for seed in range(runs):
        selector, generator = Selector(size, make(), seed=seed), random.Random(seed)
        for _ in range(2000):
            choice = selector.select()
            gain = reward(generator, choice.index == size - 1)
            selector.update(choice, gain, fitness=-gain)
            total += choice.index == size - 1
    return total / (2000 * runs)


@every
@pytest.mark.parametrize(
    ("size", "reward"),
    [
        (5, lambda g, best: (g.random() < (0.05 if best else 0.01)) * 1e-9),
        (5, lambda g, best: (g.random() < (0.5 if best else 0.1)) * g.expovariate(1e-9)),
        (2, lambda g, best: (g.random() < (0.15 if best else 0.03)) * g.random()),
        (20, lambda g, best: (g.random() < (0.3 if best else 0.03)) * g.random()),
    ],
    ids=["sparse", "noisy", "two", "twenty"],
)
def test_defaults_clearly_beat_uniform_choice(make, size, reward):
    assert share_of_last(make, size, reward) > 1 / size + 0.15


@every
def test_the_best_of_the_rest_is_favoured_when_the_best_is_hidden_now_and_then(make):
    selector, draw, picks = Selector(5, make(), seed=0), random.Random(0).random, []
    for step in range(6000):
        choice = selector.select(None if step % 4 else [0, 1, 2, 3])
        gain = (0.1, 0.1, 0.6, 0.1, 1.0)[choice.index] * (0.9 + 0.1 * draw())
        selector.update(choice, gain, fitness=-gain)
        picks.append(choice.index)
    hidden = picks[2000::4]
    assert hidden.count(2) > 0.4 * len(hidden)


@every
def test_a_long_plateau_leaves_no_subnormal_number(make):
    selector = Selector(2, make(), seed=0)
    for step in range(60_000):
        selector.update(selector.select(), step < 100, fitness=0.0)

    def numbers(tree):
        return np.hstack([numbers(x) if isinstance(x, dict) else x for x in tree.values()])

    sizes = np.abs(numbers(selector._kernel.state.snapshot()))
    assert not ((sizes > 0) & (sizes < np.finfo(float).tiny)).any()


@every
def test_asking_for_probabilities_changes_nothing_that_is_saved(make):
    selector = Selector(3, make(), seed=0)
    for step in range(20):
        selector.update(selector.select(), step % 3, fitness=-step)
    before = selector.to_json()
    selector.probabilities()
    assert selector.to_json() == before


@every
def test_the_repr_rebuilds_it(make):
    assert parse_policy(repr(make())) == parse_policy(make.__name__) == make()


BAD = {
    "ProbabilityMatching": {"p_min": -0.1, "alpha": 0, "initial": math.inf},
    "AdaptivePursuit": {"p_min": 1.1, "alpha": 1.1, "beta": 0},
    "UCB1": {"scale": 0, "scaling": "linear"},
    "DMAB": {"scale": -1, "threshold": 0, "delta": -1},
    "PageHinkley": {"threshold": 0, "delta": math.nan},
    "FRRMAB": {"exploration": -1, "window": 0, "decay": 0},
    "SlidingWindowUCB": {"window": 1.5, "xi": -1, "bounds": (1, 1)},
    "DiscountedUCB": {"gamma": 1.1, "xi": math.nan, "bounds": (0, math.inf)},
    "DynamicThompson": {"memory": 0, "prior": 0, "bounds": 1},
    "EXP3S": {"gamma": 0, "alpha": -1, "bounds": (0, 1, 2)},
    "EXP3IX": {"eta": 0, "bounds": "01"},
    "GLRklUCB": {"alpha": 0, "delta": 0, "restart": "all", "stride": 0, "bounds": (-1, 1)},
    "SegmentedRoulette": {"segment": 0, "reaction": 2, "initial": 0},
    "AlphaUCB": {"alpha": -1, "bounds": (1, 0)},
    "EpsilonGreedy": {"epsilon": 1.5, "schedule": "log", "beta": 0, "initial": -1},
}


@pytest.mark.parametrize(("name", "parameter"), [(name, p) for name in BAD for p in BAD[name]])
def test_a_bad_parameter_is_named(name, parameter):
    with pytest.raises(ValueError, match=f"{name}: {parameter} must be"):
        getattr(opselect, name)(**{parameter: BAD[name][parameter]})


@pytest.mark.parametrize(
    "policy",
    [opselect.AdaptivePursuit(p_min=0.3), opselect.UCB1(0.2, "affine")],
    ids=repr,
)
def test_a_parameter_must_suit_the_number_of_operators(policy):
    with pytest.raises(ValueError, match="1/K for K=4"):
        Selector(4, policy)


def test_bounds_become_a_pair_of_floats():
    assert repr(opselect.EXP3IX(bounds=np.array([0, 33]))) == "EXP3IX(eta=None, bounds=(0.0, 33.0))"
