# cython: infer_types=True
"""From outcomes to the gradient of log(reward / cost), which has no unit.

For draws from a normal distribution, at z widths from its centre, that gradient is in proportion to

    Σ (weight − charge) z            for the centre
    Σ (weight − charge) (z² − 1)     for the log of the width

    weight = reward / usual size of a success
    charge = usual weight of a call × (cost / usual cost − 1)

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
HEAVIEST = cython.declare(cython.double, 3.0)
# How many successes the usual rate is averaged over, and how many calls the usual cost is.
RATE_MEMORY = cython.declare(cython.double, 120.0)
COST_MEMORY = cython.declare(cython.double, 50.0)


def take(sums: Any, usual: Any, z: float, answer: Any) -> cython.void:
    """Add one outcome to the `sums`."""
    usual.calls += 1.0
    usual.priced = min(usual.priced + 1.0, COST_MEMORY)
    if answer.cost != usual.cost:
        usual.cost = max(usual.cost + (answer.cost - usual.cost) / usual.priced, 1e-300)
        charge: float = usual.weights / usual.calls * (answer.cost / usual.cost - 1.0)
        add(cython.address(sums.charges), min(charge, HEAVIEST), z)
    if answer.whole:
        sums.successes += 1.0
        add(cython.address(sums.rewards), min(answer.whole, 1e290), z)
    else:
        sums.failures += 1.0


def weigh(sums: Any, usual: Any) -> Any:
    """End a generation, and return its `Evidence`. The caller then clears the `sums`."""
    weight: float = 0.0
    pull: float = -sums.charges.pull
    stretch: float = -sums.charges.stretch
    usual.drought += sums.failures * usual.rate
    if sums.successes:
        # Within a generation, successes count by their sizes. Only their mean has a limit.
        total: float = sums.rewards.weight
        size: float = log(total) - log(sums.successes)
        usual.log_size = usual.log_size if usual.generations else size
        gap: float = min(max(size - usual.log_size, -SIZE_REACH), SIZE_REACH)
        usual.log_size += gap / SIZE_MEMORY
        usual.generations += 1.0
        weight = sums.successes * min(GEOMETRIC * exp(gap), HEAVIEST)
        pull += weight * (sums.rewards.pull / total)
        stretch += weight * (sums.rewards.stretch / total)

        keep: float = 1.0 / (1.0 + sums.successes / RATE_MEMORY)
        usual.weights, usual.calls = keep * (usual.weights + weight), keep * usual.calls
        usual.rate = usual.weights / (usual.calls + 1.0)
        usual.drought /= 1.0 + weight
        usual.drought = usual.drought if usual.drought > 0.01 else 0.0
    return {"weight": weight, "pull": pull, "stretch": stretch}


@cython.cfunc
@cython.exceptval(check=False)
def add(sum: cython.pointer[Evidence], amount: float, z: float) -> cython.void:  # type: ignore[name-defined]  # noqa: F821
    sum.weight += amount
    sum.pull += amount * z
    sum.stretch += amount * (z * z - 1.0)
