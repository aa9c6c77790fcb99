"""`mate` and `mutate` for a DEAP toolbox.

DEAP tells an operator nothing of how its children fared. So the adapter keeps the children, and
reads their fitness once they have one: when the next generation is bred, or a summary is asked for.
Nothing is written on individuals, for their clones would inherit it, and evaluation is left alone,
so it may run anywhere.
"""

import random
from collections.abc import Callable, Sequence
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from opselect.adapters.base import Adapter, Decisions, PopulationReward, given_kinds, judge
from opselect.core.choice import Choice
from opselect.core.naming import Operators
from opselect.core.policy import Policy
from opselect.rewards.population import Solutions, advance
from opselect.selector import Selector
from opselect.support.extras import require

require("deap", "deap")

_PROBED = 32  # children looked at to tell whether their generation has been evaluated


class _Child(NamedTuple):
    individual: Any
    makers: list[tuple[str, Choice]]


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
        self._decisions = Decisions(kinds, policy, seed)
        for kind in kinds:
            for operator in self._decisions[kind].operators.values():
                if not callable(operator):
                    raise TypeError(f"{kind} takes functions, not {operator!r}")
        self.reward = reward
        self._children: dict[int, _Child] = {}  # by the individual's id()
        self._open: list[tuple[str, Choice]] = []
        self._parents: list[list[float]] = []
        self._previous: Solutions | None = None

    def mate(self, first: Any, second: Any, *args: Any, **kwargs: Any) -> tuple[Any, ...]:
        """Cross two individuals with the crossover that is chosen, passing on other arguments."""
        return self._vary("mate", (first, second), args, kwargs)

    def mutate(self, individual: Any, *args: Any, **kwargs: Any) -> tuple[Any, ...]:
        """Mutate an individual with the mutation that is chosen, passing on other arguments."""
        return self._vary("mutate", (individual,), args, kwargs)

    def _vary(
        self, kind: str, parents: Sequence[Any], args: Sequence[Any], kwargs: dict[str, Any]
    ) -> tuple[Any, ...]:
        if kind not in self._decisions.kinds:
            raise ValueError(f"no {kind} operators were given: pass {kind}=[...]")
        if not all(hasattr(getattr(parent, "fitness", None), "wvalues") for parent in parents):
            raise TypeError(
                "individuals need a `fitness` attribute to learn from: "
                'creator.create("Individual", list, fitness=creator.FitnessMin)'
            )
        self._decisions.seed_from(lambda: random.getrandbits(63))
        latest = islice(reversed(self._children.values()), _PROBED)
        if any(_evaluated(child.individual) for child in latest):
            self._settle()
        # Read now: operators work in place, and a child's fitness is deleted.
        self._parents += [_row(parent) for parent in parents if _evaluated(parent)]
        choice = self._decisions[kind].select()
        try:
            children = _apply(choice.operator, choice.name, parents, args, kwargs)
        except BaseException:
            self._decisions[kind].discard(choice)
            raise
        self._open.append((kind, choice))
        # A child of `mate` that is mutated next is the work of both.
        earlier = [self._children.pop(id(parent), None) for parent in parents]
        for child, before in zip(children, earlier, strict=True):
            del child.fitness.values  # so that a fitness, when it comes, is the child's own
            makers = [*(before.makers if before else []), (kind, choice)]
            self._children[id(child)] = _Child(child, makers)
        return children

    def _settle(self) -> None:
        done = [child for child in self._children.values() if _evaluated(child.individual)]
        if not done:
            return
        children = _solutions([_row(child.individual) for child in done])
        # Behind a crossover that is not ours, every parent may have lost its fitness already.
        population = _solutions(self._parents) if self._parents else self._previous or children
        rewards, fitness = (each.tolist() for each in judge(self.reward, children, population))
        made: dict[tuple[str, Choice], list[int]] = {maker: [] for maker in self._open}
        for position, child in enumerate(done):
            for maker in child.makers:
                made[maker].append(position)
        for kind in self._decisions.kinds:
            selector = self._decisions[kind]
            ours = {choice: rows for (owner, choice), rows in made.items() if owner == kind}
            for choice in [choice for choice, rows in ours.items() if not rows]:
                selector.discard(choice)
                del ours[choice]
            # The mean of those evaluated: `varOr` drops a crossover's second child.
            selector.update_many(
                list(ours),
                [sum(rewards[row] for row in rows) / len(rows) for rows in ours.values()],
                fitness=[min(fitness[row] for row in rows) for rows in ours.values()],
            )
        self._children, self._open, self._parents, self._previous = {}, [], [], children

    def __getstate__(self) -> dict[str, Any]:
        self._settle()
        return vars(self) | {"_children": list(self._children.values())}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._children = {id(child.individual): child for child in state["_children"]}


def _apply(
    operator: Callable[..., Any],
    name: str,
    parents: Sequence[Any],
    args: Sequence[Any],
    kwargs: dict[str, Any],
) -> tuple[Any, ...]:
    result = operator(*parents, *args, **kwargs)
    children = tuple(result) if isinstance(result, tuple | list) else ()
    if len(children) != len(parents) or not all(hasattr(child, "fitness") for child in children):
        raise TypeError(f"{name} must return a tuple of {len(parents)} individual(s), as in DEAP")
    return children


def _evaluated(individual: Any) -> bool:
    fitness = individual.fitness
    return bool(fitness.valid) or _violation(fitness) > 0


def _violation(fitness: Any) -> float:
    # `ConstrainedFitness` counts as infeasible only while it has no values.
    violations = None if fitness.valid else getattr(fitness, "constraint_violation", None)
    return 0.0 if violations is None else float(sum(violations))


def _row(individual: Any) -> list[float]:
    fitness = individual.fitness
    return [_violation(fitness), *(fitness.wvalues or [0.0] * len(fitness.weights))]


def _solutions(rows: list[list[float]]) -> Solutions:
    table = np.array(rows, dtype=float)
    return Solutions(table[:, 1:], table[:, 0], goal="max")  # weighted values are maximised
