"""Each credit scheme alone: worked values, and a naive reference on any sequence."""

import copy
import math
import pickle
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from opselect import (
    AUC,
    ExtremeValue,
    GenerationMean,
    LastReward,
    ProbabilityMatching,
    Selector,
    SumOfRanks,
    WindowAverage,
)
from opselect.core.kernel import Kernel

rewards = st.sampled_from([0.0, 0.0, 1.0, 1.0, 1e12, 1e-12]) | st.floats(0.01, 10)
outcomes = st.lists(st.tuples(st.integers(0, 3), rewards), min_size=1, max_size=40)


def taught(scheme, size, history=()):
    """With `initial`, rewards reach the scheme as they are."""
    return teach(Selector(size, ProbabilityMatching(alpha=1, initial=0, credit=scheme)), history)


def teach(selector, history):
    for index, reward, *fitness in history:
        selector.observe(index, reward, fitness=fitness[0] if fitness else math.nan)
    return selector


def rule(selector):
    return selector._kernel.state.snapshot()["rule"]


def credit(selector):
    return rule(selector)["credit"]["value"]


def values(*arguments):
    return credit(taught(*arguments))


def shares(*raw):
    return pytest.approx([float(x / sum(raw)) if sum(raw) else 0 for x in raw], rel=1e-9, abs=0)


def naive_ranks(scheme, size, window):
    held = len(window)
    keys = sorted((key for _, key in window), reverse=True)
    if scheme.weights == "ndcg":
        weights = [(2 ** (held - k - 1) - 1) / math.log(k + 2) for k in range(held)]
    else:
        weights = [scheme.decay**k * (held - k) for k in range(held)]
    weight = {
        key: sum(weights[keys.index(key) :][: keys.count(key)]) / keys.count(key) for key in keys
    }
    raw = [0.0] * size
    for row, key in window:
        rivals = [other for owner, other in window if owner != row and other <= key]
        beaten = sum(weight[other] * (0.5 if other == key else 1) for other in rivals)
        raw[row] += weight[key] * (beaten if isinstance(scheme, AUC) else 1)
    return shares(*raw)


def test_own_windows_by_hand():
    history = [(0, 9.0), (1, 5.0), (0, 0.0), (0, 3.0), (0, 0.0)]
    assert values(LastReward(), 3, history) == [0, 5, 0]
    assert values(WindowAverage(3), 3, history) == [1, 5, 0]
    assert values(ExtremeValue(3), 3, history) == [3, 5, 0]
    assert values(ExtremeValue(4), 3, history) == [9, 5, 0]
    generation = taught(GenerationMean(), 3)
    choices = [generation.select([index]) for index, _ in history]
    generation.update_many(choices, [reward for _, reward in history])
    assert rule(generation)["quality"] == [3, 5, 0]


def test_ranks_by_hand():
    history = [(0, 9.0), (1, 5.0), (0, 5.0), (1, 1.0)]
    assert values(SumOfRanks(decay=1), 2, history) == shares(6.5, 3.5)
    assert values(AUC(decay=1), 2, history) == shares(19.625, 3.125)
    # The weights are 4, 1.5, 0.5 and 0.125, and the middle two are tied.
    assert values(SumOfRanks(decay=0.5), 2, history) == shares(5, 1.125)
    tied = (3 / math.log(3) + 1 / math.log(4)) / 2
    assert values(SumOfRanks(weights="ndcg"), 2, history) == shares(7 / math.log(2) + tied, tied)


def test_one_operator_in_the_window_has_no_area():
    assert values(AUC(window=2), 2, [(1, 5.0), (0, 1.0), (0, 2.0)]) == [0, 0]


def test_fitness_ranks_lower_first_and_failures_last():
    history = [(0, 1.0, 20.0), (1, 99.0, 30.0), (2, 0.0, 10.0), (3, 0.0, math.inf)]
    assert values(SumOfRanks(decay=1, fitness=True), 4, history) == shares(4, 3, 1.5, 1.5)


@given(outcomes, st.integers(1, 7))
def test_own_windows_leave_no_residue(history, length):
    own = [[r for owner, r in history if owner == row][-length:] or [0.0] for row in range(4)]
    means = [float(sum(map(Fraction, window)) / len(window)) for window in own]
    assert values(WindowAverage(length), 4, history) == pytest.approx(means, rel=1e-14, abs=0)
    assert values(ExtremeValue(length), 4, history) == [max(window) for window in own]


