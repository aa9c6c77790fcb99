"""Exact expectations for the (1 + λ) algorithm. A mutation is its number of flips, or 0 for 1/N.

On OneMax the number of ones is a Markov chain. If a generation at i ones gains g with probability
P(g), the expected number of generations left is

    T(i) = (1 + Σ_{g>0} P(g) T(i + g)) / Σ_{g>0} P(g),        T(N) = 0

and the optimal schedule takes at each i, from the top down, the mutation with the least T(i).
"""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
MOST_FLIPS = 20  # the mutation 1/N flips more with a probability below 1e-19


def onemax_gains(size: int, mutations: Sequence[int]) -> Array:
    """P[mutation, ones, g - 1], the probability that one child has g more ones than its parent."""
    ones = _binomials(np.arange(size))
    zeros = _binomials(size - np.arange(size))
    gains = np.zeros((len(mutations), size, MOST_FLIPS))
    for row, mutation in enumerate(mutations):
        for flips, weight in _flips(size, mutation):
            for lost in range((flips + 1) // 2):
                chance = ones[lost] * zeros[flips - lost] / float(math.comb(size, flips))
                gains[row, :, flips - 2 * lost - 1] += weight * chance
    return gains


def best_of(gains: Array, offspring: int) -> Array:
    """The same probabilities for the best of several independent children."""
    at_least = np.minimum(np.cumsum(gains[..., ::-1], axis=-1)[..., ::-1], 1.0)
    below: Array = (1 - at_least) ** offspring
    return np.diff(below, axis=-1, append=1.0)


def optimal_schedule(gains: Array) -> tuple[NDArray[np.intp], float]:
    """The best row of `gains` at each number of ones, and the generations from all zeros."""
    size = gains.shape[1]
    never = 1e100  # not infinity, which a probability of 0 would turn into NaN
    left = np.zeros(size + MOST_FLIPS)
    schedule = np.zeros(size, np.intp)
    success = np.maximum(gains.sum(axis=2), 1 / never)
    for ones in reversed(range(size)):
        times = (1 + gains[:, ones] @ left[ones + 1 : ones + 1 + MOST_FLIPS]) / success[:, ones]
        schedule[ones] = times.argmin()
        left[ones] = times[schedule[ones]]
    return schedule, float(left[0]) if left[0] < math.sqrt(never) else math.inf


def leadingones_chances(size: int, mutations: Sequence[int]) -> Array:
    """P[mutation, value], the probability that a child flips the first zero and no bit before it.

    The bits behind the first zero stay random, so the (1 + 1) algorithm visits each value with
    probability ½ and needs ½ Σ 1/P generations (Böttcher, Doerr and Neumann 2010).
    """
    behind = _binomials(size - 1 - np.arange(size))
    chances = np.zeros((len(mutations), size))
    for row, mutation in enumerate(mutations):
        for flips, weight in _flips(size, mutation):
            chances[row] += weight * behind[flips - 1] / float(math.comb(size, flips))
    return chances


def _flips(size: int, mutation: int) -> list[tuple[int, float]]:
    """Each positive number of flips with its probability."""
    if mutation:
        return [(mutation, 1.0)]
    return [
        (flips, math.comb(size, flips) / size**flips * (1 - 1 / size) ** (size - flips))
        for flips in range(1, min(size, MOST_FLIPS) + 1)
    ]


def _binomials(counts: NDArray[np.intp]) -> Array:
    """Row k holds C(count, k)."""
    k = np.arange(MOST_FLIPS)[:, None]
    factors = np.maximum(counts - k, 0) / (k + 1)
    return np.vstack([np.ones(len(counts)), np.cumprod(factors, axis=0)])
