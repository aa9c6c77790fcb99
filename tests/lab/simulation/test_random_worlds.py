"""The generator of worlds, and the accidents that it uses."""

import numpy as np
import pytest

from opselect import AdaptivePursuit, EqualBudget, Fixed, Selector, Uniform, lab
from opselect.lab.simulation.random_worlds import ACCIDENTS, CHANGES

WORLDS = [lab.RandomWorld(seed) for seed in range(400)]
SHORT = [world for world in WORLDS if world.budget / world.costs.min() < 3000]


def test_a_seed_gives_one_world():
    assert repr(lab.RandomWorld(7)) == repr(WORLDS[7]) != repr(WORLDS[8])


def test_the_worlds_cover_what_they_claim():
    sizes = [world.operators for world in WORLDS]
    fewest = np.array([world.budget / world.costs.mean() for world in WORLDS])
    most = np.array([world.budget * (1 / world.costs).mean() for world in WORLDS])
    assert (min(sizes), max(sizes) // 10) in [(2, 9), (2, 10)]
    assert [fewest.min(), most.max()] == pytest.approx([50, 100_000])
    assert {world.change for world in WORLDS} == set(CHANGES)
    assert {world.accident for world in WORLDS} == {*ACCIDENTS, None}
    assert max(np.ptp(np.log10(world.costs)) for world in WORLDS) > 2.5
    assert sum(not world.rates.any(0).all() for world in WORLDS) > 80
    assert min(sum(w.batch > 1 for w in WORLDS), sum(w.in_flight > 1 for w in WORLDS)) > 30
    times = [accident.time / world.budget for world in WORLDS for accident in world.accidents]
    assert min(times) == 0 < 0.8 < max(times)


def test_the_simulator_plays_each_world_as_a_selector_does():
    for world in SHORT:
        result = lab.simulate(AdaptivePursuit(), world, runs=2)
        selector = Selector(world.operators, AdaptivePursuit(), seed=result.seeds[1])
        assert world(selector, result.seeds[1]) == result.total_reward[1]


def test_accidents_mislead_the_policy_and_leave_score_and_budget_alone():
    accidents = [lab.Accident(4, 0, reward=1e9), lab.Accident(0, 0, cost=1000), lab.Accident(0, 1)]
    scenario = lab.TableScenario([1, 5], costs=2, lengths=10, accidents=accidents)
    selector = Selector(2, Fixed([1, 0]), record=True)
    assert scenario(selector, 0) == 5
    assert selector.history["reward"].tolist() == [1, 1, 1e9, 1, 1]
    assert selector.history["cost"].tolist() == [1000, 2, 2, 2, 2]
    with pytest.raises(ValueError, match="index from 0 to 1"):
        lab.TableScenario([1, 5], accidents=[lab.Accident(0, 2)])


def test_a_coarse_clock_reports_whole_ticks():
    selector = Selector(1, record=True)
    lab.TableScenario(costs=2, lengths=12, tick=5)(selector, 0)
    assert selector.history["cost"].tolist() == [0, 0, 5, 0, 5, 0]


def test_the_baselines_earn_their_expected_totals():
    scenario = lab.TableScenario([1, 3, 40], costs=[1, 2, 10], lengths=30_000)
    assert scenario.equal_budget_total == pytest.approx(10_000 * (1 + 1.5 + 4))
    for policy, total in (
        (EqualBudget(), scenario.equal_budget_total),
        (Uniform(), scenario.uniform_total),
    ):
        assert lab.simulate(policy, scenario, 5).total_reward.mean() == pytest.approx(total, 0.01)
