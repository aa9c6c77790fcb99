import math
import signal

import pytest

from opselect import Selector, problems
from opselect.problems import MEASURES, Budget, Run

ONEMAX = problems.load("onemax:size=2000,selection=plus,choice=generation")


def solve(problem=ONEMAX, seed=0, **options):
    selector = Selector(problem.operators, seed=seed, record=True)
    return problem.solve(selector, seed, **options), selector.history


def test_one_seed_gives_one_result():
    assert solve(seed=1)[0] == solve(seed=1)[0] != solve(seed=2)[0]


@pytest.mark.parametrize("steps", [0, 1, 123])
@pytest.mark.parametrize("choice", ["offspring", "generation"])
def test_steps_are_operator_applications(steps, choice):
    result, history = solve(problems.load(f"onemax:choice={choice}"), budget=Budget(steps))
    assert result.steps == len(history["reward"]) == result.trace[-1].steps == steps


def test_cost_is_what_the_budget_runs_out_of():
    assert set(solve(budget=Budget(10))[1]["cost"]) == {1}
    assert set(solve(budget=Budget(10), cost="work")[1]["cost"]) == {50}
    result, history = solve(budget=Budget(520, "work"))
    assert (result.steps, result.work, set(history["cost"])) == (11, 550, {50})
    endless = problems.load("onemax:mutations=2,size=99999,choice=generation")
    result, history = solve(endless, budget=Budget(0.05, "seconds"))
    assert 0 < history["cost"].sum() < result.seconds >= 0.05


@pytest.mark.parametrize(
    ("measure", "better", "worse"),
    [("improvement", 20, 0), ("relative", 0.2, 0), ("adapss", 20 * 40 / 80, 0), ("alns", 9, 13)],
)
def test_measures_worked_by_hand(measure, better, worse):
    run = Run(0, "min", Budget(10), MEASURES[measure], "steps")
    run.keep(40, None)
    selector = Selector(1, record=True)
    for before, after, accepted in [
        (100, 80, True),
        (80, 90, True),
        (80, 90, False),
        (80, 80, True),
    ]:
        run.step([(selector, selector.select())], before, after, 1, accepted)
    run.generation(selector, selector.select_many(2), [100, 80], [80, 90])
    assert selector.history["reward"] == pytest.approx([better, worse, 0, 0, better, 0])


def test_the_trace_is_bounded_and_even():
    result, _ = solve(problems.load("leadingones:size=2000"), budget=Budget(9001))
    steps = [point.steps for point in result.trace]
    assert steps == [*range(0, 9001, 16), 9001]
    assert result.trace[-1].best == result.objective


def test_ctrl_c_ends_only_an_interruptible_search_with_a_whole_result():
    def press(run):
        if run.steps == 20:
            signal.raise_signal(signal.SIGINT)

    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        result, _ = solve(progress=press, interruptible=True)
        with pytest.raises(KeyboardInterrupt):
            solve(progress=press)
    finally:
        signal.signal(signal.SIGINT, previous)
    assert (result.interrupted, result.steps, sum(result.solution)) == (True, 20, result.objective)


def test_a_run_that_falls_short_scores_behind_one_that_arrives():
    arrived, _ = solve()
    short, _ = solve(budget=Budget(10))
    assert (ONEMAX.score_goal, ONEMAX.score(arrived)) == ("min", arrived.work)
    assert ONEMAX.score(short) == 500 + 2000 - short.objective


@pytest.mark.parametrize("amount", [-1, math.nan, math.inf])
def test_a_budget_must_end(amount):
    with pytest.raises(ValueError, match="finite"):
        Budget(amount, "seconds")
