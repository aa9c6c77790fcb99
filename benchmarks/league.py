"""Every policy, with its defaults and its paper's measure, on every real search and scenario.

    python benchmarks/league.py [--split tuning] [--out DIR]

With `--out`, an interrupted league resumes, and its HTML pages are written there. Exits 1 if `Auto`
misses a target on the real searches.
"""

import argparse
import sys
from pathlib import Path

import cases
import numpy as np
from timing import print_table

import opselect
from opselect import lab
from opselect.lab.statistics.differences import difference

MEASURES = {"FRRMAB": "relative", "SegmentedRoulette": "alns", "pm_adapss": "adapss"}
STRONG_PURSUIT = "AdaptivePursuit(initial=0)"
RIVALS = ("Uniform", "SegmentedRoulette", STRONG_PURSUIT)
MARKS = {"better": " +", "worse": " −", "no difference found": ""}


def entrants():
    names = sorted(set(opselect.policies.__all__) - {"Fixed"}, key=str.lower)
    policies = {name: getattr(opselect, name)() for name in names}
    policies |= {name: (policies[name], cases.Search(MEASURES[name])) for name in MEASURES}
    return policies | {STRONG_PURSUIT: opselect.AdaptivePursuit(initial=0)}


def count(result, label, verdict):
    return sum(one.verdicts.get(label) == verdict for one in result.by_instance.values())


def standings(real, artificial):
    rows = []
    for label in sorted(real.ranks, key=real.ranks.get):
        row = [label]
        for result in (real, artificial):
            tally = f"{count(result, label, 'better')} / {count(result, label, 'worse')}"
            row += [f"{result.ranks[label]:.1f}", "" if label == "Uniform" else tally]
        rows.append(row)
    tally = "better / worse"
    print_table(["policy", "rank, searches", tally, "rank, scenarios", tally], rows)


def auto_in_detail(real):
    """Print Auto beside its rivals on each search, and return the targets that it misses."""
    rows, missed = [], []
    for name, one in real.by_instance.items():
        sign, means = real.record.plan.sign(name), {k: np.mean(v) for k, v in one.scores.items()}
        # Each test stands alone: a correction for the league's size would hide Auto's losses.
        verdicts = {
            rival: difference(sign * one.scores["Auto"], sign * one.scores[rival]).verdict
            for rival in RIVALS
        }
        winners = [label for label, verdict in one.verdicts.items() if verdict == "better"]
        missed += [f"{name}: worse than {r}" for r in RIVALS if verdicts[r] == "worse"]
        if winners and verdicts["Uniform"] != "better":
            missed.append(f"{name}: {', '.join(winners)} beat uniform choice, and Auto did not")
        best = max(means, key=lambda label: sign * means[label])
        rivals = (f"{means[rival]:,.0f}{MARKS[verdicts[rival]]}" for rival in RIVALS)
        rows.append([name, f"{means['Auto']:,.0f}", *rivals, f"{means[best]:,.0f} ({best})"])
    print_table(["search", "Auto", *RIVALS, "best of all"], rows)
    if min(real.ranks, key=real.ranks.get) != "Auto":
        missed.append("Auto does not have the best mean rank")
    return missed


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--split", choices=list(cases.SEARCHES), default="reporting")
    parser.add_argument("--runs", type=int, default=30)
    parser.add_argument("--out", type=Path)
    given = parser.parse_args()
    results = []
    for part in (cases.searches, cases.scenarios):
        out = given.out and given.out / part.__name__
        result = lab.compare(
            None, None, entrants(), runs=given.runs, seed=3, instances=part(given.split), out=out
        )
        if out:
            result.to_html(given.out / f"{part.__name__}.html")
        results.append(result)
    standings(*results)
    print()
    missed = auto_in_detail(results[0])
    print("", *missed, sep="\n")
    return bool(missed)


if __name__ == "__main__":
    sys.exit(main())
