"""Do earlier runs and a context help on real families of instances, with short budgets?

    python benchmarks/context_families.py [--split tuning] [--runs N] [FAMILY…]

Each run solves ten instances one after another, with the last selector as the prior, and is scored
on an eleventh, which is none of them. Lower is better. A + or − marks a significant
win or loss against the cold start, with the tests corrected for all families and designs.
Exits 1 unless the prior wins on two families, or if any design loses on one.
"""

import argparse
import csv
import sys
from dataclasses import replace

import hard
import numpy as np
from cases import INSTANCES
from joblib import Parallel, delayed
from timing import print_table

from opselect import Auto, EqualBudget, Selector, Uniform, problems
from opselect.lab.statistics.differences import difference
from opselect.problems.built_in import BuiltIn

EARLIER_RUNS = POOL = 10
MARKS = {"better": " +", "worse": " −", "no difference found": ""}
# Label → the policy, whether it has a prior, and whether it has a context.
DESIGNS = {
    "cold": (Auto(), False, False),
    "prior": (Auto(), True, False),
    "context": (Auto(), False, True),
    "both": (Auto(), True, True),
    "Uniform": (Uniform(), False, False),
    "EqualBudget": (EqualBudget(), False, False),
}
TESTED = ("prior", "context", "both")
# The searches of `hard` get this part of their usual budgets.
SHORT = 0.02
# Name → the split's files, and the budget in work.
PUBLISHED = {
    "tuning": {
        "routing": ([f"cvrp/X-n{n}.vrp" for n in ("101-k25", "120-k6", "153-k22", "200-k36")], 2e6),
        "flow shop": ([f"flowshop/tai{n}_0.fsp" for n in ("20_10", "20_20", "50_5", "50_10")], 1e6),
    },
    "reporting": {
        "routing": (
            [f"cvrp/X-n{n}.vrp" for n in ("251-k28", "303-k21", "331-k15", "376-k94")],
            6e6,
        ),
        "flow shop": ([f"flowshop/tai{n}.fsp" for n in ("50_20_2", "100_10_0", "100_20_1")], 5e6),
        "TSPLIB": ([f"tsp/{name}.tsp" for name in ("ch150", "kroA100", "pcb442", "pr1002")], 2e5),
    },
}


class WithContext:
    """Stands in for a selector, and gives it what any such loop knows as the context."""

    def __init__(self, selector, budget):
        self.selector, self.budget, self.spent, self.context = selector, budget, 0, {}

    def select(self):
        return self.selector.select(context=self.context)

    def report(self, choice, before, after, cost):
        self.selector.report(choice, before, after, cost)
        self.spent += cost
        self.context = {"spent": self.spent / self.budget, "last gained": after < before}
        if type(before) is tuple:
            self.context["feasible"] = min(before, after)[0] == 0


class Generated:
    """A family of `hard`: one search, on instances that are drawn from their seeds."""

    has_context = True

    def __init__(self, case):
        self.operators = case.operators
        self.instance = replace(case.instance, budget=SHORT * case.instance.budget)

    def solve(self, selector, seed, day, with_context):
        # Making an instance takes longer than a run, so all runs share two pools of them.
        number = (seed // 100 + day) % POOL + POOL * (day == EARLIER_RUNS)
        *sizes, first = self.instance.arguments
        instance = replace(self.instance, arguments=(*sizes, 100 * first + number))
        stand_in = WithContext(selector, instance.budget) if with_context else selector
        return hard.search(stand_in, seed + day, instance)


class Published:
    """A built-in search, which gives no context. One file is new, and the others came earlier."""

    has_context = False

    def __init__(self, files, work):
        self.problems = [problems.load(str(INSTANCES / file)) for file in files]
        self.best = [best_known(INSTANCES / file) for file in files]
        self.operators, self.search = (
            self.problems[0].operators,
            BuiltIn(problems.Budget(work, "work")),
        )

    def solve(self, selector, seed, day, with_context):
        new = seed // 100 % len(self.problems)
        others = self.problems[:new] + self.problems[new + 1 :]
        problem = self.problems[new] if day == EARLIER_RUNS else others[day % len(others)]
        score = self.search(selector, seed + day, problem)
        # As a gap in percent, so that the files weigh alike.
        return 100 * (score / self.best[new] - 1)


def best_known(file):
    with (file.parent / "best_known.csv").open() as table:
        return next(
            float(row["best_known"]) for row in csv.DictReader(table) if row["file"] == file.name
        )


def scores(family, seed, designs=DESIGNS):
    """Those of each design on the same new instance."""
    found = {}
    for label, (policy, with_prior, with_context) in designs.items():
        selector = None
        if family.has_context or not with_context:
            for day in range(0 if with_prior else EARLIER_RUNS, EARLIER_RUNS + 1):
                selector = Selector(family.operators, policy, seed=seed + day, prior=selector)
                found[label] = family.solve(selector, seed, day, with_context)
    return found


def families(split):
    found = {name: Generated(case) for name, case in hard.cases(split).items()}
    return found | {name: Published(*given) for name, given in PUBLISHED[split].items()}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--split", choices=list(PUBLISHED), default="reporting")
    parser.add_argument("--runs", type=int, default=60)
    parser.add_argument("names", nargs="*", metavar="FAMILY")
    given = parser.parse_args()
    chosen = families(given.split)
    chosen = {name: chosen[name] for name in given.names or chosen}
    tests = sum(3 if family.has_context else 1 for family in chosen.values())
    first = 1_000_000 * (given.split == "reporting") + 1000
    rows, verdicts = [], []
    for name, family in chosen.items():
        runs = Parallel(-1)(delayed(scores)(family, first + 100 * run) for run in range(given.runs))
        columns = {label: np.array([run[label] for run in runs], float) for label in runs[0]}
        cold, cells, could_miss = columns["cold"], dict.fromkeys(DESIGNS, ""), 0.0
        for label, column in columns.items():
            cells[label] = f"{column.mean():,.5g}"
            if label in TESTED:
                test = difference(-column, -cold, tests)
                cells[label] += MARKS[test.verdict]
                verdicts.append((label, test.verdict))
                could_miss = max(could_miss, -test.low / cold.mean())
        rows.append([name, *cells.values(), f"{could_miss:.1%}"])
    print_table(["family", *DESIGNS, "possible loss"], rows)
    print()
    for label in TESTED:
        wins, losses = (verdicts.count((label, verdict)) for verdict in ("better", "worse"))
        print(f"{label}: better than a cold start on {wins}, and worse on {losses}")
    return int(verdicts.count(("prior", "better")) < 2 or any(v == "worse" for _, v in verdicts))


if __name__ == "__main__":
    sys.exit(main())
