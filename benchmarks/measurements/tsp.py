"""Gap to the best known tour, and CPU time, at the default budget: `Auto` beside uniform choice.

Every run of `Auto` should come within 5% in 10 s up to 500 cities, and within 8% in 30 s above.
"""

from statistics import fmean

from benchmarks.searches.instances import gap_and_seconds, published
from benchmarks.support.results import Result, Table
from opselect import Auto, Uniform, problems

POLICIES = {"Auto": Auto(), "Uniform": Uniform()}


def measure(options):
    files, runs = (published("tsp")[:2], 1) if options.quick else (published("tsp"), 3)
    rows, missed = [], []
    for path, size, best_known in files:
        problem, row = problems.load(path), [path.stem]
        most_gap, most_seconds = (0.05, 10) if size <= 500 else (0.08, 30)
        for name, policy in POLICIES.items():
            found = [gap_and_seconds(problem, best_known, policy, seed) for seed in range(runs)]
            gaps, seconds = zip(*found, strict=True)
            row += [fmean(gaps), max(gaps), fmean(seconds)]
            if name == "Auto" and (max(gaps) > most_gap or max(seconds) > most_seconds):
                missed.append(f"{path.stem}: within {most_gap:.0%} in {most_seconds} s")
        rows.append(row)
    columns = {"file": ""}
    for name in POLICIES:
        columns |= {f"{name}: mean gap": ".2%", f"{name}: worst": ".2%", f"{name}: seconds": ".1f"}
    return Result([Table("Gap to the best known", columns, rows)], f"0 to {runs - 1}", missed)
