"""The incremental objectives against plain recomputation from the solution alone."""

import itertools
import random

import numpy as np
import pytest

from benchmarks.searches.compiling import seed_operators
from benchmarks.searches.discrete import colouring, maxsat, packing, rostering, tours


def broken_clauses(s):
    literals = s["literals"][: s["clauses"]]
    return (s["value"][literals // 2] != literals % 2).all(axis=1).sum()


def unfilled(s):
    loads = np.bincount(s["bin_of"][: s["items"]], s["size"][: s["items"]])
    assert loads.max() <= s["capacity"]
    return pytest.approx(1 - np.mean((loads[loads > 0] / s["capacity"]) ** 2), abs=1e-12)


def violations(s):
    roster = s["roster"][: s["nurses"], 1 : s["days"] + 1]
    hard = soft = 0
    for day, shifts in enumerate(roster.T.tolist(), 1):
        for shift in (1, 2, 3):
            missing = s["demand"][day, shift] - shifts.count(shift)
            hard += max(missing, 0)
            soft += rostering.SURPLUS * max(-missing, 0)
    for nurse, shifts in enumerate(roster.tolist()):
        hard += sum(0 < today < yesterday for yesterday, today in itertools.pairwise(shifts))
        works = [shift > 0 for shift in shifts]
        runs = [(working, len(list(run))) for working, run in itertools.groupby(works)]
        overlong = sum(max(days - rostering.LONGEST_STRETCH, 0) for on, days in runs if on)
        soft += rostering.OVERLONG * overlong
        soft += rostering.SINGLE_DAY * sum(days == 1 for _, days in runs[1:-1])
        soft += rostering.HALF_WEEKEND * np.not_equal(works[5::7], works[6::7]).sum()
        soft += rostering.CONTRACT * abs(sum(works) - s["contract"][nurse])
        soft += sum(s["dislike"][nurse, day, shift] for day, shift in enumerate(shifts, 1))
    return hard, soft


def conflicts(s):
    colour = s["colour"]
    assert 0 <= colour.min() <= colour.max() < s["colours"]
    ends = sum(
        (colour[s["neighbours"][vertex, : s["degree"][vertex]]] == colour[vertex]).sum()
        for vertex in range(s["vertices"])
    )
    return ends / 2


def length(s):
    tour = s["tour"][: s["cities"]]
    assert sorted(tour) == list(range(s["cities"]))
    return s["distance"][tour, np.roll(tour, 1)].sum()


# The problem, a small instance, the field that holds the solution, and the plain objective.
PROBLEMS = {
    "Max-SAT": (maxsat.MAXSAT, (60, 300, 0), "value", broken_clauses),
    "satisfiable": (maxsat.MAXSAT, (60, 60, 0), "value", broken_clauses),
    "uniform sizes": (packing.PACKING, ("uniform", 60, 0), "bin_of", unfilled),
    "triplets": (packing.PACKING, ("triplets", 60, 0), "bin_of", unfilled),
    "rostering": (rostering.ROSTERING, (8, 2, 0), "roster", violations),
    "colouring": (colouring.COLOURING, (40, 10, 3, 0), "colour", conflicts),
    "colourable": (colouring.COLOURING, (30, 2, 4, 0), "colour", conflicts),
    "tour": (tours.TOURS, (12, 0), "tour", length),
}


@pytest.mark.parametrize("name", PROBLEMS)
def test_objective_is_exact_after_every_operator_and_undo(name):
    problem, arguments, field, recompute = PROBLEMS[name]
    operators = problem.operators + problem.perturbations
    generator, state = random.Random(0), problem.generate(*arguments).copy()
    seed_operators(0)
    have_changed = set()
    for _ in range(2):  # the second start is a restart, on a used state
        assert problem.start(state) == recompute(state[0])
        for operator in generator.choices(operators, k=300):
            solution = state[field].copy()
            objective, _ = operator(state)
            assert objective == recompute(state[0]), operator.__name__
            if not np.array_equal(state[field], solution):
                have_changed.add(operator)
            # An undo that left a count wrong would show in the next operator's objective.
            if generator.random() < 0.5:
                problem.undo(state)
                assert np.array_equal(state[field], solution), operator.__name__
    assert have_changed == set(operators)


def test_a_kempe_chain_makes_no_new_conflict():
    state = colouring.generate(40, 6, 4, 0).copy()
    seed_operators(0)
    values = [colouring.start(state), *(colouring.kempe_chain(state)[0] for _ in range(100))]
    assert values == sorted(values, reverse=True)
    assert values[-1] < values[0]
