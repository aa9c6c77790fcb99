"""Turns a generation's children into what a selector is told of them."""

from collections.abc import Callable, Iterable, Sequence
from itertools import groupby, zip_longest
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from opselect import Choice, Selector, Solutions, advance
from opselect.rewards.outcome import MOST_LEVELS
from opselect.rewards.population import ranking

PopulationReward: TypeAlias = Callable[[Solutions, Solutions], ArrayLike]
Standing: TypeAlias = tuple[float, ...]  # a violation, then the objectives in order of importance
# The standings of a parent and its child; or, under a reward, that and the child's fitness.
Measured: TypeAlias = tuple[Any, Any]


def standings(solutions: Solutions) -> list[Standing]:
    objectives = solutions.objectives.T[: MOST_LEVELS - 1].tolist()
    return list(zip(solutions.violations.tolist(), *objectives, strict=True))


def reward_for(given: PopulationReward | None, population: Solutions) -> PopulationReward | None:
    """Under dominance there is no better parent, so a child is measured against them all."""
    return advance if given is None and population.objectives.shape[1] > 1 else given


def measure(
    reward: PopulationReward | None,
    parents: Sequence[Standing],
    children: Solutions,
    population: Solutions,
) -> list[Measured]:
    """An entry for each of `parents`. Those beyond the last child had one that failed."""
    if reward is None:
        return list(zip_longest(parents, standings(children), fillvalue=(np.inf, np.inf)))
    rewards = np.asarray(reward(children, population) if len(children) else [], dtype=float)
    if rewards.shape != (len(children),) or not (np.isfinite(rewards) & (rewards >= 0)).all():
        raise ValueError(
            f"reward must return a finite number ≥ 0 for each of {len(children)} children, "
            f"not {rewards!r}"
        )
    paid = zip(rewards.tolist(), ranking(children, rewards).tolist(), strict=True)
    return [*paid, *[(0.0, np.inf)] * (len(parents) - len(children))]


def teach(selector: Selector, outcomes: Iterable[tuple[Choice, Measured, bool | None]]) -> None:
    """Answer each choice. The third entry is whether its child survived, if that is known."""
    for reported, group in groupby(outcomes, key=lambda each: isinstance(each[1][0], tuple)):
        choices, measured, _survived = zip(*group, strict=True)
        first, second = zip(*measured, strict=True)
        if reported:
            selector.report_many(choices, before=first, after=second)
        else:
            selector.update_many(choices, rewards=first, fitness=second)
