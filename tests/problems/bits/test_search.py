import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import sem

from opselect import Selector, Uniform, problems
from opselect.problems.bits import theory
from opselect.problems.bits.parent import Parent


def assert_mean_generations(text, expected, runs):
    problem = problems.load(text)
    results = [
        problem.solve(Selector(problem.operators, Uniform(), seed=seed), seed)
        for seed in range(runs)
    ]
    assert all(result.reached and result.solution == [1] * problem.size for result in results)
    generations = [result.work / problem.offspring for result in results]
    assert abs(np.mean(generations) - expected) < 3.5 * sem(generations) < 0.1 * expected


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("choice=generation,mutations=1/n", 8650.5),
        ("choice=generation,mutations=1", 11168.9),
        ("choice=generation", 9271.5),
    ],
)
def test_onemax_takes_the_exact_number_of_generations(options, expected):
    assert_mean_generations(f"onemax:selection=plus,{options}", expected, runs=20)


def test_onemax_with_a_choice_for_each_offspring():
    gains = theory.onemax_gains(500, [0, 1, 3, 5]).mean(axis=0, keepdims=True)
    expected = theory.optimal_schedule(theory.best_of(gains, 50))[1]
    assert_mean_generations("onemax:size=500,selection=plus", expected, runs=60)


def test_leadingones_takes_the_exact_number_of_generations():
    expected = 0.5 * (1 / theory.leadingones_chances(40, [0, 1, 3, 5]).mean(axis=0)).sum()
    assert_mean_generations("leadingones:size=40,offspring=1", expected, runs=150)


@given(st.integers(5, 30), st.booleans(), st.lists(st.integers(0, 5), max_size=30), st.integers())
def test_the_value_is_that_of_the_bits(size, leading, mutations, seed):
    parent = Parent(size, leading, seed)
    for flips in mutations:
        before, best = parent.copy(), parent.breed(flips, 3)
        parent.settle(True)
        bits = parent.copy()
        assert parent.value == best == ((bits + b"\0").index(0) if leading else sum(bits))
        assert not flips or sum(a != b for a, b in zip(before, bits, strict=True)) == flips


def test_comma_selection_loses_ground_but_reports_its_best():
    problem = problems.load("onemax:size=200,offspring=2,mutations=5")
    result = problem.solve(Selector(problem.operators, seed=0), 0)
    assert result.trace[-1].current < result.objective == sum(result.solution) < 200


def test_the_optimal_operator_goes_from_many_bits_to_one():
    onemax, leadingones = problems.load("onemax:selection=plus"), problems.load("leadingones")
    expected = ["5 bits", "3 bits", "1/N", "1 bit"]
    assert onemax.optimal_operators([7722, 7723, 8737, 10_000]) == expected
    assert leadingones.optimal_operators([0, 150, 499]) == ["5 bits", "3 bits", "1 bit"]
