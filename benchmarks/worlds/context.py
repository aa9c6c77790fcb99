"""Artificial searches in which the best operator depends on a context, or repeats between runs.

A world is drawn from its seed. A run is scored by the expected gain of the operators that it chose.
"""

import math
from dataclasses import dataclass, replace

import numpy as np

from opselect import Selector

# Seeds below this are for fitting, and those from it on for reporting.
FIRST_REPORTING_SEED = 1_000_000


@dataclass
class World:
    """For each step: its context, each operator's expected gain, and each operator's reward."""

    contexts: list
    means: np.ndarray
    rewards: list
    costs: np.ndarray | None = None
    prior: Selector | None = None

    @property
    def operators(self):
        return self.means.shape[1]

    def play(self, selector, with_context=True):
        chosen = []
        for step, (context, rewards) in enumerate(zip(self.contexts, self.rewards, strict=True)):
            choice = selector.select(context=context if with_context else None)
            cost = 1.0 if self.costs is None else self.costs[step, choice.index]
            selector.update(choice, rewards[choice.index], cost)
            chosen.append(choice.index)
        return self.gain(chosen)

    def gain(self, chosen):
        """As a share of the gain of an oracle that knows each step's best operator."""
        costs = np.ones_like(self.means) if self.costs is None else self.costs
        steps, best = np.arange(len(chosen)), (self.means / costs).argmax(1)
        ours, oracle = (
            self.means[steps, at].sum() / costs[steps, at].sum() for at in (chosen, best)
        )
        return ours / oracle


def world_of(rng, rates, contexts=None, unit=1.0):
    """Successes have these rates. In half of the worlds their sizes vary, and not otherwise."""
    sizes = rng.exponential(size=rates.shape) if rng.random() < 0.5 else 1.0
    rewards = unit * sizes * (rng.random(rates.shape) < rates)
    return World(contexts or [None] * len(rates), rates, rewards.tolist())


def meaningless(rng, steps, count):
    """Columns of features that say nothing: labels, quantities, a clock and a slow switch."""
    kinds = [
        lambda: rng.choice(list("abcdef")[: rng.integers(2, 7)], steps),
        lambda: rng.random(steps) < rng.uniform(0.1, 0.5),
        lambda: rng.lognormal(rng.uniform(-5, 5), 1, steps),
        lambda: np.linspace(1, 0, steps),
        lambda: np.cumsum(rng.random(steps) < 0.01) % 2 == 1,
    ]
    return {f"other {n}": kinds[rng.integers(len(kinds))]() for n in range(count)}


def rows(columns):
    values = zip(*(column.tolist() for column in columns.values()), strict=True)
    return [dict(zip(columns, row, strict=True)) for row in values]


def rates_around(rng, closeness):
    """The best operator of a step succeeds 3 to 5 times as often as one that is far from best."""
    best = math.exp(rng.uniform(math.log(0.15), math.log(0.6)))
    usual = best / rng.uniform(3, 5) * rng.uniform(0.7, 1.3, closeness.shape[1])
    return usual + (best - usual) * closeness


def one_label(seed, steps=3000, others=3):
    """One feature has 3 to 5 labels, each with another best operator. The others mean nothing."""
    rng = np.random.default_rng([1, seed])
    operators, labels = rng.integers(5, 9), rng.integers(3, 6)
    label = rng.integers(labels, size=steps)
    rates = rates_around(rng, np.eye(operators)[rng.permutation(operators)[label]])
    columns = {"state": np.array(list("vwxyz"))[label], **meaningless(rng, steps, others)}
    return world_of(rng, rates, rows(columns))


def one_quantity(seed, steps=3000, others=0):
    """2 to 4 operators are each best in a stretch of a quantity, by slopes, bumps or steps."""
    rng = np.random.default_rng([2, seed])
    operators, stretches, shape = rng.integers(5, 9), rng.integers(2, 5), seed % 3
    at = rng.random(steps)
    closeness = np.zeros((steps, operators))
    if shape == 0:  # Just what a linear model assumes.
        closeness[:, 0], closeness[:, 1] = at, 1 - at
    else:
        away = abs(at[:, None] * stretches - 0.5 - np.arange(stretches))
        closeness[:, :stretches] = np.exp(-2 * away**2) if shape == 1 else away < 0.5
    scale = 10 ** rng.uniform(-6, 6)
    columns = {"level": scale * (at + rng.uniform(-2, 2)), **meaningless(rng, steps, others)}
    return world_of(rng, rates_around(rng, rng.permutation(closeness, axis=1)), rows(columns))


