"""How often a study reports a difference that is not there, and what a study costs."""

import tempfile
import time
import tracemalloc

import numpy as np

from benchmarks.support.results import Result, Table
from opselect import AdaptivePursuit, Selector, lab
from opselect.lab.statistics.differences import UNDECIDED, difference
from opselect.lab.studies.usage import Usage

SHAPES = {
    "normal": lambda rng, size: rng.normal(size=size),
    "lognormal, σ = 2": lambda rng, size: rng.lognormal(0, 2, size),
    "0 or 1": lambda rng, size: rng.integers(2, size=size),
    "a fifth infinite": lambda rng, size: np.where(
        rng.random(size) < 0.2, -np.inf, rng.random(size)
    ),
    "half infinite": lambda rng, size: np.where(rng.random(size) < 0.5, -np.inf, rng.random(size)),
}
SIZES = {"30 runs": (1, 30), "5 runs": (1, 5), "4 instances × 3 runs": (4, 3)}
SEED = 2008
DATA = {}


def false_alarms(studies):
    rng = np.random.default_rng(SEED)

    def share(draw, size):
        tests = 5 if size[0] == 1 else 10  # Half the level is for single instances.
        alarms = [
            any(difference(own, baseline, tests).verdict != UNDECIDED for own in others)
            for baseline, *others in draw(rng, (studies, 6, *size))
        ]
        return np.mean(alarms)

    return Table(
        f"Of {studies:,} studies of six equal policies, those that report a difference",
        {"scores": "", **dict.fromkeys(SIZES, ".1%")},
        [[name, *(share(draw, size) for size in SIZES.values())] for name, draw in SHAPES.items()],
    )


def overhead(steps, runs):
    def step(selector):
        start = time.process_time()
        for _ in range(steps):
            selector.update(selector.select(), 1.0)
        return 1e6 * (time.process_time() - start) / steps

    alone, followed = Selector(5, AdaptivePursuit()), Selector(5, AdaptivePursuit())
    Usage(followed, "")
    rows = [["a step alone", step(alone)], ["a step in a study", step(followed)]]
    compare, start = lab.compare, time.process_time()  # Its import does not count.
    compare(lambda selector, seed: seed, 5, ["ap"], runs=runs, workers=1)
    # A study adds uniform choice, so there are two policies.
    rows.append(["an empty run", 1e6 * (time.process_time() - start) / (2 * runs)])
    return Table("What a study adds to a search", {"CPU time of": "", "µs": ".2f"}, rows)


def megabytes(count, workers):
    """The most that this process holds in a study of so many instances of 2 MB in a global."""

    def look_up(selector, seed, name):  # Nested, so that it takes DATA to the workers.
        return DATA[name][0]

    tracemalloc.start()
    DATA.update({str(number): np.zeros(250_000) for number in range(count)})
    with tempfile.TemporaryDirectory() as out:
        names = {name: name for name in DATA}
        lab.compare(look_up, 2, ["ap"], runs=1, instances=names, workers=workers, out=out)
    DATA.clear()
    most = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return most / 1e6


def memory(counts):
    rows = []
    for workers in (1, 2):
        megabytes(1, workers)  # So that imports do not count.
        rows.append([workers, *(megabytes(count, workers) for count in counts)])
    columns = {"workers": "d", **{f"{count} instances": ".0f" for count in counts}}
    return Table("Peak MB of a study's own process, with instances of 2 MB", columns, rows)


def measure(options):
    if options.quick:
        return Result([false_alarms(5), overhead(5000, 10), memory([2])], str(SEED))
    return Result([false_alarms(1000), overhead(500_000, 1000), memory([4, 40])], str(SEED))
