"""A search of a few lines, as a user would write it with `update`."""

import math

import numpy as np

from opselect import improvement, lab


def step_sizes(selector, seed, steps):
    """A (1 + 1) descent on a sphere, where tiny steps always succeed and large ones stop doing so.

    Returns the base-10 logarithm of the objective.
    """
    generator = np.random.default_rng(seed)
    point = np.ones(5 if steps < 1000 else 10)
    for noise in generator.normal(size=(steps, len(point))):
        choice = selector.select()
        child = point + choice.operator * noise
        gain = improvement(point @ point, child @ child)
        selector.update(choice, gain)
        point = child if gain else point
    return math.log10(point @ point)


STEP_SIZES = {
    "step sizes, 2,000 steps": lab.Case(2000, [10.0**-k for k in range(9)], "min", step_sizes),
    "step sizes, 120 steps": lab.Case(120, [1.0, 0.2, 0.01], "min", step_sizes),
}
