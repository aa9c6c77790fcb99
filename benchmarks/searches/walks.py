"""Searches of one solution, for problems whose operators return a changed copy.

Such a problem has `start()`, which gives a random solution, `objective(solution)` and `operators`.
All steps cost the same.
"""

import math
import random
from collections import deque
from dataclasses import dataclass
from typing import Any

from benchmarks.searches.compiling import seed_operators
from benchmarks.searches.search import Search


def walk(problem, acceptance, steps, operators=None, odds=None, **settings):
    """A `Search` that runs a `Walk`, by default with the problem's own operators."""
    return Search(
        operators or problem.operators, Walk(problem, acceptance, steps, **settings), odds
    )


def tabu(problem, iterations, candidates, tenure):
    """A `Search` that runs a `Tabu`."""
    return Search(problem.operators, Tabu(problem, iterations, candidates, tenure))


@dataclass(frozen=True)
class Walk:
    """Called with a selector and a seed, it returns the best true objective that it stood on.

    Attributes:
        problem: What is solved.
        acceptance: A rule from `acceptance.py`. An operator named "kick" is its perturbation.
        steps: The budget.
        noise: Parent and child are measured anew at each step, with this relative error.
        logarithm: The score is the base-10 logarithm of the objective.
        target: With one, the score is the number of steps until the objective is this low.
    """

    problem: Any
    acceptance: Any
    steps: int
    noise: float = 0.0
    logarithm: bool = False
    target: float | None = None

    def __call__(self, selector, seed):
        generator, objective = random.Random(int(seed)), self.problem.objective
        seed_operators(generator.getrandbits(32))
        solution = self.problem.start()
        best = current = objective(solution)
        accepts = self.acceptance.start(current, generator)
        for step in range(self.steps):
            choice = selector.select()
            child = choice.operator(solution)
            before = current
            after = candidate = objective(child)
            if self.noise:
                before *= generator.gauss(1, self.noise)
                after *= generator.gauss(1, self.noise)
            accepted = accepts(before, after, step / self.steps, choice.name == "kick")
            selector.report(choice, before, after, accepted=accepted)
            if accepted:
                solution, current = child, candidate
                best = min(best, current)
                if self.target is not None and best <= self.target:
                    return step + 1
        if self.target is not None:
            return self.steps
        return math.log10(best) if self.logarithm else best


@dataclass(frozen=True)
class Tabu:
    """Tabu search on permutations. It samples some neighbours, and takes the best allowed one.

    A neighbour is tabu if it gives the first place that it changes an item that left that place in
    the last `tenure` iterations, unless it is the best solution so far.
    """

    problem: Any
    iterations: int
    candidates: int
    tenure: int

    def __call__(self, selector, seed):
        objective = self.problem.objective
        seed_operators(int(seed))
        solution = self.problem.start()
        best = current = objective(solution)
        forbidden = deque(maxlen=self.tenure)
        for _ in range(self.iterations):
            choices = selector.select_many(self.candidates)
            children = [choice.operator(solution) for choice in choices]
            values = [objective(child) for child in children]
            parent, taken = current, None
            for number in sorted(range(len(values)), key=values.__getitem__):
                child = children[number]
                place = (child != solution).argmax()
                moved = child[place] != solution[place]
                if moved and (values[number] < best or (place, child[place]) not in forbidden):
                    forbidden.append((place, solution[place]))
                    solution, current, taken = child, values[number], number
                    break
            accepted = [number == taken for number in range(len(values))]
            selector.report_many(choices, [parent] * len(values), values, accepted=accepted)
            best = min(best, current)
        return best
