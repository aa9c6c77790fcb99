"""`mate` and `mutate` for a DEAP toolbox.

DEAP tells an operator nothing of how its children fared. So the adapter keeps the children, and
reads their fitness once they have one: when the next generation is bred, or a summary is asked for.
Nothing is written on individuals, for their clones would inherit it, and evaluation is left alone,
so it may run anywhere.
"""

import random
import sys
from collections.abc import Callable, Sequence
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from opselect import Choice, Policy, Selector, Solutions, advance
from opselect.adapters.adapter import Adapter, PopulationReward, given_kinds, rewards_and_fitness
from opselect.core.naming import Operators
from opselect.support.extras import require

require("deap", "deap")

__all__ = ["AdaptiveVariation"]

_PROBED = 32  # children looked at to tell whether their generation has been evaluated
_PATIENCE = 100  # so many choices in a row whose children are all dropped are no accident


class _Child(NamedTuple):  # Version 1 pickles name this class.
    individual: Any
    choices: list[tuple[str, Choice]]  # those that made it, each with its kind of operator


_UNSHARED = _Child(object(), [])


class AdaptiveVariation(Adapter):
    """Chooses among crossovers and among mutations. Register `mate` and `mutate` in the toolbox.

    Args:
        mate: Crossovers, as a list or by name: functions of two individuals that return two.
        mutate: Mutations: functions of an individual that return a tuple of one. The first of
            `mate` and `mutate` that is given may be a `Selector` of them.
        policy: How to choose. The default is `Auto()`.
        seed: By default it is drawn from `random`, which DEAP uses.
        reward: A function of the children and their generation's parents, both `Solutions`.
    """

    def __init__(
        self,
        mate: Operators | Selector | None = None,
        mutate: Operators | Selector | None = None,
        policy: Policy | None = None,
        *,
        seed: int | None = None,
        reward: PopulationReward = advance,
    ) -> None:
        kinds = given_kinds(mate=mate, mutate=mutate)
        super().__init__(kinds, policy, seed)
        for kind in kinds:
            self._check_operators(kind, Callable, "functions")
        self.reward = reward
        self._children: dict[int, _Child] = {}  # by the individual's id()
        self._open: list[tuple[str, Choice]] = []
        self._parents: list[list[float]] = []
        self._previous: Solutions | None = None
        # Discarded choices of each kind of operator, until a child of that kind is evaluated.
        self._unanswered = dict.fromkeys(kinds, 0)

    def mate(self, first: Any, second: Any, *args: Any, **kwargs: Any) -> tuple[Any, ...]:
        """Cross two individuals with the crossover that is chosen, passing on other arguments."""
        return self._vary("mate", (first, second), args, kwargs)

    def mutate(self, individual: Any, *args: Any, **kwargs: Any) -> tuple[Any, ...]:
        """Mutate an individual with the mutation that is chosen, passing on other arguments."""
        return self._vary("mutate", (individual,), args, kwargs)

    def _vary(self, kind: str, parents: Sequence[Any], args: Any, kwargs: Any) -> tuple[Any, ...]:
        if kind not in self._kinds:
            raise ValueError(f"no {kind} operators were given: pass {kind}=[...]")
        if not all(hasattr(getattr(parent, "fitness", None), "wvalues") for parent in parents):
            raise TypeError(
                "operators must take whole individuals, with a `fitness` attribute to learn from: "
                'creator.create("Individual", list, fitness=creator.FitnessMin)'
            )
        self._seed_from(lambda: random.getrandbits(63))
        latest = islice(reversed(self._children.values()), _PROBED)
        if any(_evaluated(child.individual) for child in latest):
            self._answer()
        elif self._open and len(self._open) % _PATIENCE == 0:
            self._forget_dropped()
        if self._unanswered.get(kind, 0) >= _PATIENCE:
            self._unanswered[kind] = 0
            raise RuntimeError(
                f"none of the children that {kind} returned was given a fitness, so nothing can "
                "be learned. If a repair or a clone replaces them, change them in place, or do "
                "that inside each operator that AdaptiveVariation is given"
            )
        # Read now: operators work in place, and a child's fitness is deleted.
        self._parents += [_row(parent) for parent in parents if _evaluated(parent)]
        choice = self._selector_of(kind).select()
        try:
            children = _apply(choice, parents, args, kwargs)
        except BaseException:
            self._selector_of(kind).discard(choice)
            raise
        self._open.append((kind, choice))
        # A child of `mate` that is mutated next is the work of both.
        earlier = [self._children.pop(id(parent), None) for parent in parents]
        for child, before in zip(children, earlier, strict=True):
            del child.fitness.values  # so that a fitness, when it comes, is the child's own
            choices = [*(before.choices if before else []), (kind, choice)]
            self._children[id(child)] = _Child(child, choices)
        return children

    def _forget_dropped(self) -> None:
        """Discard the oldest choices, if none of their children can ever be evaluated."""
        oldest = self._open[:_PATIENCE]
        kept = (each for child in self._children.values() if _kept(child) for each in child.choices)
        if set(oldest).isdisjoint(kept):
            self._discard(oldest)
            del self._open[:_PATIENCE], self._parents[: -2 * len(self._open) or None]
            self._children = {key: child for key, child in self._children.items() if _kept(child)}

    def _discard(self, choices: list[tuple[str, Choice]]) -> None:
        for kind, choice in choices:
            self._selector_of(kind).discard(choice)
            if kind in self._unanswered:
                self._unanswered[kind] += 1

    def _settle(self) -> None:
        # A look in the middle of a generation's evaluation must not discard the rest of it.
        kept = [child for child in self._children.values() if _kept(child)]
        ready = {each for child in kept if _evaluated(child.individual) for each in child.choices}
        if ready and all(ready.issuperset(child.choices) for child in kept):
            self._answer()

    def _answer(self) -> None:
        """End the generation: reward the choices with an evaluated child, and discard the rest."""
        done = [child for child in self._children.values() if _evaluated(child.individual)]
        children = _solutions([_row(child.individual) for child in done])
        # Behind a crossover that is not ours, every parent may have lost its fitness already.
        population = _solutions(self._parents) if self._parents else self._previous or children
        rewards, fitness = np.array(rewards_and_fitness(self.reward, children, population)).tolist()
        made: dict[tuple[str, Choice], list[int]] = {each: [] for each in self._open}
        for position, child in enumerate(done):
            for kind, choice in child.choices:
                made[kind, choice].append(position)
                self._unanswered.pop(kind, None)
        self._discard([each for each, rows in made.items() if not rows])
        for kind in self._kinds:
            ours = {choice: rows for (of, choice), rows in made.items() if of == kind and rows}
            # The mean of those evaluated: `varOr` drops a crossover's second child.
            self._selector_of(kind).update_many(
                list(ours),
                [sum(rewards[row] for row in rows) / len(rows) for rows in ours.values()],
                fitness=[min(fitness[row] for row in rows) for rows in ours.values()],
            )
        self._children, self._open, self._parents, self._previous = {}, [], [], children

    def __getstate__(self) -> dict[str, Any]:
        # As a list, because the copies of the individuals will have other ids.
        return super().__getstate__() | {"_children": list(map(tuple, self._children.values()))}

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        self._children = {id(child[0]): _Child(*child) for child in state["_children"]}


