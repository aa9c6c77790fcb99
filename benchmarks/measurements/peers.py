"""Each rule's select + update against the same rule in other libraries, and late in a run.

Every contender runs the same loop on the same rewards, ours with its defaults, and the loop's own
time is included. Peers that are not installed are left out. SMPyBandits needs an environment of
its own:

    python -m venv smpy && smpy/bin/pip install . SMPyBandits "numpy<2" "scipy<1.14"
    smpy/bin/python -m benchmarks peers
"""

import contextlib
import io
import sys
from functools import partial
from importlib.util import find_spec
from itertools import cycle, islice, product

import numpy as np

import opselect
from benchmarks.support import loops
from benchmarks.support.results import Result, Table
from benchmarks.support.timing import nanoseconds_a_step

SIZES = (5, 100)
LEAST_RATIO = 5
MOST_GROWTH = 1.5


def successes(size):
    """Rewards of 0 and 1, which every peer takes."""
    return np.ceil(loops.reward_rows(size)).astype(int).tolist()


def ours(name, size):
    selector = opselect.Selector(size, getattr(opselect, name)(), seed=0)

    def run(rows):
        for rewards in rows:
            choice = selector.select()
            selector.update(choice, rewards[choice.index], fitness=0.0)

    return run


def river_peers(size):
    from river import bandit, proba

    for name, policy in {
        "UCB1": bandit.UCB(delta=1.0, seed=0),
        "EpsilonGreedy": bandit.EpsilonGreedy(0.2, seed=0),
        "DynamicThompson": bandit.ThompsonSampling(proba.Beta(), seed=0),
        # Its weights are never rescaled, and would overflow at a usual gamma.
        "EXP3S": bandit.Exp3(gamma=0.01, seed=0),
    }.items():
        yield name, type(policy).__name__, partial(loops.river_loop, policy, size)


def alns_peers(size):
    from alns import select

    scores = [1, 1, 0.01, 0.01]
    for name, scheme in {
        "ProbabilityMatching": select.RouletteWheel(scores, 0.9, size, 1),
        "SegmentedRoulette": select.SegmentedRouletteWheel(scores, 0.9, 100, size, 1),
        "AlphaUCB": select.AlphaUCB(scores, 0.05, size, 1),
    }.items():
        yield name, type(scheme).__name__, partial(loops.alns_loop, scheme)


def smpybandits_peers(size):
    from SMPyBandits import Policies

    def run(policy, rows):
        for rewards in rows:
            arm = policy.choice()
            policy.getReward(arm, rewards[arm])

    for name, policy in {
        "UCB1": Policies.UCB(size),
        "EpsilonGreedy": Policies.EpsilonGreedy(size, 0.2),
        "SlidingWindowUCB": Policies.SWUCB(size, tau=100 * size),
        "DiscountedUCB": Policies.DiscountedUCB(size, gamma=1 - 0.01 / size),
        "DynamicThompson": Policies.DiscountedThompson(size),
        "EXP3S": Policies.Exp3S(size, gamma=0.2, alpha=0.0002),
        "GLRklUCB": Policies.BernoulliGLR_IndexPolicy_WithDeterministicExploration(
            size, delta=0.1, alpha0=0.1, policy=Policies.klUCB_forGLR
        ),
    }.items():
        policy.startGame()
        yield name, type(policy).__name__.split("_")[0], partial(run, policy)


LIBRARIES = {"river": river_peers, "alns": alns_peers, "SMPyBandits": smpybandits_peers}


def against_peers(libraries, rounds):
    rows = []
    with contextlib.redirect_stdout(io.StringIO()):  # SMPyBandits prints as it goes.
        for size, library in product(SIZES, libraries):
            for name, theirs, loop in LIBRARIES[library](size):
                pair = {"ours": ours(name, size), "peer": loop}
                here, there = nanoseconds_a_step(pair, successes(size), rounds).values()
                rows.append([name, f"{library} {theirs}", size, here, there / here])
    columns = {"rule": "", "peer": "", "operators": "d", "ns": ",.0f", "times as fast": ".0f"}
    return Table("A step, beside the peer's", columns, sorted(rows))


def slowing(name, rewards, steps, rounds):
    """The time of a step after so many steps on these rewards, over that after 5,000."""
    early, late = ours(name, 5), ours(name, 5)
    for loop in (early, late):
        loop(islice(cycle(successes(5)), 5000))
    late(islice(cycle(rewards), steps))
    times = nanoseconds_a_step({"early": early, "late": late}, rewards, rounds)
    return times["late"] / times["early"]


def against_length(steps, rounds):
    cases = {"steps": successes(5), "rewards of 0": [[0] * 5] * 997}
    rows = [
        [name, *(slowing(name, rewards, steps, rounds) for rewards in cases.values())]
        for name in sorted(set(opselect.policies.__all__) - {"Fixed"})
    ]
    columns = {"policy": "", **{f"after {steps:,} {case}": ".2f" for case in cases}}
    return Table("The time of a late step over that of an early one", columns, rows)


def measure(options):
    installed = [library for library in LIBRARIES if find_spec(library)]
    if not installed:
        sys.exit('no peer library is installed: pip install ".[test]"')
    steps, rounds = (1000, 1) if options.quick else (2_000_000, 5)
    beside, late = against_peers(installed, rounds), against_length(steps, rounds)
    missed = [
        f"{name} is {LEAST_RATIO} times as fast as {peer} with {size} operators"
        for name, peer, size, _, ratio in beside.rows
        if ratio < LEAST_RATIO
    ] + [
        f"{name} is at most {MOST_GROWTH} times as slow late in a run"
        for name, *ratios in late.rows
        if max(ratios) > MOST_GROWTH
    ]
    return Result([beside, late], "0", missed, "smpybandits" * ("SMPyBandits" in installed))
