import itertools
import math
import random
from functools import partial

import pytest
from tally import stopping_after

from opselect import AdaptivePursuit, lab

tune = partial(lab.tune, workers=1, runs=10)
GRID = {"alpha": [0.2, 0.5, 0.8], "beta": [0.3, 0.6]}


def bowl(selector, seed, scale=1):
    """Best at alpha = 0.5, whatever beta is."""
    alpha = getattr(selector.policy, "alpha", 1)
    return scale * (abs(alpha - 0.5) + random.Random(f"{seed} {alpha}").gauss(0, 0.05))


def test_the_planted_optimum_and_the_idle_parameter(tmp_path):
    result = tune(bowl, 3, AdaptivePursuit(p_min=0.1), GRID, out=tmp_path)
    assert result.analysis.setting == {"alpha": 0.5, "beta": "any"}
    assert (result.policy.alpha, result.policy.p_min) == (0.5, 0.1)
    assert result.differences["uniform"].verdict == "better"
    stored = lab.load(tmp_path)
    assert (repr(stored), stored.best, stored.policy) == (repr(result), result.best, result.policy)


def test_the_winners_score_comes_from_seeds_that_did_not_choose_it():
    result = tune(lambda _, seed: seed, 3, "ap", GRID)
    assert not set(result.scores["tuned"]) & set(result.grid_scores.ravel())
    assert result.score == result.scores["tuned"].mean()


def test_a_larger_grid_reuses_the_smaller_one(tmp_path):
    tune(bowl, 3, AdaptivePursuit, GRID, out=tmp_path, version=1)
    larger = {"beta": [0.3, 0.6, 0.9], "alpha": [0.2, 0.5, 0.8]}
    result = tune(bowl, 3, AdaptivePursuit, larger, out=tmp_path, version=1)
    assert result.reused == 60 + 30
    assert result.grid_scores.tolist() == tune(bowl, 3, "ap", larger).grid_scores.tolist()


def test_instances_count_alike_whatever_their_scale_and_goal():
    instances = {"a": 1e9, "b": lab.Case(-1, goal="max"), "c": lab.Case(-1e-9, goal="max")}
    assert tune(bowl, 3, "ap", GRID, instances=instances).best["alpha"] == 0.5


def test_infinite_scores_are_ranked():
    def search(selector, seed):
        return math.inf if getattr(selector.policy, "alpha", 0) == 0.2 else bowl(selector, seed)

    assert tune(search, 3, "ap", GRID).analysis.effects["alpha"].as_good == (0.5,)


def test_a_setting_that_fails_more_often_does_not_win_by_narrow_margins():
    def search(selector, seed):
        risky = getattr(selector.policy, "alpha", 0) == 0.2
        return math.inf if risky and seed % 5 == 0 else seed - 0.001 * risky

    assert tune(search, 3, "ap", {"alpha": [0.2, 0.5]}, runs=20).best == {"alpha": 0.5}


@pytest.mark.parametrize(
    ("calls", "words"),
    [(20, "3 of 4 rounds"), (24, "seeds are unfinished: 0 of 4"), (31, "On 2 fresh seeds")],
)
def test_an_unfinished_study_loads(tmp_path, calls, words):
    with pytest.raises(lab.SearchError):
        tune(stopping_after(calls, bowl), 3, "ap", GRID, runs=4, out=tmp_path)
    result = lab.load(tmp_path)
    assert result.best["alpha"] == 0.5
    assert words in str(result)
    assert words in result.page().verdict


@pytest.mark.parametrize(
    ("grid", "message"),
    [
        ({"alpha": range(10**9), "beta": range(1000)}, "1,000,000,000,000 settings"),
        ({"alpha": itertools.count()}, "the limit is"),
        ({"alhpa": [0.1]}, "did you mean 'alpha'"),
        ({"alpha": []}, "empty"),
        ({"alpha": 0.3}, "list of values"),
        ({"alpha": [0.3, 0.3]}, "twice"),
        ({"alpha": [7]}, "alpha must be"),
        ({"p_min": [0.1, 0.9]}, "p_min=0.9"),
        ({}, "grid must map"),
    ],
)
def test_bad_grids(grid, message):
    with pytest.raises(ValueError, match=message):
        tune(bowl, 3, "ap", grid)
