"""The library's own searches, on instances that are made from a seed."""

from dataclasses import dataclass

import numpy as np

from benchmarks.searches.search import Search
from opselect.problems import Budget, Problem, load
from opselect.problems.cvrp import CVRP
from opselect.problems.flowshop import FlowShop


@dataclass(frozen=True)
class Solve:
    problem: Problem
    budget: Budget | None

    def __call__(self, selector, seed):
        return self.problem.score(self.problem.solve(selector, seed, budget=self.budget))


def built_in(problem, amount=None, unit="work", ranges=False):
    """A `Search` of a problem or of its text. With `ranges`, it learns the operators' sizes."""
    problem = load(problem) if isinstance(problem, str) else problem
    operators = problem.operators if ranges else problem.fixed_operators
    return Search(operators, Solve(problem, Budget(amount, unit) if amount else None))


def routing(customers, per_route, seed):
    """Random customers in a square, of whom a vehicle serves about `per_route`."""
    generator = np.random.default_rng(seed)
    points = generator.integers(1000, size=(customers + 1, 2)).astype(float)
    demands = np.append(0, generator.integers(1, 100, customers))
    return CVRP("routing", "EUC_2D", points, demands, 50 * per_route)


def flow_shop(jobs, machines, seed):
    """Times from 1 to 99, as in Taillard's instances."""
    return FlowShop(np.random.default_rng(seed).integers(1, 100, (jobs, machines)))
