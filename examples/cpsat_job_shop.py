"""Large neighbourhood search around OR-Tools' CP-SAT, on a job shop.

    pip install ortools && python examples/cpsat_job_shop.py

Each step frees some tasks, keeps the order of the others on their machines, and lets CP-SAT solve
the rest. The selector learns which kind of neighbourhood to free, and how large a share of the
tasks. Its cost is CP-SAT's deterministic time, so a run does not depend on the computer's speed.
"""

import numpy as np
from ortools.sat.python import cp_model

from opselect import Real, Selector, tunable

# In deterministic seconds: the search, the most for one step, and the building of a step's model.
BUDGET, STEP_LIMIT, OVERHEAD = 0.1, 0.002, 0.0003


class JobShop:
    """A random instance of Taillard's kind. Arrays have a row for each job, its tasks in order."""

    def __init__(self, jobs, machines, seed):
        generator = np.random.default_rng(seed)
        self.durations = generator.integers(1, 100, (jobs, machines))
        self.machines = generator.permuted(np.tile(np.arange(machines), (jobs, 1)), axis=1)

    def first_schedule(self):
        """The start of each task, if all first tasks go first, then all second ones, and so on."""
        starts = np.zeros_like(self.durations)
        job_free, machine_free = (np.zeros(count, int) for count in starts.shape)
        for step, job in np.ndindex(starts.T.shape):
            machine = self.machines[job, step]
            starts[job, step] = max(job_free[job], machine_free[machine])
            job_free[job] = machine_free[machine] = starts[job, step] + self.durations[job, step]
        return starts

    def makespan(self, starts):
        return int((starts + self.durations).max())

    def improve(self, starts, freed):
        """A schedule that is no longer, the time it took, and whether it is proved the best."""
        model, bound = cp_model.CpModel(), self.makespan(starts)
        makespan = model.new_int_var(0, bound, "")
        new = np.empty(starts.shape, object)
        for task in np.ndindex(starts.shape):
            new[task] = model.new_int_var(0, bound, "")
            model.add_hint(new[task], starts[task])
        model.add_hint(makespan, bound)
        ends = new + self.durations
        for job in range(len(new)):
            for end, start in zip(ends[job], [*new[job, 1:], makespan], strict=True):
                model.add(end <= start)
        for machine in range(starts.shape[1]):
            own = self.machines == machine
            tasks = zip(new[own], self.durations[own].tolist(), strict=True)
            model.add_no_overlap(model.new_fixed_size_interval_var(*task, "") for task in tasks)
            kept = own & ~freed
            order = starts[kept].argsort()
            for end, start in zip(ends[kept][order[:-1]], new[kept][order[1:]], strict=True):
                model.add(end <= start)
        model.minimize(makespan)
        solver = cp_model.CpSolver()
        solver.parameters.num_workers = 1
        solver.parameters.linearization_level = 0
        solver.parameters.max_deterministic_time = STEP_LIMIT
        status = solver.solve(model)
        if status in (cp_model.OPTIMAL, cp_model.FEASIBLE):
            starts = np.vectorize(solver.value)(new)
        return starts, solver.deterministic_time + OVERHEAD, status == cp_model.OPTIMAL


def lowest(keys, share):
    """A mask of the tasks with the lowest keys."""
    return keys <= np.quantile(keys, share)


def time_window(shop, starts, generator, share):
    return lowest(np.abs(starts - generator.choice(starts.ravel())), share)


def whole_jobs(shop, starts, generator, share):
    return lowest(np.broadcast_to(generator.random((len(starts), 1)), starts.shape), share)


def whole_machines(shop, starts, generator, share):
    return lowest(generator.random(starts.shape[1])[shop.machines], share)


def random_tasks(shop, starts, generator, share):
    return lowest(generator.random(starts.shape), share)


KINDS = (time_window, whole_jobs, whole_machines, random_tasks)
OPERATORS = [tunable(kind, share=Real(0.05, 1, log=True)) for kind in KINDS]


def search(selector, seed, shop, budget=BUDGET):
    generator, starts = np.random.default_rng(seed), shop.first_schedule()
    while budget > 0:
        choice = selector.select()
        child, cost, _ = shop.improve(starts, choice.operator(shop, starts, generator))
        selector.report(choice, shop.makespan(starts), shop.makespan(child), cost, accepted=True)
        starts, budget = child, budget - cost
    return shop.makespan(starts)


if __name__ == "__main__":
    shop, selector = JobShop(15, 10, seed=1), Selector(OPERATORS, seed=1)
    print("first makespan:", shop.makespan(shop.first_schedule()))
    print("last makespan:", search(selector, 1, shop))
    print(selector.summary())
