import ioh
import numpy as np
import pytest

from opselect import Fixed, Selector, Uniform, pm_adapss, problems
from opselect.core.stream import Stream
from opselect.problems.bbob import BBOB
from opselect.problems.bbob.mutation import STRATEGIES, mutants


@pytest.mark.parametrize(
    ("name", "parent", "best", "others"),
    [
        ("rand/1", 0, 0, [-0.5, 0.5, 1]),
        ("rand/2", 0, 0, [-0.5, -0.5, 0.5, 0.5, 1]),
        ("rand-to-best/2", 0, 0.5, [-0.5, -0.5, 0.5, 0.5, 0.5]),
        ("current-to-rand/1", 0.5, 0, [-0.5, 0.5, 0.5]),
    ],
)
def test_strategies_weigh_distinct_members_as_published(name, parent, best, others):
    # With unit vectors for members, a mutant shows the weight of each.
    for seed in range(20):
        weights = mutants(np.eye(7), 6, 2, [STRATEGIES[name]] * 3, Stream(seed, "test"))
        weights[:, 6] -= best
        for member, row in enumerate(weights, 2):
            assert row[member] == parent
            assert sorted(w for w in np.delete(row, member) if w) == others


def test_a_trial_has_its_own_scale_and_crossover_rate_and_may_head_for_the_elite():
    stream = Stream(1, "test")
    (row,) = mutants(np.eye(7), 0, 2, [4], stream, [{"F": 0.25}], elite=[2])
    assert (row[2], sorted(w for w in np.delete(row, 2) if w)) == (1, [-0.25, 0.25])
    members = np.random.default_rng(1).random((400, 11))
    for rate in (0, 0.3):
        trials = mutants(members, 0, 0, [0] * 400, stream, [{"CR": rate}] * 400)
        assert (trials != members).sum(axis=1).mean() == pytest.approx(1 + 10 * rate, rel=0.05)


def test_parents_must_be_members():
    with pytest.raises(ValueError, match="parents among them"):
        mutants(np.eye(7), 0, 6, [0, 0], Stream(0, "test"))


@pytest.mark.parametrize("batch", [0, 1, 30])
def test_the_solution_reaches_the_target_and_every_trial_is_answered(batch):
    problem = BBOB(f=2, dimension=10, instance=3, batch=batch)
    selector = Selector(problem.operators, Uniform(), seed=1)
    result = problem.solve(selector, 1)
    function = ioh.get_problem(2, 3, 10)
    assert function(result.solution) - function.optimum.y == result.objective <= 1e-8
    assert sum(row["uses"] for row in selector.summary().rows()) == result.steps
    assert result.work == result.steps + 100
    assert selector.pending == 0


def test_batches_change_nothing_but_when_the_selector_learns():
    def run(batch, seed=1, **options):
        problem = BBOB(dimension=3, batch=batch, **options)
        selector = Selector(problem.fixed_operators, Fixed([0, 0, 1, 0]), seed=seed)
        return problem.solve(selector, seed, budget=problems.Budget(500))

    assert run(0).steps == 500
    assert run(0).solution == run(1).solution == run(7).solution != run(0, seed=2).solution
    assert run(0, replacement="batch") == run(0) != run(1, replacement="batch")


def test_pm_adapss_needs_about_the_published_evaluations_on_the_sphere():
    def evaluations(instance):
        problem, policy = BBOB(instance=instance), pm_adapss(p_min=0, alpha=0.6, initial=0)
        selector = Selector(problem.fixed_operators, policy, seed=instance)
        return problem.solve(selector, instance, measure="adapss").work

    assert np.mean([evaluations(i) for i in range(1, 6)]) == pytest.approx(39493, rel=0.05)


@pytest.mark.parametrize(
    "option", ["f=25", "dimension=1", "dimension=161", "population=5", "batch=-1", "replacement=x"]
)
def test_options_out_of_range_are_named(option):
    with pytest.raises(ValueError, match=f"{option.partition('=')[0]} must be"):
        problems.load(f"bbob:{option}")
