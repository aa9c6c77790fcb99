import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from opselect import Categorical, EqualBudget, Integer, Real, Selector, Uniform, tunable


@pytest.mark.parametrize(
    ("make", "error", "words"),
    [
        (lambda: Real(2, 1), ValueError, "reversed"),
        (lambda: Integer(2, 1), ValueError, "reversed"),
        (lambda: Real(1, 1), ValueError, "empty"),
        (lambda: Categorical([]), ValueError, "values is empty"),
        (lambda: Real(0, 1, log=True), ValueError, "low must be above 0"),
        (lambda: Integer(-1, 5, log=True), ValueError, "low must be above 0"),
        (lambda: Real(0, math.inf), ValueError, "high must be finite"),
        (lambda: Real(math.nan, 1), ValueError, "low must be finite"),
        (lambda: Integer(0, 10**400), ValueError, "high must be finite"),
        (lambda: Integer(0, 2**60), ValueError, "high must be a whole number"),
        (lambda: Integer(0.5, 3), ValueError, "low must be a whole number"),
        (lambda: Real("0", 1), TypeError, "low must be a number"),
        (lambda: Real(1, 2, "yes"), TypeError, "log must be"),
        (lambda: Categorical("abc"), TypeError, "must be a list"),
        (lambda: Categorical({1, 2}), TypeError, "must be a list"),
        (lambda: Categorical(range(10**12)), ValueError, "over 10,000"),
    ],
)
def test_a_bad_range_is_refused_when_it_is_made(make, error, words):
    with pytest.raises(error, match=words):
        make()


def draws(given, policy, count=4000):
    selector = Selector([tunable("move", x=given)], policy, seed=1)
    values = []
    for _ in range(count):
        choice = selector.select()
        values.append(choice.params["x"])
        selector.update(choice, choice.params["x"] == max(values[-5:]))
    return values


@pytest.mark.parametrize("policy", [Uniform(), EqualBudget()], ids=repr)
def test_the_baselines_draw_evenly_whatever_the_rewards(policy):
    assert stats.kstest(draws(Real(-3, 5), policy), stats.uniform(-3, 8).cdf).pvalue > 0.001
    logs = draws(Real(1e-6, 10, log=True), policy)
    assert stats.kstest(logs, stats.loguniform(1e-6, 10).cdf).pvalue > 0.001
    for five in (Integer(0, 4), Categorical(range(5))):
        assert stats.chisquare(np.bincount(draws(five, policy))).pvalue > 0.001
    counts = np.bincount(draws(Integer(1, 6, log=True), policy))[1:]
    stretches = np.diff(np.log(np.arange(7) + 0.5))
    assert stats.chisquare(counts, 4000 * stretches / stretches.sum()).pvalue > 0.001


reals = st.lists(st.floats(-1e308, 1e308), min_size=2, max_size=2, unique=True).map(sorted)
wholes = st.lists(st.integers(-(2**51), 2**51), min_size=2, max_size=2).map(sorted)
amounts = st.sampled_from([0, 0, 5e-324, 1e-9, 1, 1e9, 1.7e308])


@given(
    st.one_of(reals.map(lambda b: (Real, b)), wholes.map(lambda b: (Integer, b))),
    st.booleans(),
    st.lists(st.tuples(amounts, amounts), min_size=1, max_size=30),
)
def test_values_never_leave_their_range_and_whole_ones_are_int(made, log, outcomes):
    kind, (low, high) = made
    selector = Selector([tunable("move", x=kind(low, high, log=log and low > 0))], seed=1)
    for reward, cost in outcomes * 3:
        choices = selector.select_many(2)
        for choice in choices:
            assert low <= choice.params["x"] <= high
            assert type(choice.params["x"]) is (float if kind is Real else int)
        selector.update_many(choices, [reward, reward], [cost, 1])
    assert np.isfinite(list(selector._kernel.outlooks(0)[0].values())).all()


def test_numpy_bounds_become_plain_numbers():
    assert repr(Integer(np.int32(1), np.float64(4))) == "Integer(low=1, high=4, log=False)"
    assert repr(Real(np.float32(0.5), 2)) == "Real(low=0.5, high=2.0, log=False)"
