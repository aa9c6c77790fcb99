"""What one choice and its update cost, here and in other libraries, and what a parameter adds.

Every contender runs the same loop on the same rewards, and the loop's own time is included.
"""

from functools import partial

import numpy as np
from alns.select import RouletteWheel
from river import bandit

from benchmarks.support import loops
from benchmarks.support.handwritten import HandwrittenPursuit
from benchmarks.support.results import Result, Table
from benchmarks.support.timing import nanoseconds_a_step
from opselect import AdaptivePursuit, Categorical, Integer, Real, Selector, improvement, tunable

SIZES = (5, 100)
ALPHA, BETA = 0.1, 0.3
HAND = "Adaptive Pursuit by hand"
# A contender, and the most time that it may take as a multiple of another's.
LIMITS = (
    ("AdaptivePursuit", 1 / 3, HAND),
    ("AdaptivePursuit", 1 / 15, "river's UCB"),
    ("Auto", 1 / 3, "river's UCB"),
    ("Auto, report", 1.3, "Auto, improvement"),
)
PARAMETERS = {
    "no parameter": None,
    "Real": Real(0, 1),
    "Integer, log": Integer(2, 60, log=True),
    "Categorical of 4": Categorical(["a", "b", "c", "d"]),
}


def masked_loop(selector, allowed, rows):
    for rewards in rows:
        choice = selector.select(allowed)
        selector.update(choice, rewards[choice.index])


def calling_loop(selector, rows):
    for rewards in rows:
        choice = selector.select()
        choice.operator()
        selector.update(choice, rewards[choice.index])


def reporting_descent(selector, rows):
    value = 0.0
    for rewards in rows:
        choice = selector.select()
        child = value - (rewards[choice.index] or -1.0)
        selector.report(choice, value, child, accepted=child < value)
        value = min(value, child)


def updating_descent(selector, rows):
    value = 0.0
    for rewards in rows:
        choice = selector.select()
        child = value - (rewards[choice.index] or -1.0)
        selector.update(choice, improvement(value, child))
        value = min(value, child)


def contenders(size):
    auto = partial(Selector, size, seed=0)
    pursuit = partial(auto, AdaptivePursuit(alpha=ALPHA, beta=BETA))
    wheel = RouletteWheel([5, 2, 1, 0.5], 0.8, num_destroy=size, num_repair=1)
    return {
        "Auto": partial(loops.selector_loop, auto()),
        "Auto, improvement": partial(updating_descent, auto()),
        "Auto, report": partial(reporting_descent, auto()),
        "Uniform": partial(loops.selector_loop, auto("uniform")),
        "AdaptivePursuit": partial(loops.selector_loop, pursuit()),
        "AdaptivePursuit, with a mask": partial(masked_loop, pursuit(), np.arange(size) > 0),
        HAND: partial(loops.handwritten_loop, HandwrittenPursuit(size, 0.25 / size, ALPHA, BETA)),
        "river's UCB": partial(loops.river_loop, bandit.UCB(delta=1.0, seed=0), size),
        "alns's RouletteWheel": partial(loops.alns_loop, wheel),
    }


def with_parameters(loop):
    def move(value=None):
        pass

    return {
        label: partial(loop, Selector([tunable(move, value=span) if span else move] * 5, seed=0))
        for label, span in PARAMETERS.items()
    }


def ratios_table(title, times, unit):
    """For each case in `times`, the contenders' nanoseconds and their ratios to that of `unit`."""
    columns, rows = {"contender": ""}, {}
    for case, own in times.items():
        columns |= {f"{case}: ns": ",.0f", f"{case}: ratio": ".2f"}
        for label, time in own.items():
            rows.setdefault(label, [label]).extend([time, time / own[unit]])
    return Table(f"{title}, and its ratio to {unit}", columns, list(rows.values()))


def measure(options):
    timed = partial(nanoseconds_a_step, rounds=1 if options.quick else 9)
    by_size = {f"K = {size}": timed(contenders(size), loops.reward_rows(size)) for size in SIZES}
    dense, rare = loops.reward_rows(5), loops.reward_rows(5, best_rate=0.01)
    by_rewards = {
        "dense": timed(with_parameters(loops.selector_loop), dense),
        "1% succeed": timed(with_parameters(loops.selector_loop), rare),
        "dense, with the call": timed(with_parameters(calling_loop), dense),
    }
    missed = [
        f"{case}: {ours} takes at most {most:.2f} times as long as {other}"
        for case, times in by_size.items()
        for ours, most, other in LIMITS
        if times[ours] > most * times[other]
    ]
    tables = [
        ratios_table("A step with K operators", by_size, HAND),
        ratios_table("A step of Auto with 5 operators", by_rewards, "no parameter"),
    ]
    return Result(tables, "0", missed)
