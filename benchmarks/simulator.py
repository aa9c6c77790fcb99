"""The simulator against a hand-written Python loop, and how its time grows with the runs.

    python benchmarks/simulator.py                # a few seconds, on one core
    python benchmarks/simulator.py --commands     # also `opselect reproduce`, on all cores
    python benchmarks/simulator.py --full         # and `opselect reproduce dacosta --full`

It fails if a simulated step takes more than 1/15 of the loop's, or if ten times the runs take more
than 13 times as long.
"""

import argparse
import contextlib
import random
import subprocess
import sys
import tempfile
import time
from functools import partial

import psutil
from handwritten import HandwrittenPursuit
from timing import best_seconds, print_table

from opselect import DMAB, UCB1, AdaptivePursuit, Auto, ProbabilityMatching, Uniform
from opselect.lab import Scenario, simulate

SCENARIO = Scenario("uniform", epoch=200)
PURSUIT = AdaptivePursuit(p_min=0.1, alpha=0.8, beta=0.8, initial=1.0)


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


def nanoseconds(cases):
    """Each case's CPU time a step."""
    seconds = best_seconds({name: partial(work, runs) for name, (work, runs) in cases.items()})
    return {name: seconds[name] * 1e9 / (2000 * runs) for name, (_, runs) in cases.items()}


def simulated(policy):
    return partial(simulate, policy, SCENARIO)


def command(*arguments):
    """Print the wall time, CPU time and peak memory of a reproduction, its workers included."""
    with tempfile.TemporaryDirectory() as folder:
        start, peak, cpu = time.perf_counter(), 0, {}
        line = [sys.executable, "-m", "opselect", "reproduce", *arguments, "--out", folder]
        parent = psutil.Popen(line, stdout=subprocess.DEVNULL)
        while parent.poll() is None:
            with contextlib.suppress(psutil.NoSuchProcess):
                family = [parent, *parent.children(recursive=True)]
                peak = max(peak, sum(process.memory_info().rss for process in family))
                cpu |= {process.pid: sum(process.cpu_times()[:2]) for process in family}
            time.sleep(0.1)
    if parent.returncode:
        sys.exit(f"{' '.join(line)} failed")
    print(
        f"reproduce {' '.join(arguments):15}{time.perf_counter() - start:6.1f} s wall"
        f"{sum(cpu.values()):7.1f} s CPU{peak / 1e6:6.0f} MB"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--commands", action="store_true")
    parser.add_argument("--full", action="store_true")
    options = parser.parse_args()

    others = [Uniform(), ProbabilityMatching(initial=1.0), UCB1(0.4), DMAB(1.2, 4.5), Auto()]
    times = nanoseconds(
        {
            "hand-written Python": (handwritten, 20),
            "AdaptivePursuit": (simulated(PURSUIT), 200),
            "the same, 10 times the runs": (simulated(PURSUIT), 2000),
            **{type(policy).__name__: (simulated(policy), 100) for policy in others},
        }
    )
    print_table(["policy", "ns a step"], [[name, f"{step:.1f}"] for name, step in times.items()])
    ratio = times["hand-written Python"] / times["AdaptivePursuit"]
    growth = 10 * times["the same, 10 times the runs"] / times["AdaptivePursuit"]
    print(f"Adaptive Pursuit takes 1/{ratio:.1f} of the hand-written loop's time.")
    print(f"Ten times the runs take {growth:.1f} times as long.")

    if options.commands or options.full:
        command("thierens")
        command("dacosta")
    if options.full:
        command("dacosta", "--full")
    if ratio < 15 or growth > 13:
        sys.exit("The simulator is too slow.")


if __name__ == "__main__":
    main()
