"""python-tsp 0.5.0, by Fillipe Goulart: `solve_tsp_simulated_annealing` on 100 random cities.

It has seven perturbation schemes and uses one for a whole run, by default 2-opt. The settings are
the defaults. It stops by itself only when it has frozen, which depends on the moves, so every run
is ended after 10,000 steps instead. The score is the shortest length met.

The selector goes in by replacing the module's `_perturbation` and `_acceptance_rule`. The first
temperature is still estimated with 2-opt.
"""

import contextlib
import math
import random
from unittest import mock

import numpy as np
from python_tsp.heuristics import simulated_annealing as annealing
from python_tsp.heuristics.perturbation_schemes import neighborhood_gen

from benchmarks.searches.search import Search

STEPS = 10_000
CITIES = np.random.default_rng(1).uniform(0, 1000, (100, 2))
DISTANCES = np.linalg.norm(CITIES[:, None] - CITIES, axis=2)


class BudgetSpent(Exception):
    """Ends the annealer, which has no limit on its steps."""


def run(selector, seed):
    """With no selector, the authors' own scheme makes every step."""
    perturb, accept = annealing._perturbation, annealing._acceptance_rule
    steps, best, choice = 0, math.inf, None

    def perturbation(tour, scheme):
        nonlocal choice
        choice = selector.select()
        return perturb(tour, choice.name)

    def acceptance(before, after, temperature):
        nonlocal steps, best
        accepted = bool(accept(before, after, temperature))
        if selector is not None:
            selector.report(choice, before, after, accepted=accepted)
        steps, best = steps + 1, min(best, after)
        if steps == STEPS:
            raise BudgetSpent
        return accepted

    random.seed(seed)
    np.random.seed(seed)
    tour, length = annealing.setup_initial_solution(DISTANCES)
    temperature = annealing._initial_temperature(DISTANCES, tour, length, "two_opt")
    with (
        mock.patch.multiple(
            annealing,
            _initial_temperature=lambda *_: temperature,
            _perturbation=perturb if selector is None else perturbation,
            _acceptance_rule=acceptance,
            MAX_NON_IMPROVEMENTS=math.inf,
        ),
        contextlib.suppress(BudgetSpent),
    ):
        annealing.solve_tsp_simulated_annealing(DISTANCES, x0=tour)
    return float(best)


def own(seed):
    return run(None, seed)


ODDS = {name: int(name == "two_opt") for name in neighborhood_gen}
SEARCH = Search(list(neighborhood_gen), run, odds=ODDS, own=own)
