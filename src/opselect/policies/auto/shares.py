# cython: infer_types=True
"""The rule of choice: from an estimate for each operator to the odds of the next call.

    start_i = (1 − w) / K + w cost_i / Σ cost        between equal budget and equal calls
    share_i = start_i kept_i + freed × part_i        its share of the budget
    part_i  ∝ start_i exp(optimistic value_i / width)
    odds_i  = share_i / cost_i

An operator gives up its starting share only as far as the evidence puts it behind the leader, and
never all of it. What is freed goes to the operators that could most plausibly be the best.
"""

from typing import Any

import cython
from cython.cimports.libc.math import INFINITY, exp, pow, sqrt


def weigh(
    estimates: Any,
    size: cython.Py_ssize_t,
    allowed: cython.p_uchar,
    floor: float,
    spread: float,
    stall: float,
    constants: Any,
    weights: cython.p_double,
    work: cython.p_double,
) -> cython.void:
    """Fill `weights` for the operators that are `allowed` (NULL for all). `work` is scratch room.

    Each keeps the part `floor` of its starting share, and what the `spread` and `stall` of `report`
    ask for. The spread also splits the freed budget more evenly.
    """
    count: float = 0.0
    all_costs: float = 0.0
    seen: float = 0.0
    leader: cython.Py_ssize_t = -1
    top: float = -INFINITY
    for row in range(size):
        weights[row] = work[row] = 0.0
        if not allowed or allowed[row]:
            own = estimates[row]
            count += 1.0
            all_costs += own.cost
            seen += own.last_value > 0.0
            work[row] = own.value + constants.optimism * sqrt(own.variance)
            top = max(top, work[row])
            if leader < 0 or own.value > estimates[leader].value:
                leader = row
    width: float = constants.softness * sqrt(estimates[leader].variance) + spread
    freed: float = 0.0
    mass: float = 0.0
    for row in range(size):
        if not allowed or allowed[row]:
            own = estimates[row]
            start: float = (1.0 - constants.calls_weight) / count
            start += constants.calls_weight * own.cost / all_costs
            # A tie may be a step along a plateau, which in a stall is the only way on.
            least: float = max(floor, spread, stall * own.ties * own.ties)
            weights[row] = start * max(least, kept(own, estimates[leader], start, seen, constants))
            freed += start - weights[row]
            work[row] = start * falloff((top - work[row]) / width)
            mass += work[row]
    for row in range(size):
        weights[row] = (weights[row] + freed * work[row] / mass) / estimates[row].cost


def kept(own: Any, leader: Any, start: float, seen: float, constants: Any) -> cython.double:
    """The part of its starting share that an operator keeps. `seen` operators have succeeded."""
    # The larger the share, the more a mistake would lose, and so the more evidence it takes.
    needed: float = constants.evidence * start
    lag: float = leader.value - own.value
    doubt: float = falloff(lag * lag / ((leader.variance + own.variance) * needed * needed))
    # Failures say nothing of how large a success would be. Of m + 1 operators, one whose gains have
    # not been seen has the largest with chance 1 / (m + 1).
    hope: float = constants.unseen / (seen + 1.0)
    if own.last_value:  # Much the same holds if they were last seen long ago, and were large then.
        ratio: float = exp(leader.value) / own.last_value
        faint: float = (1.0 + ratio * ratio) * (1.0 + own.successes) * (1.0 + own.successes)
        # Gains that are far smaller than the leader's say little more than failures do, at first.
        size: float = constants.jackpot * own.largest / (leader.largest or own.largest)
        hope /= min(faint, 1.0 + size * size * size * size + own.successes / constants.memory)
    else:  # Its cost hints at the size, and that counts the more, the fewer sizes are known.
        hope *= pow(own.cost / leader.cost, constants.cost_exponent / max(seen, 1.0))
    # Its first calls may have compiled something, each in another worker.
    return min(max(doubt, hope, constants.unseen * own.warming), 1.0)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def falloff(x: float) -> float:
    """exp(−x), which is not worked out where it is next to 0."""
    return exp(-x) if x < 15.0 else 0.0
