# cython: infer_types=True
"""A permutation of jobs, and the moves of iterated greedy on it.

With p the processing times, the job in place i leaves machine k at

    head[i, k] = max(head[i-1, k], head[i, k-1]) + p[job i, k]

and tail is the same recursion from the other end. Both together price every place for one more
job in 3 · jobs · machines steps (Taillard 1990). A unit of `work` is one such step.
"""

import cython
import numpy as np
from cython.cimports.opselect.core.stream import Stream
from numpy.typing import NDArray


@cython.final
@cython.cclass
class Schedule:
    """A trial order that the moves change, and the current order that `undo` returns to."""

    makespan = cython.declare(cython.longlong, visibility="readonly")
    work = cython.declare(cython.longlong, visibility="readonly")
    kept_makespan: cython.longlong
    jobs: cython.Py_ssize_t
    machines: cython.Py_ssize_t
    placed: cython.Py_ssize_t
    times: cython.p_longlong
    heads: cython.p_longlong
    tails: cython.p_longlong
    trial: cython.p_longlong
    kept: cython.p_longlong
    waiting: cython.p_longlong
    arrays: list[NDArray[np.int64]]
    stream: Stream

    def __init__(self, times: NDArray[np.int64], seed: int | None) -> None:
        """`__cinit__` does the work: unlike this method, it can be neither skipped nor repeated."""

    def __cinit__(self, times: NDArray[np.int64], seed: int | None) -> None:
        """Start from the order of Nawaz, Enscore and Ham: insert the longest jobs first."""
        times = np.asarray(times, np.int64)
        if times.ndim != 2 or times.size == 0:
            raise ValueError("times needs a row for each job and a column for each machine")
        self.jobs, self.machines = times.shape
        self.stream = Stream(seed, "flow shop")
        self.arrays = []
        self.times = self.own(times)
        self.heads = self.own(np.zeros((self.jobs + 1, self.machines)))
        self.tails = self.own(np.zeros((self.jobs + 1, self.machines)))
        self.trial = self.own(np.zeros(self.jobs))
        self.kept = self.own(np.zeros(self.jobs))
        self.waiting = self.own(np.zeros(self.jobs))
        for job in np.argsort(-times.sum(axis=1), kind="stable"):
            self.insert_best(job)
        self.keep()

    @cython.cfunc
    def own(self, values: object) -> cython.p_longlong:
        array = np.array(values, dtype=np.int64, order="C")
        self.arrays.append(array)
        return cython.cast(cython.p_longlong, cython.cast(cython.size_t, array.ctypes.data))

    def order(self) -> list[int]:
        """The trial order, with jobs numbered from 0."""
        return [self.trial[place] for place in range(self.jobs)]

    def keep(self) -> None:
        """Make the trial order the current one."""
        for place in range(self.jobs):
            self.kept[place] = self.trial[place]
        self.kept_makespan = self.makespan

    def undo(self) -> None:
        """Return to the current order."""
        for place in range(self.jobs):
            self.trial[place] = self.kept[place]
        self.makespan = self.kept_makespan

    def rebuild(self, count: cython.Py_ssize_t, adjacent: cython.bint = False) -> None:
        """Take out `count` random jobs, or `adjacent` ones, and put each back where it is best."""
        count = max(0, min(count, self.jobs))
        start: cython.Py_ssize_t = self.stream.below(self.jobs - count + 1)
        for index in range(count):
            self.waiting[index] = self.take(start if adjacent else self.stream.below(self.placed))
        self.shuffle_waiting(count)
        for index in range(count):
            self.insert_best(self.waiting[index])

    def swap(self, count: cython.Py_ssize_t) -> None:
        """Exchange `count` random pairs of jobs."""
        for _ in range(count):
            one: cython.Py_ssize_t = self.stream.below(self.jobs)
            other: cython.Py_ssize_t = self.other_place(one)
            self.trial[one], self.trial[other] = self.trial[other], self.trial[one]
        self.fill_heads()

    def shift(self) -> None:
        """Move a random job to a random place."""
        place: cython.Py_ssize_t = self.stream.below(self.jobs)
        self.put(self.take(place), self.other_place(place))
        self.fill_heads()

    def descend(self) -> None:
        """Move each job to its best place, in random order, until a whole pass gains nothing."""
        before: cython.longlong = self.makespan + 1
        while self.makespan < before:
            before = self.makespan
            for index in range(self.jobs):
                self.waiting[index] = index
            self.shuffle_waiting(self.jobs)
            for index in range(self.jobs):
                place: cython.Py_ssize_t = 0
                while self.trial[place] != self.waiting[index]:
                    place += 1
                self.insert_best(self.take(place))

    @cython.cfunc
    def other_place(self, place: cython.Py_ssize_t) -> cython.Py_ssize_t:
        return (place + 1 + self.stream.below(self.jobs - 1)) % self.jobs

    @cython.cfunc
    def shuffle_waiting(self, count: cython.Py_ssize_t) -> cython.void:
        for index in range(1, count):
            other: cython.Py_ssize_t = self.stream.below(index + 1)
            self.waiting[index], self.waiting[other] = self.waiting[other], self.waiting[index]

    @cython.cfunc
    def take(self, place: cython.Py_ssize_t) -> cython.longlong:
        job: cython.longlong = self.trial[place]
        self.placed -= 1
        for index in range(place, self.placed):
            self.trial[index] = self.trial[index + 1]
        return job

    @cython.cfunc
    def put(self, job: cython.longlong, place: cython.Py_ssize_t) -> cython.void:
        for index in range(self.placed, place, -1):
            self.trial[index] = self.trial[index - 1]
        self.trial[place] = job
        self.placed += 1

    @cython.cfunc
    def fill_heads(self) -> cython.void:
        """Row i of `heads` holds when each machine is free after the first i jobs."""
        machines: cython.Py_ssize_t = self.machines
        time: cython.longlong = 0
        for place in range(self.placed):
            needs: cython.p_longlong = self.times + self.trial[place] * machines
            free: cython.p_longlong = self.heads + place * machines
            time = 0
            for machine in range(machines):
                time = max(time, free[machine]) + needs[machine]
                free[machines + machine] = time
        self.makespan = time
        self.work += self.placed * machines

    @cython.cfunc
    def fill_tails(self) -> cython.void:
        """Row i of `tails` holds the time from each machine's start on the last i jobs."""
        machines: cython.Py_ssize_t = self.machines
        for count in range(self.placed):
            needs: cython.p_longlong = self.times + self.trial[self.placed - 1 - count] * machines
            rest: cython.p_longlong = self.tails + count * machines
            time: cython.longlong = 0
            for machine in range(machines - 1, -1, -1):
                time = max(time, rest[machine]) + needs[machine]
                rest[machines + machine] = time
        self.work += self.placed * machines

    @cython.cfunc
    def insert_best(self, job: cython.longlong) -> cython.void:
        self.fill_heads()
        self.fill_tails()
        machines: cython.Py_ssize_t = self.machines
        needs: cython.p_longlong = self.times + job * machines
        best: cython.longlong = -1
        best_place: cython.Py_ssize_t = 0
        for place in range(self.placed + 1):
            free: cython.p_longlong = self.heads + place * machines
            rest: cython.p_longlong = self.tails + (self.placed - place) * machines
            time: cython.longlong = 0
            makespan: cython.longlong = 0
            for machine in range(machines):
                time = max(time, free[machine]) + needs[machine]
                makespan = max(makespan, time + rest[machine])
            if best < 0 or makespan < best:
                best, best_place = makespan, place
        self.put(job, best_place)
        self.makespan = best
        self.work += self.placed * machines
