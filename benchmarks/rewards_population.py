"""What should a child's reward be? `report` and two rewards against uniform choice.

    python benchmarks/rewards_population.py

`advance` was picked on these problems and a few like them. The adapters' own benchmarks use
others. With several objectives, `report_many` pays `advance`.

Among the genetic operators is a mutation with tiny steps, which often succeeds and gains next to
nothing: a sound reward must not fall for it.
"""

from functools import partial

import moocore
import numpy as np
from adapter_report import options
from population_searches import DIFFERENTIAL, GENETIC, evolve
from pymoo.problems import get_problem
from timing import print_table

from opselect import Uniform, advance, lab


def gain_over_parent(children, parents, population):
    """The violation removed or, between feasible solutions, the least gain in any objective."""
    infeasible = (children.violations > 0) | (parents.violations > 0)
    gains = (parents.objectives - children.objectives).min(axis=1)
    return np.where(infeasible, parents.violations - children.violations, gains).clip(0)


REWARDS = {
    "report": None,
    "gain over its parent": gain_over_parent,
    "advance": lambda children, _, population: advance(children, population),
}
# Each problem comes with the reference point of its hypervolume, if it has several objectives.
SINGLE = {
    "sphere": (get_problem("sphere", n_var=20), None),
    "Zakharov": (get_problem("zakharov", n_var=10), None),
    "Schwefel": (get_problem("schwefel", n_var=10), None),
    "G1 (constrained)": (get_problem("g1"), None),
    "G7 (constrained)": (get_problem("g7"), None),
}
SEVERAL = {
    "ZDT2": (get_problem("zdt2"), [1.1, 5]),
    "ZDT4": (get_problem("zdt4"), [1.1, 50]),
    "DTLZ7": (get_problem("dtlz7"), [1.1, 1.1, 15]),
    "OSY (constrained)": (get_problem("osy"), [0, 80]),
}


def search(reward, one_to_one, selector, seed, instance):
    """The best feasible objective, or minus the hypervolume."""
    problem, reference = instance
    last = evolve(selector, seed, problem, reward, one_to_one=one_to_one)
    feasible = last.objectives[last.violations == 0]
    if not len(feasible):
        return np.inf
    return feasible.min() if reference is None else -moocore.hypervolume(feasible, ref=reference)


if __name__ == "__main__":
    given = options(__doc__)
    for title, operators, one_to_one, problems in [
        ("Genetic algorithm", GENETIC, False, SINGLE),
        ("Differential evolution", DIFFERENTIAL, True, SINGLE),
        ("NSGA-II", GENETIC, False, SEVERAL),
    ]:
        searches = {label: partial(search, reward, one_to_one) for label, reward in REWARDS.items()}
        policies = {label: (given.policy, own) for label, own in searches.items()}
        result = lab.compare(
            searches["advance"],
            operators,
            policies | {"uniform": Uniform()},
            instances=problems,
            runs=given.runs,
            workers=given.workers,
        )
        verdicts = {name: own.verdicts for name, own in result.by_instance.items()}
        verdicts["all"] = result.verdicts
        rows = [[name, *(own[label] for label in REWARDS)] for name, own in verdicts.items()]
        rows.append(["mean rank", *(f"{result.ranks[label]:.1f}" for label in REWARDS)])
        print(f"\n{title}: each reward against uniform choice, in {given.runs} runs.")
        print(f"Uniform choice has the mean rank {result.ranks['uniform']:.1f}.\n")
        print_table(["problem", *REWARDS], rows)
