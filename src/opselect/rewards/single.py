"""Measures: plain functions from the outcome of one step to a reward."""

import math
import sys
from typing import SupportsFloat


def goal_sign(goal: str) -> float:
    """The factor that turns an objective into one to minimise."""
    if goal == "min":
        return 1.0
    if goal == "max":
        return -1.0
    raise ValueError(f"goal must be 'min' or 'max', not {goal!r}")


def improvement(before: SupportsFloat, after: SupportsFloat, goal: str = "min") -> float:
    """How much better `after` is than `before`, or 0. Always finite.

    NaN (a failed evaluation) counts as the worst objective, like infinity (infeasible). A step
    from there to any finite objective has no size to measure, and earns 1.

    Examples:
        >>> improvement(10, 7), improvement(7, 10), improvement(7, 10, goal="max")
        (3.0, 0.0, 3.0)
        >>> improvement(float("inf"), 250.0), improvement(250.0, float("nan"))
        (1.0, 0.0)
    """
    sign = 1.0 if goal == "min" else goal_sign(goal)
    if type(before) is int and type(after) is int:
        # Exact, where floats would round two large integers to the same value.
        return float(min(max((before - after) * int(sign), 0), sys.float_info.max))
    old, new = sign * float(before), sign * float(after)
    gain = old - new
    if gain <= 0.0:
        return 0.0
    if gain < math.inf:
        return gain
    if math.isfinite(old) and math.isfinite(new):
        return sys.float_info.max
    return float(new < (math.inf if math.isnan(old) else old))


def net_improvement(
    before: SupportsFloat, after: SupportsFloat, best: SupportsFloat, goal: str = "min"
) -> float:
    """The part of the improvement that goes beyond `best`, the best objective before this step.

    Where worse solutions are accepted, as in annealing, an operator can earn `improvement` for
    ever by undoing its own damage. These rewards add up to no more than the search has gained.

    Examples:
        >>> net_improvement(12, 10, best=10), net_improvement(12, 7, best=10)
        (0.0, 3.0)
    """
    return improvement(best if improvement(before, best, goal) else before, after, goal)


def relative_improvement(
    before: SupportsFloat,
    after: SupportsFloat,
    goal: str = "min",
    best: SupportsFloat | None = None,
) -> float:
    """The improvement, relative to the objective's size.

    Without `best` it is gain / |before|, as in FRRMAB (Li et al. 2014). With the best objective so
    far it is gain × best / after, as in PM-AdapSS (Gong et al. 2010); when maximising, the ratio is
    inverted. Both papers assume positive objectives: where the ratio is undefined it is 1.

    Examples:
        >>> relative_improvement(10, 8), relative_improvement(10, 8, best=4)
        (0.2, 1.0)
    """
    gain = improvement(before, after, goal)
    if best is None:
        top, bottom = 1.0, abs(float(before))
    elif goal == "min":
        top, bottom = float(best), float(after)
    else:
        top, bottom = float(after), float(best)
    if gain and 0.0 < top < math.inf and 0.0 < bottom < math.inf:
        return min(gain * top / bottom, sys.float_info.max)
    return gain


def alns_score(
    before: SupportsFloat,
    after: SupportsFloat,
    best: SupportsFloat,
    accepted: bool,
    goal: str = "min",
    new: bool = True,
) -> float:
    """Ropke and Pisinger's (2006) score: 33 for a new best, 9 if better, 13 if worse but accepted.

    Args:
        before: The objective of the current solution.
        after: The objective of the candidate.
        best: The best objective before this step.
        accepted: Whether the candidate became the current solution.
        goal: "min" or "max".
        new: Whether the candidate was never accepted before; the 9 and the 13 need that.
    """
    if improvement(best, after, goal):
        return 33.0
    if new and improvement(before, after, goal):
        return 9.0
    return 13.0 if new and accepted and improvement(after, before, goal) else 0.0
