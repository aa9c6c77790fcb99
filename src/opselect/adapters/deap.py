"""`mate` and `mutate` for a DEAP toolbox.

DEAP tells an operator nothing of how its children fared. So the adapter keeps the children, and
reads their fitness once they have one: when the next generation is bred, or a summary is asked for.
Nothing is written on individuals, for their clones would inherit it, and evaluation is left alone,
so it may run anywhere.
"""

import random
import sys
import warnings
from collections.abc import Sequence
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from opselect import Choice, Policy, Selector, Solutions, Tunable
from opselect.adapters.adapter import (
    Adapter,
    ContextOf,
    PopulationReward,
    best_of,
    given_kinds,
    reward_for,
    rewards_and_fitness,
)
from opselect.core.naming import Operators
from opselect.parameters.tunable import refuse_overriding
from opselect.rewards.population import in_order
from opselect.selector import Prior
from opselect.support.extras import require

require("deap", "deap")

__all__ = ["AdaptiveVariation"]

_PROBED = 32  # children looked at to tell whether their generation has been evaluated
_PATIENCE = 100  # so many choices in a row whose children are all dropped are no accident
_DOUBT = 10  # so many are worth a warning to someone who asks what was learned
_NO_FITNESS = (
    "none of the children that {} returned was given a fitness, so nothing can be learned. If a "
    "repair or a clone replaces them, change them in place, or do that inside each operator that "
    "AdaptiveVariation is given"
)


class _Child(NamedTuple):  # Version 1 pickles name this class.
    individual: Any
    choices: list[tuple[str, Choice]]  # those that made it, each with its kind of operator
    parent: list[float] | None = (
        None  # the `_row` of the best that it was bred from, if one is known
    )


_UNSHARED = _Child(object(), [])


class AdaptiveVariation(Adapter):
    """Chooses among crossovers and among mutations. Register `mate` and `mutate` in the toolbox.

    Args:
        mate: Crossovers, as a list or by name: functions of two individuals that return two.
            Any operator may be `tunable`.
        mutate: Mutations: functions of an individual that return a tuple of one. The first of
            `mate` and `mutate` that is given may be a `Selector` of them.
        policy: How to choose. The default is `Auto()`.
        seed: By default it is drawn from `random`, which DEAP uses.
        reward: A function of the children and their generation's parents, both `Solutions`. By
            default each child is reported beside its better parent; with several objectives, it
            is paid `advance`.
        prior: What to start from, as for `Selector`: such as the `selector` of an earlier run.
        context: A function of an operator's first individual, before it is changed, that returns
            the features of that call.
    """

    def __init__(
        self,
        mate: Operators | Selector | None = None,
        mutate: Operators | Selector | None = None,
        policy: Policy | None = None,
        *,
        seed: int | None = None,
        reward: PopulationReward | None = None,
        prior: "Prior | None" = None,
        context: ContextOf | None = None,
    ) -> None:
        kinds = given_kinds(mate=mate, mutate=mutate)
        super().__init__(kinds, policy, seed, prior, context)
        for kind in kinds:
            for operator in self._selector_of(kind).operators.values():
                if not callable(operator.operator if isinstance(operator, Tunable) else operator):
                    raise TypeError(f"{kind} takes functions, not {operator!r}")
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
            raise RuntimeError(_NO_FITNESS.format(kind))
        choice = self._selector_of(kind).select(context=self._context(parents[0]))
        # Read now: operators work in place, and a child's fitness is deleted.
        rows = [_row(parent) for parent in parents if _evaluated(parent)]
        self._parents += rows
        try:
            children = _apply(choice, parents, args, kwargs)
        except BaseException:
            self._selector_of(kind).discard(choice)
            raise
        self._open.append((kind, choice))
        # A child of `mate` that is mutated next is the work of both, and has the same parent.
        earlier = [self._children.pop(id(parent), None) for parent in parents]
        rows += [before.parent for before in earlier if before and before.parent]
        best = min(rows, key=_rank, default=None)
        for child, before in zip(children, earlier, strict=True):
            del child.fitness.values  # so that a fitness, when it comes, is the child's own
            choices = [*(before.choices if before else []), (kind, choice)]
            self._children[id(child)] = _Child(child, choices, best)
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
        # A short run ends before `_vary` has seen enough to refuse it.
        hopeful = {kind for child in kept for kind, _ in child.choices}
        for kind, discards in self._unanswered.items():
            if kind not in hopeful and discards + sum(of == kind for of, _ in self._open) >= _DOUBT:
                warnings.warn(_NO_FITNESS.format(kind), RuntimeWarning, stacklevel=1)

    def _answer(self) -> None:
        """End the generation: answer the choices with an evaluated child, and discard the rest."""
        done = [child for child in self._children.values() if _evaluated(child.individual)]
        children = _solutions([_row(child.individual) for child in done])
        # Behind a crossover that is not ours, every parent may have lost its fitness already.
        population = _solutions(self._parents) if self._parents else self._previous or children
        reward = reward_for(self.reward, population)
        if reward is None:
            known = [child.parent for child in done if child.parent]
            standings, best = (
                iter(in_order(_solutions(known)) if known else []),
                best_of(population),
            )
            before = [next(standings) if child.parent else best for child in done]
            after = in_order(children)
        else:
            rewards, fitness = np.array(rewards_and_fitness(reward, children, population)).tolist()
        made: dict[tuple[str, Choice], list[int]] = {each: [] for each in self._open}
        for position, child in enumerate(done):
            for kind, choice in child.choices:
                made[kind, choice].append(position)
                self._unanswered.pop(kind, None)
        self._discard([each for each, rows in made.items() if not rows])
        for kind in self._kinds:
            ours = {choice: rows for (of, choice), rows in made.items() if of == kind and rows}
            if reward is None:
                # A choice has one outcome: that of a crossover is its better child's.
                better = [min(rows, key=after.__getitem__) for rows in ours.values()]
                self._selector_of(kind).report_many(
                    list(ours), [before[row] for row in better], [after[row] for row in better]
                )
            else:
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
    refuse_overriding(choice.name, choice.params, kwargs)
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


def _rank(row: list[float]) -> tuple[bool, float, float]:
    """Lower is better, by the first objective. A failed evaluation comes last."""
    violation, value = row[:2]
    return not value > -np.inf, violation, -value


def _solutions(rows: list[list[float]]) -> Solutions:
    table = np.array(rows, dtype=float)
    return Solutions(table[:, 1:], table[:, 0], goal="max")  # weighted values are maximised
