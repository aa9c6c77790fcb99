"""What the cases share: an easy problem, selectors to play it, and the words of a verdict.

In the easy problem one operator always earns 0.7 to 1. The others earn up to 0.3, one time in
four. A policy's *lead* is how far that operator's share gets from 1/K (lead 0) to all (lead 1).
A hard case is judged against the policy's own lead on the easy problem.
"""

import functools
import json
import random
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import Any, TypeAlias

from opselect import policies
from opselect.core.choice import Choice
from opselect.core.kernel import Kernel
from opselect.core.policy import Policy
from opselect.selector import Selector

STEPS = 2000
Problem: TypeAlias = Callable[[int], float]


class Failure(Exception):
    """What was seen, where it should not have been."""


class NotApplicable(Exception):
    """Why the rest of a case does not apply to the policy."""


def expect(condition: object, seen: str) -> None:
    if not condition:
        raise Failure(seen)


def expect_probabilities(selector: Selector, when: str) -> None:
    total = sum(selector.probabilities().values())
    expect(abs(total - 1.0) < 1e-9, f"{when}, the probabilities sum to {total}")


def easy(best: int | None, seed: int = 0) -> Problem:
    """The easy problem: from an operator's index to its reward."""
    draw = random.Random(seed).random

    def reward(index: int) -> float:
        luck = draw()
        if index == best:
            return 0.7 + 0.3 * luck
        return 1.2 * luck if luck < 0.25 else 0.0

    return reward


def saved_state(selector: Selector) -> Any:
    return json.loads(selector.to_json())["selector"]


@contextmanager
def refused(selector: Selector, error: type[Exception], what: str) -> Iterator[None]:
    """The block must raise `error`, and leave the selector as it was."""
    before = saved_state(selector)
    try:
        yield
    except error:
        expect(saved_state(selector) == before, f"{what} was refused, but changed the selector")
    else:
        raise Failure(f"{what} raised no {error.__name__}")


def _defaults(kind: type[Policy]) -> Iterator[Policy]:
    """What the class and opselect's recipes give when they are called with no arguments."""
    for maker in (kind, *(getattr(policies, name) for name in policies.__all__)):
        with suppress(TypeError):
            yield maker()


class Trial:
    """A policy, and what the cases need to know of it."""

    def __init__(self, policy: Policy) -> None:
        self.policy = policy
        self.names = self._suitable_names()
        self.size = len(self.names)
        # Neither first nor last, where a fault in breaking ties would find it.
        self.best = self.size // 2
        state = Kernel(policy, self.names, 0).state
        self.needs_fitness: bool = state.needs_fitness
        self.has_defaults = repr(policy) in map(repr, _defaults(type(policy)))
        self.scale_free: bool = self.has_defaults or state.normalised

    def _suitable_names(self) -> list[str]:
        if isinstance(self.policy, policies.Fixed):
            odds = self.policy.probabilities
            return list(odds) if isinstance(odds, Mapping) else [str(n) for n, _ in enumerate(odds)]
        refusals = []
        for size in (5, 4, 3, 2, *range(6, 101)):
            try:
                return list(Selector(size, self.policy).names)
            except ValueError as error:
                refusals.append(error)
        raise AssertionError(
            f"{self.policy!r} starts with none of 2 to 100 operators: {refusals[0]}"
        )

    def selector(self, seed: int = 0) -> Selector:
        return Selector(self.names, self.policy, seed=seed)

    def answer(
        self, selector: Selector, choice: Choice | int, reward: float, cost: float = 1.0
    ) -> None:
        selector.update(choice, reward, cost, fitness=-reward if self.needs_fitness else None)

    def play(
        self,
        selector: Selector,
        problem: Problem,
        steps: int = STEPS,
        cost: Problem | None = None,
        allowed: Sequence[int] | None = None,
    ) -> list[int]:
        """Choose and answer `steps` times, and return the indices that were chosen."""
        picks = []
        for _ in range(steps):
            choice = selector.select(allowed)
            picks.append(index := choice.index)
            self.answer(selector, choice, problem(index), 1.0 if cost is None else cost(index))
        return picks

    @functools.cached_property
    def fair_shares(self) -> list[float]:
        """What each operator should get when nothing tells them apart."""
        if self.policy.adapts:
            return [1 / self.size] * self.size
        return list(self.selector().probabilities().values())

    @functools.cached_property
    def due(self) -> list[int]:
        """The operators that should turn up in a few hundred choices."""
        return [index for index, share in enumerate(self.fair_shares) if share > 0.25 / self.size]

    @functools.cached_property
    def usual_lead(self) -> float:
        runs = [self.play(self.selector(seed), easy(self.best, seed)) for seed in range(3)]
        return sum(lead(picks, self.best, self.size) for picks in runs) / len(runs)

    def expect_lead(
        self, picks: Sequence[int], best: int, when: str, *, size: int = 0, part: float = 1 / 3
    ) -> None:
        """If the policy adapts, `best` must get a `part` of its usual lead among `size`."""
        size = size or self.size
        if self.policy.adapts and size > 1:
            needed = 1 / size + (1 - 1 / size) * max(part * self.usual_lead, 0.02)
            share = late_share(picks, best)
            expect(
                share >= needed,
                f"{when}, the best of {size} operators got {share:.1%} of the later choices, "
                f"where {needed:.1%} is the least",
            )


def late_share(picks: Sequence[int], index: int) -> float:
    """An operator's share of the second half of `picks`."""
    later = picks[len(picks) // 2 :]
    return later.count(index) / len(later)


def lead(picks: Sequence[int], best: int, size: int) -> float:
    return (late_share(picks, best) * size - 1) / max(size - 1, 1)
