"""Differential evolution on the 24 BBOB functions in 10-D: learned F and CR beside SHADE's rule.

Each run has its own instance and 100,000 evaluations. Methods are ranked in each run, by the
evaluations to 1e-8 or else by the result. The learned values should rank ahead of SHADE's rule and
of the papers' four strategies. Fit constants on instances from 101 on.
"""

from itertools import product
from types import SimpleNamespace

import numpy as np
from joblib import Parallel, delayed
from scipy.stats import rankdata

from benchmarks.support.means import mean_and_error
from benchmarks.support.results import Result, Table
from opselect import Selector, Uniform
from opselect.problems import Budget
from opselect.problems.bbob import BBOB


class Supplied:
    """`Auto` chooses the strategies, and a subclass supplies F and CR."""

    def __init__(self, problem, seed):
        strategies = {name: each.operator for name, each in problem.operators.items()}
        self.selector = Selector(strategies, seed=seed)
        self.generator = np.random.default_rng(seed)

    def select_many(self, count):
        self.choices = self.selector.select_many(count)
        self.scales, self.rates = self.draw(count)
        drawn = zip(self.choices, self.scales.tolist(), self.rates.tolist(), strict=True)
        return [SimpleNamespace(operator=c.operator, params={"F": f, "CR": r}) for c, f, r in drawn]

    def report_many(self, choices, before, after, accepted, goal):
        self.selector.report_many(self.choices, before, after, accepted=accepted, goal=goal)
        self.learn(np.maximum(np.subtract(before, after), 0))

    def learn(self, gains):
        pass


class Constant(Supplied):
    def draw(self, count):
        return np.full(count, 0.5), np.ones(count)


class Shade(Supplied):
    """The rule of Tanabe and Fukunaga (2013), with the six memories of their L-SHADE."""

    def __init__(self, problem, seed, memories=6):
        super().__init__(problem, seed)
        self.memory, self.updates = np.full((memories, 2), 0.5), 0

    def draw(self, count):
        centres, means = self.generator.choice(self.memory, count).T
        scales = np.zeros(count)
        while (again := scales <= 0).any():
            scales[again] = centres[again] + 0.1 * self.generator.standard_cauchy(again.sum())
        return np.minimum(scales, 1), np.clip(self.generator.normal(means, 0.1), 0, 1)

    def learn(self, gains):
        if gains.any():
            scale = gains @ self.scales**2 / (gains @ self.scales)
            self.memory[self.updates % len(self.memory)] = scale, gains @ self.rates / gains.sum()
            self.updates += 1


METHODS = {
    "learned": lambda problem, seed: Selector(problem.operators, seed=seed),
    "SHADE's rule": Shade,
    "four strategies, F = 0.5, CR = 1": lambda p, seed: Selector(p.fixed_operators, seed=seed),
    "at random": lambda problem, seed: Selector(problem.operators, Uniform(), seed=seed),
    "five strategies, F = 0.5, CR = 1": Constant,
}


def score(method, function, instance, budget):
    problem = BBOB(function, 10, instance)
    selector = METHODS[method](problem, instance)
    return problem.score(problem.solve(selector, instance, budget=Budget(budget, "work")))


def measure(options):
    functions, instances, budget = (3, 1, 10_000) if options.quick else (24, 5, 100_000)
    runs = product(METHODS, range(1, functions + 1), range(1, instances + 1))
    scores = Parallel(1 if options.quick else -1)(delayed(score)(*run, budget) for run in runs)
    scores = np.reshape(scores, (len(METHODS), functions, instances))
    ranks = rankdata(scores, axis=0).mean(axis=2)
    rows = []
    for method, own, results in zip(METHODS, ranks, scores, strict=True):
        ahead = " ".join(f"f{index + 1}" for index in np.flatnonzero(own < ranks[0]))
        rows.append([method, *mean_and_error(own), np.mean(results <= budget), ahead])
    columns = {"F and CR": "", "mean rank": ".2f", "standard error": ".2f", "reach 1e-8": ".0%"}
    table = Table(f"After {budget:,} evaluations", columns | {"ahead of learned on": ""}, rows)
    missed = [f"learned ranks ahead of {row[0]}" for row in rows[1:3] if row[1] <= rows[0][1]]
    return Result([table], f"1 to {instances}", missed)
