"""The one loop that drives every discrete problem."""

import itertools
import math
import random
from dataclasses import dataclass
from typing import Any

from benchmarks.searches.acceptance import Iterated
from benchmarks.searches.compiling import seed_operators
from benchmarks.searches.discrete.problem import Problem
from benchmarks.searches.search import Search

HARD_WEIGHT = 1000


def local_search(problem, instance, acceptance, budget, odds=None, **settings):
    """A `Search` that runs a `LocalSearch`. `odds` are in the order of the problem's operators."""
    operators = problem.operators
    if isinstance(acceptance, Iterated):
        operators += problem.perturbations
    if odds is not None:
        odds = dict(zip((operator.__name__ for operator in operators), odds, strict=True))
    return Search(operators, LocalSearch(problem, instance, acceptance, budget, **settings), odds)


@dataclass(frozen=True)
class LocalSearch:
    """Called with a selector and a seed, it returns the best score of any solution that it saw.

    Attributes:
        problem: What is solved.
        instance: The arguments of the problem's `generate`, of which the last is a seed.
        acceptance: A rule from `acceptance.py`. It starts anew in each phase of the run.
        budget: The total cost of the steps. Making a first solution is free.
        restarts: How often the search begins again from a random solution, at even intervals.
        penalties: For an objective (hard, soft), the weight of `hard` in each of as many equal
            phases. The selector then sees the weighted sum in place of the tuple.
        chains: How many solutions take turns, on the one selector.
        deltas: The selector sees only the change of the objective, as (0, change).
    """

    problem: Problem
    instance: tuple
    acceptance: Any
    budget: int
    restarts: int = 0
    penalties: tuple = ()
    chains: int = 1
    deltas: bool = False

    def __call__(self, selector, seed):
        problem, generator = self.problem, random.Random(int(seed))
        seed_operators(generator.getrandbits(32))
        chains = [Chain(problem.generate(*self.instance).copy()) for _ in range(self.chains)]
        phases = self.penalties or (None,) * (self.restarts + 1)
        best = math.inf
        for phase, penalty in enumerate(phases):
            for chain in chains:
                if phase == 0 or self.restarts:
                    chain.objective = problem.start(chain.state)
                chain.shown, chain.value, score = assess(chain.objective, penalty)
                chain.accepts = self.acceptance.start(chain.value, generator)
                best = min(best, score)
            best = min(best, self.run_phase(selector, chains, penalty, self.budget / len(phases)))
        return best

    def run_phase(self, selector, chains, penalty, budget):
        problem, spent, best = self.problem, 0, math.inf
        undo, overhead, perturbations = problem.undo, problem.overhead, problem.perturbations
        for chain in itertools.cycle(chains):
            choice = selector.select()
            operator = choice.operator
            objective, work = operator(chain.state)
            shown, value, score = assess(objective, penalty)
            cost = overhead + work
            accepted = chain.accepts(chain.value, value, spent / budget, operator in perturbations)
            if self.deltas:
                selector.report(choice, 0, value - chain.value, cost, accepted=accepted)
            else:
                selector.report(choice, chain.shown, shown, cost, accepted=accepted)
            if score < best:
                best = score
            if accepted:
                chain.objective, chain.shown, chain.value = objective, shown, value
            else:
                undo(chain.state)
            spent += cost
            if spent >= budget:
                return best


@dataclass(slots=True)
class Chain:
    """One solution. `shown` and `value` are its `objective` as `assess` gives them."""

    state: Any
    objective: Any = None
    shown: Any = None
    value: float = math.inf
    accepts: Any = None


def assess(objective, penalty):
    """An objective as the selector sees it, as the rule of acceptance does, and as it is scored."""
    if type(objective) is not tuple:
        return objective, objective, objective
    score = HARD_WEIGHT * objective[0] + objective[1]
    if penalty is None:
        return objective, score, score
    weighted = penalty * objective[0] + objective[1]
    return weighted, weighted, score
