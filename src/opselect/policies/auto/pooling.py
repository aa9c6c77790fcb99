# cython: infer_types=True
"""How far outcomes depart from what was expected of them. A context and a prior both rest on this.

    rate factor = (successes + k) / (expected successes + k / usual factor)
    size factor = (sum of the sizes / expected size + k × usual factor) / (successes + k)

These are the means of gamma posteriors, in which k is the variance within a group divided by that
between groups. So a group starts at the usual factor, and leaves it as its own evidence grows.
Costs go as sizes do. For both, k falls when the mean is further off than chance explains.

For a context, the expectation is the operator's value in the whole run, and the outcomes are those
of one group. For a prior, it is the value in earlier runs, and the outcomes are those of this run.
The structs are in pooling.pxd.
"""

from typing import Any

import cython
from cython.cimports.libc.math import exp, log

# So many times the deviance that chance gives a mean is no reason to doubt its prior.
CHANCE = cython.declare(cython.double, 4.0)
# The squared relative spread of one operator's costs, and the least of its successes.
COST_NOISE = cython.declare(cython.double, 0.5)
LEAST_RATE_NOISE = cython.declare(cython.double, 0.2)


def departure(seen: Any, usual: Any, between: Any, within: Any) -> Any:
    """The posterior of one operator's factors, whose prior has the mean `usual`."""
    strength: float = within.rate / between.rate
    found = usual
    if seen.expected or seen.successes:
        due: float = seen.expected + strength * exp(-usual.rate)
        found.rate = log((seen.successes + strength) / due)
    found.variance = within.rate / (seen.successes + strength)
    found.variance += within.size / (seen.successes + within.size / between.size)
    if seen.successes:
        gap: float = log(seen.sizes / seen.successes) - usual.size
        found.size += shrunk(gap, seen.successes, within.size, between.size)
    if seen.calls and (seen.costs != seen.calls or usual.cost):
        gap = log(seen.costs / seen.calls) - usual.cost
        found.cost += shrunk(gap, seen.calls, within.cost, between.cost)
    return found


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def shrunk(gap: float, count: float, within: float, between: float) -> float:
    """The part that is to be believed of the `gap` between the logs of a mean and of its prior."""
    ratio: float = exp(gap)
    excess: float = 2.0 * (ratio - 1.0 - gap) - CHANCE * (between + within / count)
    strength: float = within / between
    if excess > 0.0:  # The prior has heavy tails, and gives way.
        strength *= exp(-min(excess * min(count, 1.0), 2.0 * abs(gap)) / 2.0)
    return log((count * ratio + strength) / (count + strength))


def within_one(rate: float, noise: float) -> Any:
    """The `Spread` of the outcomes of an operator with this rate of success and noise of sizes."""
    return {"rate": max(1.0 - rate, LEAST_RATE_NOISE), "size": noise, "cost": COST_NOISE}


def departed(belief: Any, by: Any) -> Any:
    belief.rate = min(belief.rate * exp(by.rate), 1.0)
    belief.log_size += by.size
    return belief


def move(estimate: Any, by: Any) -> cython.void:
    """Apply a departure to the struct `Estimate`."""
    estimate.value += by.rate + by.size - by.cost
    estimate.variance += by.variance
    estimate.cost *= exp(by.cost) if by.cost else 1.0
    estimate.last_value *= exp(by.rate + by.size - by.cost)
