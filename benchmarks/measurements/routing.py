"""Gap to the best known and CPU time on the published routing and flow-shop files.

    python benchmarks/searches.py [FILE_PATTERN] [--seeds N] [--scale FACTOR]

Each file is solved with the default budget, by the default policy and by uniform choice. The exit
status is 1 if a run of the default policy misses a limit.
"""

import argparse
import csv
import sys
import time
from fnmatch import fnmatch
from pathlib import Path
from statistics import fmean

import opselect
from opselect import problems

# The largest size that the limits cover, the gap in percent, and the seconds.
LIMITS = {"cvrp": (303, 5.0, 15.0), "flowshop": (50, 3.0, 10.0)}


def measure(problem, policy, best, seeds, scale):
    gaps, seconds = [], []
    for seed in range(seeds):
        selector = opselect.Selector(problem.operators, policy, seed=seed)
        started = time.process_time()
        result = problem.solve(selector, seed, budget=problem.budget.scaled(scale))
        seconds.append(time.process_time() - started)
        gaps.append(100 * (result.objective / best - 1))
    return gaps, seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("pattern", nargs="?", default="*", help="such as 'X-n1*' or '*.fsp'")
    parser.add_argument("--seeds", type=int, default=1)
    parser.add_argument("--scale", type=float, default=1.0, help="share of the default budget")
    parser.add_argument(
        "--instances", type=Path, default=Path(__file__).resolve().parents[2] / "shared/instances"
    )
    options = parser.parse_args()
    if not options.instances.is_dir():
        parser.error(f"{options.instances} is missing: give --instances FOLDER")
    missed = []
    print("| file | best known | `Auto` gap | seconds | uniform gap | seconds |")
    print("|---|--:|--:|--:|--:|--:|")
    for kind, (largest, gap_limit, time_limit) in LIMITS.items():
        folder = options.instances / kind
        for row in csv.DictReader((folder / "best_known.csv").read_text().splitlines()):
            if not fnmatch(row["file"], options.pattern):
                continue
            problem, best = problems.load(folder / row["file"]), int(row["best_known"])
            ours, uniform = (
                measure(problem, policy, best, options.seeds, options.scale)
                for policy in (opselect.Auto(), opselect.Uniform())
            )
            cells = [f"{fmean(gaps):.2f}% | {fmean(times):.1f}" for gaps, times in (ours, uniform)]
            print(f"| {problem.name} | {best:,} | {' | '.join(cells)} |", flush=True)
            covered = int(row["size"].partition("x")[0]) <= largest
            if covered and (max(ours[0]) > gap_limit or max(ours[1]) > time_limit):
                missed.append(problem.name)
    if missed:
        sys.exit(f"past the limits: {', '.join(missed)}")


if __name__ == "__main__":
    main()
