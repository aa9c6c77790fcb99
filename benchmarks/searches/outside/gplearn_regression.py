"""gplearn 0.4.3, by Trevor Stephens: `SymbolicRegressor` on Friedman's first problem.

A child comes from crossover with probability 0.9, from each of three mutations with 0.01, and is
otherwise a copy. The settings are the defaults, but for 200 programs in place of 1,000 and 10
generations in place of 20. The score is the least mean absolute error met.

The selector goes in by wrapping `_parallel_evolve`, which is asked for one child at a time with
all the odds on the chosen method. It is told the fitness that tournaments compare, which includes
the penalty for length. Children replace their parents wholesale, and which of them breed is known
only a generation later, so `accepted` is left out.
"""

from unittest import mock

import numpy as np
from gplearn import genetic
from sklearn.datasets import make_friedman1

from benchmarks.searches.search import Search

# In the order of gplearn's cumulative `method_probs`.
ODDS = {"crossover": 0.9, "subtree": 0.01, "hoist": 0.01, "point": 0.01, "reproduction": 0.07}
THRESHOLDS = {name: np.arange(4) >= index for index, name in enumerate(ODDS)}

INPUTS, TARGETS = make_friedman1(n_samples=100, n_features=5, random_state=1)


def own(seed):
    model = genetic.SymbolicRegressor(population_size=200, generations=10, random_state=seed)
    return float(min(model.fit(INPUTS, TARGETS).run_details_["best_fitness"]))


def run(selector, seed):
    evolve = genetic._parallel_evolve

    def generation(size, parents, inputs, targets, weights, seeds, params):
        if parents is None:
            return evolve(size, parents, inputs, targets, weights, seeds, params)
        choices, children = selector.select_many(size), []
        for choice, child_seed in zip(choices, seeds, strict=True):
            forced = params | {"method_probs": choice.operator}
            children += evolve(1, parents, inputs, targets, weights, [child_seed], forced)
        before = [best_parent(child, parents) for child in children]
        selector.report_many(choices, before, [child.fitness() for child in children])
        return children

    with mock.patch.object(genetic, "_parallel_evolve", generation):
        return own(seed)


def best_parent(child, parents):
    indices = [index for key, index in child.parents.items() if key.endswith("_idx")]
    return min(parents[index].fitness_ for index in indices)


SEARCH = Search(THRESHOLDS, run, odds=ODDS, own=own)
