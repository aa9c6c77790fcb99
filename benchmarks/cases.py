"""The searches on which policies are measured, split into those for tuning and for reporting.

No constant of a policy or a search was chosen on a reporting instance. The exception is OneMax
with 10,000 bits, which has one instance only. Budgets are counted work, so costs are equal.
They measure the choice among operators, so none is `tunable`.
"""

import sys
from pathlib import Path

import hard

from opselect import improvement, lab, problems
from opselect.problems.built_in import BuiltIn

INSTANCES = Path(__file__).resolve().parents[2] / "shared" / "instances"

# Name → the problem, and its budget in work if not its own.
SEARCHES = {
    "tuning": {
        "tsp225": ("tsp/tsp225.tsp", 4e6),
        "dsj1000": ("tsp/dsj1000.tsp", 6e6),
        "X-n101": ("cvrp/X-n101-k25.vrp", 5e7),
        "X-n153": ("cvrp/X-n153-k22.vrp", 6e7),
        "X-n200": ("cvrp/X-n200-k36.vrp", 8e7),
        "tai50_10": ("flowshop/tai50_10_0.fsp", 1e8),
        "f8, 10-D": ("bbob:f=8,dimension=10,instance=101", 1e5),
        "f17, 10-D": ("bbob:f=17,dimension=10,instance=101", 1e5),
        "OneMax 1,000": ("onemax:size=1000,selection=plus", None),
        "OneMax 3,000": ("onemax:size=3000,selection=plus,choice=generation", None),
        "LeadingOnes 200": ("leadingones:size=200", None),
    },
    "reporting": {
        "pcb442": ("tsp/pcb442.tsp", 8e6),
        "pr1002": ("tsp/pr1002.tsp", 8e6),
        "X-n251": ("cvrp/X-n251-k28.vrp", 8e7),
        "X-n303": ("cvrp/X-n303-k21.vrp", 8e7),
        "tai50_20": ("flowshop/tai50_20_2.fsp", 1.5e8),
        "tai100_20": ("flowshop/tai100_20_1.fsp", 2e8),
        "f2, 20-D": ("bbob:f=2,dimension=20", 1.5e5),
        "f9, 10-D": ("bbob:f=9,dimension=10", 1e5),
        "f18, 5-D": ("bbob:f=18,dimension=5", 4e4),
        "OneMax 10,000": ("onemax:selection=plus,choice=generation", 1e6),
        "OneMax 2,000": ("onemax:size=2000,selection=plus", 2e5),
        "LeadingOnes 500": ("leadingones", 4e5),
    },
}


class Search:
    """A built-in problem's own search, within the budget that its instance carries.

    With a `measure` it calls `update`. Of those, the hard searches take `improvement` alone.
    """

    def __init__(self, measure=None):
        self.measure = measure

    def __call__(self, selector, seed, instance):
        if isinstance(instance, hard.Instance):
            measured = self.measure == "improvement"
            return hard.search(
                hard.Measured(selector, improvement) if measured else selector, seed, instance
            )
        problem, budget = instance
        return BuiltIn(budget, self.measure)(selector, seed, problem)


def searches(split):
    if not INSTANCES.is_dir():
        sys.exit("this benchmark needs the published instance files in ../shared/instances")
    cases = {}
    for name, (text, work) in SEARCHES[split].items():
        problem = problems.load(str(INSTANCES / text) if "/" in text else text)
        instance = problem, problems.Budget(work, "work") if work else None
        cases[name] = lab.Case(
            instance, problem.fixed_operators, problem.score_goal, Search(), problem.score_name
        )
    return cases


def all_searches(split):
    """The built-in searches, and those of `hard`."""
    return searches(split) | hard.cases(split)
