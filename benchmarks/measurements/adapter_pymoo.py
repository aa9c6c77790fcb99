"""The pymoo adapters beside pymoo's default GA, NSGA-II and DE, in equally many evaluations."""

from functools import partial

import numpy as np
from pymoo.algorithms.moo.nsga2 import NSGA2
from pymoo.algorithms.soo.nonconvex.de import DE
from pymoo.algorithms.soo.nonconvex.ga import GA
from pymoo.indicators.igd_plus import IGDPlus
from pymoo.operators.crossover.pcx import PCX
from pymoo.operators.crossover.sbx import SBX
from pymoo.operators.crossover.ux import UX
from pymoo.operators.mutation.pm import PM
from pymoo.optimize import minimize
from pymoo.problems import get_problem

from benchmarks.support import adapters
from benchmarks.support.results import Result
from opselect.adapters.pymoo import AdaptiveMating, AdaptiveVariant
from opselect.adapters.pymoo.variant import STRATEGIES

SIZE, EVALUATIONS = 40, 2000
CROSSOVERS = {"SBX 15": SBX(eta=15), "SBX 2": SBX(eta=2), "uniform": UX(), "PCX": PCX()}
MUTATIONS = {f"polynomial {eta}": PM(eta=eta) for eta in (5, 20, 200)}
SINGLE = {
    "Rastrigin": get_problem("rastrigin", n_var=10),
    "Rosenbrock": get_problem("rosenbrock", n_var=10),
    "G9 (constrained)": get_problem("g9"),
}
SEVERAL = {"ZDT1": get_problem("zdt1"), "ZDT3": get_problem("zdt3")}


SMALL = {
    "sphere": get_problem("sphere", n_var=20),
    "Ackley": get_problem("ackley", n_var=12),
    "Griewank": get_problem("griewank", n_var=15),
    "Zakharov": get_problem("zakharov", n_var=6),
}


def solve(algorithm, seed, problem):
    """The gap to the optimum or, with several objectives, IGD+ to the true front."""
    # Uncopied, so that the study sees the selector that it handed out.
    result = minimize(problem, algorithm, ("n_eval", EVALUATIONS), seed=seed, copy_algorithm=False)
    if result.F is None:
        return np.inf
    front = problem.pareto_front()
    return result.F.min() - front.min() if problem.n_obj == 1 else IGDPlus(front)(result.F)


def adaptive(kind, size, selector, seed, problem):
    if kind is DE:  # With its defaults, which a selector that is handed to it would replace.
        return solve(
            DE(pop_size=size, variant=AdaptiveVariant(policy=selector.policy)), seed, problem
        )
    return solve(kind(pop_size=size, mating=AdaptiveMating(selector, MUTATIONS)), seed, problem)


def default(kind, size, selector, seed, problem):
    return solve(kind(pop_size=size), seed, problem)


add_options = adapters.add_options


def measure(options):
    tables = []
    for kind, size, operators, problems, score in [
        (GA, SIZE, CROSSOVERS, SINGLE, "gap to the optimum"),
        (DE, SIZE, STRATEGIES, SINGLE, "gap to the optimum"),
        (DE, 16, STRATEGIES, SMALL, "gap to the optimum"),
        (NSGA2, SIZE, CROSSOVERS, SEVERAL, "IGD+"),
    ]:
        title = f"{kind.__name__} of {size}: {score} after {EVALUATIONS:,} evaluations"
        search, rivals = (
            partial(adaptive, kind, size),
            {"pymoo's default": partial(default, kind, size)},
        )
        tables.append(adapters.compared(title, search, operators, rivals, problems, options))
    return Result(tables, adapters.SEEDS)
