"""Follows pymoo's offspring from their making to their evaluation.

pymoo has one hook after evaluation, the callback, and that is the user's. So the offspring are
kept, and read once they are evaluated: at the next mating, or when a summary is asked for.
"""

import copy
import secrets
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
from pymoo.core.algorithm import Algorithm

from opselect.adapters.base import Adapter, Decisions, PopulationReward, judge
from opselect.core.choice import Choice
from opselect.rewards.population import Solutions
from opselect.selector import Selector

Makers = dict[str, Choice]  # the choice of each kind of operator behind one child

_TAG = "opselect"
_MOST_WAITING = 10_000  # children asked for and never told, beyond the latest generation's


@dataclass
class Brood:
    """The children of one call, by tag, and the population that they are judged against."""

    population: Solutions
    children: dict[int, tuple[Any, Makers]] = field(default_factory=dict)
    duplicates: list[Makers] = field(default_factory=list)


class OffspringAdapter(Adapter):
    """What the mating and the variant share."""

    def __init__(self, decisions: Decisions, reward: PopulationReward) -> None:
        self._decisions = decisions
        self.reward = reward
        self._broods: list[Brood] = []
        # From a random start, so that individuals reused from another run match no tag of ours.
        self._tags = secrets.randbits(62)
        self._algorithm: Any = None
        self._originals: list[OffspringAdapter] = []  # those that this one is an unused copy of
        self._latest_copy: OffspringAdapter | None = None

    @property
    def selector(self) -> Selector:
        """The selector of the first kind of operator. That of a second is among its `children`.

        `minimize` runs a copy of the algorithm. The original shows that of the latest run.
        """
        return self._latest_copy.selector if self._latest_copy else super().selector

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        # `minimize` copies the algorithm first: the only chance to refuse before any evaluation.
        # The copy that is still empty is the one being filled, and so this adapter's owner.
        owners = [each for each in memo.values() if isinstance(each, Algorithm) and not vars(each)]
        if owners:
            self._check(owners[-1])
        twin = memo[id(self)] = object.__new__(type(self))
        own: dict[str, Any] = vars(self) | {"_originals": [], "_latest_copy": None}
        vars(twin).update(copy.deepcopy(own, memo))
        if self._algorithm is None:
            twin._originals = [*self._originals, self]
        return twin

    def _check(self, algorithm: Any) -> None:
        """Raise unless the algorithm can be served. It may have no attributes yet."""
        raise NotImplementedError

    def _begin(self, algorithm: Any, population: Any) -> Brood:
        """Learn from the last generation, and open the next."""
        if algorithm is None:
            raise TypeError(f"{type(self).__name__} works inside an algorithm: pass algorithm=")
        self._check(algorithm)
        for original in self._originals:
            if original._algorithm is None:
                original._latest_copy = self
        self._algorithm, self._originals, self._latest_copy = algorithm, [], None
        self._decisions.seed_from(lambda: algorithm.random_state.integers(2**63))
        self._settle()
        waiting = sum(len(brood.children) for brood in self._broods)
        while waiting > _MOST_WAITING and len(self._broods) > 1:
            waiting -= len(self._broods[0].children)
            for _, makers in self._broods[0].children.values():
                self._discard(makers)
            del self._broods[0]
        self._broods.append(Brood(_solutions(population)))
        return self._broods[-1]

    def _choose(self, count: int) -> list[Makers]:
        kinds = self._decisions.kinds
        columns = [self._decisions[kind].select_many(count) for kind in kinds]
        return [dict(zip(kinds, row, strict=True)) for row in zip(*columns, strict=True)]

    def _follow(self, brood: Brood, child: Any, makers: Makers) -> None:
        self._tags += 1
        child.set(_TAG, self._tags)
        brood.children[self._tags] = child, makers

    def _discard(self, makers: Makers) -> None:
        for kind, choice in makers.items():
            self._decisions[kind].discard(choice)

    def _settle(self) -> None:
        # `tell` may be given copies, evaluated elsewhere: the tag says whose they are.
        told = getattr(self._algorithm, "off", None)
        copies = {} if told is None else {each.get(_TAG): each for each in np.ravel(told)}
        for brood in self._broods:
            children = {tag: copies.get(tag, child) for tag, (child, _) in brood.children.items()}
            done = {tag: child for tag, child in children.items() if np.size(child.F)}
            if brood.children and not done:
                continue
            rewards = fitness = np.empty(0)
            if done:
                rewards, fitness = judge(self.reward, _solutions(done.values()), brood.population)
            makers = [brood.children.pop(tag)[1] for tag in done] + brood.duplicates
            # A duplicate was never evaluated, but making it was the operators' failure.
            wasted, brood.duplicates = len(brood.duplicates), []
            for kind in self._decisions.kinds:
                self._decisions[kind].update_many(
                    [each[kind] for each in makers],
                    np.append(rewards, [0.0] * wasted),
                    fitness=np.append(fitness, [np.inf] * wasted),
                )
        self._broods = [brood for brood in self._broods if brood.children]


def _solutions(individuals: Any) -> Solutions:
    violations = [0.0 if each.feas else each.cv for each in individuals]
    return Solutions([np.ravel(each.F) for each in individuals], violations)
