"""Whole runs of other frameworks on objectives that cost next to nothing, with and without us.

The adapter chooses among like operators, so the two runs differ by its own time alone.
"""

import random
from functools import partial

import optuna
from deap import algorithms, base, tools
from pymoo.algorithms.moo.nsga2 import NSGA2
from pymoo.algorithms.soo.nonconvex.de import DE
from pymoo.algorithms.soo.nonconvex.ga import GA
from pymoo.operators.crossover.sbx import SBX
from pymoo.operators.mutation.pm import PM
from pymoo.optimize import minimize
from pymoo.problems import get_problem

from opselect.adapters.deap import AdaptiveVariation
from opselect.adapters.optuna import AdaptiveNSGAIISampler
from opselect.adapters.pymoo import AdaptiveMating, AdaptiveVariant

POPULATION, OPTUNA_POPULATION = 100, 30


class Minimised(base.Fitness):
    weights = (-1.0,)


class Individual(list):
    def __init__(self, genes=()):
        super().__init__(genes)
        self.fitness = Minimised()


def deap(generations, adaptive):
    random.seed(0)
    mate, mutate = tools.cxTwoPoint, partial(tools.mutFlipBit, indpb=0.03)
    toolbox = base.Toolbox()
    toolbox.register("evaluate", lambda bits: (sum(bits),))
    toolbox.register("select", tools.selTournament, tournsize=3)
    if adaptive:
        variation = AdaptiveVariation(dict.fromkeys("abc", mate), dict.fromkeys("abc", mutate))
        toolbox.decorate("select", variation.watch)
        mate, mutate = variation.mate, variation.mutate
    toolbox.register("mate", mate)
    toolbox.register("mutate", mutate)
    population = [Individual(random.choices((0, 1), k=50)) for _ in range(POPULATION)]
    algorithms.eaSimple(population, toolbox, 0.7, 0.3, generations, verbose=False)


def pymoo(kind, problem, generations, adaptive):
    options = {}
    if adaptive and kind is DE:
        options["variant"] = AdaptiveVariant()
    elif adaptive:
        options["mating"] = AdaptiveMating(dict.fromkeys("abc", SBX()), dict.fromkeys("abc", PM()))
    minimize(
        get_problem(problem), kind(pop_size=POPULATION, **options), ("n_gen", generations), seed=0
    )


def optuna_study(generations, adaptive):
    def objective(trial):
        point = [trial.suggest_float(name, 0, 1) for name in "abcde"]
        return point[0], sum(point[1:]) + 1 - point[0] ** 0.5

    optuna.logging.set_verbosity(optuna.logging.ERROR)
    crossovers = dict.fromkeys("abc", optuna.samplers.nsgaii.UniformCrossover())
    make = partial(AdaptiveNSGAIISampler, crossovers) if adaptive else optuna.samplers.NSGAIISampler
    study = optuna.create_study(
        sampler=make(population_size=OPTUNA_POPULATION, seed=0), directions=["minimize"] * 2
    )
    study.optimize(objective, OPTUNA_POPULATION * generations)


def population_of(label):
    return OPTUNA_POPULATION if label == "Optuna" else POPULATION


# Each is called with a number of generations, and whether to use the adapter.
RUNS = {
    "DEAP": deap,
    "pymoo, GA": partial(pymoo, GA, "sphere"),
    "pymoo, NSGA-II": partial(pymoo, NSGA2, "zdt1"),
    "pymoo, DE": partial(pymoo, DE, "sphere"),
    "Optuna": optuna_study,
}
