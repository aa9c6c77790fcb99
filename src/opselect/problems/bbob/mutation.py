# cython: infer_types=True
"""The strategies of differential evolution, with binomial crossover.

For the parent x, the `best` member, and distinct random members a to e other than x:

    rand/1               a + F (b - c)
    rand/2               a + F (b - c) + F (d - e)
    rand-to-best/2       a + F (best - a) + F (b - c) + F (d - e)
    current-to-rand/1    x + F (a - x) + F (b - c)
    current-to-pbest/1   x + F (p - x) + F (b - c)      for a random p of the `elite`

The trial takes each coordinate from that mutant with probability CR, and one for certain. Gong,
Fialho and Cai 2010, "Adaptive Strategy Selection in Differential Evolution", have the first four,
with F = 0.5 and CR = 1. The last is from Zhang and Sanderson 2009, "JADE".
"""

from collections.abc import Mapping, Sequence

import cython
import numpy as np
from cython.cimports.opselect.core.stream import Stream
from numpy.typing import NDArray

STRATEGIES = {"rand/1": 0, "rand/2": 1, "rand-to-best/2": 2, "current-to-rand/1": 3}
WITH_ELITE = {"current-to-pbest/1": 4}


def mutants(
    population: NDArray[np.float64],
    best: cython.Py_ssize_t,
    first: cython.Py_ssize_t,
    strategies: Sequence[int],
    stream: Stream,
    params: Sequence[Mapping[str, float]] = (),
    elite: Sequence[int] = (),
) -> NDArray[np.float64]:
    """One trial for each of `strategies`, whose parents are the members from `first` on.

    `params` has each one's F and CR, where they are not the paper's.
    """
    population = np.ascontiguousarray(population, dtype=np.float64)
    if population.ndim != 2 or not population.size:
        raise ValueError(f"population needs a row for each member, not shape {population.shape}")
    size: cython.Py_ssize_t = population.shape[0]
    width: cython.Py_ssize_t = population.shape[1]
    count: cython.Py_ssize_t = len(strategies)
    if size < 6 or not 0 <= best < size or not 0 <= first <= size - count or stream is None:
        raise ValueError("mutation needs a stream and 6 members, with best and parents among them")
    result = np.empty((count, width))
    members: cython.p_double = _data(population)
    top: cython.p_double = members + best * width
    out: cython.p_double = _data(result)
    for index in range(count):
        own = params[index] if params else {}
        scale: cython.double = own.get("F", 0.5)
        rate: cython.double = own.get("CR", 1.0)
        strategy: cython.int = strategies[index]
        x: cython.p_double = members + (first + index) * width
        a: cython.p_double = _other(stream, members, size, width, x, x, x, x, x)
        b: cython.p_double = _other(stream, members, size, width, x, a, a, a, a)
        c: cython.p_double = _other(stream, members, size, width, x, a, b, b, b)
        d: cython.p_double = _other(stream, members, size, width, x, a, b, c, c)
        e: cython.p_double = _other(stream, members, size, width, x, a, b, c, d)
        if strategy == 4:
            leader: cython.Py_ssize_t = elite[stream.below(len(elite))] if len(elite) else best
            if not 0 <= leader < size:
                raise ValueError(f"elite must hold rows of the population, not {leader}")
            a = members + leader * width
        for i in range(width):
            if strategy == 0:
                out[i] = a[i] + scale * (b[i] - c[i])
            elif strategy == 1:
                out[i] = a[i] + scale * (b[i] - c[i] + d[i] - e[i])
            elif strategy == 2:
                out[i] = a[i] + scale * (top[i] - a[i] + b[i] - c[i] + d[i] - e[i])
            else:
                out[i] = x[i] + scale * (a[i] - x[i] + b[i] - c[i])
        if rate < 1.0:
            certain: cython.Py_ssize_t = stream.below(width)
            for i in range(width):
                out[i] = out[i] if stream.uniform() < rate or i == certain else x[i]
        out = out + width
    return result


@cython.cfunc
def _data(array: NDArray[np.float64]) -> cython.p_double:
    return cython.cast(cython.p_double, cython.cast(cython.size_t, array.ctypes.data))


@cython.cfunc
def _other(
    stream: Stream,
    members: cython.p_double,
    size: cython.Py_ssize_t,
    width: cython.Py_ssize_t,
    x: cython.p_double,
    a: cython.p_double,
    b: cython.p_double,
    c: cython.p_double,
    d: cython.p_double,
) -> cython.p_double:
    """A random member that is none of x to d."""
    while True:
        member: cython.p_double = members + stream.below(size) * width
        if member != x and member != a and member != b and member != c and member != d:
            return member
