"""From the outcome of a step to a reward: the measures that every built-in search accepts.

Each takes the objective `before` and `after` the step, the `best` one before it, whether the
result was `accepted`, whether it is `new` to the search, and the `goal`. A step that is rejected
and no better earns 0 under all of them, so `Run` does not ask.
"""

from collections.abc import Callable

from opselect.rewards.single import alns_score, improvement, net_improvement, relative_improvement

Measure = Callable[[float, float, float, bool, bool, str], float]


def _gain(before: float, after: float, best: float, accepted: bool, new: bool, goal: str) -> float:
    return improvement(before, after, goal)


def _success(
    before: float, after: float, best: float, accepted: bool, new: bool, goal: str
) -> float:
    return float(improvement(before, after, goal) > 0)


def _net(before: float, after: float, best: float, accepted: bool, new: bool, goal: str) -> float:
    return net_improvement(before, after, best, goal)


def _relative(
    before: float, after: float, best: float, accepted: bool, new: bool, goal: str
) -> float:
    return relative_improvement(before, after, goal)


def _adapss(
    before: float, after: float, best: float, accepted: bool, new: bool, goal: str
) -> float:
    return relative_improvement(before, after, goal, best=best)


def _alns(before: float, after: float, best: float, accepted: bool, new: bool, goal: str) -> float:
    return alns_score(before, after, best, accepted, goal, new=new)


MEASURES: dict[str, Measure | None] = {
    "report": None,  # no measure: the selector is told the objectives
    "improvement": _gain,
    "success": _success,  # 1 for any gain
    "net": _net,  # only what goes beyond the best so far
    "relative": _relative,  # FRRMAB's: the gain as a share of the parent's objective
    "adapss": _adapss,  # PM-AdapSS's: the gain, weighted by how near the child is to the best
    "alns": _alns,  # Ropke and Pisinger's scores 33, 9 and 13
}
