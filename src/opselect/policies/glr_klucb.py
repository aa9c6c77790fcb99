"""GLR-klUCB: Besson, Kaufmann, Maillard and Seznec, "Efficient Change-Point Detection for Tackling
Piecewise-Stationary Bandits", 2022.

The counts n, the means m and the number of steps u run from the last restart. If j = u mod ⌈K/α⌉ is
below K, operator j is played. Otherwise the one with the largest q such that

    n_i kl(m_i, q) ≤ c (ln u + 3 ln ln u)        with c = 1 in the paper

The rule restarts if the played operator's rewards split into s with mean a and n − s with mean b,

    s kl(a, m) + (n − s) kl(b, m) ≥ ln(3 n^1.5 / δ)

Only 32 split points are kept, dense near the present, so a step's time and memory do not grow.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

import cython
import numpy as np
from cython.cimports.libc.math import INFINITY, exp, log, sqrt
from cython.cimports.opselect.core.table import Column
from cython.cimports.opselect.policies.base.bandit import BanditState

from opselect.core.policy import Policy
from opselect.core.state import State
from opselect.policies.base.bandit import as_bounds
from opselect.support.fields import Checked, checked, number, option

SPLITS = cython.declare(cython.Py_ssize_t, 32)
EDGE = cython.declare(cython.double, 1e-10)


@dataclass(frozen=True)
class GLRklUCB(Checked, Policy):
    """kl-UCB that starts afresh when a likelihood-ratio test finds a change, up or down.

    For a known horizon T with Υ changes the paper has δ = 1/sqrt(Υ T) and
    α = 0.1 sqrt(Υ ln T / T), and K Υ in place of Υ for local restarts.

    Args:
        alpha: α, the share of steps on which the operators take turns.
        delta: δ, the test's chance of a false alarm.
        restart: "global" forgets all operators, and "local" only the one that changed.
        stride: The test runs at, and splits after, every `stride`-th reward of an operator.
        exploration: c. The default is 1 with `bounds`, and 0.15 without.
        bounds: The least and the largest reward. By default rewards are normalised.
    """

    alpha: float = number(0.1, least=1e-9, most=1)
    delta: float = number(0.1, above=0, most=1)
    restart: Literal["global", "local"] = option("global", "local")
    stride: int = number(10, least=1, most=1e9, whole=True)
    exploration: float | None = number(None, least=0)
    bounds: tuple[float, float] | None = checked(None, as_bounds)

    def start(self) -> State:
        return GLRState(self)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def kl(x: float, y: float) -> float:
    """The divergence of two Bernoulli distributions."""
    x, y = min(max(x, EDGE), 1.0 - EDGE), min(max(y, EDGE), 1.0 - EDGE)
    return x * log(x / y) + (1.0 - x) * log((1.0 - x) / (1.0 - y))


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def kl_bound(mean: float, level: float) -> float:
    """The largest q with kl(mean, q) ≤ level, by Newton's method from two bounds above it."""
    mean = min(max(mean, EDGE), 1.0 - EDGE)
    entropy: float = -mean * log(mean) - (1.0 - mean) * log(1.0 - mean)
    q: float = min(
        mean + level + sqrt(level * (level + 2.0 * mean)),
        1.0 - exp(-min((level + entropy) / (1.0 - mean), 23.0)),
    )
    step: float = 1.0
    while q > mean and step > 1e-7 * q:
        step = max(kl(mean, q) - level, 0.0) * q * (1.0 - q) / (q - mean)
        q -= step
    return q


