"""Follows pymoo's offspring from their making to their evaluation.

pymoo has one hook after evaluation, the callback, and that is the user's. So the offspring are
kept, and read once they are evaluated: at the next mating, or when a summary is asked for.
"""

import copy
import secrets
import warnings
from collections.abc import Iterable
from typing import Any, Self, TypedDict

import numpy as np
from pymoo.core.infill import InfillCriterion

from opselect import Choice, Selector, Solutions, Summary
from opselect.adapters.adapter import Adapter
from opselect.adapters.outcomes import PopulationReward, Standing, measure, reward_for, teach

Choices = dict[str, Choice]  # the choice of each kind of operator behind one child
Birth = tuple[Any, Choices, Standing]  # a child, its choices, and its best parent

_TAG = "opselect"
_MOST_WAITING = 10_000  # children asked for and never told, beyond the latest generation's


class Generation(TypedDict):
    """The children of one call, by tag, and the population that bred them."""

    n_gen: int  # the algorithm's, when they were bred
    population: Solutions
    children: dict[int, Birth]
    duplicates: list[tuple[Choices, Standing]]


class OffspringAdapter(Adapter, InfillCriterion):  # type: ignore[misc]
    """What the mating and the variant share."""

    _caller = 4

    def __init__(self, reward: PopulationReward | None, *arguments: Any) -> None:
        InfillCriterion.__init__(self)
        Adapter.__init__(self, *arguments)
        self._aim(-1.0)
        self.reward = reward
        self._generations: list[Generation] = []
        # From a random start, so that individuals reused from another run match no tag of ours.
        self._tags = secrets.randbits(62)
        # In a list, or pymoo's `get_params` would go from it to us and back for ever.
        self._algorithms: list[Any] = []
        self._originals: list[OffspringAdapter] = []  # those that this one is an unused copy of
        self._latest_copy: OffspringAdapter | None = None

    @property
    def selector(self) -> Selector:
        """That of the first kind of operator, in the latest run, since `minimize` runs a copy."""
        return self._latest_copy.selector if self._latest_copy else super().selector

    def summary(self) -> Summary:
        """What each operator did. It prints as a table."""
        if not (self._algorithms or self._latest_copy or self._originals):
            warnings.warn(
                f"no algorithm has called this {type(self).__name__} yet. Those that do not mate, "
                "such as PSO, CMAES and ES, ignore it: use GA(mating=...) or DE(variant=...)",
                RuntimeWarning,
                stacklevel=2,
            )
        return super().summary()

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        twin = memo[id(self)] = object.__new__(type(self))
        own: dict[str, Any] = vars(self) | {"_originals": [], "_latest_copy": None}
        twin.__dict__.update(copy.deepcopy(own, memo))
        if not self._algorithms:
            twin._originals = [*self._originals, self]
        return twin

    def _begin(self, algorithm: Any) -> None:
        """Learn from the generations that were told, before the next is bred."""
        if algorithm is None:
            raise TypeError(f"{type(self).__name__} works inside an algorithm: pass algorithm=")
        for original in self._originals:
            if not original._algorithms:
                original._latest_copy = self
        self._algorithms, self._originals, self._latest_copy = [algorithm], [], None
        self._seed_from(lambda: algorithm.random_state.integers(2**63))
        self._settle()
        overdue = self._generations and self._generations[0]["n_gen"] < algorithm.n_gen
        if overdue and None in _by_tag(algorithm.off):
            warnings.warn(
                f"tell() was given individuals that {type(self).__name__} did not breed, so their "
                "operators learn nothing: set F on the population that ask() returned, and tell it",
                RuntimeWarning,
                stacklevel=6,  # the line that called `ask`
            )
        waiting = sum(len(generation["children"]) for generation in self._generations)
        while waiting > _MOST_WAITING and len(self._generations) > 1:
            oldest = self._generations.pop(0)["children"]
            waiting -= len(oldest)
            self._discard(choices for _, choices, _ in oldest.values())

    def _choose(self, count: int) -> list[Choices]:
        context = self._context(*self._algorithms)
        columns = [self._selector_of(k).select_many(count, context=context) for k in self._kinds]
        return [dict(zip(self._kinds, row, strict=True)) for row in zip(*columns, strict=True)]

    def _follow(self, born: Iterable[Birth], kept: Any, parents: Solutions) -> None:
        """Wait for the children that were `kept`. The others were duplicates."""
        n_gen, unique = self._algorithms[0].n_gen, set(kept)
        generation = Generation(n_gen=n_gen, population=parents, children={}, duplicates=[])
        self._generations.append(generation)
        for child, choices, parent in born:
            if child in unique:
                self._tags += 1
                child.data[_TAG] = self._tags
                generation["children"][self._tags] = child, choices, parent
            else:
                generation["duplicates"].append((choices, parent))

    def _discard(self, chosen: Iterable[Choices]) -> None:
        for choices in chosen:
            for kind, choice in choices.items():
                self._selector_of(kind).discard(choice)

    def _settle(self) -> None:
        if not self._generations:
            return
        (algorithm,) = self._algorithms
        # `tell` may be given copies, evaluated elsewhere: the tag says whose they are.
        if None in (told := _by_tag(algorithm.off)):
            self._tag_rebuilt(algorithm.off)
            told = _by_tag(algorithm.off)
        survivors = _by_tag(algorithm.pop)
        for generation in self._generations:
            waiting, population = generation["children"], generation["population"]
            # pymoo shows only the latest that were told. Earlier ones may be evaluated in place.
            due = [tag for tag in waiting if tag in told or generation["n_gen"] < algorithm.n_gen]
            children: dict[int, Any] = {tag: told.get(tag, waiting[tag][0]) for tag in due}
            done = {tag: child for tag, child in children.items() if np.size(child.F)}
            if waiting and not done:
                continue
            # A duplicate was never evaluated, but making it was the operators' failure.
            origins = [(*waiting[tag][1:], tag in survivors) for tag in done]
            origins += [(*duplicate, False) for duplicate in generation["duplicates"]]
            reward, parents = reward_for(self.reward, population), [each[1] for each in origins]
            measured = measure(reward, parents, solutions(done.values()), population)
            for kind in self._kinds:
                ours = [(o[0][kind], m, o[2]) for o, m in zip(origins, measured, strict=True)]
                teach(self._selector_of(kind), ours, self._weights)
            generation["children"] = {tag: waiting[tag] for tag in waiting if tag not in done}
            generation["duplicates"] = []
        self._generations = [each for each in self._generations if each["children"]]

    def _tag_rebuilt(self, told: Any) -> None:
        """A population that was made anew, as by `Population.new`, is known by its variables."""
        tags: dict[bytes, list[int]] = {}
        for generation in self._generations:
            for tag, (child, _, _) in generation["children"].items():
                tags.setdefault(child.X.tobytes(), []).append(tag)
        for each in np.ravel(told):
            if _TAG not in each.data and (equal := tags.get(np.asarray(each.X).tobytes())):
                each.set(_TAG, equal.pop(0))


def _by_tag(individuals: Any) -> dict[int | None, Any]:
    listed = [] if individuals is None else np.ravel(individuals).tolist()
    return {each.data.get(_TAG): each for each in listed}


def solutions(individuals: Any) -> Solutions:
    violations = [0.0 if (cv := each.CV[0]) <= 0 or each.feas else cv for each in individuals]
    objectives = np.array([each.F for each in individuals], dtype=float)
    return Solutions(objectives.reshape(len(objectives), -1) if violations else [], violations)
