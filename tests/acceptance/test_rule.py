"""`Acceptance`, against its equations and on walks whose right end is known."""

import copy
import json
import math
import pickle
import random
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from opselect import Acceptance, Selector

FIXTURES = Path(__file__).parents[1] / "fixtures" / "acceptance-v1"
INF = math.inf


def settled(gain=2.0, progress=0.5, **options):
    """It has had one gain, and then ties for just longer than its patience."""
    acceptance = Acceptance(**options)
    acceptance.accept(0, -gain, progress)
    for _ in range(120):
        acceptance.accept(0, 0, progress)
    return acceptance


def walk(acceptance, objective=lambda x: x, steps=3000, first=0, last=None):
    """A ridge of height 4 lies between 0 and a deeper valley. Returns the height at each step."""
    heights, place, course = [0, 2, 4, 2, -3, 1, 9], 0, []
    generator = random.Random(first)
    for step in range(first, last or steps):
        child = min(max(place + generator.choice([-1, 1]), 0), 6)
        if acceptance.accept(objective(heights[place]), objective(heights[child]), step / steps):
            place = child
        course.append(heights[place])
    return course


@pytest.mark.parametrize(("heat", "loss"), [(1, 1.0), (1, 3.0), (2, 3.0)])
def test_a_loss_is_accepted_with_the_chance_of_the_equations(heat, loss):
    """Halfway, the temperature is 4 × heat × 0.5² × the gain of 2."""
    taken = sum(settled(seed=seed, heat=heat).accept(0, loss, 0.5) for seed in range(1500))
    assert stats.binomtest(taken, 1500, math.exp(-loss / (2 * heat))).pvalue > 0.001


def test_it_never_climbs_past_its_bound():
    """That is 8 × 0.5 × 2 above the record."""
    acceptance = settled(seed=1)
    assert sum(acceptance.accept(0, 1, 0.5) for _ in range(300)) == 7


def test_it_descends_while_records_come():
    acceptance = Acceptance(seed=1)
    for _ in range(20):
        assert acceptance.accept(0, -1, 0.1)
        assert not any(acceptance.accept(0, 1e-3, 0.1) for _ in range(119))


@given(st.floats(0, 1), st.floats(1e-6, 1e6), st.integers(0, 99))
@settings(derandomize=True, max_examples=50)
def test_gains_and_ties_are_always_accepted_and_no_loss_at_the_end(progress, size, seed):
    acceptance = settled(size, progress, seed=seed)
    assert acceptance.accept(5, 5, progress)
    assert not acceptance.accept(0, size / 1000, 1.0)
    assert not acceptance.accept(0, size / 1000, 1.01)
    assert acceptance.accept(0, -size, progress)


def test_from_a_local_optimum_it_crosses_the_ridge_and_ends_in_a_valley():
    for seed in range(40):
        course = walk(Acceptance(seed=seed))
        assert -3 in course
        assert set(course[-30:]) in ({0}, {-3})
    assert set(walk(Acceptance(heat=0))) == {0}


@pytest.mark.parametrize(
    ("objective", "goal"),
    [
        (lambda x: x * 2.0**-900, "min"),
        (lambda x: x * 2.0**900, "min"),
        (lambda x: 1e6 - x, "max"),
        (lambda x: 10**20 + x, "min"),
        (lambda x: np.uint8(x + 3), "min"),
        (lambda x: (0, x), "min"),
        (lambda x: (x, 7), "min"),
    ],
)
def test_scale_offset_goal_and_constant_entries_change_nothing(objective, goal):
    assert walk(Acceptance(goal=goal, seed=3), objective) == walk(Acceptance(seed=3))


@pytest.mark.parametrize("gain", [1.0, 1e-9])
def test_a_search_that_stands_still_is_heated_until_it_moves(gain):
    acceptance = settled(gain, 0.0, seed=1)
    first = next(step for step in range(10_000) if acceptance.accept(0, 100, step / 10_000))
    assert 1200 < first < 2500  # In 0.24 of the budget, the size is reheated to the usual change.


def test_a_penalty_that_was_removed_is_soon_forgotten():
    acceptance = Acceptance(seed=1)
    for gain in [1e9] * 50 + [1.0] * 30:
        acceptance.accept(0, -gain, 0.1)
    assert not any(acceptance.accept(0, 1e9, 0.1) for _ in range(500))
    assert any(acceptance.accept(0, 1, 0.1) for _ in range(20))


