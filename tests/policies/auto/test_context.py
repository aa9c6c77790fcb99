"""What `Auto` makes of a context. A share is one of the choices."""

import random
from statistics import fmean

import pytest

from opselect import Selector


def share_of_best(world, size=4, steps=1500, seeds=4, with_context=True):
    """`world(generator, step)` gives a context, the best operator, and a function of the choice."""
    hits = []
    for seed in range(seeds):
        selector, generator = Selector(size, seed=seed), random.Random(seed)
        for step in range(steps):
            context, best, outcome = world(generator, step)
            choice = selector.select(context=context if with_context else None)
            selector.update(choice, *outcome(choice.index))
            hits += [choice.index == best] * (step >= steps // 2)
    return fmean(hits)


def noise(generator, step):
    return {"a": generator.random(), "b": generator.choice("xyz"), "clock": step}


def by_rate(generator, best, unit=1.0):
    return lambda index: (unit * (generator.random() < (0.5 if index == best else 0.1)),)


def one_label(generator, step):
    best = generator.randrange(3)
    return {"state": "abc"[best], **noise(generator, step)}, best, by_rate(generator, best)


def one_quantity(generator, step):
    level = generator.random()
    return {"level": 1e6 + level}, int(3 * level), by_rate(generator, int(3 * level))


def two_labels(generator, step):
    """Each feature halves the field."""
    best = generator.randrange(4)
    context = {"high": best >= 2, "odd": best % 2 == 1}
    return context, best, lambda i: (generator.random() < 0.6 / 4 ** (i ^ best).bit_count(),)


def twice_the_same(generator, step):
    best = generator.randrange(3)
    return {"state": "abc"[best], "again": best}, best, by_rate(generator, best)


def by_size(generator, step):
    best = generator.randrange(3)
    return {"state": "abc"[best]}, best, lambda i: (generator.expovariate(1 if i == best else 4),)


def by_cost(generator, step):
    best = generator.randrange(3)
    return {"state": "abc"[best]}, best, lambda index: (1, 1 if index == best else 4)


def other_units(generator, step):
    best = generator.randrange(3)
    return {"state": "abc"[best]}, best, by_rate(generator, best, 30.0**best)


def shrinking_gains(generator, step):
    best = generator.randrange(3)
    return {"state": "abc"[best]}, best, by_rate(generator, best, 0.98**step)


def a_huge_first_reward(generator, step):
    best = generator.randrange(3)
    return {"state": "abc"[best]}, best, by_rate(generator, best) if step else lambda _: (1e9,)


def a_change(generator, step):
    state = generator.randrange(3)
    best = (state + (step > 400)) % 4
    return {"state": "abc"[state]}, best, by_rate(generator, best)


def often_missing(generator, step):
    best = generator.randrange(3)
    return {"state": "abc"[best]} if step % 5 else {}, best, by_rate(generator, best)


WORLDS = [one_label, one_quantity, two_labels, twice_the_same, by_size, by_cost, other_units]
WORLDS += [shrinking_gains, a_huge_first_reward, a_change, often_missing]


@pytest.mark.parametrize("world", WORLDS)
def test_it_finds_the_best_operator_of_each_context(world):
    """A selector that is blind to the context can have a third at most."""
    assert share_of_best(world) > 0.7


def test_features_that_mean_nothing_cost_next_to_nothing():
    def world(generator, step):
        return noise(generator, step), 2, by_rate(generator, 2)

    assert share_of_best(world) > share_of_best(world, with_context=False) - 0.03 > 0.85


def test_a_new_label_starts_from_the_whole():
    selector, generator = Selector(4, seed=1), random.Random(1)
    for step in range(2000):
        choice = selector.select(context={"state": "ab"[step % 2]})
        selector.update(choice, choice.index == step % 2 and generator.random() < 0.5)
    odds = selector.probabilities(context={"state": "new"})
    assert odds == selector.probabilities(context={})
    assert odds != selector.probabilities(context={"state": "a"})


def test_observed_outcomes_teach_their_context():
    selector = Selector(["x", "y"], seed=1)
    for step in range(200):
        name, side = "xy"[step % 2], "xy"[step // 2 % 2]
        selector.observe(name, name == side, context={"side": side})
    assert selector.probabilities(context={"side": "y"})["y"] > 0.9
    assert selector.probabilities(context={"side": "x"})["x"] > 0.9


def test_the_floor_holds_in_every_context():
    selector = Selector(4, seed=1)
    for step in range(1000):
        choice = selector.select(context={"state": "ab"[step % 2]})
        selector.update(choice, choice.index == step % 2)
    assert min(selector.probabilities(context={"state": "a"}).values()) >= 0.01 / 4 * (1 - 1e-9)


def test_the_summary_says_what_to_use_when():
    selector, generator = Selector(["small", "large"], seed=1), random.Random(1)
    for _ in range(3000):
        heat = generator.uniform(0, 100)
        choice = selector.select(context={"heat": heat, "<b>": generator.choice("xy")})
        selector.update(choice, choice.index == (heat > 50) and generator.random() < 0.5)
    summary = selector.summary()
    _, cold, hot, other = (line.split() for line in summary.feature_table().splitlines())
    assert (cold[0], cold[-6], hot[-6]) == ("heat", "small", "large")
    assert float(hot[0]) == pytest.approx(50, abs=8)
    assert (other[0], other[-3:]) == ("<b>", ["no", "effect", "found"])
    assert summary.feature_table() in repr(summary)
    assert "&lt;b&gt;" in summary._repr_html_()
    assert sum(row["uses"] for row in summary.features()) == 2 * 3000
