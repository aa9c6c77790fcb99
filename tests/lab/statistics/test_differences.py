import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from opselect.lab.statistics.differences import FOR_MEAN, FOR_MEDIAN, LEVEL, difference, ranks

SHAPES = {
    "normal": lambda rng, size: rng.normal(size=size),
    "skewed": lambda rng, size: rng.lognormal(0, 2, size),
    "two values": lambda rng, size: rng.integers(2, size=size),
    "sometimes infinite": lambda rng, size: np.where(
        rng.random(size) < 0.2, -np.inf, rng.random(size)
    ),
}


def test_one_instance_is_the_paired_t_test_with_bonferroni():
    a, b = np.random.default_rng(0).normal([[1], [0]], size=(2, 12))
    found, expected = difference(a, b, 3), stats.ttest_rel(a, b)
    assert found.p_value == pytest.approx(3 * expected.pvalue / FOR_MEAN)
    interval = expected.confidence_interval(1 - FOR_MEAN * LEVEL / 3)
    assert (found.low, found.high) == pytest.approx(interval)


def test_tiny_gains_beside_a_large_score_keep_their_spread():
    found, plain = difference([1, 3e-200, 0], [1, 0, 1e-200]), difference([0, 3, 0], [0, 0, 1])
    assert found.p_value == pytest.approx(plain.p_value)
    assert found.high * 1e200 == pytest.approx(plain.high)


def test_the_median_shows_what_a_wild_score_hides():
    found = difference([*range(1, 12), 10_000], [0] * 12)
    assert (found.verdict, found.is_median, found.estimate) == ("better", True, 6.5)
    assert found.p_value == pytest.approx(2 / 2**12 / FOR_MEDIAN)
    assert difference([*range(1, 30), -10_000], [0] * 30).verdict == "no difference found"


@pytest.mark.parametrize(("draw", "effect"), [("standard_normal", 1.1), ("standard_cauchy", 4)])
def test_an_ordinary_effect_is_found_in_30_runs(draw, effect):
    a, b = getattr(np.random.default_rng(4), draw)((2, 200, 30))
    found = [difference(x + effect, y, 4).verdict == "better" for x, y in zip(a, b, strict=True)]
    assert np.mean(found) > 0.75


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize(("instances", "runs"), [(1, 30), (1, 5), (4, 3)])
@pytest.mark.long
def test_six_policies_that_do_not_differ_seldom_seem_to(shape, instances, runs):
    # With 30 runs the true rate is nearest to 5%, and it takes more studies to tell them apart.
    count = 600 if runs == 30 else 120
    studies = SHAPES[shape](np.random.default_rng(1), (count, 6, instances, runs))
    tests = 5 if instances == 1 else 10  # half the level is for single instances
    alarms = [
        any(difference(own, base, tests).verdict != "no difference found" for own in others)
        for base, *others in studies
    ]
    assert np.mean(alarms) <= 0.05


def test_the_detectable_effect_is_found_four_times_in_five():
    a, b = np.random.default_rng(2).normal(size=(2, 300, 30))
    effect = np.mean([difference(x, y, 5).detectable for x, y in zip(a, b, strict=True)])
    found = [difference(x + effect, y, 5).verdict == "better" for x, y in zip(a, b, strict=True)]
    assert np.mean(found) == pytest.approx(0.8, abs=0.06)


scores = st.sampled_from([0, 1, 2, 1e-300, 1e300, -1e300, math.inf, -math.inf]) | st.floats(-9, 9)


@pytest.mark.filterwarnings("error")
@given(
    st.lists(st.tuples(scores, scores), min_size=1, max_size=12), st.floats(0, 30), st.booleans()
)
def test_verdict_interval_and_p_value_agree(pairs, shift, as_instances):
    a, b = np.array(pairs, dtype=float).T.reshape(2, -1, 1 if as_instances else len(pairs))
    found, mirrored = difference(a + shift, b, 2), difference(b, a + shift, 2)
    assert found.low <= found.estimate <= found.high
    assert (found.p_value < LEVEL) == (found.verdict != "no difference found")
    assert (mirrored.low, mirrored.wins) == (pytest.approx(-found.high), found.losses)


def test_scores_without_spread():
    assert difference([3] * 30, [3] * 30).verdict == "no difference found"
    assert difference([0.1 + 0.2] * 30, [0.3] * 30).ties == 30
    assert difference([4] * 5, [3] * 5).verdict == "better"
    for runs in (1, 2):
        assert difference([4] * runs, [3] * runs).detectable == math.inf


def test_infinite_scores_lose():
    found = difference([-math.inf] * 10 + [1], [0] * 10 + [1])
    assert (found.verdict, found.unit, found.p_value) == ("worse", "net wins", 2 / 2**10)


def test_a_large_instance_does_not_drown_the_small_ones():
    a, b = np.random.default_rng(3).normal(size=(2, 4, 20))
    a[1:] += 2
    scale = np.array([[1e12], [1], [1e-9], [1]])
    found = difference(a * scale, b * scale)
    assert found.verdict == "better"
    assert found.estimate == pytest.approx(difference(a, b).estimate)


def test_ranks_share_ties_and_order_infinite_means():
    samples = [[1, 3], [2, 2], [9, -math.inf], [-math.inf, -math.inf], [5, 5]]
    assert ranks(np.array(samples)).tolist() == [2.5, 2.5, 4, 5, 1]


@pytest.mark.parametrize(("failures", "verdict"), [(1, "no difference found"), (9, "worse")])
def test_narrow_wins_do_not_make_up_for_failures(failures, verdict):
    scores = [-math.inf] * failures + [1.001] * (30 - failures)
    found = difference(scores, [1] * 30)
    assert (found.verdict, found.failures, found.baseline_failures) == (verdict, failures, 0)
    assert found.p_value == pytest.approx(min(1, 2 * 2 / 2**failures))
    assert difference([1] * 30, scores).verdict == verdict.replace("worse", "better")


def test_with_no_more_failures_than_the_baseline_the_other_pairs_decide():
    assert difference([-math.inf] + [2] * 29, [1] * 29 + [-math.inf]).verdict == "better"