def test_the_rounding_of_a_delta_is_a_tie_and_does_not_cool():
    acceptance = settled(seed=1)
    for _ in range(100):
        assert not any(acceptance.accept(0, 50, 0.5) for _ in range(9))
        assert acceptance.accept(0, random.choice([-1e-14, 1e-14]), 0.5)
    assert any(acceptance.accept(0, 1, 0.5) for _ in range(20))


def test_an_earlier_entry_is_a_constraint_while_later_ones_gain():
    acceptance = Acceptance(seed=1)
    acceptance.accept((1, 9), (0, 9), 0.0)
    acceptance.accept((0, 9), (0, 8), 0.0)
    assert not any(acceptance.accept((0, 8), (1, 0), 0.01) for _ in range(500))
    assert any(acceptance.accept((0, 8), (1, 0), 0.2) for _ in range(50))  # It has stood still.


@pytest.mark.parametrize("goal", ["min", "max"])
@pytest.mark.parametrize("failed", [INF, -INF, math.nan])
def test_infeasible_is_the_worst(goal, failed):
    acceptance = Acceptance(goal=goal, heat=1e300)
    assert not any(acceptance.accept(1, failed, 0) for _ in range(300))
    assert acceptance.accept(failed, 1, 0)
    assert acceptance(INF, failed, 0)


@pytest.mark.parametrize("progress", [-0.1, 50, math.nan])
def test_a_progress_that_is_no_part_of_the_budget_is_refused(progress):
    acceptance = settled(seed=1)
    saved = acceptance.to_json()
    with pytest.raises(ValueError, match="from 0 to 1"):
        acceptance.accept(1, 0, progress)
    assert acceptance.to_json() == saved


@pytest.mark.parametrize(
    "options", [{"goal": "least"}, {"heat": -1}, {"heat": None}, {"heat": math.nan}]
)
def test_bad_settings_are_refused(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        Acceptance(**options)


def by_json(acceptance):
    return Acceptance.from_json(acceptance.to_json())


@pytest.mark.parametrize("copied", [by_json, copy.copy, lambda it: pickle.loads(pickle.dumps(it))])
def test_a_copy_goes_on_as_the_original(copied):
    original = Acceptance(goal="max", heat=1.5)
    walk(original, last=500)
    assert walk(copied(original), first=500) == walk(original, first=500)


def test_reset_and_reseed_make_it_new():
    walk(used := Acceptance(seed=1))
    used.reset()
    used.reseed(2)
    assert walk(used) == walk(Acceptance(seed=2)) != walk(Acceptance(seed=1))


def test_what_was_saved_in_version_1_opens():
    text = (FIXTURES / "walked.json").read_text()
    for loaded in (
        Acceptance.from_json(text),
        pickle.loads((FIXTURES / "walked.pickle").read_bytes()),
    ):
        assert (loaded.goal, loaded.heat) == ("max", 1.5)
        assert json.loads(loaded.to_json())["acceptance"] == json.loads(text)["acceptance"]


def test_damaged_foreign_and_later_json_is_refused():
    text = settled().to_json()
    for wrong, message in [
        (text.replace('"heat": 1.0', '"heat": 2.0'), "acceptance is damaged"),
        (text[:-9], "acceptance is damaged"),
        (Selector(2).to_json(), "not a saved acceptance"),
        (text.replace('"version": 1', '"version": 2'), "upgrade opselect"),
    ]:
        with pytest.raises(ValueError, match=message):
            Acceptance.from_json(wrong)


def test_a_selector_gives_its_goal_its_seed_and_its_plans_heat():
    plan = json.loads((FIXTURES.parent / "plan-v1.json").read_text())
    plan |= {"odds": {"a": 1}, "values": {}, "heat": 0.5}
    selector = Selector(["a"], goal="max", seed=4, prior=plan)
    expected = Acceptance(goal="max", seed=4, heat=0.5).to_json()
    assert selector.acceptance().to_json() == expected
    assert Selector.from_json(selector.to_json(), ["a"]).acceptance().to_json() == expected
    with pytest.raises(ValueError, match="give the goal in one place"):
        selector.acceptance(goal="min")
