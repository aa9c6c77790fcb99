import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from opselect import Fixed, Selector, Uniform
from opselect.lab import Scenario, TableScenario, compare, simulate


def rewards_of(scenario, operator):
    selector = Selector(
        scenario.operators, Fixed(np.eye(scenario.operators)[operator]), record=True
    )
    scenario(selector, 1)
    return selector.history["reward"]


@pytest.mark.parametrize("rank", [1, 3, 5])
def test_rewards_follow_the_published_distributions(rank):
    uniform, boolean, outlier = (
        rewards_of(Scenario(kind, 5000, epochs=1), rank - 1)
        for kind in ("uniform", "boolean", "outlier")
    )
    assert stats.kstest(uniform, stats.uniform(5 - rank, 2).cdf).pvalue > 0.001
    for rewards, size, rate in (boolean, 10, (6 - rank) / 10), (outlier, 10 * (6 - rank), 0.1):
        assert set(rewards) == {0, size}
        assert stats.binomtest(np.count_nonzero(rewards), 5000, rate).pvalue > 0.001


@pytest.mark.parametrize(
    ("noise", "law"),
    [("exponential", stats.expon(scale=3)), ("lognormal", stats.lognorm(2, scale=3 / np.e**2))],
)
def test_other_noise_keeps_the_mean(noise, law):
    assert law.mean() == pytest.approx(3)
    rewards = rewards_of(TableScenario(3, lengths=5000, noise=noise, spread=2), 0)
    assert stats.kstest(rewards, law.cdf).pvalue > 0.001


def test_the_sequence_lists_operators_from_best_to_worst():
    exact = Scenario(lambda mean, rng: mean, epoch=1)
    assert rewards_of(exact, 0).tolist() == [5, 2, 2, 3, 1, 1, 5, 2, 2, 4]
    given = Scenario(lambda mean, rng: mean, epoch=2, sequence=[[0, 1, 2], [1, 2, 0]], epochs=3)
    assert rewards_of(given, 0).tolist() == [3, 3, 1, 1, 3, 3]


def test_a_random_sequence_makes_every_order_as_likely():
    scenario = Scenario(lambda mean, rng: mean, 1, operators=3, epochs=3000)
    orders = np.array([rewards_of(scenario, operator) for operator in range(3)]).T
    seen, counts = np.unique(orders, axis=0, return_counts=True)
    assert [sorted(order) for order in seen] == [[1, 2, 3]] * 6
    assert stats.chisquare(counts).pvalue > 0.001


@given(st.sampled_from(["uniform", "boolean", "outlier"]), st.integers(1, 40), st.integers(1, 9))
def test_any_number_of_operators_has_the_means_one_to_k(kind, count, epoch):
    scenario = Scenario(kind, epoch, operators=count)
    assert scenario.best_total == pytest.approx(10 * epoch * count)
    assert scenario.uniform_total == pytest.approx(10 * epoch * (count + 1) / 2)


def test_the_budget_is_in_cost_and_the_best_is_per_cost():
    scenario = TableScenario([3, 1], costs=[4, 0.5], lengths=100)
    dear, cheap = (simulate(Fixed(p), scenario, runs=1) for p in ([1, 0], [0, 1]))
    assert (dear.total_reward, dear.p_best) == (75, 0)
    assert (cheap.total_reward, cheap.p_best) == (200, 1)
    assert dear.reward_curve.tolist() == [3] * 25


def test_the_level_leaves_the_score_but_not_the_rewards():
    scenario = TableScenario([[8], [2]], level=[4, 1], lengths=2)
    assert rewards_of(scenario, 0).tolist() == [8, 8, 2, 2]
    assert scenario(Selector(1, Uniform()), 0) == 8


class Watched(Selector):
    def __init__(self, size):
        super().__init__(size, Uniform(), seed=0, record=True)
        self.seen = []

    def update(self, *args, **options):
        self.seen.append(self.pending)
        super().update(*args, **options)

    def update_many(self, choices, *args, **options):
        self.seen.append(len(choices))
        super().update_many(choices, *args, **options)


