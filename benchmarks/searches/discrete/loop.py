"""The one loop that drives every problem. Of the selector it uses `select` and `report` alone."""

import math
import random
from dataclasses import dataclass
from typing import Any

from benchmarks.searches.discrete.problem import Problem, seed_operators

HARD_WEIGHT = 1000


@dataclass(frozen=True)
class Instance:
    """All that a run depends on, besides its selector and its seed.

    Attributes:
        problem: What is solved.
        arguments: For the problem's `generate`.
        acceptance: A rule from `acceptance.py`. It starts anew in each phase of the run.
        budget: The total cost of the steps. Making a first solution is free.
        restarts: How often the search begins again from a random solution, at even intervals.
        penalties: For an objective (hard, soft), the weight of `hard` in each of as many equal
            phases. The selector then sees the weighted sum in place of the tuple.
    """

    problem: Problem
    arguments: tuple
    acceptance: Any
    budget: int
    restarts: int = 0
    penalties: tuple = ()


def scalar(objective):
    """One number for an objective that may be a tuple (hard, soft)."""
    return HARD_WEIGHT * objective[0] + objective[1] if type(objective) is tuple else objective


def assess(objective, penalty):
    """An objective as the selector sees it, as the rule of acceptance does, and as it is scored."""
    if type(objective) is not tuple:
        return objective, objective, objective
    score = scalar(objective)
    if penalty is None:
        return objective, score, score
    weighted = penalty * objective[0] + objective[1]
    return weighted, weighted, score


def search(selector, seed, instance):
    """Run one search, and return the best score of any solution that it saw."""
    problem = instance.problem
    undo, overhead, perturbations = problem.undo, problem.overhead, problem.perturbations
    generator = random.Random(int(seed))
    seed_operators(generator.getrandbits(32))
    state = problem.generate(*instance.arguments).copy()
    phases = instance.penalties or (None,) * (instance.restarts + 1)
    budget = instance.budget / len(phases)
    best = math.inf

    for phase, penalty in enumerate(phases):
        if phase == 0 or instance.restarts:
            objective = problem.start(state)
        before, current, score = assess(objective, penalty)
        best = min(best, score)
        accepts = instance.acceptance.start(current, generator)
        spent = 0
        while spent < budget:
            choice = selector.select()
            operator = choice.operator
            changed, work = operator(state)
            after, candidate, score = assess(changed, penalty)
            cost = overhead + work
            selector.report(choice, before, after, cost)
            if score < best:
                best = score
            if accepts(current, candidate, spent / budget, operator in perturbations):
                objective, before, current = changed, after, candidate
            else:
                undo(state)
            spent += cost
    return best
