"""Each rule's select + update against the same rule elsewhere: python benchmarks/peers.py

It also checks that a step takes no longer after two million steps than after five thousand. Every
contender runs the same loop on the same rewards, ours with its defaults, and the loop's own time is
included. The exit status is 1 if a target is missed.

Peers that are not installed are left out. SMPyBandits needs an environment of its own:

    python -m venv smpy && smpy/bin/pip install . SMPyBandits "numpy<2" "scipy<1.14"
    smpy/bin/python benchmarks/peers.py
"""

import contextlib
import gc
import io
import sys
import time
from functools import partial
from importlib.util import find_spec
from itertools import cycle, islice

import numpy as np
from timing import best_seconds, print_table

import opselect

SIZES = (5, 100)
LEAST_RATIO = 5
MOST_GROWTH = 1.5
ROUND_SECONDS = 0.02


def reward_rows(size):
    """Rows of 0s and 1s, which every peer takes: from 1 success in 10 for the first, to 1 in 2."""
    draws = np.random.default_rng(0).random((997, size))
    return (draws < np.linspace(0.1, 0.5, size)).astype(int).tolist()


def ours(name, size):
    selector = opselect.Selector(size, getattr(opselect, name)(), seed=0)

    def run(rows):
        for rewards in rows:
            choice = selector.select()
            selector.update(choice, rewards[choice.index], fitness=0.0)

    return run


def river_peers(size):
    from river import bandit, proba

    arms = list(range(size))

    def run(policy, rows):
        for rewards in rows:
            arm = policy.pull(arms)
            policy.update(arm, rewards[arm])

    for name, policy in {
        "UCB1": bandit.UCB(delta=1.0, seed=0),
        "EpsilonGreedy": bandit.EpsilonGreedy(0.2, seed=0),
        "DynamicThompson": bandit.ThompsonSampling(proba.Beta(), seed=0),
        # Its weights are never rescaled, and would overflow at a usual gamma.
        "EXP3S": bandit.Exp3(gamma=0.01, seed=0),
    }.items():
        yield name, type(policy).__name__, partial(run, policy)


def alns_peers(size):
    from alns import select

    # A reward serves as the outcome, and so picks one of the first two scores.
    scores, generator = [0.01, 1, 0, 0], np.random.default_rng(0)

    def run(scheme, rows):
        for rewards in rows:
            destroy, repair = scheme(generator, None, None)
            scheme.update(None, destroy, repair, rewards[destroy])

    for name, scheme in {
        "ProbabilityMatching": select.RouletteWheel(scores, 0.9, size, 1),
        "SegmentedRoulette": select.SegmentedRouletteWheel(scores, 0.9, 100, size, 1),
        "AlphaUCB": select.AlphaUCB(scores, 0.05, size, 1),
    }.items():
        yield name, type(scheme).__name__, partial(run, scheme)


def mabwiser_peers(size):
    from mabwiser.mab import MAB, LearningPolicy

    def run(model, rows):
        for rewards in rows:
            arm = model.predict()
            model.partial_fit([arm], [rewards[arm]])

    for name, policy in {
        "UCB1": LearningPolicy.UCB1(),
        "EpsilonGreedy": LearningPolicy.EpsilonGreedy(0.2),
        "DynamicThompson": LearningPolicy.ThompsonSampling(),
    }.items():
        model = MAB(list(range(size)), policy, seed=0)
        model.fit(model.arms, [0] * size)
        yield name, type(policy).__name__, partial(run, model)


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


LIBRARIES = {
    "river": river_peers,
    "alns": alns_peers,
    "mabwiser": mabwiser_peers,
    "SMPyBandits": smpybandits_peers,
}


def nanoseconds(runs, rewards):
    """The time of a step in each of `runs`. Slow ones take fewer steps in a round."""
    gc.freeze()  # Or each collection between rounds walks through all the peers' modules.
    jobs, steps = {}, {}
    for label, run in runs.items():
        start = time.process_time()
        run(rewards[:300])  # Also takes it past the first try of each operator.
        steps[label] = max(50, round(ROUND_SECONDS * 300 / (time.process_time() - start + 1e-6)))
        jobs[label] = partial(run, list(islice(cycle(rewards), steps[label])))
    return [1e9 * seconds / steps[label] for label, seconds in best_seconds(jobs, 5).items()]


def against_peers(libraries):
    table, met = {}, True
    with contextlib.redirect_stdout(io.StringIO()):  # SMPyBandits prints as it goes.
        for size in SIZES:
            for library in libraries:
                for name, theirs, run in LIBRARIES[library](size):
                    runs = {"ours": ours(name, size), "peer": run}
                    here, there = nanoseconds(runs, reward_rows(size))
                    met &= there / here >= LEAST_RATIO
                    cells = table.setdefault((name, f"{library} {theirs}"), [])
                    cells += [f"{here:,.0f}", f"{there / here:.0f}×"]
    header = [title for size in SIZES for title in (f"ns, K = {size}", "faster")]
    print_table(["rule", "peer", *header], [[*pair, *table[pair]] for pair in sorted(table)])
    return met


def against_length():
    rows, met = [], True
    for name in sorted(set(opselect.policies.__all__) - {"Fixed"}):
        rewards, zeros = reward_rows(5), [[0] * 5] * 997
        early, late, early_zeros, late_zeros = (ours(name, 5) for _ in range(4))
        for run, steps in [(early, 5000), (late, 2_000_000), (late_zeros, 5000)]:
            run(islice(cycle(rewards), steps))
        late_zeros(islice(cycle(zeros), 1_000_000))
        times = nanoseconds({"early": early, "late": late}, rewards)
        plateau = nanoseconds({"early": early_zeros, "late": late_zeros}, zeros)
        growth = times[1] / times[0], plateau[1] / plateau[0]
        met &= max(growth) <= MOST_GROWTH
        rows.append([name, f"{times[0]:,.0f}", *(f"{ratio:.2f}×" for ratio in growth)])
    print_table(["policy", "ns, K = 5", "after 2,000,000 steps", "after 1,000,000 zeros"], rows)
    return met


def main():
    installed = [library for library in LIBRARIES if find_spec(library)]
    if not installed:
        sys.exit('no peer library is installed: pip install ".[dev]"')
    print(f"Not installed: {', '.join(sorted(LIBRARIES.keys() - installed)) or 'none'}\n")
    fast = against_peers(installed)
    print()
    steady = against_length()
    print(f"\nAt least {LEAST_RATIO} times as fast as each peer: {'met' if fast else 'MISSED'}")
    print(f"At most {MOST_GROWTH} times as slow late in a run: {'met' if steady else 'MISSED'}")
    return 0 if fast and steady else 1


if __name__ == "__main__":
    sys.exit(main())
