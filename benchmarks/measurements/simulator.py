"""The simulator against a hand-written Python loop, and how its time grows with the runs.

A simulated step should take at most 1/15 of the loop's, and ten times the runs at most 13 times as
long.
"""

import random
from functools import partial

from benchmarks.support.handwritten import HandwrittenPursuit
from benchmarks.support.results import Result, Table
from benchmarks.support.timing import best_seconds
from opselect import DMAB, UCB1, AdaptivePursuit, Auto, ProbabilityMatching, Uniform
from opselect.lab import Scenario, simulate

SCENARIO = Scenario("uniform", epoch=200)
PURSUIT = AdaptivePursuit(p_min=0.1, alpha=0.8, beta=0.8, initial=1.0)
HAND, MANY = "Adaptive Pursuit by hand", "the same, 10 times the runs"


def handwritten(runs):
    """The same experiment, with the same figures a run, in plain Python."""
    epochs = [(means, means.index(5)) for means in SCENARIO.sizes.tolist()]
    results = []
    for run in range(runs):
        pursuit = HandwrittenPursuit(5, 0.1, 0.8, 0.8, seed=run)
        select, update, uniform = pursuit.select, pursuit.update, random.Random(-run - 1).random
        total, hits = 0.0, 0
        for means, best in epochs:
            for _ in range(200):
                index = select()
                reward = means[index] - 1.0 + 2.0 * uniform()
                update(index, reward)
                total += reward
                hits += index == best
        results.append((total, hits / 2000))
    return results


def step_times(runs, rounds):
    """Label → the nanoseconds of a step."""
    others = [Uniform(), ProbabilityMatching(initial=1.0), UCB1(0.4), DMAB(1.2, 4.5), Auto()]
    cases = {
        HAND: (handwritten, runs // 10),
        "AdaptivePursuit": (partial(simulate, PURSUIT, SCENARIO), runs),
        MANY: (partial(simulate, PURSUIT, SCENARIO), 10 * runs),
        **{type(each).__name__: (partial(simulate, each, SCENARIO), runs) for each in others},
    }
    seconds = best_seconds({label: partial(*case) for label, case in cases.items()}, rounds)
    return {label: 1e9 * seconds[label] / (2000 * count) for label, (_, count) in cases.items()}


def measure(options):
    times = step_times(10, 1) if options.quick else step_times(200, 7)
    claims = {
        "a simulated step takes 1/15 of the loop's": 15 * times["AdaptivePursuit"] <= times[HAND],
        "ten times the runs take at most 13 times as long": (
            times[MANY] <= 1.3 * times["AdaptivePursuit"]
        ),
    }
    rows = [[label, step, times[HAND] / step] for label, step in times.items()]
    columns = {"policy": "", "ns": ",.1f", "times as fast as by hand": ".1f"}
    missed = [claim for claim, holds in claims.items() if not holds]
    return Result([Table("A step of the uniform scenario", columns, rows)], "0", missed)
