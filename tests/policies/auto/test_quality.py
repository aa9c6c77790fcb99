"""What Auto achieves with its one setting."""

import math
import random
from statistics import fmean

import numpy as np
import pytest

from benchmarks.worlds.rewards import published_cells
from opselect import Auto, Selector, Uniform, improvement, lab
from opselect.problems.bits import OneMax


@pytest.mark.parametrize(("cell", "best"), published_cells().values(), ids=published_cells())
def test_it_comes_within_three_percent_of_the_best_published_total(cell, best):
    totals = lab.simulate(Auto(), cell, 400_000 // int(cell.budget), points=1).expected_reward
    assert totals.mean() >= 0.97 * best


@pytest.mark.long
def test_onemax_takes_at_most_a_tenth_longer_than_under_the_first_release():
    """That release took 5,163 generations, and the best schedule takes 4,985."""
    problem = OneMax(selection="plus", choice="generation")
    results = [problem.solve(Selector(problem.operators, seed=seed), seed) for seed in range(100)]
    assert all(result.reached for result in results)
    generations = [result.work / problem.offspring for result in results]
    error = np.std(generations, ddof=1) / math.sqrt(len(generations))
    assert fmean(generations) + 2 * error <= 1.1 * 5163


def test_the_summary_gives_the_recent_reward_per_cost_in_the_users_units():
    generator, selector = random.Random(1), Selector(["cheap", "dear"], seed=1)
    costs = {"cheap": 0.002, "dear": 0.01}
    truth = {"cheap": (0.3, 200), "dear": (0.6, 1500)}
    for _ in range(1000):
        for name, (chance, size) in truth.items():
            reward = size * generator.uniform(0.5, 1.5) * (generator.random() < chance)
            selector.observe(name, reward, costs[name] * generator.uniform(0.8, 1.2))
    for row in selector.summary().rows():
        value = math.prod(truth[row["name"]]) / costs[row["name"]]
        assert row["value"] == pytest.approx(value, rel=0.3)
        assert abs(row["value"] - value) < 3 * row["uncertainty"] < 1.5 * value


def descend_a_sphere(policy, seed):
    """The decimal log of the objective after a (1 + 1) descent."""
    selector = Selector({f"1e-{power}": 0.1**power for power in range(9)}, policy, seed=seed)
    point = np.ones(10)
    for direction in np.random.default_rng(seed).normal(size=(1500, 10)):
        choice = selector.select()
        child = point + choice.operator * direction
        gain = improvement(point @ point, child @ child)
        selector.update(choice, gain)
        point = child if gain else point
    return math.log10(point @ point)


def test_a_step_size_that_is_used_up_is_left_despite_its_large_old_gains():
    auto, uniform = ([descend_a_sphere(p, seed) for seed in range(32)] for p in (Auto(), Uniform()))
    assert sum(np.less(auto, uniform)) >= 28
    assert fmean(auto) < fmean(uniform) - 4


def share_of_the_only_good_pair(seed, size):
    """In the second half of a run with two selectors. Uniform choice gives it 0.04."""
    generator, destroy = random.Random(seed), Selector(5, seed=seed)
    repair = destroy.spawn(5, "repair")
    hits = []
    for _ in range(2000):
        first, second = destroy.select(), repair.select()
        hits.append((first.index, second.index) == (3, 1))
        reward = size(generator) * (hits[-1] and generator.random() < 0.3)
        destroy.update(first, reward)
        repair.update(second, reward)
    return fmean(hits[1000:])


def varied(generator):
    return generator.expovariate(1)


@pytest.mark.parametrize(("size", "least"), [(lambda generator: 1, 0.6), (varied, 0.6)])
def test_two_selectors_mostly_use_the_only_pair_that_succeeds(size, least):
    assert fmean(share_of_the_only_good_pair(seed, size) for seed in range(40)) > least


def test_two_selectors_never_use_the_only_good_pair_less_than_uniform_choice():
    assert min(share_of_the_only_good_pair(seed, varied) for seed in range(40)) > 0.04


@pytest.mark.long
def test_it_collapses_in_at_most_two_percent_of_random_worlds():
    """Those are the ones in which it earns under 0.7 times what the better baseline does."""
    ratios = []
    for world in map(lab.RandomWorld, range(2_000_000, 2_000_400)):
        value = world.rates * world.sizes / world.costs
        rate = world.rates[np.arange(len(value)), value.argmax(1)].mean()
        long_enough = rate * world.budget / world.costs[0].sum() >= 10
        if long_enough and world.budget / world.costs.min() < 20_000 and not world.tick:
            score = lab.simulate(Auto(), world, 10, points=1).expected_reward.mean()
            ratios.append(score / max(world.uniform_total, world.equal_budget_total))
    assert len(ratios) > 30
    assert np.mean(np.less(ratios, 0.7)) <= 0.02
    assert np.median(ratios) > 1.3


RATES = [0.05, 0.3, 0.05, 0.05, 0.05]


@pytest.mark.parametrize("time", [0, 1000])
@pytest.mark.parametrize("operator", [0, 1])
@pytest.mark.parametrize("accident", [{"reward": 1e9}, {"cost": 1000}])
def test_one_accident_is_soon_as_if_it_had_not_happened(time, operator, accident):
    plain, hit = (
        lab.simulate(Auto(), lab.TableScenario(rates=RATES, lengths=5000, accidents=given), 20)
        for given in ([], [lab.Accident(time, operator, **accident)])
    )
    assert hit.expected_reward.mean() > 0.9 * plain.expected_reward.mean()


def test_an_operator_that_is_always_discarded_does_not_stay_a_promise():
    generator, selector = random.Random(1), Selector(4, seed=1)
    for _ in range(5000):
        choice = selector.select()
        if choice.index:
            selector.update(choice, generator.random() < 0.1)
        else:
            selector.discard(choice)
    assert selector.summary().rows()[0]["discards"] < 5000 / 4


def test_when_gains_stop_the_expensive_operator_does_not_keep_the_budget():
    costs, selector = [100, 1, 1, 1], Selector(4, seed=1, record=True)
    for step in range(10_000):
        choice = selector.select()
        selector.update(choice, step < 1000 and choice.index == 0, costs[choice.index])
    late = selector.history["cost"][-5000:]
    assert late[late == 100].sum() / late.sum() < 0.6


def test_one_slow_call_does_not_bar_the_best_operator():
    generator, selector = random.Random(1), Selector(4, seed=1)
    selector.observe("2", 0, cost=100)
    for _ in range(20_000):
        choice = selector.select()
        size = varied(generator) * (4 if choice.index == 2 else 1)
        selector.update(choice, size * (generator.random() < 0.3))
    assert selector.summary().rows()[2]["share"] > 0.5