TWISTS = (
    "drying up",
    "a change",
    "long spells",
    "two features",
    "sizes",
    "costs",
    "40 labels",
    "levels",
    "units",
    "useless operators",
)


def twisted(seed, twist, steps=3000):
    """The best operator depends on a label, in a way that is harder to learn."""
    rng = np.random.default_rng([7, seed])
    operators = 20 if twist == "useless operators" else rng.integers(5, 9)
    labels = {"40 labels": 40, "useless operators": 12}.get(twist, 3)
    label, time = rng.integers(labels, size=steps), np.linspace(0, 1, steps)[:, None]
    if twist == "long spells":
        label = np.cumsum(rng.random(steps) < 0.01) % labels
    best = np.eye(operators)[rng.permutation(operators)[label % 3]]
    if twist == "a change":
        best[steps // 2 :] = np.roll(best[steps // 2 :], 1, axis=1)
    columns = {"state": label.astype(str), **meaningless(rng, steps, 1)}
    rates = rates_around(rng, best * (twist not in ("sizes", "costs")) + 0.5 * (twist == "sizes"))
    if twist == "drying up":
        rates = np.minimum(1.5 * rates * 10 ** (-rng.uniform(0.5, 1.5, operators) * time), 1)
    if twist == "levels":  # In one context, all operators succeed far less often.
        rates *= np.array([1.5, 0.5, 0.1])[label, None]
    if twist in ("useless operators", "units"):  # Those that are never best seldom succeed.
        rates *= np.where(best.any(0), 1, 0.05)
    if twist == "two features":
        columns["flag"] = flag = rng.random(steps) < 0.5
        rates *= np.where(flag[:, None] == (np.arange(operators) % 2 == 0), 1.5, 0.15)
    sizes = 1 + 4 * best if twist == "sizes" else 1.0
    unit = {"drying up": 1e-6**time, "units": 30.0 ** label[:, None]}.get(twist, 1.0)
    world = world_of(rng, rates, rows(columns), sizes * unit)
    world.means = rates * sizes
    world.costs = 4 - 3 * best if twist == "costs" else None
    return world


def no_effect(seed, steps=3000):
    """1 to 5 features mean nothing. In half of the worlds the operators trade places or run dry."""
    rng = np.random.default_rng([3, seed])
    operators = rng.integers(3, 13)
    rates = rates_around(rng, np.eye(operators)[np.zeros(steps, int)])
    if seed % 4 == 2:
        for start in rng.integers(steps, size=3):
            rates[start:] = rng.permutation(rates[start:], axis=1)
    elif seed % 4 == 3:
        rates *= 10 ** (-rng.uniform(0, 2, operators) * np.linspace(0, 1, steps)[:, None])
    return world_of(rng, rates, rows(meaningless(rng, steps, 1 + seed % 5)))


def family(seed, operators):
    """The rates of success that a family's runs have in common: 1 or 2 operators stand out."""
    rng = np.random.default_rng([4, seed])
    closeness = 0.3 * rng.random((1, operators)) ** 2
    closeness[0, : rng.integers(1, 3)] = 1.0
    return rng.permutation(rates_around(rng, closeness)[0])


def member(rng, rates, steps):
    """A run of a family. Each rate, their common level and the unit of the reward all vary."""
    rates = rates * rng.lognormal(0, 0.2, len(rates)) * rng.lognormal(0, 0.2)
    return world_of(rng, np.tile(np.minimum(rates, 1), (steps, 1)), unit=10 ** rng.uniform(-3, 3))


def experienced(rng, rates, steps, runs=10):
    """A selector after so many runs of a family, each of which started from the one before."""
    selector = None
    for _ in range(runs):
        selector = Selector(len(rates), seed=int(rng.integers(2**32)), prior=selector)
        member(rng, rates, steps).play(selector)
    return selector


def similar_runs(seed, steps=120):
    """A world of 12 operators, with a prior from its family."""
    rng, rates = np.random.default_rng([5, seed]), family(seed, 12)
    return replace(member(rng, rates, steps), prior=experienced(rng, rates, steps))


def misleading_runs(seed, steps=2000):
    """A world of 5 to 12 operators, and a prior from runs in which the worst of them were best."""
    rng = np.random.default_rng([6, seed])
    rates = family(seed, rng.integers(5, 13))
    order, reversed_rates = np.argsort(rates), np.empty_like(rates)
    reversed_rates[order] = rates[order[::-1]]
    return replace(member(rng, rates, steps), prior=experienced(rng, reversed_rates, steps))
