"""DEAP with `AdaptiveVariation`: find a formula for a planet's year from its distance."""

import random
from functools import partial

import numpy as np
from deap import algorithms, base, creator, gp, tools

from opselect.adapters.deap import AdaptiveVariation

# Mercury to Neptune, in astronomical units and in years.
DISTANCES = np.array([0.387, 0.723, 1.0, 1.524, 5.203, 9.537, 19.19, 30.07])
PERIODS = np.array([0.241, 0.615, 1.0, 1.881, 11.86, 29.46, 84.01, 164.8])

primitives = gp.PrimitiveSet("period", 1)
primitives.renameArguments(ARG0="distance")
for function in (np.add, np.subtract, np.multiply, np.divide, np.sqrt, np.log1p, np.square):
    primitives.addPrimitive(function, function.nin)
primitives.addEphemeralConstant("constant", partial(random.randint, 1, 5))

creator.create("Error", base.Fitness, weights=(-1.0,))
creator.create("Formula", gp.PrimitiveTree, fitness=creator.Error)


def error(formula):
    """The mean relative error, plus a little for each symbol."""
    with np.errstate(all="ignore"):
        missed = np.abs(gp.compile(formula, primitives)(DISTANCES) / PERIODS - 1).mean()
    return (missed + 0.001 * len(formula) if np.isfinite(missed) else np.inf,)


adaptive = AdaptiveVariation(
    mate={"subtree": gp.cxOnePoint, "leaf-biased": partial(gp.cxOnePointLeafBiased, termpb=0.5)},
    mutate={
        "regrow": partial(gp.mutUniform, expr=partial(gp.genGrow, min_=0, max_=2), pset=primitives),
        "replace": partial(gp.mutNodeReplacement, pset=primitives),
        "insert": partial(gp.mutInsert, pset=primitives),
        "shrink": gp.mutShrink,
    },
)
toolbox = base.Toolbox()
toolbox.register("mate", adaptive.mate)
toolbox.register("mutate", adaptive.mutate)
toolbox.register("evaluate", error)
toolbox.register("select", tools.selTournament, tournsize=3)
toolbox.decorate("select", adaptive.watch)
for name in ("mate", "mutate"):
    toolbox.decorate(name, gp.staticLimit(len, 30))

random.seed(1)
population = [creator.Formula(gp.genHalfAndHalf(primitives, 1, 3)) for _ in range(400)]
best = tools.HallOfFame(1)
algorithms.eaSimple(population, toolbox, 0.5, 0.4, 15, halloffame=best, verbose=False)

print(f"period = {best[0]}, with the score {best[0].fitness.values[0]:.4f}\n")
print(adaptive.summary())
