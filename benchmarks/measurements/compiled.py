"""The time of a step when 1% succeed, from Python and from Numba.

It also runs the annealer of `examples/numba_annealing.py` for equal seconds under each way to
choose. `Auto` should beat uniform choice there, although that pays for no selector.
"""

import time
from functools import partial

import numba
import numpy as np

from benchmarks.support.handwritten import HandwrittenPursuit
from benchmarks.support.means import mean_and_error
from benchmarks.support.results import Result, Table
from benchmarks.support.timing import best_seconds
from examples import numba_annealing as annealing
from opselect import Selector
from opselect.lab.statistics.differences import difference

SIZES = (5, 200, 10_000)
HAND = "Adaptive Pursuit by hand, Python"
UNIFORM = "uniform choice, with no selector"
# A contender and its size, and the most time that it may take as a multiple of another's.
LIMITS = (
    (("Auto, Python", 5), 1 / 3, (HAND, 5)),
    (("Auto, Python", 200), 3, ("Auto, Python", 5)),
    (("Auto, Python", 10_000), 10, ("Auto, Python", 5)),
    (("Auto, Numba", 5), 1 / 12, (HAND, 5)),
)
CITIES = 2000


def loop(selector, draws, rates):
    for draw in draws:
        choice = selector.select()
        selector.update(choice, 1.0 if draw < rates[choice.index] else 0.0)


def reporting_loop(selector, draws, rates):
    value = 0.0
    for draw in draws:
        choice = selector.select()
        child = value + draw - rates[choice.index]
        selector.report(choice, value, child, accepted=child < value)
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


def nanoseconds(steps, rounds):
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
    draws, jobs = np.random.default_rng(1).random(steps), {}
    for size in SIZES:
        rates = np.linspace(0.002, 0.01, size)
        for label, (policy, run) in contenders.items():
            given = (draws, rates) if "Numba" in label else (draws.tolist(), rates.tolist())
            jobs[label, size] = partial(run, Selector(size, policy, seed=1), *given)
    pursuit = HandwrittenPursuit(5, 0.05, 0.1, 0.3)
    jobs[HAND, 5] = partial(
        hand_loop, pursuit, draws.tolist(), np.linspace(0.002, 0.01, 5).tolist()
    )
    return {key: 1e9 * seconds / steps for key, seconds in best_seconds(jobs, rounds).items()}


@numba.njit
def anneal_uniformly(selector, state, length, temperature, work):
    """With no selector at all, so that uniform choice pays nothing."""
    while work > 0:
        move = np.random.randint(9)
        longer, accepted, cost = annealing.step(state, move, temperature)
        length += longer if accepted else 0.0
        work -= cost
    return length


def timed_search(anneal, selector, seed, seconds):
    state = annealing.start(CITIES, seed % 2**32)
    length = anneal(selector, state, annealing.length_of(state), 1.0, 0)  # This compiles it.
    start = time.process_time()
    while (progress := (time.process_time() - start) / seconds) < 1:
        length = anneal(selector, state, length, annealing.temperature_at(progress), 50_000)
    return annealing.length_of(state)


def tour_lengths(seeds, seconds):
    designs = {
        "Auto": ("auto", annealing.anneal),
        UNIFORM: ("uniform", anneal_uniformly),
        "EqualBudget": ("equal-budget", annealing.anneal),
    }
    lengths = {label: [] for label in designs}
    for seed in seeds:
        for label, (policy, anneal) in designs.items():
            selector = Selector(annealing.MOVES, policy, seed=seed)
            lengths[label].append(timed_search(anneal, selector, seed, seconds))
    return {label: np.array(found) for label, found in lengths.items()}


def measure(options):
    steps, rounds, runs, seconds = (2000, 2, 3, 0.02) if options.quick else (100_000, 7, 30, 0.5)
    times = nanoseconds(steps, rounds)
    labels = dict.fromkeys(label for label, _ in times)
    speed = Table(
        "Nanoseconds a step with K operators",
        {"contender": "", **{f"K = {size:,}": ",.0f" for size in SIZES}},
        [[label, *(times.get((label, size)) for size in SIZES)] for label in labels],
    )
    missed = [
        "{} at K = {} takes at most {:.2f} times as long as {} at {}".format(*ours, most, *other)
        for ours, most, other in LIMITS
        if times[ours] > most * times[other]
    ]

    seeds = range(1000, 1000 + runs)
    lengths = tour_lengths(seeds, seconds)
    verdicts = {
        label: difference(-lengths["Auto"], -found, 2).verdict
        for label, found in lengths.items()
        if label != "Auto"
    }
    if verdicts[UNIFORM] != "better":
        missed.append("Auto anneals better than uniform choice in equal time")
    tours = Table(
        f"A tour of {CITIES:,} cities after {seconds} s: the mean of {runs} runs",
        {"choice of move": "", "length": ",.0f", "standard error": ".0f", "Auto is": ""},
        [[label, *mean_and_error(found), verdicts.get(label)] for label, found in lengths.items()],
    )
    return Result([speed, tours], f"1 for the steps, {seeds[0]} to {seeds[-1]} for tours", missed)