def test_batches_stop_at_the_budget():
    selector = Watched(2)
    TableScenario([1, 2], lengths=25, batch=10)(selector, 0)
    assert selector.seen == [10, 10, 5]
    selector = Watched(2)
    TableScenario(costs=[1, 9], lengths=25, batch=20)(selector, 0)
    assert selector.pending == 0
    assert selector.history["cost"][:-1].sum() < 25 <= selector.history["cost"].sum()


def test_slow_operators_answer_late():
    selector = Watched(2)
    TableScenario(lengths=100, in_flight=16, delays=[1, 100])(selector, 0)
    assert selector.seen == [16] * 85 + list(range(15, 0, -1))
    lateness = np.arange(100) - (selector.history["id"] - selector.history["id"].min())
    slow = selector.history["index"] == 1
    assert lateness[slow].mean() > 5 > -5 > lateness[~slow].mean()


def test_a_selector_may_hold_some_of_the_operators():
    scenario = TableScenario([1, 2, 4], lengths=10)
    assert scenario(Selector({"2": None}), 0) == 40
    assert scenario(Selector(["a", "b", "c"], Fixed([0, 1, 0])), 0) == 20
    with pytest.raises(ValueError, match=r"scenario\.operators"):
        scenario(Selector(4), 0)


def test_a_study_knows_that_more_reward_is_better():
    scenario = TableScenario([2, 1], rates=0.5, lengths=200)
    policies = {"right": Fixed([1, 0]), "wrong": Fixed([0, 1])}
    verdicts = compare(scenario, scenario.operators, policies, runs=10, workers=1).verdicts
    assert (verdicts["right"], verdicts["wrong"]) == ("better", "worse")


def test_a_scenario_pickles_and_its_repr_rebuilds_it():
    scenario = Scenario("outlier", 7, sequence="012 201")
    for copy in pickle.loads(pickle.dumps(scenario)), eval(repr(scenario)):
        assert rewards_of(copy, 2).tolist() == rewards_of(scenario, 2).tolist()
    assert repr(TableScenario([1, 2])) != repr(TableScenario([2, 1]))


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: Scenario("bolean"), "did you mean 'boolean'"),
        (lambda: Scenario("uniform", 0), "epoch must be a whole number"),
        (lambda: Scenario("uniform", 10**12), "over 10,000,000,000 steps"),
        (lambda: Scenario("uniform", operators=10**12), "at most 10,000,000"),
        (lambda: Scenario("uniform", sequence="012 011"), "epoch 2 of the sequence"),
        (lambda: Scenario("uniform", sequence="012", operators=4), "0 to 3"),
        (lambda: Scenario("uniform", sequence="shuffled"), "must be 'random' or"),
        (lambda: Scenario("uniform", sequence=[[0.5, 1]]), "once each"),
        (lambda: TableScenario([1, 2], rates=[1, 1, 1]), "do not agree"),
        (lambda: TableScenario([1, np.nan]), "sizes must be finite"),
        (lambda: TableScenario(rates=50), "at most 1"),
        (lambda: TableScenario(costs=0), "costs must be finite and above 0"),
        (lambda: TableScenario(0.5, noise="uniform"), "negative"),
        (lambda: TableScenario(noise="log-normal"), "did you mean 'lognormal'"),
        (lambda: TableScenario(batch=2, in_flight=2), "not both"),
        (lambda: simulate(Uniform(), Scenario(lambda mean, rng: -1.0)), "reward -1.0"),
        (lambda: simulate(Uniform(), Scenario(lambda mean, rng: None)), "must return a number"),
        (lambda: simulate(Uniform(), "uniform"), "such as Scenario"),
        (lambda: simulate(Uniform(), Scenario("uniform"), 10**9), "at most"),
    ],
)
def test_bad_input_is_named(build, message):
    with pytest.raises((ValueError, TypeError), match=message):
        build()
