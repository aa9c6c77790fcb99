from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from opselect import Selector, Uniform
from opselect.problems import Budget
from opselect.problems.flowshop import FlowShop, read
from opselect.problems.flowshop.schedule import Schedule
from opselect.problems.flowshop.search import PERTURBATIONS

matrices = arrays(
    np.int64, st.tuples(st.integers(1, 10), st.integers(1, 4)), elements=st.integers(0, 99)
)


def makespan(times, order):
    free = [0] * times.shape[1]
    for job in order:
        done = 0
        for machine, time in enumerate(times[job].tolist()):
            done = free[machine] = max(done, free[machine]) + time
    return free[-1]


def insertions(order, job):
    return [[*order[:place], job, *order[place:]] for place in range(len(order) + 1)]


def solve(problem, seed, work, policy=None):
    selector = Selector(problem.operators, policy, seed=seed)
    return selector, problem.solve(selector, seed, budget=Budget(work, "work"))


@given(matrices)
def test_the_first_order_is_that_of_nawaz_enscore_and_ham(times):
    order = []
    for job in sorted(range(len(times)), key=lambda job: -times[job].sum()):
        order = min(insertions(order, job), key=lambda order: makespan(times, order))
    assert Schedule(times, 0).order() == order


@given(matrices, st.integers(0, 99))
def test_every_perturbation_keeps_a_permutation_and_its_makespan(times, seed):
    schedule = Schedule(times, seed)
    first = schedule.order()
    for perturbation in PERTURBATIONS.values():
        perturbation(schedule)
        assert sorted(schedule.order()) == list(range(len(times)))
        assert schedule.makespan == makespan(times, schedule.order())
        schedule.undo()
        assert (schedule.order(), schedule.makespan) == (first, makespan(times, first))


def test_a_small_instance_ends_at_the_optimum_of_all_orders():
    times = np.random.default_rng(3).integers(1, 100, (7, 6))
    problem = FlowShop(times)
    result = solve(problem, 1, 2e6)[1]
    assert result.objective == min(makespan(times, order) for order in permutations(range(7)))
    written = [int(job) - 1 for job in problem.solution_text(result).split()]
    assert sorted(written) == list(range(7))
    assert makespan(times, written) == result.objective


def test_costs_differ_a_hundredfold_and_one_seed_gives_one_run():
    problem = FlowShop(np.random.default_rng(1).integers(1, 100, (50, 20)))
    selector, result = solve(problem, 1, 5e7, Uniform())
    costs = [row["cost"] / row["uses"] for row in selector.summary().rows()]
    assert max(costs) > 100 * min(costs)
    assert solve(problem, 1, 5e7, Uniform())[1] == result
    assert solve(problem, 2, 5e7, Uniform())[1] != result


@pytest.mark.parametrize("policy", [None, Uniform()])
@pytest.mark.parametrize(("name", "best"), [("tai20_20_0", 2297), ("tai50_20_2", 3640)])
def test_a_short_run_ends_within_three_percent(instances, name, best, policy):
    problem = read(instances / "flowshop" / f"{name}.fsp")
    result = solve(problem, 1, 4e8, policy)[1]
    order = [job - 1 for job in result.solution]
    assert best <= makespan(problem.times, order) == result.objective <= 1.03 * best
