"""A genetic algorithm, for any problem of `walks.py` that also has `crossovers`."""

import random
from dataclasses import dataclass
from typing import Any

from benchmarks.searches.compiling import seed_operators
from benchmarks.searches.search import Search


def genetic(problem, size, evaluations, replacement):
    """A `Search` that runs a `Genetic`."""
    operators = (*problem.crossovers, *problem.operators)
    return Search(operators, Genetic(problem, size, evaluations, replacement))


@dataclass(frozen=True)
class Genetic:
    """Each child comes from one operator, on parents that win tournaments of three.

    Attributes:
        problem: What is solved.
        size: Of the population.
        evaluations: The budget, besides the first population.
        replacement: "generational", where all children survive, with the best member; "plus", where
            the best of members and children do; or "steady", where one child at a time replaces
            the worst member. Under the last two, a child with a member's objective is thrown away.
    """

    problem: Any
    size: int
    evaluations: int
    replacement: str

    def __call__(self, selector, seed):
        generator = random.Random(int(seed))
        seed_operators(generator.getrandbits(32))
        solutions = [self.problem.start() for _ in range(self.size)]
        members = sorted(((self.problem.objective(s), s) for s in solutions), key=objective_of)
        batch = 1 if self.replacement == "steady" else self.size
        for _ in range(self.evaluations // batch):
            choices = selector.select_many(batch)
            bred = [self.breed(choice.operator, members, generator) for choice in choices]
            before, children = zip(*bred, strict=True)
            members = self.survivors(members, children)
            alive = set(map(id, members))
            accepted = [id(child) in alive for child in children]
            after = [objective_of(child) for child in children]
            if self.replacement == "steady":
                selector.report(choices[0], before[0], after[0], accepted=accepted[0])
            else:
                selector.report_many(choices, before, after, accepted=accepted)
        return objective_of(members[0])

    def breed(self, operator, members, generator):
        """The objective of the better parent, and the child. The members are sorted."""
        draw = generator.random
        count = 2 if operator in self.problem.crossovers else 1
        places = [int(min(draw(), draw(), draw()) * self.size) for _ in range(count)]
        child = operator(*(members[place][1] for place in places))
        return objective_of(members[min(places)]), (self.problem.objective(child), child)

    def survivors(self, members, children):
        if self.replacement == "generational":
            return sorted([members[0], *children], key=objective_of)
        known = set(map(objective_of, members))
        new = {objective_of(child): child for child in children if objective_of(child) not in known}
        return sorted([*members, *new.values()], key=objective_of)[: self.size]


def objective_of(member):
    return member[0]
