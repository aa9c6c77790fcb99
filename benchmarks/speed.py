"""What one choice and its update cost, here and in other libraries: python benchmarks/speed.py

Every contender runs the same loop on the same rewards, and the loop's own time is included.
The exit status is 1 if a target is missed.
"""

import sys
from itertools import cycle, islice

import numpy as np
from alns.Outcome import Outcome
from alns.select import RouletteWheel
from handwritten import HandwrittenPursuit
from mabwiser.mab import MAB, LearningPolicy
from river import bandit
from timing import best_seconds, print_table

from opselect import AdaptivePursuit, Auto, Selector, improvement

SIZES = (5, 100)
ALPHA, BETA = 0.1, 0.3
# One contender must take at most 1/factor of the time of another.
TARGETS = (
    ("opselect AdaptivePursuit", "hand-written Adaptive Pursuit", 3),
    ("opselect AdaptivePursuit", "river UCB", 15),
    ("opselect Auto", "river UCB", 3),
    ("opselect Auto, report", "opselect Auto, improvement", 0.77),
)


def reward_rows(size):
    """Rows of rewards by operator: the last succeeds half of the time, the first a tenth."""
    generator = np.random.default_rng(0)
    succeeded = generator.random((997, size)) < np.linspace(0.1, 0.5, size)
    return (succeeded * generator.random((997, size))).tolist()


def ours(policy, size, allowed=None):
    selector = Selector(size, policy, seed=0)

    def run(rows):
        for rewards in rows:
            choice = selector.select()
            selector.update(choice, rewards[choice.index])

    def run_masked(rows):
        for rewards in rows:
            choice = selector.select(allowed)
            selector.update(choice, rewards[choice.index])

    return run if allowed is None else run_masked


def with_objectives(size, reports):
    """A descent, told to `Auto` through `report`, or through `improvement` and `update`."""
    selector = Selector(size, seed=0)

    def run_reporting(rows):
        value = 0.0
        for rewards in rows:
            choice = selector.select()
            child = value - (rewards[choice.index] or -1.0)
            selector.report(choice, value, child)
            value = min(value, child)

    def run_updating(rows):
        value = 0.0
        for rewards in rows:
            choice = selector.select()
            child = value - (rewards[choice.index] or -1.0)
            selector.update(choice, improvement(value, child))
            value = min(value, child)

    return run_reporting if reports else run_updating


def handwritten(size):
    pursuit = HandwrittenPursuit(size, 0.25 / size, ALPHA, BETA)

    def run(rows):
        for rewards in rows:
            index = pursuit.select()
            pursuit.update(index, rewards[index])

    return run


def river_ucb(size):
    policy, arms = bandit.UCB(delta=1.0, seed=0), list(range(size))

    def run(rows):
        for rewards in rows:
            index = policy.pull(arms)
            policy.update(index, rewards[index])

    return run


def alns_wheel(size):
    wheel = RouletteWheel([5, 2, 1, 0.5], 0.8, num_destroy=size, num_repair=1)
    generator, better, rejected = np.random.default_rng(0), Outcome.BETTER, Outcome.REJECT

    def run(rows):
        for rewards in rows:
            destroy, repair = wheel(generator, None, None)
            wheel.update(None, destroy, repair, better if rewards[destroy] else rejected)

    return run


def mabwiser_ucb1(size):
    arms = list(range(size))
    model = MAB(arms, LearningPolicy.UCB1(alpha=1.0), seed=0)
    model.fit(arms, [0.0] * size)

    def run(rows):
        for rewards in rows:
            index = model.predict()
            model.partial_fit([index], [rewards[index]])

    return run


def nanoseconds_per_step(size):
    pursuit = AdaptivePursuit(alpha=ALPHA, beta=BETA)
    mask = np.arange(size) > 0
    # The slow ones take fewer steps, so that a round lasts some tens of milliseconds for each.
    contenders = {
        "opselect AdaptivePursuit": (ours(pursuit, size), 100_000),
        "opselect AdaptivePursuit, with a mask": (ours(pursuit, size, mask), 50_000),
        "opselect Auto": (ours(Auto(), size), 200_000 // size),
        "opselect Auto, report": (with_objectives(size, True), 200_000 // size),
        "opselect Auto, improvement": (with_objectives(size, False), 200_000 // size),
        "hand-written Adaptive Pursuit": (handwritten(size), 200_000 // size),
        "river UCB": (river_ucb(size), 50_000 // size),
        "alns RouletteWheel": (alns_wheel(size), 2_000),
        "MABWiser UCB1": (mabwiser_ucb1(size), 2_000 // size),
    }
    rewards = reward_rows(size)

    def job(run, steps):
        rows = list(islice(cycle(rewards), steps))
        run(rewards[: 2 * size])  # Past the first try of each operator.
        return lambda: run(rows)

    seconds = best_seconds({label: job(*entry) for label, entry in contenders.items()}, rounds=9)
    return {label: 1e9 * seconds[label] / steps for label, (_, steps) in contenders.items()}


def main():
    times = {size: nanoseconds_per_step(size) for size in SIZES}
    header, rows = ["select + update"], [[label] for label in times[SIZES[0]]]
    for size, column in times.items():
        header += [f"K = {size}: ns", "ratio"]
        for row, time in zip(rows, column.values(), strict=True):
            row += [f"{time:,.0f}", f"{time / column['opselect AdaptivePursuit']:,.1f}"]
    print_table(header, rows)
    print()
    missed = False
    for fast, slow, factor in TARGETS:
        ratios = {size: column[slow] / column[fast] for size, column in times.items()}
        met = min(ratios.values()) >= factor
        missed |= not met
        measured = ", ".join(f"{ratio:.2f} at K = {size}" for size, ratio in ratios.items())
        print(f"{slow} / {fast}: {measured}; target {factor}, {'met' if met else 'MISSED'}")
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
