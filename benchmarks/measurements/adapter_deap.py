"""The DEAP adapter beside one usual pair of operators, at equal numbers of evaluations.

DEAP has no default operators. The usual pair is the first crossover and the first mutation of each
problem here.
"""

import array
import random
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
from deap import algorithms, base, benchmarks, tools

from benchmarks.support import adapters
from benchmarks.support.results import Result
from opselect import lab
from opselect.adapters.deap import AdaptiveVariation

SIZE, GENERATIONS = 40, 80
CITIES = np.random.default_rng(0).random(40) + 1j * np.random.default_rng(1).random(40)


class Minimised(base.Fitness):
    weights = (-1.0,)


class Individual(array.array):
    def __init__(self, typecode, genes):
        self.fitness = Minimised()

    def __deepcopy__(self, memo):
        clone = Individual(self.typecode, self)
        clone.fitness.wvalues = self.fitness.wvalues
        return clone


class Task(NamedTuple):
    first: Callable[[], Individual]
    evaluate: Callable
    crossovers: list
    mutations: list


def tour_length(tour):
    stops = CITIES[tour]
    return (float(np.abs(stops - np.roll(stops, 1)).sum()),)


TASKS = {
    "OneMax, 300 bits (zeros left)": Task(
        lambda: Individual("b", [random.randrange(2) for _ in range(300)]),
        lambda bits: (bits.count(0),),
        [tools.cxTwoPoint, tools.cxOnePoint, partial(tools.cxUniform, indpb=0.5)],
        [partial(tools.mutFlipBit, indpb=rate) for rate in (1 / 300, 0.01, 0.05)],
    ),
    "tour of 40 cities": Task(
        lambda: Individual("i", random.sample(range(40), 40)),
        tour_length,
        [tools.cxPartialyMatched, tools.cxOrdered],
        [partial(tools.mutShuffleIndexes, indpb=0.05), tools.mutInversion],
    ),
    "Ackley, 15 variables": Task(
        lambda: Individual("d", [random.uniform(-15, 30) for _ in range(15)]),
        benchmarks.ackley,
        [tools.cxTwoPoint, partial(tools.cxBlend, alpha=0.5), partial(tools.cxUniform, indpb=0.5)],
        [partial(tools.mutGaussian, mu=0, sigma=sigma, indpb=0.1) for sigma in (1, 0.01, 0.1, 10)],
    ),
}


def solve(mate, mutate, seed, task):
    random.seed(seed)
    toolbox = base.Toolbox()
    toolbox.register("mate", mate)
    toolbox.register("mutate", mutate)
    toolbox.register("evaluate", task.evaluate)
    toolbox.register("select", tools.selTournament, tournsize=3)
    population, best = [task.first() for _ in range(SIZE)], tools.HallOfFame(1)
    # The two rates add up to 1, so that every child is evaluated.
    algorithms.eaMuPlusLambda(
        population, toolbox, SIZE, SIZE, 0.5, 0.5, GENERATIONS, halloffame=best, verbose=False
    )
    return best[0].fitness.values[0]


def adaptive(selector, seed, task):
    variation = AdaptiveVariation(selector, task.mutations)
    return solve(variation.mate, variation.mutate, seed, task)


def usual(selector, seed, task):
    return solve(task.crossovers[0], task.mutations[0], seed, task)


add_options = adapters.add_options


def measure(options):
    cases = {name: lab.Case(task, task.crossovers) for name, task in TASKS.items()}
    title = f"Best objective after {SIZE * (GENERATIONS + 1):,} evaluations"
    table = adapters.compared(title, adaptive, None, {"the usual pair": usual}, cases, options)
    return Result([table], adapters.SEEDS)
