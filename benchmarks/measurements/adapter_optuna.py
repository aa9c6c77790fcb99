"""The Optuna adapter beside `NSGAIISampler` with its default crossover, in equally many trials."""

import numpy as np
import optuna
from pymoo.indicators.igd_plus import IGDPlus
from pymoo.problems import get_problem

from benchmarks.support import adapters
from benchmarks.support.results import Result
from opselect.adapters.optuna import AdaptiveNSGAIISampler, default_crossovers

SIZE, TRIALS = 20, 300
PROBLEMS = {
    "Rosenbrock, 4 variables": get_problem("rosenbrock", n_var=4),
    "ZDT1, 5 variables": get_problem("zdt1", n_var=5),
    "BNH (constrained)": get_problem("bnh"),
}


def solve(sampler, problem):
    """The best value or, with several objectives, IGD+ of all feasible trials to the true front."""
    feasible = []

    def objective(trial):
        bounds = enumerate(zip(*problem.bounds(), strict=True))
        point = [trial.suggest_float(f"x{index}", *bound) for index, bound in bounds]
        values, constraints = problem.evaluate(np.array(point), return_values_of=["F", "G"])
        for index, value in enumerate(constraints):
            trial.set_constraint(f"g{index}", value)
        if (constraints <= 0).all():
            feasible.append(values)
        return values.tolist()

    optuna.logging.set_verbosity(optuna.logging.ERROR)
    study = optuna.create_study(sampler=sampler, directions=["minimize"] * problem.n_obj)
    study.optimize(objective, TRIALS)
    found = np.array(feasible)
    return found.min() if problem.n_obj == 1 else IGDPlus(problem.pareto_front())(found)


def adaptive(selector, seed, problem):
    return solve(AdaptiveNSGAIISampler(selector, population_size=SIZE, seed=seed), problem)


def default(selector, seed, problem):
    return solve(optuna.samplers.NSGAIISampler(population_size=SIZE, seed=seed), problem)


add_options = adapters.add_options


def measure(options):
    title = f"Best value, or IGD+ with two objectives, after {TRIALS} trials"
    rivals = {"Optuna's default": default}
    table = adapters.compared(title, adaptive, default_crossovers(), rivals, PROBLEMS, options)
    return Result([table], adapters.SEEDS)
