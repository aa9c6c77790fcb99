"""The published instance files, and how near a built-in search comes to their best known."""

import csv
import sys
import time
from pathlib import Path

from opselect import Selector

FOLDER = Path(__file__).resolve().parents[3] / "shared" / "instances"


def published(kind):
    """The path, the size and the best known objective of each file of "tsp", "cvrp" or "flowshop".

    A flow shop's size is its number of jobs.
    """
    index = FOLDER / kind / "best_known.csv"
    if not index.is_file():
        sys.exit(f"this measurement needs the published instances, and {index} is missing")
    return [
        (FOLDER / kind / row["file"], int(row["size"].partition("x")[0]), int(row["best_known"]))
        for row in csv.DictReader(index.read_text().splitlines())
    ]


def gap_and_seconds(problem, best_known, policy, seed):
    """Of one run at the default budget. The gap is a fraction of the best known."""
    start = time.process_time()
    result = problem.solve(Selector(problem.operators, policy, seed=seed), seed)
    return result.objective / best_known - 1, time.process_time() - start
