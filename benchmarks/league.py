"""Every policy, with its defaults, on the built-in searches and on the hard ones.

    python benchmarks/league.py [--split tuning] [--out DIR]

With `--out`, an interrupted league resumes, and its page is written there. Exits 1 unless `Auto`
has the best mean rank in both groups, and is nowhere significantly worse than uniform choice.
"""

import argparse
import sys
from pathlib import Path

import cases
import numpy as np
from timing import print_table

import opselect
from opselect import lab

# These are given their papers' rewards on the built-in searches. All else goes through `report`.
MEASURES = {"FRRMAB": "relative", "SegmentedRoulette": "alns", "pm_adapss": "adapss"}


def contenders():
    names = sorted(set(opselect.policies.__all__) - {"Fixed"}, key=str.lower)
    policies = {name: getattr(opselect, name)() for name in names}
    for name, measure in MEASURES.items():
        policies[name] = lab.Contender(policies[name], search=cases.Search(measure))
    return policies


def standing(results, label):
    """The mean rank, and how often it is significantly better and worse than uniform choice."""
    verdicts = [one.verdicts.get(label) for one in results]
    rank = np.mean([one.ranks[label] for one in results])
    return rank, verdicts.count("better"), verdicts.count("worse")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--split", choices=list(cases.SEARCHES), default="reporting")
    parser.add_argument("--runs", type=int, default=30)
    parser.add_argument("--out", type=Path)
    given = parser.parse_args()
    instances = cases.all_searches(given.split)
    result = lab.compare(
        None,
        None,
        contenders(),
        runs=given.runs,
        seed=3,
        instances=instances,
        baseline="Uniform",
        out=given.out,
    )
    if given.out:
        result.to_html(given.out / "league.html")
    built_in = cases.SEARCHES[given.split]
    groups = [
        [one for name, one in result.by_instance.items() if (name in built_in) == wanted]
        for wanted in (True, False)
    ]
    table = {label: [standing(group, label) for group in groups] for label in result.ranks}
    rows = []
    for label in sorted(table, key=result.ranks.get):
        cells = [(f"{rank:.1f}", f"{better} / {worse}") for rank, better, worse in table[label]]
        rows.append([label, f"{result.ranks[label]:.1f}", *cells[0], *cells[1]])
    tally = "better / worse"
    print_table(["policy", "rank", "built in", tally, "hard", tally], rows)
    leaders = {min(table, key=lambda label: table[label][group]) for group in (0, 1)}
    return int(leaders != {"Auto"} or any(worse for _, _, worse in table["Auto"]))


if __name__ == "__main__":
    sys.exit(main())
