# cython: nonecheck=True
"""The compiled half of the simulator: it draws a scenario's rewards and keeps the score."""

from typing import Any

import cython
import numpy as np
from cython.cimports.cpython.exc import PyErr_CheckSignals
from cython.cimports.libc.math import INFINITY, exp, log
from cython.cimports.opselect.core.kernel import Kernel
from cython.cimports.opselect.core.stream import Stream
from cython.cimports.opselect.core.table import Column

from opselect.core.stream import derive_key

NOISES = ("none", "uniform", "exponential", "lognormal")
UNIFORM = cython.declare(cython.int, 1)
EXPONENTIAL = cython.declare(cython.int, 2)
LOGNORMAL = cython.declare(cython.int, 3)
MODEL = cython.declare(cython.int, 4)


@cython.final
@cython.cclass
class World:
    """Plays the runs of one scenario, one after another.

    Every step takes the same random numbers whichever operator is applied, so two policies that
    are given one seed meet the same luck.

    Attributes:
        running: Whether some of the run's budget is left.
        clock: The cost spent in this run, and `cost` that of the last step.
        steps: The steps in this run, and `hits` those that applied a best operator.
        total: The sum of this run's rewards, and `expected` that of their expectations.
        curves: Over all runs, for each of `points` equal spans of time: steps, hits and reward.
    """

    running = cython.declare(cython.bint, visibility="readonly")
    clock = cython.declare(cython.double, visibility="readonly")
    cost = cython.declare(cython.double, visibility="readonly")
    steps = cython.declare(cython.longlong, visibility="readonly")
    hits = cython.declare(cython.longlong, visibility="readonly")
    total = cython.declare(cython.double, visibility="readonly")
    expected = cython.declare(cython.double, visibility="readonly")

    tables: Column  # periods × columns × (size, rate, cost)
    ends: Column
    weights: Column
    current: Column  # operators × (size, rate, cost, whether it is a best one), in this period
    sums: Column
    luck: Stream
    dealer: Stream
    model: Any
    generator: Any
    operators: cython.Py_ssize_t
    period: cython.Py_ssize_t
    points: cython.Py_ssize_t
    noise: cython.int
    chancy: cython.bint
    shuffle: cython.bint
    spread: cython.double
    pace: cython.double

    def __init__(self, scenario: Any, points: cython.Py_ssize_t = 1) -> None:
        if self.operators:
            raise RuntimeError("a world is set up once: make a new one")
        periods, self.operators = scenario.sizes.shape
        if min(periods, self.operators, points) < 1:
            raise ValueError("a world needs a period, an operator and a point on its curves")
        self.tables = Column((periods, self.operators, 3))
        self.tables.array[:] = np.stack([scenario.sizes, scenario.rates, scenario.costs], axis=-1)
        self.ends, self.weights = Column(periods), Column(periods)
        self.ends.array[:] = np.cumsum(scenario.lengths)
        self.weights.array[:] = 1 / scenario.level
        self.current, self.sums = Column((self.operators, 4)), Column((points, 3))
        self.points, self.pace = points, points / scenario.budget
        self.model, self.spread, self.shuffle = scenario.noise, scenario.spread, scenario.shuffle
        self.noise = MODEL if callable(self.model) else NOISES.index(self.model)
        self.chancy = scenario.rates.min() < 1
        self.luck, self.dealer = Stream(0, "rewards"), Stream(0, "deals")

    @property
    def curves(self) -> Any:
        return self.sums.array.T

    def begin(self, seed: int) -> None:
        """Start the run that `seed` determines."""
        self.luck.restart(derive_key(seed, "rewards"))
        self.dealer.restart(self.luck.bits())
        if self.noise == MODEL:
            self.generator = np.random.default_rng(self.luck.bits())
        self.clock = self.total = self.expected = 0.0
        self.steps = self.hits = self.period = 0
        self.running = True
        self.deal()

    def drive(self, kernel: Kernel, seed: int) -> None:
        """Play the run of `seed` on a kernel, as a new selector with that seed would."""
        if kernel.state.size != self.operators or len(kernel.names) != self.operators:
            raise ValueError(f"the kernel must have {self.operators} operators")
        kernel.rerun(seed)
        self.begin(seed)
        while self.running:
            ticket = kernel.issue(cython.NULL)[0]
            reward: float = self.apply(ticket.index)
            kernel.settle(ticket.id, reward, self.cost, -reward)
            kernel.conclude()
            if not self.steps & 0xFFFF:
                PyErr_CheckSignals()

    @cython.ccall
    def apply(self, index: cython.Py_ssize_t) -> float:
        """Apply an operator and return its reward."""
        if not (self.running and 0 <= index < self.operators):
            raise ValueError(f"the run is over, or has no operator {index}")
        entry: cython.p_double = self.current.data + 4 * index
        reward: float = self.vary(entry[0])
        if self.chancy:
            reward *= self.luck.uniform() < entry[1]
        if not 0.0 <= reward < INFINITY:
            raise ValueError(f"the scenario gave the reward {reward}: it must be finite and ≥ 0")

        weight: float = self.weights.data[self.period]
        self.steps += 1
        self.hits += entry[3] > 0.0
        self.total += reward * weight
        self.expected += entry[0] * entry[1] * weight
        point: cython.Py_ssize_t = cython.cast(cython.Py_ssize_t, self.clock * self.pace + 1e-9)
        sums: cython.p_double = self.sums.data + 3 * max(0, min(point, self.points - 1))
        sums[0] += 1.0
        sums[1] += entry[3]
        sums[2] += reward * weight

        self.cost = entry[2]
        self.clock += self.cost
        while self.running and self.clock >= self.ends.data[self.period]:
            self.period += 1
            self.running = self.period < self.ends.length
            if self.running:
                self.deal()
        return reward

    @cython.cfunc
    @cython.inline
    def vary(self, size: float) -> float:
        if self.noise == UNIFORM:
            return size + self.spread * (2.0 * self.luck.uniform() - 1.0)
        if self.noise == EXPONENTIAL:
            return -size * log(1.0 - self.luck.uniform())
        if self.noise == LOGNORMAL:
            return size * exp(self.spread * (self.luck.normal() - 0.5 * self.spread))
        if self.noise == MODEL:
            return self.ask(size)
        return size

    @cython.cfunc
    def ask(self, size: float) -> float:
        answer = self.model(size, self.generator)
        try:
            reward: float = answer
        except TypeError:
            raise TypeError(f"the reward model must return a number, not {answer!r}") from None
        return reward

    @cython.cfunc
    def deal(self) -> cython.void:
        """Give each operator its column of this period, and mark the best for their cost."""
        given: cython.p_double = self.tables.data + 3 * self.operators * self.period
        current: cython.p_double = self.current.data
        index: cython.Py_ssize_t
        part: cython.Py_ssize_t
        best: float = 0.0
        for index in range(self.operators):
            # Fisher and Yates' shuffle, done while copying.
            place: cython.Py_ssize_t = self.dealer.below(index + 1) if self.shuffle else index
            for part in range(3):
                current[4 * index + part] = current[4 * place + part]
                current[4 * place + part] = given[3 * index + part]
            best = max(best, worth(given + 3 * index))
        for index in range(self.operators):
            current[4 * index + 3] = worth(current + 4 * index) >= best * (1.0 - 1e-12)


@cython.cfunc
def worth(entry: cython.p_double) -> float:
    return entry[0] * entry[1] / entry[2]
