"""The alns adapter beside the schemes that alns ships, on published routing instances.

Every scheme gets the same operators, annealing schedule and budget: first of iterations, then of
counted work, which stands for time. None is tuned: alns has no default parameters, so its schemes
get those in `RIVALS`.
"""

from functools import partial
from itertools import pairwise

import numpy as np
from alns import ALNS
from alns.accept import SimulatedAnnealing
from alns.select import AlphaUCB, RouletteWheel, SegmentedRouletteWheel
from alns.stop import MaxIterations

from benchmarks.searches.instances import published
from benchmarks.support import adapters
from benchmarks.support.results import Result
from opselect.adapters.alns import AdaptiveSelection
from opselect.problems import cvrp
from opselect.problems.cvrp.routes import Routes
from opselect.problems.cvrp.search import COLD, HOT, INSERTIONS, REMOVALS, STEP_WORK

NAMES = ["X-n101-k25", "X-n153-k22", "X-n200-k36", "X-n303-k21"]
ITERATIONS = 2500
WORK = 250_000  # look-ups for each customer
SCORES, SIZES = [5, 2, 1, 0.5], (len(REMOVALS), len(INSERTIONS))
RIVALS = {
    "RouletteWheel": partial(RouletteWheel, SCORES, 0.8, *SIZES),
    "SegmentedRouletteWheel": partial(SegmentedRouletteWheel, SCORES, 0.8, 500, *SIZES),
    "AlphaUCB": partial(AlphaUCB, SCORES, 0.05, *SIZES),
}


class Length:
    """A state for alns. The routes themselves are changed in place, and kept or undone."""

    def __init__(self, value):
        self.value = value

    def objective(self):
        return self.value


class WorkBudget:
    """A clock that counts work, and the annealing and the stop that go by it."""

    def __init__(self, routes, leg, limit):
        self.routes, self.leg, self.limit = routes, leg, limit
        self.overhead = -routes.work

    def clock(self):
        return self.routes.work + self.overhead

    def accept(self, rng, best, current, candidate):
        self.overhead += STEP_WORK + self.routes.size
        temperature = HOT * self.leg * (COLD / HOT) ** (self.clock() / self.limit)
        return candidate.value <= current.value + temperature * rng.exponential()

    def stop(self, rng, best, current):
        return self.clock() >= self.limit


def solve(scheme, seed, instance, by_work):
    """The gap to the best known length, in percent."""
    problem, best_known = instance
    routes = Routes(problem.metric, problem.data, problem.demands, problem.capacity, seed)
    latest = Length(routes.length)

    def destroy(removal):
        def operator(current, rng):
            routes.keep() if current is latest else routes.undo()
            removal(routes)

        return operator

    def repair(insertion):
        def operator(destroyed, rng):
            nonlocal latest
            insertion(routes)
            latest = Length(routes.length)
            return latest

        return operator

    alns = ALNS(np.random.default_rng(seed))
    for name, removal in REMOVALS.items():
        alns.add_destroy_operator(destroy(removal), name)
    for name, insertion in INSERTIONS.items():
        alns.add_repair_operator(repair(insertion), name)
    leg = np.mean([routes.between(*leg) for route in routes.lists() for leg in pairwise(route)])
    if by_work:
        budget = WorkBudget(routes, leg, WORK * problem.counts["customers"])
        accept, stop, scheme.clock = budget.accept, budget.stop, budget.clock
    else:
        accept = SimulatedAnnealing(HOT * leg, COLD * leg, (COLD / HOT) ** (1 / ITERATIONS))
        stop = MaxIterations(ITERATIONS)
    result = alns.iterate(latest, scheme, accept, stop)
    return 100 * (result.best_state.objective() / best_known - 1)


def adaptive(by_work, selector, seed, instance):
    return solve(AdaptiveSelection(selector, list(INSERTIONS)), seed, instance, by_work)


def rival(make, by_work, selector, seed, instance):
    return solve(make(), seed, instance, by_work)


add_options = adapters.add_options


def measure(options):
    names = ["P-n16-k8"] if options.quick else NAMES
    files = {path.stem: (path, best_known) for path, _, best_known in published("cvrp")}
    instances = {name: (cvrp.read(files[name][0]), files[name][1]) for name in names}
    budgets = {False: f"{ITERATIONS:,} iterations", True: f"{WORK:,} look-ups a customer"}
    tables = [
        adapters.compared(
            f"Gap to the best known length in percent, after {budget}",
            partial(adaptive, by_work),
            list(REMOVALS),
            {label: partial(rival, make, by_work) for label, make in RIVALS.items()},
            instances,
            options,
            costs_differ=by_work,
        )
        for by_work, budget in budgets.items()
    ]
    return Result(tables, adapters.SEEDS)
