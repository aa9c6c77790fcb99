import math
import random
import tracemalloc
from functools import partial

import numpy as np
import pytest

from opselect import Solutions, lab
from opselect.lab.findings.convergence import convergence
from opselect.lab.studies.curve import BestSoFar
from opselect.lab.studies.record import Run


def run_of(steps, goal="min"):
    best = BestSoFar()
    for objective, cost in steps:
        best.step(objective, cost, goal)
    return Run(0, 0, curve=best.curve())


def following(selector, seed, path):
    """Report `path(step)`, plus noise, for 400 steps."""
    shift = random.Random(f"{seed} {path(0)}").random()
    for step in range(400):
        objective = path(step) + shift
        selector.report(selector.select(), objective + 1, objective, accepted=True)
    return path(step) + shift


SPRINTER = partial(following, path=lambda step: max(100 - step, 50))
STAYER = partial(following, path=lambda step: 150 - step / 2)


@pytest.mark.parametrize("goal", ["min", "max"])
def test_median_and_band_are_those_of_the_whole_histories(goal):
    rng = np.random.default_rng(0)
    objectives, costs = rng.normal(size=(9, 3000)).cumsum(1), rng.uniform(0, 2, (9, 3000))
    objectives[:, 5::7] = math.nan
    runs = [run_of(zip(*own, strict=True), goal) for own in zip(objectives, costs, strict=True)]
    found = convergence({"a": runs})
    best, worst = (np.nanmin, math.inf) if goal == "min" else (np.nanmax, -math.inf)
    for place, cost in enumerate(found.costs):
        within = np.sort(best(np.where(costs.cumsum(1) <= cost, objectives, worst), axis=1))
        low, high = found.bands["a"]
        assert [low[place], found.medians["a"][place], high[place]] == list(within[[2, 4, 6]])


def test_memory_does_not_grow_with_the_run():
    tracemalloc.start()
    run_of((-step, 1.0) for step in range(100_000))
    most = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert most < 200_000  # keeping every improvement would take 10 MB


def test_of_a_tuple_the_entry_that_decides_is_shown():
    def found(last):
        slow = [((1, 5), 1), ((1, 3), 1), (last, 2)]
        return convergence({"a": [run_of([((0, 9), 1), ((0, 8), 3)])], "b": [run_of(slow)]})

    soft, hard = found((0, 7)), found((1, 2))
    assert (soft.part, soft.medians["b"][-2:].tolist()) == (1, [math.inf, 7])
    assert (hard.part, hard.medians["a"][-1], hard.medians["b"][-1]) == (0, 0, 1)


def test_a_curve_ends_with_its_contenders_longest_run():
    found = convergence({"short": [run_of([(1, 1)] * 4)], "long": [run_of([(2, 1)] * 16)]})
    assert found.costs[np.isfinite(found.medians["short"])].max() == 4


def test_the_report_opens_with_curves_and_says_where_they_cross(tmp_path, open_page):
    designs = {"stayer": lab.Contender(search=STAYER), "idle": lab.Contender(search=lambda *_: 99)}
    lab.compare(SPRINTER, 2, designs, runs=12, workers=1, out=tmp_path)
    result = lab.load(tmp_path)
    ((early, late, cost),) = result.convergence.crossings
    assert (early, late, cost) == ("uniform", "stayer", pytest.approx(200, rel=0.05))
    assert "stayer overtakes uniform at a cost of about 2" in result.verdict
    page = open_page(result.to_html(tmp_path / "page.html"))
    assert page.locator("h2").first.inner_text() == "Convergence"
    assert page.evaluate("document.images[0].naturalWidth")
    assert "no steps with this goal: idle" in page.locator("figcaption").first.inner_text()


def test_a_search_that_only_updates_has_no_curves():
    result = lab.compare(lab.Scenario("boolean", epoch=5), None, ["ap"], runs=2, workers=1)
    assert result.convergence is None
    assert result.page().sections[0].title == "Policies"


def test_curves_that_meet_by_chance_are_no_change_of_ranking():
    """One leads at first, and then the two are alike."""

    def runs(start):
        paths = rng.normal(size=(15, 8)) - 5 * np.arange(8)
        return [run_of(zip([start, *path], 2.0 ** np.arange(9), strict=True)) for path in paths]

    rng = np.random.default_rng(1)
    alarms = [bool(convergence({"a": runs(50), "b": runs(60)}).crossings) for _ in range(60)]
    assert np.mean(alarms) <= 0.05


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "steps",
    [[(math.nan, 1)], [(math.inf, 1)], [(3, 0)], [(3, 0), (0, 1)], [(1, 1), ((0, 1), 1e300)]],
)
def test_awkward_steps_get_a_page(steps):
    def search(selector, seed):
        for objective, cost in steps:
            selector.report(selector.select(), objective, objective, cost)
        return 1

    assert lab.compare(search, 2, ["ap"], runs=2, workers=1).page().to_html()


compare = partial(lab.compare, operators=2, policies=[], runs=9, workers=1)


def test_the_curve_of_maximised_solutions_ends_at_the_score():
    def search(selector, seed):
        for best in range(seed % 100, seed % 100 + 5):
            before, after = (Solutions(x, goal="max") for x in ([best, best], [0, best + 1]))
            selector.report_many(selector.select_many(2), before, after)
        return best + 1

    result = compare(search, goal="max")
    found = result.convergence
    assert (found.goal, found.medians["uniform"][-1]) == (
        "max",
        np.median(result.scores["uniform"]),
    )


