"""What is learned, against best values that are known by calculus or by an exact formula."""

import itertools
import math
import random
from statistics import fmean

import numpy as np
import pytest

from benchmarks.searches.sphere import OneFifth, evaluations_to_target
from benchmarks.support import suite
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


def test_one_success_by_hand():
    """It is in the sixth of nine stretches, whose centre weighs 3/4 of it to begin with."""
    selector = Selector([tunable("move", x=Real(0, 90))])
    selector.observe(0, 123, params={"x": 59})
    stretches = selector._kernel.parameters_of(0)[0].snapshot()["stretches"]
    centres, narrowings = np.transpose(stretches)[:2]
    assert 90 * centres == pytest.approx([5, 15, 25, 35, 45, 55 + 4 / 1.75, 65, 75, 85])
    selector.observe(0, 123, params={"x": 90 * centres[5]})
    narrowing = selector._kernel.parameters_of(0)[0].snapshot()["stretches"][5][1]
    assert (narrowings[5], narrowing) == pytest.approx((1, 0.9))


@pytest.mark.parametrize(("width", "least"), [(0.01, 0.55), (0.1, 0.75)])
def test_the_draws_narrow_to_suit_the_peak(width, least):
    """At the widest, draws around the very peak would earn 0.26 of the narrow one."""
    values = late_values(Real(0, 1), lambda x, t, g: (g.random() < 0.5 * bump(x, 0.7, width), 1))
    assert fmean(bump(x, 0.7, width) for x in values) > least


def test_a_hundredth_of_the_draws_stays_even():
    values = late_values(Real(0, 1), lambda x, t, g: (x > 0.9, 1), 20_000)
    counts = np.histogram(values, 5, (0, 1))[0]
    assert counts.min() > 0.7 * 0.01 * len(values) / 5


def test_it_holds_two_good_regions_and_not_what_lies_between():
    def outcome(x, passed, generator):
        return generator.random() < 0.5 * (bump(x, 0.2, 0.05) + bump(x, 0.8, 0.05)), 1

    values = late_values(Real(0, 1), outcome, 2000, 12)
    low, between, high = np.histogram(values, [0, 0.35, 0.65, 1])[0] / len(values)
    assert min(low, high) > 0.2 > 0.05 > between


@pytest.mark.parametrize("given", [Real(0, 1), Categorical([0.1, 0.3, 0.5, 0.7, 0.9])])
def test_it_learns_values_that_work_only_together(given):
    """Either value alone says nothing. At random, a fifth of the draws would be near each other."""
    near = []
    for seed in range(8):
        selector, generator = (
            Selector([tunable("f", x=given, y=given)], seed=seed),
            random.Random(seed),
        )
        for _ in range(1500):
            choice = selector.select()
            near.append(abs(choice.params["x"] - choice.params["y"]) < 0.1)
            selector.update(choice, near[-1] and generator.random() < 0.4)
    assert fmean(near) > 0.7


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


@pytest.mark.parametrize("dimension", [10, 20])
def test_a_step_size_takes_at_most_1_7_times_as_long_as_the_one_fifth_rule(dimension):
    step = [tunable("mutate", step=Real(1e-9, 10, log=True))]
    learned, rule = (
        fmean(evaluations_to_target(make(seed), dimension, seed) for seed in range(10))
        for make in (lambda seed: Selector(step, seed=seed), lambda seed: OneFifth(dimension))
    )
    assert learned < 1.7 * rule


@pytest.mark.parametrize(
    "key", ["ranges: sphere, noise", "ranges: Rastrigin, annealing", "ranges: ridge"]
)
def test_a_step_does_not_shrink_until_the_search_stalls(key):
    search, at_random = suite.searches("tuning")[key], suite.stored("tuning")[key]["Uniform"]
    learned = [search.run(Selector(search.operators, seed=seed), seed) for seed in range(20)]
    assert fmean(learned) < at_random.mean() + 0.6 * at_random.std()


@pytest.mark.long
def test_the_bits_to_flip_do_about_as_well_as_one_bit_on_leading_ones():
    """That takes 0.5 n² evaluations, and values at random 1.1 n²."""
    problem = LeadingOnes(size=200, offspring=1, mutations="1..64")
    results = [problem.solve(Selector(problem.operators, seed=seed), seed) for seed in range(30)]
    assert fmean(result.work for result in results) < 0.55 * 200**2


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
