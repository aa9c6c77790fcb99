"""What the adapters share: their selectors, their seed, and how a generation is reported."""

from collections.abc import Callable, Mapping
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from opselect.core.choice import AbsentOperator
from opselect.core.naming import Operators, name_operators
from opselect.core.policy import Policy
from opselect.rewards.population import Floats, Solutions
from opselect.selector import Selector
from opselect.summary import Summary

PopulationReward: TypeAlias = Callable[[Solutions, Solutions], ArrayLike]


class Decisions:
    """A selector for each kind of operator: the first, and the others spawned from it."""

    def __init__(
        self, kinds: Mapping[str, Operators | Selector], policy: Policy | None, seed: int | None
    ) -> None:
        (self.first, operators), *others = kinds.items()
        self._seeded = seed is not None or isinstance(operators, Selector)
        if not isinstance(operators, Selector):
            self.root = Selector(operators, policy, seed=0 if seed is None else seed)
        elif policy is None and seed is None:
            self.root = operators
        else:
            raise ValueError("a Selector has its own policy and seed: leave policy= and seed= out")
        for kind, more in others:
            if isinstance(more, Selector):
                raise TypeError(f"{kind}: only the first operators may be a Selector; give a list")
            child = self.root.children.get(kind)
            # One that was loaded from JSON gets its operators back by the same call.
            if child is None or any(
                isinstance(o, AbsentOperator) for o in child.operators.values()
            ):
                self.root.spawn(more, kind)
            elif list(child.operators) != list(name_operators(more)):
                raise ValueError(
                    f"this Selector already chooses among the {kind} operators "
                    f"{list(child.operators)}: give the same ones, or a new Selector"
                )
        self.kinds = tuple(kinds)
        self._pristine = self._marks()

    def __getitem__(self, kind: str) -> Selector:
        return self.root if kind == self.first else self.root.children[kind]

    def seed_from(self, draw: Callable[[], int]) -> None:
        """Without a seed of their own, take one from the framework's generator, once."""
        if self._seeded:
            return
        self._seeded = True
        # A selector that the user has taught or changed is kept as it is, with its fixed seed.
        if self._marks() == self._pristine:
            children = self.root.children
            # In place, because the user may already hold it.
            Selector.__init__(self.root, self.root.operators, self.root.policy, seed=int(draw()))
            for kind, child in children.items():
                self.root.spawn(child.operators, kind)

    def _marks(self) -> list[tuple[object, ...]]:
        keys = ("selector", "name", "uses", "discards", "pending", "removed")
        return [tuple(row[key] for key in keys) for row in self.root.summary().rows()]


class Adapter:
    """Gives the selector and its summary."""

    _decisions: Decisions

    @property
    def selector(self) -> Selector:
        """The selector of the first kind of operator. That of a second is among its `children`."""
        self._settle()
        return self._decisions.root

    def summary(self) -> Summary:
        """What each operator did. It prints as a table."""
        return self.selector.summary()

    def _settle(self) -> None:
        """Report the outcomes that are known by now."""


def given_kinds(**kinds: Operators | Selector | None) -> dict[str, Operators | Selector]:
    """Those that are not left out, with a lone operator as a list of one."""
    given = {kind: each for kind, each in kinds.items() if each is not None}
    if not given:
        lists = " or ".join(f"{kind}=[...]" for kind in kinds)
        raise ValueError(f"there is nothing to choose from: give {lists}")
    return {kind: [each] if callable(each) else each for kind, each in given.items()}


def judge(
    reward: PopulationReward, children: Solutions, population: Solutions
) -> tuple[Floats, Floats]:
    """Each child's reward, and its fitness for the credit schemes that rank by one."""
    rewards = np.asarray(reward(children, population), dtype=float)
    if rewards.shape != (len(children),) or not (np.isfinite(rewards) & (rewards >= 0)).all():
        raise ValueError(
            f"reward must return a finite number ≥ 0 for each of {len(children)} children, "
            f"not {rewards!r}"
        )
    # Several objectives have no order of their own, so there the reward gives one.
    fitness = children.objectives[:, 0] if children.objectives.shape[1] == 1 else -rewards
    # The infeasible rank behind any objective met in practice, in the order of their violations.
    with np.errstate(over="ignore"):
        return rewards, np.where(children.violations > 0, children.violations * 1e200, fitness)
