"""What a parameter adds to a step of `Auto`: python benchmarks/parameters_speed.py

There are five operators. A step selects, calls `choice.operator`, and updates. The values do not
change the rewards, so every contender does the same work otherwise. Exits 1 if a parameter adds over
half of the time of a step with dense rewards.
"""

import sys

import numpy as np
from timing import best_seconds, print_table

from opselect import Categorical, Integer, Real, Selector, tunable

STEPS = 20_000


def move(value=None):
    pass


OPERATORS = {
    "no parameter": [move] * 5,
    "no parameter, beside one that has": [move] * 5 + [tunable(move, value=Real(0, 1))],
    "Real": [tunable(move, value=Real(0, 1))] * 5,
    "Integer, log": [tunable(move, value=Integer(2, 60, log=True))] * 5,
    "Categorical of 4": [tunable(move, value=Categorical("a b c d".split()))] * 5,
}


def job(operators, top_rate):
    generator = np.random.default_rng(0)
    succeeded = generator.random((STEPS, 5)) < top_rate * np.linspace(0.2, 1, 5)
    rows = (succeeded * generator.random((STEPS, 5))).tolist()
    selector = Selector(operators, seed=0)
    if len(operators) > 5:
        selector.remove(5)

    def run():
        for rewards in rows:
            choice = selector.select()
            choice.operator()
            selector.update(choice, rewards[choice.index])

    return run


def main():
    columns = [
        best_seconds({label: job(ops, rate) for label, ops in OPERATORS.items()}, rounds=9)
        for rate in (0.5, 0.01)
    ]
    ratios = [{label: own[label] / own["no parameter"] for label in own} for own in columns]
    rows = [[label] for label in OPERATORS]
    for times, ratio in zip(columns, ratios, strict=True):
        for row in rows:
            row += [f"{1e9 * times[row[0]] / STEPS:,.0f}", f"{ratio[row[0]]:.2f}"]
    print_table(["operators", "dense: ns", "ratio", "1% succeed: ns", "ratio"], rows)
    return int(max(ratios[0].values()) > 1.5)


if __name__ == "__main__":
    sys.exit(main())
