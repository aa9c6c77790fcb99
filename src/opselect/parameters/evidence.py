# cython: infer_types=True
"""From outcomes to the gradient of log(reward / cost), which has no unit.

For draws from a normal distribution, at z widths from its centre, that gradient is in proportion to

    Σ (weight − charge) z            for the centre
    Σ (weight − charge) (z² − 1)     for the log of the width

    weight = reward / usual size of a success
    charge = usual weight of a call × (cost / usual cost − 1 + baseline)

The baseline has no effect on average. Where nearly every call succeeds it is 1, so that a small
difference between rewards is not lost in the noise of the draws. Elsewhere it is 0.

The structs are in evidence.pxd.
"""

from typing import Any

import cython
from cython.cimports.libc.math import exp, log

# The usual size is the geometric mean of about so many successes, which is short so that it follows
# gains that shrink. One success moves it as if it were at most e to this power away.
SIZE_MEMORY = cython.declare(cython.double, 3.0)
SIZE_REACH = cython.declare(cython.double, 4.0)
# The geometric mean of sizes is about this part of their mean.
GEOMETRIC = cython.declare(cython.double, 0.6)
# The most that one weight or charge counts for.
HEAVIEST = cython.declare(cython.double, 2.0)
# How many successes the usual rate is averaged over, and how many calls the usual cost is.
RATE_MEMORY = cython.declare(cython.double, 120.0)
COST_MEMORY = cython.declare(cython.double, 50.0)
# Gains have shrunk once the log of their level is this far below its peak. Unless sizes hold it up,
# that log sinks by so much with each success.
SHRUNK = 3.0
SINKING = cython.declare(cython.double, 0.04)
# Far draws have a surplus of at most this, which starts to count after so many successes.
LARGEST_SURPLUS = cython.declare(cython.double, 300.0)
FIRST_SUCCESSES = cython.declare(cython.double, 5.0)


def take(sums: Any, usual: Any, z: float, far: cython.bint, answer: Any) -> cython.void:
    """Add one outcome to the `sums`. A `far` one is from beyond where the centre's draws fall."""
    gain: float = min(answer.whole, 1e290)
    price: float = 1.0
    usual.priced = min(usual.priced + 1.0, COST_MEMORY)
    if answer.cost != usual.cost:
        usual.cost = max(usual.cost + (answer.cost - usual.cost) / usual.priced, 1e-300)
        price = answer.cost / usual.cost
    baseline: float = max(2.0 * usual.successes / max(usual.calls, 1.0) - 1.0, 0.0)
    if price != 1.0 or baseline:
        charge: float = usual.weights / max(usual.calls, 1.0) * (price - 1.0 + baseline)
        add(cython.address(sums.charges), min(charge, HEAVIEST), z)
    if gain:
        add(cython.address(sums.rewards), gain, z)
        sums.successes += 1.0
        sums.near_successes += not far
        sums.near_gains += 0.0 if far else gain
    else:
        sums.failures += 1.0
    if far and usual.successes > FIRST_SUCCESSES:
        # Page's cumulative sum. Here a rare and huge gain counts in full, as it does nowhere else.
        weight: float = GEOMETRIC * exp(min(log(gain) - usual.log_size, 50.0)) if gain else 0.0
        usual.surplus = min(max(usual.surplus + weight - usual.rate * price, 0.0), LARGEST_SURPLUS)


def weigh(sums: Any, usual: Any) -> Any:
    """End a generation, and return its `Evidence`. The caller then clears the `sums`."""
    weight: float = 0.0
    pull: float = -sums.charges.pull
    stretch: float = -sums.charges.stretch
    usual.calls += sums.successes + sums.failures
    usual.drought += sums.failures * usual.rate
    if sums.successes:
        # Within a generation, successes count by their sizes. Only their mean has a limit.
        total: float = sums.rewards.weight
        size: float = log(total) - log(sums.successes)
        if not usual.generations:
            usual.log_size = size
            usual.log_last = usual.log_level = usual.log_peak = -1000.0
        weight = sums.successes * min(GEOMETRIC * exp(gap_to(size, usual.log_size)), HEAVIEST)
        if sums.near_successes:
            near: float = log(sums.near_gains) - log(sums.near_successes)
            usual.log_size += gap_to(near, usual.log_size) / SIZE_MEMORY
            follow_level(usual, near)
        usual.generations += 1.0
        pull += weight * (sums.rewards.pull / total)
        stretch += weight * (sums.rewards.stretch / total)

        keep: float = 1.0 / (1.0 + sums.successes / RATE_MEMORY)
        usual.weights, usual.calls = keep * (usual.weights + weight), keep * usual.calls
        usual.successes = keep * (usual.successes + sums.successes)
        usual.rate = usual.weights / (usual.calls + 1.0)
        usual.drought /= 1.0 + weight
        usual.drought = usual.drought if usual.drought > 0.01 else 0.0
    return {"weight": weight, "pull": pull, "stretch": stretch}


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def follow_level(usual: cython.pointer[Usual], size: float) -> cython.void:  # type: ignore[name-defined]  # noqa: F821
    """Tell a descent that goes on to ever smaller gains from one that is stuck with tiny ones."""
    usual.log_level = max(usual.log_level - SINKING, min(size, usual.log_last))
    usual.log_last, usual.log_peak = size, max(usual.log_peak, usual.log_level)
    usual.stagnation += 1.0
    if usual.log_level > usual.log_peak - SHRUNK or usual.log_level < usual.log_low - 1.0:
        usual.log_low, usual.stagnation = usual.log_level, 0.0


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def gap_to(size: float, usual: float) -> float:
    return min(max(size - usual, -SIZE_REACH), SIZE_REACH)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def add(sum: cython.pointer[Evidence], amount: float, z: float) -> cython.void:  # type: ignore[name-defined]  # noqa: F821
    sum.weight += amount
    sum.pull += amount * z
    sum.stretch += amount * (z * z - 1.0)
