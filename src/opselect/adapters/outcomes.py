"""Turns a generation's children into what a selector is told of them."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import nullcontext
from itertools import groupby, zip_longest
from operator import truediv
from typing import Any, TypeAlias
from warnings import catch_warnings

import numpy as np
from numpy.typing import ArrayLike

from opselect import Choice, Selector, Solutions, advance
from opselect.rewards.outcome import MOST_LEVELS
from opselect.rewards.population import Floats, ranking

PopulationReward: TypeAlias = Callable[[Solutions, Solutions], ArrayLike]
Standing: TypeAlias = tuple[float, ...]  # a violation, then the objectives in order of importance
# The standings of a parent and its child; or, under a reward, that and the child's fitness.
Measured: TypeAlias = tuple[Any, Any]
Outcome: TypeAlias = tuple[Choice, Measured, bool | None]  # with whether it survived, if known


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
        wanted = f"a finite number ≥ 0 for each of {len(children)} children"
        raise ValueError(f"reward must return {wanted}, not {rewards!r}")
    paid = zip(rewards.tolist(), ranking(children, rewards).tolist(), strict=True)
    return [*paid, *[(0.0, np.inf)] * (len(parents) - len(children))]


def teach(selector: Selector, outcomes: Iterable[Outcome], weights: Sequence[float]) -> None:
    """Answer each choice. `weights` are the problem's, as in `Adapter`."""
    sign, goal, better = (-1.0, "max", max) if weights[0] > 0 else (1.0, "min", min)
    scales = [sign, *(sign * (abs(each) or 1.0) for each in weights), *[sign] * MOST_LEVELS]
    for reported, group in groupby(outcomes, key=lambda each: isinstance(each[1][0], tuple)):
        choices, measured, survived = zip(*group, strict=True)
        first, second = zip(*measured, strict=True)
        if not reported:
            selector.update_many(choices, rewards=first, fitness=second)
            continue
        before, after = _unscaled(first, scales), _unscaled(second, scales)
        totals = None if set(survived) != {None} else selector._kernel.all_totals()
        if not totals or sum(totals["judged"]) > 0.75 * sum(totals["uses"]):
            # A few unknown verdicts do no harm. A warning would ask the user for what is ours.
            with catch_warnings(action="ignore") if totals else nullcontext():
                selector.report_many(choices, before, after, accepted=survived, goal=goal)
        else:
            rewards = _leads(second, first)
            children = Solutions([each[1] for each in second], [each[0] for each in second])
            selector.update_many(choices, rewards, fitness=ranking(children, rewards))
            for objective in map(better, before, after) if selector._watcher else ():
                selector._watcher.reported(objective, 1.0, goal)  # for the lab's curve and goal


def _unscaled(given: Sequence[Standing], scales: list[float]) -> Sequence[Standing]:
    return given if set(scales) == {1.0} else [tuple(map(truediv, each, scales)) for each in given]


def _leads(children: Sequence[Standing], parents: Sequence[Standing]) -> Floats:
    """A gain whatever survives: `advance` over the best parent, at the entry where they differ."""
    rewards, best = np.zeros(len(children)), min(parents)
    if best[0] > 0:  # While none is feasible, mending any parent is progress, if less.
        rewards += [max(0.0, 1 - c[0] / p[0]) / 16 for c, p in zip(children, parents, strict=True)]
    for at in range(len(best)):
        ours = [each[at] if each[:at] == best[:at] else np.inf for each in children]
        if min(ours) < best[at]:
            theirs = Solutions([each[at] for each in parents if each[:at] == best[:at]])
            rewards = np.maximum(rewards, advance(Solutions(ours), theirs) / 4 ** max(at - 1, 0))
    return rewards
