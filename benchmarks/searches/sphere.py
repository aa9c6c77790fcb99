"""A (1 + 1) strategy on a sphere, and the classic rule for its step size."""

import math

import numpy as np


class OneFifth:
    """Rechenberg's rule, with the damping of Hansen, Arnold and Auger (2015). It starts well."""

    def __init__(self, dimension):
        self.params, self.damping = {"step": 1.0}, math.sqrt(dimension + 1)

    def select(self):
        return self

    def report(self, choice, before, after):
        self.params["step"] *= math.exp(((after < before) - 0.2) / self.damping)


def evaluations_to_target(selector, dimension, seed):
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
