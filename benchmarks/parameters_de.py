"""Differential evolution on the 24 BBOB functions in 10-D: learned F and CR beside SHADE's rule.

    python benchmarks/parameters_de.py [--runs N] [--first-instance N]

Each run has its own instance and 100,000 evaluations. Methods are ranked in each run, by the
evaluations to 1e-8 or else by the result. Instances from 101 on were used for tuning. Exits 1 if a
target is missed.
"""

import argparse
import sys
from functools import partial
from itertools import product
from multiprocessing import Pool
from types import SimpleNamespace

import numpy as np
from scipy.stats import rankdata, sem
from timing import print_table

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

    def report_many(self, choices, before, after, goal):
        self.selector.report_many(self.choices, before, after)
        self.learn(np.maximum(np.subtract(before, after), 0))

    def learn(self, gains):
        pass


class Constant(Supplied):
    def __init__(self, problem, seed, values):
        super().__init__(problem, seed)
        self.values = values

    def draw(self, count):
        return (np.full(count, value) for value in self.values)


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
}
# Only the one of these that ranks best among them is ranked with the others.
FIXED = {
    f"best fixed: F = {values[0]}, CR = {values[1]}": partial(Constant, values=values)
    for values in ((0.5, 0.1), (0.5, 0.9), (0.5, 1.0), (0.7, 0.9), (0.7, 1.0))
}


def score(method, function, instance):
    problem = BBOB(function, 10, instance)
    selector = (METHODS | FIXED)[method](problem, instance)
    return problem.score(problem.solve(selector, instance, budget=Budget(100_000, "work")))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--first-instance", type=int, default=1)
    given = parser.parse_args()
    instances = range(given.first_instance, given.first_instance + given.runs)
    with Pool() as pool:
        scores = pool.starmap(score, product(METHODS | FIXED, range(1, 25), instances), 1)
    scores, fixed = np.split(np.reshape(scores, (-1, 24, given.runs)), [len(METHODS)])
    best = rankdata(fixed, axis=0).mean(axis=(1, 2)).argmin()
    scores, methods = np.array([*scores, fixed[best]]), [*METHODS, list(FIXED)[best]]
    ranks = rankdata(scores, axis=0).mean(axis=2)
    rows = [
        [
            method,
            f"{own.mean():.2f} ± {sem(own):.2f}",
            f"{np.mean(runs <= 100_000):.0%}",
            " ".join(f"f{f + 1}" for f in np.flatnonzero(own < ranks[0])),
        ]
        for method, own, runs in zip(methods, ranks, scores, strict=True)
    ]
    print_table(["F and CR", "mean rank", "reach 1e-8", "ahead of learned on"], rows)
    learned, shade, four = ranks.mean(axis=1)[:3]
    return int(learned > shade or learned >= four)


if __name__ == "__main__":
    sys.exit(main())
