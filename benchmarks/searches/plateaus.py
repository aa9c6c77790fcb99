"""Problems on which most steps tie, and the moves that only tie make room for those that gain."""

import functools
from dataclasses import dataclass

import numpy as np

from benchmarks.searches.compiling import EntryPoint, below, compiled, other_than

UNPLACED = -1


@dataclass(frozen=True)
class Timetable:
    """Exams that share a student need different periods. The objective counts those left out."""

    exams: int
    periods: int
    density: float
    seed: int

    @functools.cached_property
    def clashes(self):
        chances = np.random.default_rng(self.seed).random((self.exams, self.exams))
        upper = np.triu(chances < self.density, 1)
        return upper | upper.T

    def start(self):
        return np.full(self.exams, UNPLACED)

    def objective(self, periods):
        return count_unplaced(periods)

    @property
    def operators(self):
        moves = {"place": place, "move": move, "displace": displace, "drop": drop}
        return {
            name: functools.partial(operator, self.clashes, self.periods)
            for name, operator in moves.items()
        }


@EntryPoint
def count_unplaced(periods):
    return (periods == UNPLACED).sum()


@compiled
def put(clashes, count, periods, candidates, evicted):
    """Put one of the `candidates` in another period, where it clashes with just so many exams."""
    child, exams = periods.copy(), np.flatnonzero(candidates)
    if len(exams):
        exam, first = exams[below(len(exams))], below(count)
        rivals = np.flatnonzero(clashes[exam])
        for turn in range(count):
            period = (first + turn) % count
            in_the_way = rivals[periods[rivals] == period]
            if len(in_the_way) == evicted and period != periods[exam]:
                child[in_the_way], child[exam] = UNPLACED, period
                break
    return child


@EntryPoint
def place(clashes, count, periods):
    return put(clashes, count, periods, periods == UNPLACED, 0)


@EntryPoint
def move(clashes, count, periods):
    return put(clashes, count, periods, periods != UNPLACED, 0)


@EntryPoint
def displace(clashes, count, periods):
    return put(clashes, count, periods, periods == UNPLACED, 1)


@EntryPoint
def drop(clashes, count, periods):
    child = periods.copy()
    child[below(len(child))] = UNPLACED
    return child


@dataclass(frozen=True)
class Makespan:
    """Jobs on unrelated machines. Only the machine that ends last counts."""

    jobs: int
    machines: int
    seed: int

    @functools.cached_property
    def times(self):
        return np.random.default_rng(self.seed).integers(10, 100, (self.jobs, self.machines))

    def start(self):
        return reassign(self.times, np.zeros(self.jobs, np.int64), 10 * self.jobs)

    def objective(self, machines):
        return makespan(self.times, machines)

    @property
    def operators(self):
        return {
            "relieve": functools.partial(relieve, self.times),
            "shift": functools.partial(reassign, self.times, count=1),
            "shift three": functools.partial(reassign, self.times, count=3),
            "fastest": functools.partial(to_fastest, self.times),
        }


@compiled
def ends_of(times, machines):
    ends = np.zeros(times.shape[1], np.int64)
    for job, machine in enumerate(machines):
        ends[machine] += times[job, machine]
    return ends


@EntryPoint
def makespan(times, machines):
    return ends_of(times, machines).max()


@EntryPoint
def reassign(times, machines, count):
    child = machines.copy()
    for _ in range(count):
        job = below(len(child))
        child[job] = other_than(child[job], times.shape[1])
    return child


@EntryPoint
def relieve(times, machines):
    """Move a job from the machine that ends last to where it would end first."""
    child, ends = machines.copy(), ends_of(times, machines)
    jobs = np.flatnonzero(machines == ends.argmax())
    job = jobs[below(len(jobs))]
    child[job] = (ends + times[job]).argmin()
    return child


@EntryPoint
def to_fastest(times, machines):
    child, job = machines.copy(), below(len(machines))
    child[job] = times[job].argmin()
    return child
