"""Cases in which a learned value loses to values at random: python benchmarks/parameters_limits.py

Each figure is the median of 15 runs.
"""

import numpy as np
from timing import print_table

from opselect import Auto, Real, Selector, Uniform, tunable

SEEDS, STEPS = range(100, 115), 5000


def descent(objective, coordinates):
    """The final objective of a (1 + 1) strategy in 10-D that moves so many coordinates at once."""

    def run(policy, seed):
        selector = Selector([tunable("mutate", step=Real(1e-6, 10, log=True))], policy, seed=seed)
        generator = np.random.default_rng(seed)
        point = generator.uniform(-5, 5, 10)
        moved = generator.random((STEPS, 10)).argsort() < coordinates
        value = objective(point)
        for direction in moved * generator.standard_normal((STEPS, 10)):
            choice = selector.select()
            child = point + choice.params["step"] * direction
            selector.report(choice, value, after := objective(child))
            point, value = (child, after) if after < value else (point, value)
        return value

    return run


def jackpots(policy, seed):
    """The mean reward, where frequent small ones fall with x and rare large ones rise with it."""
    selector, total = Selector([tunable("move", x=Real(0, 1))], policy, seed=seed), 0.0
    for luck in np.random.default_rng(seed).random(STEPS):
        choice = selector.select()
        x = choice.params["x"]
        selector.update(choice, reward := 200 * x if luck < 0.02 else (1.1 - x) * (luck < 0.9))
        total += reward
    return total / STEPS


def rastrigin(point):
    return (point**2 + 10 - 10 * np.cos(2 * np.pi * point)).sum()


CASES = {
    "descent on the largest coordinate": descent(lambda point: np.abs(point).max(), 10),
    "descent on the sum of the coordinates' sizes": descent(lambda point: np.abs(point).sum(), 10),
    "descent on Rastrigin, one coordinate a step": descent(rastrigin, 1),
    "mean reward, with jackpots": jackpots,
}

if __name__ == "__main__":
    rows = [
        [name, *(f"{np.median([run(p, seed) for seed in SEEDS]):.2g}" for p in (Auto(), Uniform()))]
        for name, run in CASES.items()
    ]
    print_table(["case", "learned", "at random"], rows)