def test_steps_with_another_goal_than_the_first_are_of_another_objective():
    best = BestSoFar()
    for objective, goal in [(5, "min"), (9, "max"), (4, "min")]:
        best.step(objective, 1, goal)
    assert best.curve() == {"goal": "min", "costs": [1, 3, 3], "best": [[5], [4], [4]]}


def penalised(selector, seed, with_curve=False):
    """The violation falls, but its weight rises faster."""
    violations = np.linspace(100, seed % 50 + 20, 50)
    for weight, violation in enumerate(violations, 1):
        selector.report(selector.select(), weight * violation, weight * violation)
    return {"score": violations[-1], "curve": violations if with_curve else None}


def test_under_a_rising_penalty_only_a_returned_curve_is_drawn():
    result = compare(penalised)
    assert result.convergence is None
    assert "No curves are drawn: the best objectives that were reported do not" in result.verdict
    result = compare(partial(penalised, with_curve=True))
    assert result.convergence.medians["uniform"][-1] == np.median(result.scores["uniform"])


@pytest.mark.parametrize("score", [float, math.log, lambda best: -2 * best])
def test_a_search_that_leaves_its_best_behind_keeps_a_curve_that_its_scores_follow(score):
    def annealing(selector, seed):
        for objective in [seed + 9, seed, *[seed + 5] * 20]:
            selector.report(selector.select(), objective, objective)
        return score(seed)

    seeds = compare(lambda _, seed: seed).scores["uniform"]
    assert compare(annealing).convergence.medians["uniform"][-1] == np.median(seeds)


@pytest.mark.parametrize(
    ("curve", "goal", "expected"),
    [
        ([9, 7, 8, 5], None, [9, 7, 5]),
        (np.array([1, 3, 2, 4]), "max", [1, 3, 4]),
        ([(1, 9), (1.5, 7), (4, 5)], "min", [9, 7, 5]),
        (np.array([(1, 9), (1.5, 7), (4, 5)]), "min", [9, 7, 5]),
        ({1: (0, 9), 1.5: (0, 7), 4: (0, 5)}, "min", [9, 7, 5]),
    ],
)
def test_code_without_a_selector_returns_its_curve(curve, goal, expected):
    result = compare(lambda *_: {"score": 1, "curve": curve}, goal=goal)
    found = result.convergence
    assert found.medians["uniform"][np.isin(found.costs, [1, 2, 4])].tolist() == expected
    assert result.figures == {"uniform": {}}


@pytest.mark.parametrize(
    "curve", [[(2, 9), (1, 7)], [9, "7"], [9, None], [9, (2, 3, 4)], [9, (math.inf, 1)]]
)
def test_a_bad_curve_is_named_by_its_entry(curve):
    with pytest.raises(lab.SearchError, match=r"entry 1 of the curve .* pairs \(cost so far"):
        compare(lambda *_: {"score": 1, "curve": curve})


def with_deltas(selector, seed, goal="min", with_curve=False):
    """Its gains are all alike and go on to the end, so no other check would doubt its curve."""
    value, history = 100 + seed % 7, []
    for step in range(30):
        delta = (-1 if step % 3 == 2 else 4) * (1 if goal == "min" else -1)
        selector.report(selector.select(), 0, delta, accepted=abs(delta) == 1, goal=goal)
        history.append(value := value + delta * (abs(delta) == 1))
    return {"score": value, "curve": history if with_curve else None}


@pytest.mark.parametrize("goal", ["min", "max"])
def test_of_deltas_only_a_returned_curve_is_drawn(goal, tmp_path):
    compare(partial(with_deltas, goal=goal), goal=goal, out=tmp_path)
    result = lab.load(tmp_path)
    assert result.convergence is None
    assert "No curves are drawn: the search seems to report changes from 0" in result.verdict
    result = compare(partial(with_deltas, goal=goal, with_curve=True), goal=goal)
    assert result.convergence.medians["uniform"][-1] == np.median(result.scores["uniform"])
    assert "No curves" not in result.verdict


@pytest.mark.parametrize(
    ("objectives", "score", "deltas"),
    [
        ([0, -2, 0, -1], 50, True),
        ([(0, 0), (0, -2), (0, 0)], 50, True),
        ([0, 0], 50, True),
        ([0, 0, -2, -3], 50, False),  # a descent from 0
        ([3, 0, -2, 0], 50, False),
        ([0, -2, 0, -1], -2, False),  # a population with some members at 0
        ([], 50, False),
    ],
)
def test_objectives_at_zero_are_told_from_deltas(objectives, score, deltas):
    best = BestSoFar()
    for objective in objectives:
        best.step(objective, 1, "min")
    assert best.are_deltas(score) == deltas


@pytest.mark.parametrize(("goal", "sign"), [("min", 1), ("max", -1)])
def test_no_infinity_is_ever_the_best_of_a_run_with_a_feasible_solution(goal, sign):
    steps = [(sign * objective, 1) for objective in (-math.inf, 7, -math.inf, 5)]
    best = run_of(steps, goal).curve["best"]
    assert best == [[sign * objective] for objective in (math.inf, 7, 5, 5)]