ranks = st.builds(
    lambda kind, *parameters: kind(*parameters),
    st.sampled_from([AUC, SumOfRanks]),
    st.integers(1, 12),
    st.sampled_from([1.0, 0.5, 0.01]),
    st.sampled_from(["decay", "ndcg"]),
)


@given(ranks, outcomes)
def test_ranks_match_the_definition(scheme, history):
    assert values(scheme, 4, history) == naive_ranks(scheme, 4, history[-scheme.window :])


@given(ranks, outcomes, outcomes)
def test_ranks_go_on_after_a_removal_and_a_restore(scheme, before, after):
    smaller = taught(scheme, 4, before)
    smaller.remove(1)
    smaller.add(None)
    window = [(row - (row > 1), key) for row, key in before[-scheme.window :] if row != 1]
    for selector in (copy.deepcopy(smaller), smaller):
        assert credit(selector) == naive_ranks(scheme, 4, window)
        teach(selector, [(row + (row > 0), key) for row, key in after])
        assert credit(selector) == naive_ranks(scheme, 4, (window + after)[-scheme.window :])


def test_a_default_window_follows_the_number_of_operators():
    history = [(step % 7, float(step * 37 % 101)) for step in range(100)]
    selector = taught(AUC(decay=1), 7, history)
    assert credit(selector) == naive_ranks(AUC(decay=1), 7, history[-70:])
    selector.remove(6)
    kept = [entry for entry in history[-70:] if entry[0] < 6]
    assert credit(selector) == naive_ranks(AUC(decay=1), 6, kept[-60:])


def test_a_tiny_area_is_not_lost_beside_a_large_one():
    history = [(1, 0.0)] + [(0, float(reward)) for reward in range(1, 200)] + [(1, 1.5)]
    scheme = AUC(window=300)
    assert values(scheme, 2, history) == naive_ranks(scheme, 2, history)


def test_ndcg_weights_do_not_overflow_in_a_long_window():
    history = [(step % 2, float(step)) for step in range(1100)]
    worse, better = values(AUC(2000, weights="ndcg"), 2, history)
    assert 0 < worse < better < 1


@pytest.mark.parametrize(
    ("scheme", "path", "bad"),
    [
        (ExtremeValue(3), ["position"], [3.0, 0.0]),
        (WindowAverage(3), ["position"], [math.nan, 0.0]),
        (AUC(3), ["window", "owners"], [0.0, 2.0, 0.0]),
        (AUC(3), ["window", "values"], [math.nan, 0.0, 0.0]),
        (AUC(3), ["window", "position"], -1.0),
        (AUC(3), ["window", "held"], 4.0),
    ],
)
def test_a_saved_index_is_checked(scheme, path, bad):
    selector = taught(scheme, 2, [(0, 1.0)])
    saved = selector._kernel.snapshot()
    place = saved["state"]["rule"]["credit"]
    for key in path[:-1]:
        place = place[key]
    place[path[-1]] = bad
    with pytest.raises(ValueError, match="window"):
        Kernel(selector.policy, "ab", 0, saved)


@pytest.mark.parametrize(
    ("kind", "parameter", "bad", "error"),
    [
        (ExtremeValue, "window", 0, ValueError),
        (WindowAverage, "window", 2.5, ValueError),
        (WindowAverage, "window", 10**9, ValueError),
        (LastReward, "normalised", "yes", TypeError),
        (GenerationMean, "normalised", 1, TypeError),
        (AUC, "decay", 0, ValueError),
        (AUC, "weights", "linear", ValueError),
        (SumOfRanks, "fitness", None, TypeError),
    ],
)
def test_a_bad_parameter_is_named(kind, parameter, bad, error):
    with pytest.raises(error, match=f"{kind.__name__}: {parameter} must be"):
        kind(**{parameter: bad})


def test_windows_too_large_for_memory_are_refused():
    with pytest.raises(ValueError, match="give at most 50000"):
        taught(ExtremeValue(1_000_000), 1000)


def test_schemes_are_values():
    assert pickle.loads(pickle.dumps(AUC(20))) == AUC(20) != SumOfRanks(20)
