"""What a parameter adds to a step of `Auto`: python benchmarks/parameters_speed.py

There are five operators. A step selects and updates; the last column also calls `choice.operator`.
The values do not change the rewards, so every contender does the same work otherwise. Exits 1 if a
parameter adds over half of the time of a step with dense rewards.
"""

import sys

import numpy as np
from timing import best_seconds, print_table

from opselect import Categorical, Integer, Real, Selector, tunable

STEPS = 20_000
# The best operator's rate of success, and whether the operator is called.
CASES = {"dense": (0.5, False), "1% succeed": (0.01, False), "dense, with the call": (0.5, True)}


def move(value=None):
    pass


OPERATORS = {
    "no parameter": [move] * 5,
    "no parameter, beside one that has": [move] * 5 + [tunable(move, value=Real(0, 1))],
    "Real": [tunable(move, value=Real(0, 1))] * 5,
    "Integer, log": [tunable(move, value=Integer(2, 60, log=True))] * 5,
    "Categorical of 4": [tunable(move, value=Categorical(["a", "b", "c", "d"]))] * 5,
}


def job(operators, top_rate, calls):
    generator = np.random.default_rng(0)
    succeeded = generator.random((STEPS, 5)) < top_rate * np.linspace(0.2, 1, 5)
    rows = (succeeded * generator.random((STEPS, 5))).tolist()
    selector = Selector(operators, seed=0)
    if len(operators) > 5:
        selector.remove(5)

    def run():
        for rewards in rows:
            choice = selector.select()
            if calls:
                choice.operator()
            selector.update(choice, rewards[choice.index])

    return run


def main():
    columns = [
        best_seconds({label: job(ops, *case) for label, ops in OPERATORS.items()}, rounds=9)
        for case in CASES.values()
    ]
    ratios = [{label: own[label] / own["no parameter"] for label in own} for own in columns]
    rows = [[label] for label in OPERATORS]
    for times, ratio in zip(columns, ratios, strict=True):
        for row in rows:
            row += [f"{1e9 * times[row[0]] / STEPS:,.0f}", f"{ratio[row[0]]:.2f}"]
    print_table(["operators", *(word for case in CASES for word in (f"{case}: ns", "ratio"))], rows)
    return int(max(ratios[0].values()) > 1.5)


if __name__ == "__main__":
    sys.exit(main())
