"""A learned step size beside the one-fifth rule, and learned bits to flip beside the exact optimum.

    python benchmarks/parameters_steps.py [--runs N]

The constants were chosen with other seeds, mostly on spheres of other dimensions and with other
numbers of bits. Exits 1 if a target is missed.
"""

import argparse
import math
import sys

import numpy as np
from scipy.special import comb
from scipy.stats import sem
from timing import print_table

from opselect import Real, Selector, Uniform, tunable
from opselect.problems.bits import LeadingOnes

STEP = [tunable("mutation", step=Real(1e-9, 10, log=True))]
FIRST_SEED = 5000


class OneFifth:
    """Rechenberg's rule, with the damping of Hansen, Arnold and Auger (2015). It starts well."""

    def __init__(self, dimension):
        self.params, self.damping = {"step": 1.0}, math.sqrt(dimension + 1)

    def select(self):
        return self

    def report(self, choice, before, after):
        self.params["step"] *= math.exp(((after < before) - 0.2) / self.damping)


def sphere(selector, dimension, seed):
    """The evaluations that a (1 + 1) strategy takes from |x|² = n to 1e-14 n."""
    point, generator = np.ones(dimension), np.random.default_rng(seed)
    value, evaluations = dimension, 0
    while value > 1e-14 * dimension:
        choice = selector.select()
        child = point + choice.params["step"] * generator.standard_normal(dimension)
        after, evaluations = child @ child, evaluations + 1
        selector.report(choice, value, after)
        if after < value:
            point, value = child, after
    return evaluations


def best_fixed_step(dimension, evaluations, seeds):
    """How far the best fixed step shrinks the distance in so many evaluations."""

    def factor(step, seed):
        point, generator = np.ones(dimension), np.random.default_rng(seed)
        for move in step * generator.standard_normal((evaluations, dimension)):
            point = min(point, point + move, key=lambda each: each @ each)
        return math.sqrt(dimension / (point @ point))

    return max(np.median([factor(step, seed) for seed in seeds]) for step in 0.5 ** np.arange(10))


def cell(figures, form):
    return f"{np.mean(figures):{form}} ± {sem(figures):{form}}"


def spheres(seeds):
    rows, ratios = [], []
    for n in (5, 12, 20, 40):
        learned = [sphere(Selector(STEP, seed=seed), n, seed) for seed in seeds]
        even = [sphere(Selector(STEP, Uniform(), seed=seed), n, seed) for seed in seeds[:10]]
        rule = [sphere(OneFifth(n), n, seed) for seed in seeds]
        ratios.append(np.mean(learned) / np.mean(rule))
        rows.append([n, *(cell(x, ",.0f") for x in (even, rule, learned)), f"{ratios[-1]:.2f}"])
        rows[-1].append(f"{best_fixed_step(n, round(np.mean(learned)), seeds[:5]):.0f}")
    header = ["dimensions", "at random", "one-fifth rule", "learned", "ratio"]
    print_table([*header, "best fixed step shrinks by"], rows)
    return max(ratios)


def leading_ones(seeds, size=200):
    problem = LeadingOnes(size=size, offspring=1, mutations="1..64")
    flips, ones = np.ogrid[1:65, :size]
    chances = comb(size - ones - 1, flips - 1) / comb(size, flips)
    learned, even = (
        [
            problem.solve(Selector(problem.operators, policy, seed=seed), seed).work / size**2
            for seed in chosen
        ]
        for policy, chosen in ((None, seeds), (Uniform(), seeds[:10]))
    )
    fixed, best = (0.5 * (1 / q).sum() / size**2 for q in (chances[0], chances.max(axis=0)))
    header = ["at random", "best fixed: 1 bit, exact", "learned", "best at each step, exact"]
    print_table(header, [[cell(even, ".2f"), f"{fixed:.3f}", cell(learned, ".3f"), f"{best:.3f}"]])
    return np.mean(learned)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=100)
    runs = parser.parse_args().runs
    ratio = spheres(range(FIRST_SEED, FIRST_SEED + runs))
    print()
    evaluations = leading_ones(range(FIRST_SEED, FIRST_SEED + 4 * runs))
    return int(ratio > 1.4 or evaluations > 0.47)


if __name__ == "__main__":
    sys.exit(main())
