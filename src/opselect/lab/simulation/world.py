# cython: nonecheck=True, infer_types=True
"""The compiled half of the simulator: it draws a scenario's rewards and keeps the score."""

from typing import Any

import cython
import numpy as np
from cython.cimports.cpython.exc import PyErr_CheckSignals
from cython.cimports.libc.math import INFINITY, ceil, exp, floor, log
from cython.cimports.libc.string import memmove
from cython.cimports.opselect.core.kernel import Kernel
from cython.cimports.opselect.core.state import Answer, State, plain_answer
from cython.cimports.opselect.core.stream import Stream
from cython.cimports.opselect.core.table import Column

from opselect.core.ledger import MAX_PENDING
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
        clock: The cost spent in this run, and `cost` what the policy is told of the last step's.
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
    delays: Column
    accidents: Column  # For each: time, operator, reward and cost (or -1), 1 if still to come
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
    budget: cython.double
    cheapest: cython.double
    tick: cython.double
    batch: cython.Py_ssize_t
    in_flight: cython.Py_ssize_t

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
        self.budget, self.cheapest, self.tick = scenario.budget, scenario.costs.min(), scenario.tick
        self.batch = min(scenario.batch, MAX_PENDING)
        self.in_flight = min(scenario.in_flight, MAX_PENDING)
        self.delays, self.accidents = Column(self.operators), Column((len(scenario.accidents), 5))
        self.delays.array[:] = scenario.delays
        for row, accident in zip(self.accidents.array, scenario.accidents, strict=True):
            row[:4] = [-1 if number is None else number for number in accident]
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
        if self.accidents.length:
            self.accidents.values[:, 4] = 1.0
        self.deal()

    def drive(self, kernel: Kernel, seed: int) -> None:
        """Play the run of `seed` on a kernel, as `TableScenario.play` does on a new selector."""
        if kernel.state.size != self.operators or len(kernel.names) != self.operators:
            raise ValueError(f"the kernel must have {self.operators} operators")
        kernel.rerun(seed)
        self.begin(seed)
        if self.batch > 1:
            self.drive_batches(kernel)
        elif self.in_flight > 1:
            self.drive_in_flight(kernel)
        else:
            self.drive_in_turn(kernel.state)

    @cython.cfunc
    @cython.nonecheck(False)
    def drive_in_turn(self, state: State) -> cython.void:
        """Each choice is answered before the next is made, so none needs a ticket.

        A simulated kernel has no parameters and no removed operator, so a row is an index.
        """
        while self.running:
            row = state.choose(cython.NULL)
            if state.failure is None:
                state.waiting[row] = 1.0
                reward: float = self.apply(row)
                answer = answer_of(reward, self.cost)
                state.take_outcome(row, cython.address(answer), state.chance)
                state.waiting[row] = 0.0
            if state.concludes and state.failure is None:
                state._conclude()
            if state.failure is not None:
                state.raise_failure()

    @cython.cfunc
    def drive_batches(self, kernel: Kernel) -> cython.void:
        table: Column = Column((self.batch, 2))  # For each choice: its reward and its cost.
        while self.running:
            room: float = ceil((self.budget - self.clock) / self.cheapest)
            count = cython.cast(cython.Py_ssize_t, max(1.0, min(room, self.batch)))
            applied: cython.Py_ssize_t = 0
            first: cython.longlong = kernel.ledger.next_id
            for _ in range(count):
                kernel.issue(cython.NULL, cython.NULL)
            for id in range(first, first + count):
                if self.running:
                    table.data[2 * applied] = self.apply(kernel.operator_of(id))
                    table.data[2 * applied + 1] = self.cost
                    applied += 1
                else:
                    kernel.discard(id)
            for place in range(applied):
                reward: float = table.data[2 * place]
                settle(kernel, first + place, reward, table.data[2 * place + 1])
            kernel.conclude()

    @cython.cfunc
    def drive_in_flight(self, kernel: Kernel) -> cython.void:
        table: Column = Column((self.in_flight, 4))  # For each worker: due time, id, reward, cost.
        busy: cython.Py_ssize_t = 0
        now: float = 0.0
        while self.running or busy:
            job: cython.p_double = table.data + 4 * busy
            if self.running and busy < self.in_flight:
                ticket = kernel.issue(cython.NULL, cython.NULL)[0]
                job[0], job[1] = now + self.delays.data[ticket.index], ticket.id
                job[2] = self.apply(ticket.index)
                job[3] = self.cost
                busy += 1
                continue
            busy -= 1
            job = table.data
            for worker in range(1, busy + 1):  # The one due first; in a tie, the older one.
                other: cython.p_double = table.data + 4 * worker
                job = (
                    other
                    if other[0] < job[0] or (other[0] == job[0] and other[1] < job[1])
                    else job
                )
            now = job[0]
            settle(kernel, cython.cast(cython.longlong, job[1]), job[2], job[3])
            kernel.conclude()
            memmove(job, table.data + 4 * busy, 4 * cython.sizeof(cython.double))

    @cython.ccall
    @cython.nonecheck(False)  # A world that was never set up is not running.
    @cython.exceptval(-1.0, check=False)
    def apply(self, index: cython.Py_ssize_t) -> float:
        """Apply an operator, and return the reward that the policy is to be told."""
        if not (self.running and 0 <= index < self.operators):
            raise ValueError(f"the run is over, or has no operator {index}")
        entry: cython.p_double = self.current.data + 4 * index
        reward: float = self.vary(entry[0])
        if self.chancy:
            reward *= self.luck.uniform() < entry[1]
        if not 0.0 <= reward < INFINITY:
            raise ValueError(f"the scenario gave the reward {reward}: it must be finite and ≥ 0")
        self.keep_score(entry, reward)
        self.cost = entry[2]
        if self.tick or self.accidents.length:
            reward = self.distort(index, reward)
        if not self.steps & 0xFFF:
            PyErr_CheckSignals()
        self.clock = self.clock + entry[2]
        if self.clock >= self.ends.data[self.period]:
            self.next_period()
        return reward

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.nonecheck(False)
    @cython.exceptval(check=False)
    def keep_score(self, entry: cython.p_double, reward: float) -> cython.void:
        weight: float = self.weights.data[self.period]
        self.steps += 1
        self.hits += entry[3] > 0.0
        self.total += reward * weight
        self.expected += entry[0] * entry[1] * weight
        point: cython.Py_ssize_t = 0
        if self.points > 1:
            point = cython.cast(cython.Py_ssize_t, self.clock * self.pace + 1e-9)
            point = max(0, min(point, self.points - 1))
        sums: cython.p_double = self.sums.data + 3 * point
        sums[0] += 1.0
        sums[1] += entry[3]
        sums[2] += reward * weight

    @cython.cfunc
    def distort(self, index: cython.Py_ssize_t, reward: float) -> float:
        """What a coarse clock and the accidents make of the step's `cost` and of its reward."""
        if self.tick:
            before: float = floor(self.clock / self.tick)
            self.cost = (floor((self.clock + self.cost) / self.tick) - before) * self.tick
        for place in range(0, self.accidents.length, 5):
            accident: cython.p_double = self.accidents.data + place
            if accident[4] and accident[1] == index and accident[0] <= self.clock:
                reward = reward if accident[2] < 0.0 else accident[2]
                self.cost = self.cost if accident[3] < 0.0 else accident[3]
                accident[4] = 0.0
        return reward

    @cython.cfunc
    def next_period(self) -> cython.void:
        """A costly step may pass over several."""
        while self.running and self.clock >= self.ends.data[self.period]:
            self.period += 1
            self.running = self.period < self.ends.length
            if self.running:
                self.deal()

    @cython.cfunc
    @cython.inline
    @cython.nonecheck(False)
    @cython.exceptval(-1.0, check=True)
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


@cython.cfunc
@cython.inline
@cython.exceptval(-2)
def settle(kernel: Kernel, id: cython.longlong, reward: float, cost: float) -> cython.Py_ssize_t:
    answer = answer_of(reward, cost)
    return kernel.settle(id, cython.address(answer))


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def answer_of(reward: float, cost: float) -> Answer:
    """A larger reward stands for a better fitness."""
    return plain_answer(reward, cost, -reward)