@cython.final
@cython.cclass
class GLRState(BanditState):
    columns = ("since", "splits", "sizes", "means")
    scalars = ("steps", "latest")
    since = cython.declare(Column, visibility="public")  # The step of the operator's own restart.
    splits = cython.declare(Column, visibility="public")  # How many are kept, and of each:
    sizes = cython.declare(Column, visibility="public")  # s
    means = cython.declare(Column, visibility="public")  # a
    steps = cython.declare(cython.double, visibility="public")
    latest = cython.declare(cython.double, visibility="public")  # The step of the last restart.
    period: cython.longlong
    stride: cython.longlong
    delta: float
    factor: float
    local: cython.bint

    @cython.cfunc
    def _configure(self) -> cython.void:
        BanditState._configure(self)
        policy = self.policy
        self.opening, self.local = self.scale_free, policy.restart == "local"
        # Both are divisors, and a subclass of the policy may have skipped its checks.
        self.period = max(math.ceil(self.size / policy.alpha), 1)
        self.stride = max(int(policy.stride), 1)
        self.delta = policy.delta
        default = 0.15 if self.scale_free else 1.0
        self.factor = default if policy.exploration is None else policy.exploration

    def widths(self) -> Mapping[str, int]:
        return {"sizes": SPLITS, "means": SPLITS}

    @cython.cfunc
    def _restore(self, saved: Any) -> cython.void:
        BanditState._restore(self, saved)
        if not np.isin(self.splits.array, np.arange(SPLITS + 1)).all():
            raise ValueError(f"an operator has not between 0 and {SPLITS} split points")

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _learn(self, row: cython.Py_ssize_t, reward: float) -> cython.void:
        BanditState._learn(self, row, reward)
        self.steps += 1.0
        if cython.cast(cython.longlong, self.count.data[row]) % self.stride:
            return
        if not self.changed(row):
            self.split(row)
        elif self.local:
            self.count.data[row] = self.mean.data[row] = self.splits.data[row] = 0.0
            self.since.data[row] = self.latest = self.steps
        else:
            self.start_again(self)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def changed(self, row: cython.Py_ssize_t) -> cython.bint:
        count, mean = self.count.data[row], self.mean.data[row]
        threshold: float = log(3.0 * count * sqrt(count) / self.delta)
        place: cython.Py_ssize_t
        for place in range(cython.cast(cython.Py_ssize_t, self.splits.data[row])):
            size: float = self.sizes.data[row * SPLITS + place]
            before: float = self.means.data[row * SPLITS + place]
            after: float = (count * mean - size * before) / (count - size)
            if size * kl(before, mean) + (count - size) * kl(after, mean) >= threshold:
                return True
        return False

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def split(self, row: cython.Py_ssize_t) -> cython.void:
        """Keep the present as a split point, in place of the one that leaves the least gap."""
        sizes: cython.p_double = self.sizes.data + row * SPLITS
        means: cython.p_double = self.means.data + row * SPLITS
        count: float = self.count.data[row]
        kept: cython.Py_ssize_t = cython.cast(cython.Py_ssize_t, self.splits.data[row])
        place: cython.Py_ssize_t
        if kept == SPLITS:
            kept -= 1
            dropped: cython.Py_ssize_t = 0
            least: float = INFINITY
            for place in range(kept):
                gap: float = sizes[place + 1] - (sizes[place - 1] if place else 0.0)
                if gap / (count - sizes[place]) < least:
                    dropped, least = place, gap / (count - sizes[place])
            for place in range(dropped, kept):
                sizes[place], means[place] = sizes[place + 1], means[place + 1]
        sizes[kept], means[kept] = count, self.mean.data[row]
        self.splits.data[row] = kept + 1

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _scores(self) -> cython.p_double:
        if self.lacks_signal(self.largest(self.mean.data)):
            return self.all_tied()
        now: float = self.steps
        for row in range(self.size):
            now += self.waiting[row]
        turn: cython.longlong = cython.cast(cython.longlong, now - self.latest) % self.period
        if 0 <= turn < self.size and (not self.allowed or self.allowed[turn]):
            for row in range(self.size):
                self.out[row] = row == turn
            return self.out
        top: float = 0.0
        steps: float = -1.0
        budget: float = 0.0
        for row in range(self.size):
            if now - self.since.data[row] != steps:
                steps = now - self.since.data[row]
                budget = log(max(steps, 1.0))
                budget = self.factor * (budget + 3.0 * log(max(budget, 1.0)))
            mean: float = self.mean.data[row]
            uses: float = self.count.data[row] + self.waiting[row]
            if self.allowed and not self.allowed[row]:
                self.out[row] = 0.0
            elif uses == 0.0:
                self.out[row] = INFINITY
            elif mean < top and uses * kl(mean, top) > budget * (1.0 + 1e-6):
                self.out[row] = mean  # Its bound is below another's, so it need not be found.
            else:
                self.out[row] = kl_bound(mean, budget / uses)
                top = max(top, self.out[row])
        return self.out
