"""How often a study reports a difference that is not there, and what a study costs.

python benchmarks/studies.py [STUDIES]
"""

import sys
import tempfile
import time
import tracemalloc

import numpy as np

import opselect
from opselect import lab
from opselect.lab.reports.tables import Table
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
DATA = {}
SIZES = {"30 runs": (1, 30), "5 runs": (1, 5), "4 instances × 3 runs": (4, 3)}


def false_alarms(studies: int) -> Table:
    rng, rows = np.random.default_rng(2008), []
    for shape, draw in SHAPES.items():
        row = {"scores": shape}
        for heading, size in SIZES.items():
            tests = 5 if size[0] == 1 else 10  # half the level is for single instances
            row[heading] = np.mean(
                [
                    any(difference(own, baseline, tests).verdict != UNDECIDED for own in others)
                    for baseline, *others in draw(rng, (studies, 6, *size))
                ]
            )
        rows.append(row)
    caption = f"Of {studies:,} studies of six equal policies, those that report a difference"
    return Table.from_records(rows, caption, dict.fromkeys(SIZES, ".1%"))


def seconds_a_step(selector: opselect.Selector, steps: int = 500_000) -> float:
    start = time.process_time()
    for _ in range(steps):
        selector.update(selector.select(), 1.0)
    return (time.process_time() - start) / steps


def megabytes(count: int, workers: int) -> float:
    """The most that this process holds in a study of so many instances of 2 MB in a global."""
    tracemalloc.start()
    DATA.update({str(number): np.zeros(250_000) for number in range(count)})
    with tempfile.TemporaryDirectory() as out:
        names = {name: name for name in DATA}
        lab.compare(look_up, 2, ["ap"], runs=1, instances=names, workers=workers, out=out)
    DATA.clear()
    most = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return most / 1e6


def look_up(selector: opselect.Selector, seed: int, name: str) -> float:
    return DATA[name][0]


def main() -> None:
    print(false_alarms(int(sys.argv[1]) if sys.argv[1:] else 1000))
    followed = opselect.Selector(5, opselect.AdaptivePursuit())
    Usage(followed, "")
    plain = seconds_a_step(opselect.Selector(5, opselect.AdaptivePursuit()))
    print(
        f"\nA step: {plain * 1e9:.0f} ns alone, {seconds_a_step(followed) * 1e9:.0f} ns in a study"
    )
    compare, start = lab.compare, time.process_time()
    compare(lambda selector, seed: seed, 5, ["ap"], runs=1000, workers=1)
    print(f"An empty run: {(time.process_time() - start) / 2:.2f} ms")
    for workers in (1, 2):
        megabytes(1, workers)  # so that imports do not count
        few, many = (megabytes(count, workers) for count in (4, 40))
        print(f"4 and 40 instances of 2 MB, workers={workers}: {few:.0f} and {many:.0f} MB")


if __name__ == "__main__":
    main()
