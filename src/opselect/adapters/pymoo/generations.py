"""Follows pymoo's offspring from their making to their evaluation.

pymoo has one hook after evaluation, the callback, and that is the user's. So the offspring are
kept, and read once they are evaluated: at the next mating, or when a summary is asked for.
"""

import copy
import secrets
from collections.abc import Iterable
from typing import Any, Self, TypedDict

import numpy as np
from pymoo.core.algorithm import Algorithm
from pymoo.core.infill import InfillCriterion

from opselect import Choice, Policy, Selector, Solutions
from opselect.adapters.adapter import (
    FAILED,
    Adapter,
    ContextOf,
    PopulationReward,
    Standing,
    reward_for,
    rewards_and_fitness,
)
from opselect.rewards.population import in_order
from opselect.selector import Prior

Choices = dict[str, Choice]  # the choice of each kind of operator behind one child

_TAG = "opselect"
_MOST_WAITING = 10_000  # children asked for and never told, beyond the latest generation's


class Generation(TypedDict):
    """The children of one call, by tag, each with its better parent; and their population."""

    population: Solutions
    children: dict[int, tuple[Any, Choices, Standing]]
    duplicates: list[tuple[Choices, Standing]]


class OffspringAdapter(Adapter, InfillCriterion):  # type: ignore[misc]
    """What the mating and the variant share."""

    reward: PopulationReward | None

    def __init__(
        self,
        kinds: dict[str, Any],
        policy: Policy | None,
        seed: int | None,
        prior: "Prior | None",
        context: ContextOf | None,
    ) -> None:
        InfillCriterion.__init__(self)
        Adapter.__init__(self, kinds, policy, seed, prior, context)
        self._generations: list[Generation] = []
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
        twin.__dict__.update(copy.deepcopy(own, memo))
        if self._algorithm is None:
            twin._originals = [*self._originals, self]
        return twin

    def _check(self, algorithm: Any) -> None:
        """Raise unless the algorithm can be served. It may have no attributes yet."""
        raise NotImplementedError

    def _begin(self, algorithm: Any, population: Any) -> Generation:
        """Learn from the last generation, and open the next."""
        if algorithm is None:
            raise TypeError(f"{type(self).__name__} works inside an algorithm: pass algorithm=")
        self._check(algorithm)
        for original in self._originals:
            if original._algorithm is None:
                original._latest_copy = self
        self._algorithm, self._originals, self._latest_copy = algorithm, [], None
        self._seed_from(lambda: algorithm.random_state.integers(2**63))
        self._settle()
        waiting = sum(len(generation["children"]) for generation in self._generations)
        while waiting > _MOST_WAITING and len(self._generations) > 1:
            oldest = self._generations.pop(0)["children"]
            waiting -= len(oldest)
            self._discard(choices for _, choices, _ in oldest.values())
        generation = Generation(population=_solutions(population), children={}, duplicates=[])
        self._generations.append(generation)
        return generation

    def _choose(self, count: int) -> list[Choices]:
        context = self._context(self._algorithm)
        columns = [self._selector_of(k).select_many(count, context=context) for k in self._kinds]
        return [dict(zip(self._kinds, row, strict=True)) for row in zip(*columns, strict=True)]

    def _follow(
        self, generation: Generation, child: Any, choices: Choices, parent: Standing
    ) -> None:
        self._tags += 1
        child.set(_TAG, self._tags)
        generation["children"][self._tags] = child, choices, parent

    def _discard(self, chosen: Iterable[Choices]) -> None:
        for choices in chosen:
            for kind, choice in choices.items():
                self._selector_of(kind).discard(choice)

    def _settle(self) -> None:
        # `tell` may be given copies, evaluated elsewhere: the tag says whose they are.
        told = getattr(self._algorithm, "off", None)
        copies = {} if told is None else {each.get(_TAG): each for each in np.ravel(told)}
        for generation in self._generations:
            waiting, duplicates = generation["children"], generation["duplicates"]
            children = {tag: copies.get(tag, child) for tag, (child, _, _) in waiting.items()}
            done = {tag: child for tag, child in children.items() if np.size(child.F)}
            if waiting and not done:
                continue
            origins = [waiting[tag][1:] for tag in done] + duplicates
            self._answer(list(done.values()), origins, generation["population"])
            generation["children"] = {tag: waiting[tag] for tag in waiting if tag not in done}
            generation["duplicates"] = []
        self._generations = [each for each in self._generations if each["children"]]

    def _answer(
        self, children: list[Any], origins: list[tuple[Choices, Standing]], population: Solutions
    ) -> None:
        """`origins` has the choices and the parent of each child, and then those of duplicates."""
        # A duplicate was never evaluated, but making it was the operators' failure.
        failures = len(origins) - len(children)
        chosen = {kind: [choices[kind] for choices, _ in origins] for kind in self._kinds}
        reward = reward_for(self.reward, population)
        if reward is None:
            before, after = [parent for _, parent in origins], standings(children)
            for kind, choices in chosen.items():
                self._selector_of(kind).report_many(choices, before, after + [FAILED] * failures)
            return
        rewards = fitness = np.empty(0)
        if children:
            rewards, fitness = rewards_and_fitness(reward, _solutions(children), population)
        for kind, choices in chosen.items():
            self._selector_of(kind).update_many(
                choices,
                np.append(rewards, [0.0] * failures),
                fitness=np.append(fitness, [np.inf] * failures),
            )


def standings(individuals: Any) -> list[Standing]:
    return in_order(_solutions(individuals))


def _solutions(individuals: Any) -> Solutions:
    violations = [0.0 if each.feas else each.cv for each in individuals]
    return Solutions([np.ravel(each.F) for each in individuals], violations)