def _apply(choice: Choice, parents: Sequence[Any], args: Any, kwargs: Any) -> tuple[Any, ...]:
    result = choice.operator(*parents, *args, **kwargs)
    children = tuple(result) if isinstance(result, tuple | list) else ()
    if len(children) != len(parents) or not all(hasattr(child, "fitness") for child in children):
        raise TypeError(f"{choice.name} must return a tuple of {len(parents)} individual(s)")
    return children


def _kept(child: _Child) -> bool:
    """Whether a child has a fitness, or may yet get one because the search still refers to it.

    A weak reference cannot tell this: it would also lose the children that selection rejects.
    """
    shared = sys.getrefcount(child.individual) > sys.getrefcount(_UNSHARED.individual)
    return shared or _evaluated(child.individual)


def _evaluated(individual: Any) -> bool:
    fitness = individual.fitness
    return bool(fitness.valid) or _violation(fitness) > 0


def _violation(fitness: Any) -> float:
    # `ConstrainedFitness` counts as infeasible only while it has no values.
    violations = None if fitness.valid else getattr(fitness, "constraint_violation", None)
    return 0.0 if violations is None else float(sum(violations))


def _row(individual: Any) -> list[float]:
    fitness = individual.fitness
    values = fitness.wvalues or [0.0] * len(fitness.weights)
    # A value may be an array, such as a model's prediction for one individual.
    return [_violation(fitness), *(x for value in values for x in np.ravel(value).tolist())]


def _solutions(rows: list[list[float]]) -> Solutions:
    table = np.array(rows, dtype=float)
    return Solutions(table[:, 1:], table[:, 0], goal="max")  # weighted values are maximised
