"""What is learned, against best values that are known by calculus or by an exact formula."""

import itertools
import math
import random
from statistics import fmean

import numpy as np
import pytest

from opselect import AdaptivePursuit, Auto, Categorical, Integer, Real, Selector, tunable
from opselect.problems.bits import LeadingOnes


def late_values(given, outcome, steps=3000, runs=6):
    """`outcome(x, share of the run that has passed, generator)` gives a reward and a cost."""
    values = []
    for seed in range(runs):
        selector = Selector([tunable("move", x=given)], seed=seed, record=True)
        generator = random.Random(seed)
        for step in range(steps):
            choice = selector.select()
            selector.update(choice, *outcome(choice.params["x"], step / steps, generator))
        values.extend(selector.history["params_x"][-steps // 5 :])
    return np.array(values)


def bump(x, best, width):
    return math.exp(-((x - best) ** 2) / (2 * width**2))


def test_one_step_of_the_rule_by_hand():
    """A first success has the weight 0.6, and the first step is 6, so the gain is 6 / 7."""
    selector = Selector([tunable("move", x=Real(0, 100))])
    selector.observe(0, 123, params={"x": 62})  # Half a width from the centre.
    now = selector.summary().rows()[0]["params"]["x"]
    assert now["value"] == pytest.approx(50 + 6 / 7 * 0.6 * 0.5 * 24)
    stretch = 0.6 * (0.5**2 - 1) + 0.1 * 0.6 * math.log(0.2 / 0.24)
    assert now["high"] - now["value"] == pytest.approx(24 * math.exp(0.35 * 6 / 7 * stretch))


@pytest.mark.parametrize("width", [0.01, 0.1])
def test_the_spread_narrows_to_suit_the_peak(width):
    values = late_values(Real(0, 1), lambda x, t, g: (g.random() < 0.5 * bump(x, 0.7, width), 1))
    assert fmean(bump(x, 0.7, width) for x in values) > 0.75


def test_it_does_not_drift_to_tiny_steps_that_always_succeed():
    """A step x succeeds with chance exp(−x) and gains x, which is best at 1."""
    values = late_values(
        Real(1e-6, 100, log=True), lambda x, t, g: (x * (g.random() < math.exp(-x)), 1)
    )
    assert 0.5 < np.median(values) < 1.5


@pytest.mark.parametrize("overhead", [3, 100])
def test_it_seeks_reward_per_cost(overhead):
    """√x / (overhead + x) is largest at x = overhead."""
    given = Integer(1, 1000, log=True)
    values = late_values(given, lambda x, t, g: (x**0.5 * (g.random() < 0.5), overhead + x))
    assert overhead / 2.5 < np.median(values) < overhead * 2.5


def test_it_finds_a_best_value_that_jumps_to_the_other_end():
    def outcome(x, passed, generator):
        return generator.random() < 0.3 * bump(x, 0.02 if passed < 0.5 else 0.98, 0.03), 1

    assert np.mean(late_values(Real(0, 1), outcome) > 0.9) > 0.8


def test_a_slight_slope_is_climbed_where_every_call_earns_something():
    assert np.quantile(late_values(Real(0, 1), lambda x, t, g: (0.7 + 0.2 * x, 1)), 0.1) > 0.7


def test_it_leaves_an_old_best_value_that_still_succeeds_now_and_then():
    def outcome(x, passed, generator):
        return generator.random() < 0.1 + 0.4 * bump(x, 0.2 if passed < 0.2 else 0.8, 0.1), 1

    values = late_values(Real(0, 1), outcome, 6000, 10)
    assert fmean(bump(x, 0.8, 0.1) for x in values) > 2 * 0.245  # 0.245 at random


def test_far_draws_get_a_descent_off_a_ridge_on_which_only_tiny_steps_succeed():
    """The one-fifth rule stalls on the largest coordinate, at about 1."""
    results = []
    for seed in range(7):
        selector = Selector([tunable("mutate", step=Real(1e-6, 10, log=True))], seed=seed)
        generator = np.random.default_rng(seed)
        point = generator.uniform(-5, 5, 10)
        value = np.abs(point).max()
        for direction in generator.standard_normal((20_000, 10)):
            choice = selector.select()
            child = point + choice.params["step"] * direction
            selector.report(choice, value, after := np.abs(child).max())
            point, value = (child, after) if after < value else (point, value)
        results.append(value)
    assert np.median(results) < 0.1


@pytest.mark.parametrize("accident", [(1e9, 1), (0, 1e6)])
def test_one_accident_is_soon_forgotten(accident):
    def outcome(x, passed, generator):
        return accident if passed == 0.7 else (generator.random() < 0.3 * bump(x, 0.3, 0.1), 1)

    assert fmean(bump(x, 0.3, 0.1) for x in late_values(Real(0, 1), outcome, 1000)) > 0.7


def test_a_step_size_follows_a_sphere_down_about_as_fast_as_the_one_fifth_rule():
    """No rule beats 0.202 n natural logs of the distance in n² evaluations (Rechenberg)."""
    evaluations = 0
    for seed in range(8):
        selector = Selector([tunable("mutate", step=Real(1e-9, 10, log=True))], seed=seed)
        point, generator = np.ones(10), np.random.default_rng(seed)
        while (value := point @ point) > 1e-13:
            choice = selector.select()
            child = point + choice.params["step"] * generator.standard_normal(10)
            selector.report(choice, value, child @ child)
            point, evaluations = child if child @ child < value else point, evaluations + 1
    assert evaluations / 8 < 1.8 * 10 * math.log(1e7) / 0.202


@pytest.mark.long
def test_the_bits_to_flip_beat_one_bit_on_leading_ones():
    problem = LeadingOnes(size=200, offspring=1, mutations="1..64")
    results = [problem.solve(Selector(problem.operators, seed=seed), seed) for seed in range(30)]
    assert fmean(result.work for result in results) < 0.5 * 200**2


def test_categories_are_factors_and_beat_their_combinations_as_operators():
    values = {"model": [0.5, 0.7, 1], "prompt": [0.2, 0.3, 0.5, 0.3], "tone": [1, 0.5, 0.6, 0.7]}

    def gain(operators, seed):
        selector, generator, total = Selector(operators, seed=seed), random.Random(seed), 0
        for _ in range(300):
            choice = selector.select()
            chance = math.prod(choice.params.values() or choice.operator)
            selector.update(choice, generator.random() < chance)
            total += chance
        return total

    factors = [tunable("ask", **{name: Categorical(own) for name, own in values.items()})]
    combinations = list(itertools.product(*values.values()))
    apart, together = (fmean(gain(ops, s) for s in range(40)) for ops in (factors, combinations))
    assert apart > 1.08 * together


@pytest.mark.parametrize("policy", [Auto(), AdaptivePursuit()], ids=repr)
def test_an_operator_is_not_written_off_for_its_first_poor_values(policy):
    """At random values it succeeds at 0.06, at its best at 0.5, and the others at 0.2."""
    shares = []
    for seed in range(8):
        selector = Selector([tunable("move", x=Real(0, 1)), "a", "b", "c"], policy, seed=seed)
        generator = random.Random(seed)
        for _ in range(2000):
            choice = selector.select()
            chance = 0.2 if choice.index else 0.5 * bump(choice.params["x"], 0.85, 0.05)
            selector.update(choice, generator.random() < chance)
        shares.append(selector.summary().rows()[0]["share"])
    assert sorted(shares)[1] > 0.4


def test_the_trial_is_half_an_even_share_of_the_calls_or_the_budget_and_ends():
    def probability(operator, cost, calls=0):
        selector = Selector([operator, "rival"], seed=1)
        for _ in range(100):
            selector.observe(0, 0, cost)
            for _ in range(20):
                selector.observe(1, 1, 1)
        for _ in range(calls):
            selector.discard(selector.select("dead"))
        return selector.probabilities()["dead"]

    dead = tunable("dead", x=Real(0, 1))
    plain = probability("dead", 1)
    assert probability(dead, 1) == pytest.approx(0.25 + 0.75 * plain)
    assert probability(dead, 1, calls=601) == pytest.approx(plain)
    assert 0 < probability(dead, 100) - probability("dead", 100) < 0.02


def test_in_a_population_a_share_of_the_draws_stays_even():
    selector = Selector([tunable("move", x=Real(0, 1))], seed=1, record=True)
    generator = random.Random(1)
    for _ in range(200):
        choices = selector.select_many(20)
        changes = [generator.gauss(0.2 + 10 * choice.params["x"], 1) for choice in choices]
        selector.report_many(choices, [0] * 20, changes, accepted=np.less(changes, 0))
    assert np.mean(selector.history["params_x"][2000:] > 0.5) == pytest.approx(0.15 / 2, abs=0.03)


def test_where_losses_are_accepted_a_share_of_the_draws_stays_even():
    def far_draws(accepts_losses):
        selector = Selector([tunable("move", x=Real(0, 1))], seed=1, record=True)
        generator, value = random.Random(1), 0.0
        for _ in range(4000):
            choice = selector.select()
            child = value + generator.gauss(0.2 + 10 * choice.params["x"], 1)
            selector.report(choice, value, child)
            value = child if child < value + 0.5 * accepts_losses else value
        return np.mean(selector.history["params_x"][2000:] > 0.5)

    assert far_draws(False) < 0.03
    assert far_draws(True) == pytest.approx(0.3 / 2, abs=0.04)
