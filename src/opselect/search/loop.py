"""The loop of `minimize`, on the selector's public methods, for you to copy and change."""

import math
from collections import defaultdict
from collections.abc import Callable
from time import perf_counter
from typing import Any

import numpy as np

from opselect.core.choice import AbsentOperator, Choice
from opselect.policies import Fixed
from opselect.search.found import CHAIN, CHAIN_PARTS
from opselect.search.guard import CHECKED_CALLS
from opselect.search.watching import Observer
from opselect.selector import Selector

# A descent ends after so many failures in a row, each of another operator.
FAILURES = 3


class Loop:
    """Anneals until the `seconds` or the `steps` are spent. Either may be infinite."""

    def __init__(
        self,
        objective: Callable[[Any], Any],
        selector: Selector,
        rng: np.random.Generator,
        observer: Observer,
        seconds: float,
        steps: float,
    ) -> None:
        self.objective, self.selector, self.rng, self.observer = objective, selector, rng, observer
        self.most_seconds, self.most_steps = seconds, steps
        self.started, self.seconds, self.steps, self.progress = perf_counter(), 0.0, 0, 0.0
        self.calls: defaultdict[str, int] = defaultdict(int)
        self.links: list[str] = []  # The operators that a chain may use.

    def add_chains(self) -> None:
        """Let the selector choose a chain as it chooses an operator."""
        selector, operators = self.selector, self.selector.operators
        # Under `Auto`, only odds of 0 that were given leave an operator with no chance.
        chances = selector.probabilities()
        self.links = [name for name in operators if chances[name] or not selector.uses_context]
        if len(self.links) < 2 or isinstance(selector.policy, Fixed):
            return
        for part in CHAIN_PARTS:
            child = selector.children.get(part)
            if child is None or AbsentOperator in map(type, child.operators.values()):
                child = selector.spawn(operators, part)  # Or it was loaded, and gets them back.
            known = child.operators
            for name in operators:
                if name not in known:
                    child.add(operators[name], name)
        selector.add(CHAIN, CHAIN)

    def remove_chains(self) -> None:
        """Leave the selector with the operators that it was given."""
        if CHAIN in self.selector.operators:
            self.selector.remove(CHAIN)

    def run(self, solution: Any, value: Any) -> None:
        """Go on from a solution and its objective. The observer keeps the best."""
        selector, observer, goal = self.selector, self.observer, self.observer.goal
        accept, timed = selector.acceptance(goal=goal).accept, self.most_steps == math.inf
        spent: float = 0
        while self.progress < 1 and not observer.stopped_by:
            choice, first = selector.select(), None
            if choice.name == CHAIN:
                first = selector.children["perturbation"].select(self.links)
            child, found = self.apply(first or choice, solution, value)
            perturbed = first is not None and observer.rank(found) > observer.rank(value)
            if perturbed:
                child, found = self.descend(child, found, origin=value)
            # An operator that hands its argument back has made no move, not one across a plateau.
            accepted = accept(value, found, self.progress) and child is not solution
            cost = (self.seconds if timed else self.steps) - spent
            spent += cost
            if first is None:
                selector.report(choice, value, found, cost, accepted=accepted, goal=goal)
            else:
                # A move that was no loss would have gained without a chain, which so earns nothing.
                after, paid = (found, accepted) if perturbed else (value, False)
                for own, made in (selector, choice), (selector.children["perturbation"], first):
                    own.report(made, value, after, cost, accepted=paid, goal=goal)
            if accepted:
                if found != value:
                    observer.offer(child, found, self.steps, self.seconds)
                solution, value = child, found
            if self.seconds > observer.next_look:
                observer.show(self.progress, self.seconds)

    def descend(self, solution: Any, value: Any, origin: Any) -> tuple[Any, Any]:
        """Keep each child that is no worse. Its selector learns which operators descend."""
        selector, observer = self.selector.children["descent"], self.observer
        untried, failures = self.links.copy(), 0
        while untried and failures < FAILURES and self.progress < 1 and not observer.stopped_by:
            choice = selector.select(untried)
            child, found = self.apply(choice, solution, value)
            before, after = observer.rank(value), observer.rank(found)
            # Time is no cost here: cheap operators that seldom gain would end each descent early.
            selector.update(choice, float(after < before), fitness=float(after >= before))
            if after <= before:
                solution, value = child, found
            if after < before:
                observer.offer(solution, value, self.steps, self.seconds)
                if value == origin:  # It has most likely undone the perturbation.
                    break
                untried, failures = self.links.copy(), 0
            else:
                untried.remove(choice.name)
                failures += 1
        return solution, value

    def apply(self, choice: Choice, parent: Any, value: Any) -> tuple[Any, Any]:
        """One step. Returns the child and its objective."""
        name = choice.name
        self.calls[name] = calls = self.calls[name] + 1
        guard = self.observer.guard if calls in CHECKED_CALLS else None
        if guard and (calls == 1 or guard.has_time()):
            child = guard.call(choice.operator, name, parent, value, self.rng)
        else:
            child = choice.operator(parent, self.rng)
        if child is None:
            raise TypeError(f"the operator {name!r} returned nothing: have it return the child")
        found = self.objective(child)
        self.steps += 1
        self.seconds = perf_counter() - self.started
        by_steps, by_time = self.steps / self.most_steps, self.seconds / self.most_seconds
        progress = by_steps if by_steps > by_time else by_time
        self.progress = progress if progress < 1 else 1.0
        return child, found
