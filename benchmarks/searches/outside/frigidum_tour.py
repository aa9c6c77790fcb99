"""frigidum 0.4.0, by Willem Hendriks: its example that anneals a tour of pcb442.

Each of five moves ruins a part of the tour and rebuilds it, and the author picks among them with
equal odds. The settings are those of the package's README, but for 1 step at each temperature
in place of 100, and no 2-opt descent at the end. The score is the shortest length met.

The selector goes in through the arguments `neighbours` and `acceptance`.
"""

import contextlib
import io
import random

import frigidum
import numpy as np
from frigidum.examples import tsp

from benchmarks.searches.search import Search

MOVES = [
    tsp.euclidian_bomb_and_fix,
    tsp.euclidian_nuke_and_fix,
    tsp.route_bomb_and_fix,
    tsp.route_nuke_and_fix,
    tsp.random_disconnect_vertices_and_fix,
]


def anneal(seed, **arguments):
    """Run frigidum's annealer, seeded and silent, and return the best objective."""
    random.seed(seed)
    np.random.seed(seed)
    with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
        _, best = frigidum.sa(copy_state=frigidum.annealing.naked, **arguments)
    return float(best)


def hooks(selector):
    """The arguments of `frigidum.sa` that let the selector choose the moves."""
    choice = None

    def move(state):
        nonlocal choice
        choice = selector.select()
        return choice.operator(state)

    def acceptance(before, after, temperature):
        # frigidum takes a probability. Drawing here, and answering 0 or 1, shows the outcome.
        chance = frigidum.annealing.metropolis_acceptance(before, after, temperature)
        accepted = chance > random.random()
        selector.report(choice, before, after, accepted=accepted)
        return float(accepted)

    return {"neighbours": [move], "acceptance": acceptance}


SETTINGS = {
    "random_start": tsp.random_start,
    "objective_function": tsp.objective_function,
    "T_start": 1e5,
    "T_stop": 0.001,
    "alpha": 0.92,
    "repeats": 1,
}


def own(seed):
    return anneal(seed, neighbours=MOVES, **SETTINGS)


def run(selector, seed):
    return anneal(seed, **hooks(selector), **SETTINGS)


SEARCH = Search(MOVES, run, odds={move.__name__: 1 for move in MOVES}, own=own)
