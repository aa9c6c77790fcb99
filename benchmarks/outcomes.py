"""`Auto` through `report`, beside both baselines and beside `improvement`, on every real search.

    python benchmarks/outcomes.py [--split tuning] [--runs N]

Lower is better. A + or − marks a rival that `report` beats, or loses to, significantly, with the
tests corrected for all the searches. Exits 1 if `report` misses a target.
"""

import argparse
import sys

import cases
import numpy as np
from timing import print_table

from opselect import Auto, EqualBudget, Uniform, lab
from opselect.lab.statistics.differences import difference

MARKS = {"better": " +", "worse": " −", "no difference found": ""}
RIVALS = {
    "Uniform": Uniform(),
    "EqualBudget": EqualBudget(),
    "improvement": lab.Contender(Auto(), search=cases.Search("improvement")),
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--split", choices=list(cases.SEARCHES), default="reporting")
    parser.add_argument("--runs", type=int, default=60)
    given = parser.parse_args()
    instances = cases.all_searches(given.split)
    result = lab.compare(
        None, None, {"report": Auto(), **RIVALS}, runs=given.runs, seed=4, instances=instances
    )
    rows, verdicts = [], []
    for name, one in result.by_instance.items():
        means = {label: np.mean(scores) for label, scores in one.scores.items()}
        tests = {
            rival: difference(-one.scores["report"], -one.scores[rival], len(instances))
            for rival in RIVALS
        }
        verdicts.append({rival: test.verdict for rival, test in tests.items()})
        cells = [f"{means[rival]:,.5g}{MARKS[tests[rival].verdict]}" for rival in RIVALS]
        # The loss to uniform choice that the interval does not rule out.
        could_miss = max(-tests["Uniform"].low, 0) / abs(means["Uniform"])
        rows.append([name, f"{means['report']:,.5g}", *cells, f"{could_miss:.1%}"])
    print_table(["search", "report", *RIVALS, "possible loss"], rows)
    wins = sum(each["Uniform"] == each["EqualBudget"] == "better" for each in verdicts)
    losses = sum(each["Uniform"] == "worse" for each in verdicts)
    print(f"\nBetter than both baselines on {wins} of {len(rows)}; worse than Uniform on {losses}.")
    print("Mean ranks:", *(f"{label} {rank:.2f}" for label, rank in result.ranks.items()), sep="  ")
    return int(
        losses or wins < len(rows) / 2 or min(result.ranks, key=result.ranks.get) != "report"
    )


if __name__ == "__main__":
    sys.exit(main())
