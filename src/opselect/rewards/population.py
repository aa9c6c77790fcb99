"""Measures for populations, constraints and several objectives.

Solutions are compared by constrained dominance (Deb et al. 2002, "A fast and elitist multiobjective
genetic algorithm: NSGA-II"): the smaller violation wins, and between feasible solutions, the one
that is nowhere worse and somewhere better. `advance` rewards a child c of a population P with

    share of P that c dominates × √lead,   lead = min over p in P of max over j of (pⱼ − cⱼ) / sⱼ

The lead is the additive ε-indicator of P over c, kept within [0, 1]. The range sⱼ of objective j
runs from its best value, the children's included, to the population's upper quartile.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from opselect.rewards.dominance import Tree
from opselect.rewards.single import goal_sign

Floats = NDArray[np.float64]

_LARGEST = np.finfo(float).max / 4  # differences of such numbers do not overflow
_TINY = np.finfo(float).tiny


class Solutions:
    """The objectives and constraint violations of some evaluated solutions.

    Args:
        objectives: A number for each solution, or a row of numbers for each. NaN, or any
            infinity, marks a failed evaluation, which loses to every other.
        violations: How far each is from feasible; 0 or less is feasible.
        goal: "min" or "max", or one of them for each objective.

    Attributes:
        objectives: A row for each solution, signed so that lower is better.
        violations: At least 0, and infinite for a failed evaluation.
        maximised: Whether every objective has the goal "max".
    """

    maximised = False

    def __init__(
        self,
        objectives: ArrayLike,
        violations: ArrayLike = 0.0,
        goal: str | Sequence[str] = "min",
    ) -> None:
        table = np.array(objectives, dtype=float, ndmin=1)
        table = table[:, None] if table.ndim == 1 else table
        excess = np.ravel(np.asarray(violations, dtype=float))
        signs = [goal_sign(each) for each in ([goal] if isinstance(goal, str) else goal)]
        if table.ndim != 2 or not table.shape[1]:
            raise ValueError(f"objectives must have a row for each solution, not {table.shape}")
        if len(signs) not in (1, table.shape[1]):
            raise ValueError(f"goal has {len(signs)} entries for {table.shape[1]} objective(s)")
        if len(excess) not in (1, len(table)):
            raise ValueError(
                f"violations has {len(excess)} entries for {len(table)} solution(s): "
                "give each the sum of its constraints' excesses"
            )
        table, self.maximised = table * signs, max(signs) < 0
        failed = ~np.isfinite(table).all(axis=1) | np.isnan(excess)
        self.objectives: Floats = np.where(failed[:, None], np.inf, np.maximum(table, -_LARGEST))
        self.violations: Floats = np.where(failed, np.inf, np.maximum(excess, 0.0))

    def __len__(self) -> int:
        return len(self.violations)

    def __getitem__(self, rows: Any) -> "Solutions":
        """Some of the solutions, by index, slice, indices or mask."""
        some = Solutions.__new__(Solutions)
        some.objectives = np.array(self.objectives[rows], ndmin=2)
        some.violations = np.array(self.violations[rows], ndmin=1)
        some.maximised = self.maximised
        return some


def dominated_share(children: Solutions, population: Solutions) -> Floats:
    """For each child, the share of the population that it dominates.

    With one parent for a population, it is 1 for a success and 0 for a failure.

    Examples:
        >>> population = Solutions([[1, 4], [3, 3], [4, 1], [0, 0]], violations=[0, 0, 0, 2])
        >>> dominated_share(Solutions([[2, 2], [9, 9]]), population).tolist()
        [0.5, 0.25]
    """
    _check(children, population)
    # It beats every member with a larger violation, and if both are feasible, those it dominates.
    violations = np.sort(population.violations)
    counts = len(population) - violations.searchsorted(children.violations, "right").astype(float)
    if violations[0] == 0 and (feasible := children.violations == 0).any():
        tree = Tree(population.objectives[population.violations == 0], len(children))
        counts[feasible] += tree.dominated(children.objectives[feasible])
    return np.asarray(counts / len(population))


def advance(children: Solutions, population: Solutions) -> Floats:
    """For each child, how far it moves the population's best forward, from 0 to 1.

    With one objective, that is the root of its gain over the best member, relative to the
    population's range. With several, the gain is over the front, and is weighed by the share of
    members that the child dominates. While no member is feasible, it is the root of the share of
    the least violation that the child removes. Rescaling or shifting an objective changes nothing.

    A child that merely beats its parent, or survives, earns nothing: operators that take tiny
    steps do that most often, and favouring them stops the search's progress.

    Examples:
        >>> advance(Solutions([11, 9, 2]), Solutions([10, 12, 14, 18, 30])).round(2).tolist()
        [0.0, 0.25, 0.71]
    """
    _check(children, population)
    least, leads = population.violations.min(), np.zeros(len(children))
    if least > 0:
        better = children.violations < least
        leads[better] = 1 - children.violations[better] / least
        return np.sqrt(leads)  # Such a child dominates every member.
    feasible = children.violations == 0
    ours = children.objectives[feasible]
    theirs = population.objectives[population.violations == 0]
    if len(ours):
        tree, infeasible = Tree(theirs, len(ours)), len(population) - len(theirs)
        own = tree.leads(ours, _ranges(ours, theirs))
        if (ahead := own > 0).any():
            shares = (infeasible + tree.dominated(ours[ahead])) / len(population)
            own[ahead] = np.sqrt(own[ahead]) * shares
            leads[feasible] = own
    return leads


def ranking(children: Solutions, rewards: Floats) -> Floats:
    """A fitness for each child, for the credit schemes that rank by one."""
    # Several objectives have no order of their own, so there the reward gives one.
    fitness = children.objectives[:, 0] if children.objectives.shape[1] == 1 else -rewards
    # The infeasible rank behind any objective met in practice, in the order of their violations.
    with np.errstate(over="ignore"):
        return np.where(children.violations > 0, children.violations * 1e200, fitness)


def _ranges(ours: Floats, theirs: Floats) -> Floats:
    # A quartile, because the worst members are often penalties far from the rest. `np.quantile`
    # would take longer than all else here, for a single child.
    ordered = np.sort(np.minimum(theirs, _LARGEST), axis=0)
    place, part = divmod(0.75 * (len(theirs) - 1), 1)
    below, above = ordered[int(place)], ordered[int(place) + (part > 0)]
    best = np.minimum(ours.min(axis=0), ordered[0])
    return np.asarray(np.maximum(below + part * (above - below) - best, _TINY))


def _check(children: Solutions, population: Solutions) -> None:
    if not (isinstance(children, Solutions) and isinstance(population, Solutions)):
        raise TypeError("children and population must be Solutions(objectives, violations)")
    if not len(population):
        raise ValueError("population is empty: give at least the child's parent")
    ours, theirs = children.objectives.shape[1], population.objectives.shape[1]
    if len(children) and ours != theirs:
        raise ValueError(
            f"the children have {ours} objective(s) and the population {theirs}: "
            "give each solution a row of its own, as in Solutions([[f1, f2]])"
        )


def in_order(solutions: Solutions) -> list[tuple[float, float]]:
    """Solutions with one objective are compared by their violation first."""
    return list(
        zip(solutions.violations.tolist(), solutions.objectives[:, 0].tolist(), strict=True)
    )
