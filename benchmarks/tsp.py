"""Gap to the best known tour, and CPU time, at the default budget: Auto beside uniform choice.

    python benchmarks/tsp.py [FOLDER] [--seeds N]

The folder holds TSPLIB files and best_known.csv. The exit status is 1 if a run of Auto misses a
limit: 5% in 10 s up to 500 cities, and 8% in 30 s above.
"""

import argparse
import csv
import sys
from pathlib import Path
from statistics import mean
from time import process_time

from opselect import Auto, Selector, Uniform, problems

FOLDER = Path(__file__).resolve().parents[2] / "shared" / "instances" / "tsp"


def measure(problem, best, policy, seed):
    start = process_time()
    result = problem.solve(Selector(problem.operators, policy, seed=seed), seed)
    seconds = process_time() - start
    return problem.length(result.solution) / best - 1, seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", nargs="?", type=Path, default=FOLDER)
    parser.add_argument("--seeds", type=int, default=3)
    options = parser.parse_args()
    with (options.folder / "best_known.csv").open() as file:
        rows = list(csv.DictReader(file))
    print("| file | Auto: mean gap | worst | seconds | Uniform: mean gap | worst | seconds |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    missed = []
    for row in rows:
        path, best = options.folder / row["file"], int(row["best_known"])
        most_gap, most_seconds = (0.05, 10) if int(row["size"]) <= 500 else (0.08, 30)
        problem, cells = problems.load(path), [path.stem]
        for policy in (Auto(), Uniform()):
            runs = [measure(problem, best, policy, seed) for seed in range(options.seeds)]
            gaps, times = zip(*runs, strict=True)
            cells += [f"{mean(gaps):.2%}", f"{max(gaps):.2%}", f"{mean(times):.1f}"]
            if isinstance(policy, Auto) and (max(gaps) > most_gap or max(times) > most_seconds):
                missed.append(path.stem)
        print("|", " | ".join(cells), "|", flush=True)
    if missed:
        sys.exit(f"Auto missed its limit on {', '.join(missed)}")


if __name__ == "__main__":
    main()
