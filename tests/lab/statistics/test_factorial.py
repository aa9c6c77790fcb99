import numpy as np
import pytest
from scipy import stats

from opselect.lab.statistics.factorial import analyse

GRID = {"a": [1, 2, 3], "b": ["x", "y"]}


def noise(*shape, seed=0):
    return np.random.default_rng(seed).normal(size=shape)


def test_one_parameter_is_scipys_anova():
    scores = noise(4, 20) + np.array([[0], [0.3], [0.6], [0]])
    effect = analyse({"a": range(4)}, scores).effects["a"]
    assert effect.p_value == pytest.approx(stats.f_oneway(*scores).pvalue)


def test_two_paired_values_are_scipys_paired_test():
    scores = noise(2, 20) + np.array([[0], [0.5]])
    effect = analyse({"a": range(2)}, scores, paired=True).effects["a"]
    assert effect.p_value == pytest.approx(stats.ttest_rel(*scores).pvalue)


@pytest.mark.parametrize("paired", [False, True])
def test_best_value_ties_and_any(paired):
    scores = noise(3, 2, 60) + np.array([0, 3, 3]).reshape(3, 1, 1)
    found = analyse(GRID, scores, paired=paired)
    assert found.effects["a"].as_good == (2, 3)
    assert found.setting["b"] == "any"
    assert analyse(GRID, scores, goal="min", paired=paired).effects["a"].as_good == (1,)


def test_parameters_that_act_only_together_are_not_any():
    scores = np.array([[4, 0], [0, 4]])[..., None] + np.broadcast_to(noise(30), (2, 2, 30))
    assert "any" not in analyse({"a": [0, 1], "b": [0, 1]}, scores).setting.values()


def test_pairing_sees_through_hard_and_easy_seeds():
    scores = 1000 * noise(30, seed=1) + noise(2, 30) + np.array([[0], [2]])
    assert analyse({"a": [0, 1]}, scores).setting == {"a": "any"}
    assert analyse({"a": [0, 1]}, scores, paired=True).setting == {"a": 1}


@pytest.mark.parametrize("paired", [False, True])
def test_copies_of_a_run_under_an_inert_parameter_are_no_evidence(paired):
    grid = {"a": range(4), "inert": range(10)}
    studies = [np.repeat(noise(4, 1, 20, seed=seed), 10, axis=1) for seed in range(200)]
    found = [analyse(grid, scores, paired=paired).effects["a"].matters for scores in studies]
    assert np.mean(found) < 0.08


@pytest.mark.parametrize("paired", [False, True])
def test_constant_scores_and_a_single_run(paired):
    for scores in (np.full((3, 2, 5), 0.1), noise(3, 2, 1)):
        assert analyse(GRID, scores, paired=paired).setting == {"a": "any", "b": "any"}
    exact = np.broadcast_to(np.array([0.1, 0.7, 0.3]).reshape(3, 1, 1), (3, 2, 5))
    assert analyse(GRID, exact, paired=paired).setting == {"a": 2, "b": "any"}


def test_bad_scores_are_refused():
    with pytest.raises(ValueError, match="shape"):
        analyse(GRID, noise(2, 3, 5))
    with pytest.raises(ValueError, match="finite"):
        analyse(GRID, np.full((3, 2, 5), np.inf))
