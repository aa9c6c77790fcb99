"""A `mating=` for GA, NSGA-II and the algorithms that breed as they do."""

import inspect
import math
from collections import defaultdict
from typing import Any, NoReturn

from pymoo.algorithms.moo.dnsga2 import DNSGA2
from pymoo.algorithms.moo.moead import MOEAD
from pymoo.algorithms.soo.nonconvex.de import DE
from pymoo.core.crossover import Crossover
from pymoo.core.individual import Individual
from pymoo.core.infill import InfillCriterion
from pymoo.core.mixed import MixedVariableGA
from pymoo.core.mutation import Mutation
from pymoo.core.population import Population

from opselect.adapters.base import Decisions, PopulationReward, given_kinds
from opselect.adapters.pymoo.offspring import Brood, Makers, OffspringAdapter
from opselect.core.naming import Operators
from opselect.core.policy import Policy
from opselect.rewards.population import advance
from opselect.selector import Selector

_KINDS = {"crossover": Crossover, "mutation": Mutation}
_OWN_PARENTS = (
    "AdaptiveMating has no single crossover, so it cannot serve an algorithm that picks the "
    "parents itself, such as MOEA/D: use GA, NSGA2, NSGA3 or SMSEMOA"
)
_OWN_MUTATION = 'DNSGA2(version="B") needs one fixed mutation: use version="A"'
_MIXED = (
    "AdaptiveMating needs variables in an array, and this problem's are mixed: "
    "use pymoo's MixedVariableMating"
)


class AdaptiveMating(OffspringAdapter, InfillCriterion):  # type: ignore[misc]
    """Chooses a crossover and a mutation for each child.

    The algorithm's `repair` and `eliminate_duplicates` still apply. pymoo forgets its `selection`,
    `crossover` and `mutation` when it is given a mating, so give those here; any that is left out
    is the algorithm's default.

    Args:
        crossover: Crossovers, as a list or by name, or a single one.
        mutation: Mutations, likewise. The first of the two that is given may be a `Selector`.
        policy: How to choose. The default is `Auto()`.
        selection: How parents are picked.
        seed: By default it is drawn from the algorithm's `random_state`.
        reward: A function of the children and the population that bred them, both `Solutions`.
    """

    def __init__(
        self,
        crossover: Operators | Selector | None = None,
        mutation: Operators | Selector | None = None,
        policy: Policy | None = None,
        *,
        selection: Any = None,
        seed: int | None = None,
        reward: PopulationReward = advance,
    ) -> None:
        InfillCriterion.__init__(self)
        kinds = given_kinds(crossover=crossover, mutation=mutation)
        OffspringAdapter.__init__(self, Decisions(kinds, policy, seed), reward)
        for kind in kinds:
            for operator in self._decisions[kind].operators.values():
                if not isinstance(operator, _KINDS[kind]):
                    raise TypeError(
                        f"{kind} takes instances of pymoo's {_KINDS[kind].__name__}, "
                        f"not {operator!r}"
                    )
        self.selection = selection

    @property
    def crossover(self) -> NoReturn:
        """Not to be had. MOEA/D asks for it before it mates."""
        raise AttributeError(_OWN_PARENTS)

    @property
    def mutation(self) -> NoReturn:
        """Not to be had either. D-NSGA-II may ask for it before it mates."""
        raise AttributeError(_OWN_MUTATION)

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
        if kwargs.pop("parents", None) is not None:
            raise TypeError("AdaptiveMating picks the parents itself: leave parents= out")
        if getattr(problem, "vars", None) is not None:
            raise TypeError(_MIXED)
        brood = self._begin(algorithm, pop)
        kwargs["random_state"] = algorithm.random_state if random_state is None else random_state
        offspring = Population.create()
        try:
            for _ in range(n_max_iterations or self.n_max_iterations):
                if len(offspring) < n_offsprings:
                    more = self._try(brood, problem, pop, offspring, n_offsprings, kwargs)
                    offspring = Population.merge(offspring, more)
        except BaseException:
            for _, makers in brood.children.values():
                self._discard(makers)
            brood.children.clear()
            raise
        return offspring

    def _check(self, algorithm: Any) -> None:
        if isinstance(algorithm, DE):
            raise TypeError("DE breeds by strategies: use DE(variant=AdaptiveVariant())")
        if isinstance(algorithm, MOEAD):
            raise TypeError(_OWN_PARENTS)
        if isinstance(algorithm, MixedVariableGA):
            raise TypeError(_MIXED)
        if isinstance(algorithm, DNSGA2) and getattr(algorithm, "version", None) == "B":
            raise TypeError(_OWN_MUTATION)

    def _try(
        self, brood: Brood, problem: Any, pop: Any, kept: Any, wanted: int, kwargs: dict[str, Any]
    ) -> Any:
        """Make as many children as are lacking, and return those that are new."""
        algorithm = self._algorithm
        makers = self._choose(wanted - len(kept))
        try:
            born = self._breed(problem, pop, makers, kwargs)
            born = algorithm.repair(problem, born, **kwargs)
            unique = algorithm.eliminate_duplicates
            new = born if unique is None else unique.do(born, pop, kept)
        except BaseException:
            for each in makers:
                self._discard(each)
            raise
        survivors = set(new)
        for child, each in zip(born, makers, strict=True):
            if child in survivors:
                self._follow(brood, child, each)
            else:
                brood.duplicates.append(each)
        return new

    def _breed(self, problem: Any, pop: Any, makers: list[Makers], kwargs: dict[str, Any]) -> Any:
        selection = self.selection or _default(self._algorithm, "selection")
        born = Population([None] * len(makers))
        for crossover, places in self._groups("crossover", makers):
            matings = math.ceil(len(places) / crossover.n_offsprings)
            parents = selection(problem, pop, matings, n_parents=crossover.n_parents, **kwargs)
            # A choice is made for each child that is wanted, so surplus ones have none to answer.
            children = crossover(problem, parents, **kwargs)[: len(places)]
            # `NoCrossover` returns the parents themselves, which mutation must not touch.
            born[places] = [
                Individual(X=child.X.copy()) if child.F.size else child for child in children
            ]
        for mutation, places in self._groups("mutation", makers):
            born[places] = mutation(problem, born[places], **kwargs)
        return born

    def _groups(self, kind: str, makers: list[Makers]) -> list[tuple[Any, list[int]]]:
        """Each operator, with the places of the children that it is to work on."""
        if kind not in self._decisions.kinds:
            return [(_default(self._algorithm, kind), list(range(len(makers))))]
        groups = defaultdict(list)
        for place, each in enumerate(makers):
            groups[each[kind].index].append(place)
        return [(makers[places[0]][kind].operator, places) for places in groups.values()]


def _default(algorithm: Any, name: str) -> Any:
    """The operator that the algorithm would have used without a mating."""
    for owner in type(algorithm).__mro__[:-1]:
        parameter = inspect.signature(owner).parameters.get(name)
        if parameter and parameter.default not in (None, parameter.empty):
            return parameter.default
    raise ValueError(f"{type(algorithm).__name__} has no default {name}: give the mating {name}=")
