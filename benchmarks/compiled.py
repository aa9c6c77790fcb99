"""The time of a step when 1% succeed, from Python and from Numba: python benchmarks/compiled.py

It also runs the annealer of `examples/numba_annealing.py` for equal seconds under each way to
choose. Exits 1 if a target is missed.
"""

import sys
import time
from functools import partial
from pathlib import Path

import numba
import numpy as np
from handwritten import HandwrittenPursuit
from timing import best_seconds, print_table

from opselect import Selector
from opselect.lab.statistics.differences import difference

sys.path.append(str(Path(__file__).parents[1] / "examples"))
import numba_annealing as annealing

STEPS = 100_000
SIZES = (5, 200, 10_000)
HAND = "Adaptive Pursuit by hand, Python"
# A contender and its size, and the most time that it may take as a multiple of another's.
TARGETS = (
    (("Auto, Python", 5), 1 / 3, (HAND, 5)),
    (("Auto, Python", 200), 3, ("Auto, Python", 5)),
    (("Auto, Python", 10_000), 10, ("Auto, Python", 5)),
    (("Auto, Numba", 5), 1 / 12, (HAND, 5)),
)
CITIES, SECONDS, RUNS = 2000, 0.5, 30


def loop(selector, draws, rates):
    for draw in draws:
        choice = selector.select()
        selector.update(choice, 1.0 if draw < rates[choice.index] else 0.0)


def reporting_loop(selector, draws, rates):
    value = 0.0
    for draw in draws:
        choice = selector.select()
        child = value + draw - rates[choice.index]
        selector.report(choice, value, child)
        value = min(value, child)


def masked_loop(selector, draws, rates):
    masks = [np.arange(len(rates)) != hidden for hidden in (0, 1)]
    for step, draw in enumerate(draws):
        choice = selector.select(masks[step & 1])
        selector.update(choice, 1.0 if draw < rates[choice.index] else 0.0)


def batch_loop(selector, draws, rates):
    for first in range(0, len(draws), 100):
        choices = selector.select_many(100)
        rewards = [draws[first + n] < rates[choice.index] for n, choice in enumerate(choices)]
        selector.update_many(choices, rewards)


def hand_loop(pursuit, draws, rates):
    for draw in draws:
        index = pursuit.select()
        pursuit.update(index, 1.0 if draw < rates[index] else 0.0)


def nanoseconds():
    """The best operator succeeds in 1% of its calls, and the worst in a fifth as many."""
    compiled, compiled_reporting = numba.njit(loop), numba.njit(reporting_loop)
    contenders = {
        "Auto, Python": ("auto", loop),
        "Auto, Python, with masks": ("auto", masked_loop),
        "Auto, Python, in batches": ("auto", batch_loop),
        "Auto, Python, report": ("auto", reporting_loop),
        "Auto, Numba": ("auto", compiled),
        "Auto, Numba, report": ("auto", compiled_reporting),
        "Uniform, Python": ("uniform", loop),
        "Uniform, Numba": ("uniform", compiled),
    }
    draws, jobs = np.random.default_rng(1).random(STEPS), {}
    for size in SIZES:
        rates = np.linspace(0.002, 0.01, size)
        for label, (policy, run) in contenders.items():
            given = (draws, rates) if "Numba" in label else (draws.tolist(), rates.tolist())
            jobs[label, size] = partial(run, Selector(size, policy, seed=1), *given)
    pursuit = HandwrittenPursuit(5, 0.05, 0.1, 0.3)
    jobs[HAND, 5] = partial(
        hand_loop, pursuit, draws.tolist(), np.linspace(0.002, 0.01, 5).tolist()
    )
    return {key: 1e9 * seconds / STEPS for key, seconds in best_seconds(jobs, rounds=7).items()}


@numba.njit
def anneal_uniformly(selector, state, length, temperature, work):
    """With no selector at all, so that uniform choice pays nothing."""
    while work > 0:
        move = np.random.randint(9)
        longer, accepted, cost = annealing.step(state, move, temperature)
        length += longer if accepted else 0.0
        work -= cost
    return length


def timed_search(anneal, selector, seed):
    state = annealing.start(CITIES, seed % 2**32)
    length = anneal(selector, state, annealing.length_of(state), 1.0, 0)  # This compiles it.
    start = time.process_time()
    while (progress := (time.process_time() - start) / SECONDS) < 1:
        length = anneal(selector, state, length, annealing.temperature_at(progress), 50_000)
    return annealing.length_of(state)


def tour_lengths():
    designs = {
        "Auto": ("auto", annealing.anneal),
        "uniform choice, with no selector": ("uniform", anneal_uniformly),
        "EqualBudget": ("equal-budget", annealing.anneal),
    }
    lengths = {label: [] for label in designs}
    for seed in range(1000, 1000 + RUNS):
        for label, (policy, anneal) in designs.items():
            lengths[label].append(
                timed_search(anneal, Selector(annealing.MOVES, policy, seed=seed), seed)
            )
    return {label: np.array(found) for label, found in lengths.items()}


def main():
    times, missed = nanoseconds(), False
    labels = dict.fromkeys(label for label, _ in times)
    cells = {key: f"{value:,.0f}" for key, value in times.items()}
    rows = [[label, *(cells.get((label, size), "") for size in SIZES)] for label in labels]
    print_table(["ns a step", *(f"K = {size:,}" for size in SIZES)], rows)
    print()
    for ours, most, other in TARGETS:
        ratio = times[ours] / times[other]
        missed |= ratio > most
        pair = " / ".join(f"{label} at {size:,}" for label, size in (ours, other))
        print(f"{pair}: {ratio:.3f}; at most {most:.3f}, {'MISSED' if ratio > most else 'met'}")
    lengths, rows = tour_lengths(), []
    for label, found in lengths.items():
        verdict = "" if label == "Auto" else difference(-lengths["Auto"], -found, 2).verdict
        missed |= label.startswith("uniform") and verdict != "better"
        rows.append(
            [label, f"{found.mean():,.0f} ± {found.std(ddof=1) / np.sqrt(RUNS):.0f}", verdict]
        )
    print()
    print_table(["choice of move", f"length after {SECONDS} s", "Auto is"], rows)
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
