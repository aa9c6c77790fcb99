"""Adapters in mid-run, as users pickle them.

Each entry of `CHECKPOINTS` has a function that makes the checkpoint for a policy, and one that goes
on from it and returns each operator's uses.
"""

import random
from functools import partial

import numpy as np
import optuna
from alns import ALNS
from alns.accept import HillClimbing
from alns.stop import MaxIterations
from deap import algorithms, base, tools
from pymoo.algorithms.moo.nsga2 import NSGA2
from pymoo.algorithms.soo.nonconvex.de import DE
from pymoo.operators.crossover.sbx import SBX
from pymoo.operators.crossover.ux import UX
from pymoo.operators.mutation.pm import PM
from pymoo.problems import get_problem

from opselect.adapters.alns import AdaptiveSelection
from opselect.adapters.deap import AdaptiveVariation
from opselect.adapters.optuna import AdaptiveNSGAIISampler
from opselect.adapters.pymoo import AdaptiveMating, AdaptiveVariant


def uses(adapter):
    return [row["uses"] for row in adapter.summary().rows()]


class Point:
    def __init__(self, x):
        self.x = x

    def objective(self):
        return float(self.x @ self.x)


def alns_run(select, seed):
    alns = ALNS(np.random.default_rng(seed))
    for size in (1, 5):
        alns.add_destroy_operator(lambda point, rng, size=size: (point, size), f"free {size}")
    for width in (0.1, 1.0):

        def redraw(destroyed, rng, width=width):
            point, size = destroyed
            return Point(point.x + (rng.permutation(10) < size) * rng.normal(0, width, 10))

        alns.add_repair_operator(redraw, f"redraw {width}")
    alns.iterate(Point(np.ones(10)), select, HillClimbing(), MaxIterations(60))
    return select


def alns_start(policy):
    select = alns_run(AdaptiveSelection(2, 2, policy), 1)
    select(np.random.default_rng(0), *[Point(np.ones(10))] * 2)  # An iteration is under way.
    return select


class MostOnes(base.Fitness):
    weights = (1.0,)


class Bits(list):
    def __init__(self, bits):
        super().__init__(bits)
        self.fitness = MostOnes()


def deap_run(checkpoint):
    adaptive, toolbox = checkpoint["adaptive"], base.Toolbox()
    toolbox.register("mate", adaptive.mate)
    toolbox.register("mutate", adaptive.mutate)
    toolbox.register("evaluate", lambda bits: (sum(bits),))
    toolbox.register("select", tools.selTournament, tournsize=3)
    random.setstate(checkpoint["random"])
    population, _ = algorithms.eaSimple(checkpoint["bred"], toolbox, 0.5, 0.5, 4, verbose=False)
    # These children await their fitness.
    bred = algorithms.varAnd(population, toolbox, 0.5, 0.5)
    return {"adaptive": adaptive, "bred": bred, "random": random.getstate()}


def deap_start(policy):
    flips = [partial(tools.mutFlipBit, indpb=rate) for rate in (0.02, 0.2)]
    adaptive = AdaptiveVariation([tools.cxOnePoint, tools.cxTwoPoint], flips, policy)
    generator = random.Random(1)
    bred = [Bits(generator.choices([0, 1], k=40)) for _ in range(12)]
    return deap_run({"adaptive": adaptive, "bred": bred, "random": generator.getstate()})


def pymoo_run(algorithm):
    for _ in range(4):
        algorithm.next()
    return algorithm


def mating_start(policy):
    mating = AdaptiveMating([SBX(), UX()], {"wide": PM(eta=5), "narrow": PM(eta=50)}, policy)
    return pymoo_run(NSGA2(10, mating=mating).setup(get_problem("zdt1", n_var=4), seed=1))


def variant_start(policy):
    algorithm = DE(10, variant=AdaptiveVariant(policy=policy))
    return pymoo_run(algorithm.setup(get_problem("sphere", n_var=4), seed=1))


def optuna_run(study):
    def objective(trial):
        x, y = trial.suggest_float("x", 0, 5), trial.suggest_float("y", 0, 3)
        return x**2 + y**2, (x - 5) ** 2 + (y - 5) ** 2

    study.optimize(objective, n_trials=20)
    study.ask().suggest_float("x", 0, 5)  # A trial is under way.
    return study


def optuna_start(policy):
    sampler = AdaptiveNSGAIISampler(policy=policy, population_size=6, seed=1)
    return optuna_run(optuna.create_study(directions=["minimize"] * 2, sampler=sampler))


CHECKPOINTS = {
    "alns": (alns_start, lambda select: uses(alns_run(select, 2))),
    "deap": (deap_start, lambda checkpoint: uses(deap_run(checkpoint)["adaptive"])),
    "pymoo-mating": (mating_start, lambda algorithm: uses(pymoo_run(algorithm).mating)),
    "pymoo-variant": (variant_start, lambda algorithm: uses(pymoo_run(algorithm).mating)),
    "optuna": (optuna_start, lambda study: uses(optuna_run(study).sampler)),
}
