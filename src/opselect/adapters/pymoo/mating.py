"""A `mating=` for GA, NSGA-II and the algorithms that breed as they do."""

import inspect
import math
from collections import defaultdict
from contextlib import suppress
from functools import cache
from itertools import cycle
from typing import Any

import numpy as np
from pymoo.algorithms.moo.dnsga2 import DNSGA2
from pymoo.algorithms.soo.nonconvex.de import DE
from pymoo.core.crossover import Crossover
from pymoo.core.individual import Individual
from pymoo.core.mutation import Mutation
from pymoo.core.population import Population

from opselect import Policy, Selector
from opselect.adapters.adapter import ContextOf, given_kinds
from opselect.adapters.building import build
from opselect.adapters.outcomes import PopulationReward, Standing, standings
from opselect.adapters.pymoo.generations import Birth, Choices, OffspringAdapter, solutions
from opselect.core.naming import Operators
from opselect.selector import Prior

_KINDS = {"crossover": Crossover, "mutation": Mutation}
_signature = cache(inspect.signature)


class AdaptiveMating(OffspringAdapter):
    """Chooses a crossover and a mutation for each child.

    The algorithm's `repair` and `eliminate_duplicates` still apply. pymoo forgets its `selection`,
    `crossover` and `mutation` when it is given a mating, so give those here; any that is left out
    is the algorithm's default.

    Args:
        crossover: Crossovers, as a list or by name, or a single one. To learn a parameter, give
            one such as `tunable(SBX, eta=Real(2, 50, log=True))`.
        mutation: Mutations, likewise. The first of the two that is given may be a `Selector`.
        policy: How to choose. The default is `Auto()`.
        selection: How parents are picked.
        seed: By default it is drawn from the algorithm's `random_state`.
        reward: A function of the children and the population that bred them, both `Solutions`.
            By default each child is reported beside its better parent; with several objectives,
            it is paid `advance`.
        prior: What to start from, as for `Selector`: such as the `selector` of an earlier run.
        context: A function of the algorithm that returns the features of a generation.
    """

    def __init__(
        self,
        crossover: Operators | Selector | None = None,
        mutation: Operators | Selector | None = None,
        policy: Policy | None = None,
        *,
        selection: Any = None,
        seed: int | None = None,
        reward: PopulationReward | None = None,
        prior: "Prior | None" = None,
        context: ContextOf | None = None,
    ) -> None:
        kinds = given_kinds(crossover=crossover, mutation=mutation)
        super().__init__(reward, kinds, policy, seed, prior, context)
        for kind in self._kinds:
            self._check_objects(kind, _KINDS[kind], f"instances of pymoo's {kind.title()}")
        self.selection = selection

    crossover = property(lambda self: self._only("crossover"), doc="The only one that was given.")
    mutation = property(lambda self: self._only("mutation"), doc="The only one that was given.")

    def _only(self, kind: str) -> Any:
        operators = self._selector_of(kind).operators if kind in self._kinds else {}
        if len(operators) == 1:
            return next(iter(operators.values()))
        path = "selector" if kind == self._kinds[0] else f"selector.children[{kind!r}]"
        cure = f"they are in mating.{path}.operators" if operators else f"give it {kind}="
        raise AttributeError(
            f"mating.{kind} needs exactly one, and AdaptiveMating has {len(operators)}: {cure}"
        )

    def do(
        self,
        problem: Any,
        pop: Any,
        n_offsprings: int,
        random_state: Any = None,
        n_max_iterations: int | None = None,
        **kwargs: Any,
    ) -> Any:
        """Breed up to `n_offsprings` children, trying again for those that are duplicates."""
        algorithm: Any = kwargs.get("algorithm")
        if getattr(problem, "vars", None) is not None:
            raise TypeError("the variables are mixed, not an array: use MixedVariableMating")
        if kwargs.pop("parents", None) is not None:
            raise TypeError("AdaptiveMating picks the parents: use neither parents= nor MOEA/D")
        if isinstance(algorithm, DE):
            raise TypeError("DE breeds by strategies: use DE(variant=AdaptiveVariant())")
        mutates_itself = isinstance(algorithm, DNSGA2) and algorithm.version == "B"
        if mutates_itself and not hasattr(self, "mutation"):
            raise TypeError('DNSGA2(version="B") needs one mutation: give one, or use version="A"')
        self._begin(algorithm)
        kwargs["random_state"] = algorithm.random_state if random_state is None else random_state
        offspring, unique = Population.create(), algorithm.eliminate_duplicates
        chosen: list[Choices] = []
        born: list[Birth] = []
        members = solutions(pop)
        known = dict(zip(pop, standings(members), strict=True))
        try:
            for _ in range(n_max_iterations or self.n_max_iterations):
                if len(offspring) < n_offsprings:
                    chosen += (more := self._choose(n_offsprings - len(offspring)))
                    children, parents = self._breed(problem, pop, known, more, kwargs)
                    children = algorithm.repair(problem, children, **kwargs)
                    born += zip(children, more, parents, strict=True)
                    new = children if unique is None else unique.do(children, pop, offspring)
                    offspring = Population.merge(offspring, new)
        except BaseException:
            self._discard(chosen)
            raise
        self._follow(born, offspring, members)
        return offspring

    def _breed(
        self, problem: Any, pop: Any, known: dict[Any, Standing], chosen: list[Choices], kwargs: Any
    ) -> tuple[Any, Any]:
        """A child for each entry of `chosen`, and the standing of its best parent.

        `known` has that of each member. A selection may also take parents from elsewhere.
        """
        selection = self.selection or _default(self._algorithms[0], "selection")
        born = Population([None] * len(chosen))
        better: dict[int, Standing] = {}
        for crossover, places in self._groups("crossover", chosen):
            matings = math.ceil(len(places) / crossover.n_offsprings)
            parents = selection(problem, pop, matings, n_parents=crossover.n_parents, **kwargs)
            # pymoo lists the first child of every mating, then the second of each, and so on.
            mates = np.asarray(parents).tolist()
            if others := [each for own in mates for each in own if each not in known]:
                known |= zip(others, standings(solutions(others)), strict=True)
            better |= zip(places, cycle(min(map(known.__getitem__, own)) for own in mates))
            # A choice is made for each child that is wanted, so surplus ones have none to answer.
            children = crossover(problem, parents, **kwargs)[: len(places)]
            # `NoCrossover` returns the parents themselves, which mutation must not touch.
            born[places] = [
                Individual(X=child.X.copy()) if child.F.size else child for child in children
            ]
        for mutation, places in self._groups("mutation", chosen):
            born[places] = mutation(problem, born[places], **kwargs)
        return born, [better[place] for place in range(len(chosen))]

    def _groups(self, kind: str, chosen: list[Choices]) -> list[tuple[Any, list[int]]]:
        """Each operator, with the places of the children that it is to work on."""
        if kind not in self._kinds:
            return [(_default(self._algorithms[0], kind), list(range(len(chosen))))]
        groups = defaultdict(list)
        for place, each in enumerate(chosen):
            choice = each[kind]
            groups[choice.name, choice.id if choice.params else None].append(place)
        operators = self._selector_of(kind).operators
        return [
            (build(operators[name], chosen[places[0]][kind].params), places)
            for (name, _), places in groups.items()
        ]


def _default(algorithm: Any, name: str) -> Any:
    """The operator that the algorithm would have used without a mating."""
    for owner in type(algorithm).__mro__[:-1]:
        parameters = _signature(owner).parameters
        if name in parameters and parameters[name].default not in (None, inspect.Parameter.empty):
            return parameters[name].default
        # Some, such as NicheGA and BRKGA, make it in their constructor. So one is built to see it.
        if owner.__module__.startswith(("pymoo.algorithms.soo", "pymoo.algorithms.moo")):
            known = {key: getattr(algorithm, key) for key in parameters if key in vars(algorithm)}
            with suppress(TypeError):  # It needs arguments that the algorithm did not keep.
                return getattr(owner(**known | {"mating": None}).mating, name)
    raise ValueError(f"{type(algorithm).__name__} has no default {name}: give the mating {name}=")
