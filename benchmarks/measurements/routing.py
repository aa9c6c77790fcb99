"""Gap to the best known and CPU time on the published routing and flow-shop files.

Each file is solved once at the default budget, by `Auto` and by uniform choice. `Auto` should come
within 5% in 15 s on routing with up to 303 nodes, and within 3% in 10 s with up to 50 jobs.
"""

from benchmarks.searches.instances import gap_and_seconds, published
from benchmarks.support.results import Result, Table
from opselect import Auto, Uniform, problems

# The largest size that the limits cover, the gap, and the seconds.
LIMITS = {"cvrp": (303, 0.05, 15), "flowshop": (50, 0.03, 10)}


def add_options(parser):
    parser.add_argument("--large", action="store_true", help="also the files beyond those sizes")


def measure(options):
    rows, missed = [], []
    for kind, (largest, most_gap, most_seconds) in LIMITS.items():
        for path, size, best_known in published(kind)[: 1 if options.quick else None]:
            if size > largest and not options.large:
                continue
            problem = problems.load(path)
            gap, seconds = gap_and_seconds(problem, best_known, Auto(), 0)
            uniform = gap_and_seconds(problem, best_known, Uniform(), 0)
            rows.append([path.stem, best_known, gap, seconds, *uniform])
            if size <= largest and (gap > most_gap or seconds > most_seconds):
                missed.append(f"{path.stem}: within {most_gap:.0%} in {most_seconds} s")
    columns = {"file": "", "best known": ",d"}
    for name in ("Auto", "Uniform"):
        columns |= {f"{name}: gap": ".2%", f"{name}: seconds": ".1f"}
    return Result([Table("Gap to the best known", columns, rows)], "0", missed)
