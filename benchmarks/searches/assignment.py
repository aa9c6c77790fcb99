"""Generalised assignment, as a weighted sum: the cost, plus a penalty for each unit of overload.

A solution gives each job its agent. As in Chu and Beasley's type D, the agents that are cheap for a
job need more of their capacity for it, so the constraints bind.
"""

import functools
from dataclasses import dataclass

import numpy as np

from benchmarks.searches.compiling import EntryPoint, below, compiled, other_than

COST, NEED = range(2)


@dataclass(frozen=True)
class Assignment:
    jobs: int
    agents: int
    penalty: float
    seed: int
    kicks: bool = False

    @functools.cached_property
    def tables(self):
        """The cost and the need of each job with each agent, and the capacity of every agent."""
        generator = np.random.default_rng(self.seed)
        needs = generator.integers(1, 101, (self.jobs, self.agents))
        costs = 111 - needs + generator.integers(-30, 31, needs.shape)
        return np.stack([costs, needs]), int(0.8 * needs.mean() * self.jobs / self.agents)

    def start(self):
        return reassign(*self.tables, np.zeros(self.jobs, np.int64), 10 * self.jobs)

    def objective(self, agents):
        return weighted_sum(*self.tables, agents, self.penalty)

    @property
    def operators(self):
        moves = {
            "shift": functools.partial(reassign, *self.tables, count=1),
            "swap": swap,
            "cheapest": functools.partial(to_cheapest, *self.tables),
            "repair": functools.partial(repair, *self.tables),
        }
        kick = {"kick": functools.partial(reassign, *self.tables, count=6)}
        return moves | (kick if self.kicks else {})


@compiled
def loads_of(table, agents):
    loads = np.zeros(table.shape[2], np.int64)
    for job, agent in enumerate(agents):
        loads[agent] += table[NEED, job, agent]
    return loads


@EntryPoint
def weighted_sum(table, capacity, agents, penalty):
    total = penalty * np.maximum(loads_of(table, agents) - capacity, 0).sum()
    for job, agent in enumerate(agents):
        total += table[COST, job, agent]
    return total


@EntryPoint
def reassign(table, capacity, agents, count):
    child = agents.copy()
    for _ in range(count):
        job = below(len(agents))
        child[job] = other_than(child[job], table.shape[2])
    return child


@EntryPoint
def swap(agents):
    child, i, j = agents.copy(), below(len(agents)), below(len(agents))
    child[i], child[j] = agents[j], agents[i]
    return child


@EntryPoint
def to_cheapest(table, capacity, agents):
    child, job = agents.copy(), below(len(agents))
    child[job] = table[COST, job].argmin()
    return child


@EntryPoint
def repair(table, capacity, agents):
    """Give a job of the most overloaded agent to the one that needs least for it, at any cost."""
    child, loads = agents.copy(), loads_of(table, agents)
    if loads.max() > capacity:
        jobs = np.flatnonzero(agents == loads.argmax())
        job = jobs[below(len(jobs))]
        child[job] = table[NEED, job].argmin()
    return child
