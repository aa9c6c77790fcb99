"""A selector's memory after a million and ten million steps.

It is the growth of the process's peak resident size since the selector's first 1,000 steps, so it
counts what compiled code allocates too. Each row runs in a process of its own. Linux and macOS.
"""

import resource
import sys
import warnings
from concurrent.futures import ProcessPoolExecutor

from benchmarks.support.results import Result, Table
from opselect import AdaptivePursuit, Auto, Selector

# The policy, `record`, and how often a reward is lost.
CASES = {
    "Auto": (Auto(), False, 0),
    "AdaptivePursuit": (AdaptivePursuit(), False, 0),
    "AdaptivePursuit, every third reward lost": (AdaptivePursuit(), False, 3),
    "AdaptivePursuit, record=True": (AdaptivePursuit(), True, 0),
}


def peak_megabytes():
    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e6


def growth(policy, record, lose_every, marks):
    warnings.filterwarnings("ignore", message=".*unanswered")
    selector = Selector(5, policy, seed=0, record=record)
    peaks, done = [], 0
    for mark in (1_000, *marks):
        for step in range(done, mark):
            choice = selector.select()
            if not lose_every or step % lose_every:
                selector.update(choice, float(step % 7 < choice.index))
        done = mark
        peaks.append(peak_megabytes())
    return [peak - peaks[0] for peak in peaks[1:]]


def measure(options):
    marks, rows = (10_000, 100_000) if options.quick else (1_000_000, 10_000_000), []
    for label, case in CASES.items():
        with ProcessPoolExecutor(1) as pool:
            rows.append([label, *pool.submit(growth, *case, marks).result()])
    columns = {"selector": "", **{f"{mark:,} steps": ".1f" for mark in marks}}
    return Result([Table("Growth in MB, with 5 operators", columns, rows)], "0")
