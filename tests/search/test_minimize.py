"""`minimize` and `maximize`, on problems whose best solution is known."""

import functools
import itertools
import math
import operator
import pickle
import random

import numpy as np
import pytest

from opselect import Fixed, Real, Selector, lab, maximize, minimize, tunable

PLACES = np.exp(2j * np.pi * np.arange(30) / 30)  # The shortest tour goes round the circle.
SHORTEST = 60 * math.sin(math.pi / 30)
START = np.random.default_rng(0).permutation(30)


def length(tour):
    return np.abs(PLACES[tour] - PLACES[np.roll(tour, 1)]).sum()


def reverse(tour, rng):
    i, j = sorted(rng.integers(31, size=2))
    return np.concatenate([tour[:i], tour[i:j][::-1], tour[j:]])


def shuffle(tour, rng):
    return rng.permutation(tour)


MOVES = [reverse, shuffle]


def count_down(x, rng):
    return x - 1


def share(found, name):
    costs = {
        row["name"]: row["cost"] for row in found.selector.summary().rows() if not row["selector"]
    }
    return costs[name] / sum(costs.values())


def test_it_finds_the_shortest_tour_and_leaves_the_start_as_it_was():
    found = minimize(length, start := START.copy(), MOVES, steps=8000, seed=1)
    assert found.objective == length(found.solution) == pytest.approx(SHORTEST)
    assert (found.steps, found.stopped_by, found.selector.pending) == (8000, "budget", 0)
    assert (start == START).all()


def test_chains_that_do_not_pay_cost_less_than_a_fifth_of_the_budget():
    def mean(**options):
        runs = (minimize(length, START, MOVES, seed=seed, **options) for seed in range(30))
        return np.mean([found.objective for found in runs])

    assert mean(steps=500) < mean(steps=400, chains=False)


def test_it_returns_the_best_of_all_that_it_evaluated_and_a_seed_fixes_that():
    seen = []
    found = maximize(
        lambda tour: seen.append(length(tour)) or seen[-1], START, MOVES, steps=900, seed=2
    )
    assert found.objective == pytest.approx(max(seen), rel=1e-14)
    assert len(seen) == 901
    again = maximize(length, START, Selector(MOVES), steps=900, seed=2)
    assert (again.solution == found.solution).all()
    assert [p.objective for p in found.history] == sorted(p.objective for p in again.history)


def test_a_chain_judges_a_kick_after_its_descent():
    """Each kick lands 1,000 higher, on a slope that leads to a valley that is 1 lower."""
    moves = {
        "kick": lambda state, rng: (state[0] + 1, 4),
        "slide": lambda state, rng: (state[0], max(state[1] - 1, 0)),
        "stay": lambda state, rng: state,
    }

    def height(state):
        return 250 * state[1] - state[0]

    assert minimize(height, (0, 0), moves, steps=100, seed=1, chains=False).objective == 0
    assert minimize(height, (0, 0), moves, steps=100, seed=1).objective < 0
    assert minimize(height, (0, 0), moves, steps=3000, seed=1).objective < -150


def test_it_learns_a_size_and_stops_at_the_target():
    step = tunable(lambda x, rng, size: x + rng.normal(0, size, 5), size=Real(1e-9, 1, log=True))
    found = minimize(np.linalg.norm, np.ones(5), [step], steps=1e6, target=1e-6, seed=1)
    assert (found.stopped_by, found.objective <= 1e-6) == ("target", True)
    assert found.steps < 3000


@pytest.mark.parametrize(
    ("search", "objective", "best"),
    [
        (minimize, lambda x: (max(-x, 0), x), 0),
        (maximize, lambda x: (-max(-x, 0), -x), 0),
        (minimize, lambda x: x if -3 <= x < 4 else -math.inf, -3),
        (maximize, lambda x: -x if -3 <= x < 4 else math.nan, -3),
        (maximize, lambda x: np.uint8(99 - abs(x)), 0),
        (minimize, lambda x: 10**20 + abs(x), 0),
    ],
)
def test_tuples_infeasible_solutions_and_whole_numbers(search, objective, best):
    assert search(objective, 9, [count_down], steps=60, seed=1).solution == best


def test_a_budget_in_seconds_ends_within_a_chain_too(monkeypatch):
    monkeypatch.setattr("opselect.search.loop.perf_counter", itertools.count().__next__)
    assert minimize(float, 0, [count_down, lambda x, rng: x - 2], seconds=500, seed=1).steps == 500


def test_the_callback_hears_each_new_best_and_may_stop_it():
    heard = []
    found = minimize(
        float,
        9,
        [count_down],
        steps=99,
        callback=lambda f: heard.append(f.solution) or f.solution == 5,
    )
    assert (heard, found.stopped_by) == ([9, 8, 7, 6, 5], "callback")
    assert "The best objective is 5. The callback stopped it after 4 steps" in found.summary()
    assert "count_down" in found.summary()


def test_the_history_is_bounded_and_keeps_both_ends():
    history = (found := minimize(float, 0, [count_down], steps=9000)).history
    assert len(history) <= 1000
    assert all(b.steps <= 1.015 * a.steps + 2 for a, b in itertools.pairwise(history))
    assert "  70  -70\n" in found.summary()
    assert (history[0].objective, history[-1].objective) == (0, -9000)


def failing(error):
    def move(x, rng):
        if x == 3:
            raise error
        return x - 1

    return [move]


def test_ctrl_c_returns_the_best_unless_a_study_would_take_it_for_a_whole_run():
    found = minimize(float, 9, failing(KeyboardInterrupt()), steps=99)
    assert (found.solution, found.stopped_by) == (3, "interrupt")
    with pytest.raises(KeyboardInterrupt) as caught:
        minimize(float, 9, Selector(failing(KeyboardInterrupt())), steps=99)
    assert caught.value.found.solution == 3


def test_an_exception_carries_the_best_also_out_of_a_process():
    with pytest.raises(ZeroDivisionError, match="attribute `found`") as caught:
        minimize(float, 9, failing(ZeroDivisionError()), steps=99)
    assert pickle.loads(pickle.dumps(caught.value)).found.solution == 3


def in_place(rows, rng):
    rows[0][0] += 1
    return rows


def shallow(rows, rng):
    return list(in_place(rows, rng))


@pytest.mark.parametrize("move", [in_place, shallow])
def test_an_operator_that_changes_its_argument_is_named(move):
    with pytest.raises(ValueError, match=rf"'{move.__name__}' seems to change its argument"):
        minimize(lambda rows: rows[0][0], [[0]], [move], steps=99)


def test_one_that_seldom_does_gives_no_wrong_result():
    calls = itertools.count()

    def seldom(rows, rng):
        rows[0][0] += next(calls) == 20
        return [[9]]

    with pytest.raises(ValueError, match="in place"):
        minimize(lambda rows: rows[0][0], [[0]], [seldom], steps=40)


def test_noise_is_not_taken_for_a_change_in_place():
    noise, moves = random.Random(1), [count_down, lambda x, rng: x]
    for _ in range(20):
        assert (
            minimize(lambda x: abs(x) - (noise.random() < 0.1), 9, moves, steps=200).objective <= 0
        )


class Cached:
    def __init__(self, items):
        self.items, self.cost = items, sum(items)

    @functools.cached_property
    def largest(self):
        return max(self.items)


def test_a_shallow_copy_behind_a_cached_objective_is_caught_but_filling_a_cache_is_not():
    def sharing(solution, rng):
        solution.items[0] -= 1
        return Cached(solution.items)

    def lazy(solution, rng):
        return Cached([solution.largest - 1])

    cost = operator.attrgetter("cost")
    with pytest.raises(ValueError, match="'sharing' seems to change"):
        minimize(cost, Cached([5]), [sharing], steps=9)
    assert minimize(cost, Cached([5]), [sharing], steps=9, check=False).steps == 9
    assert minimize(cost, Cached([5]), [lazy], steps=9).objective == -4


def test_a_solution_that_does_not_pickle_is_checked_by_its_objective():
    with pytest.raises(ValueError, match="'shallow' seems to change"):
        minimize(lambda rows: rows[0][0], [[0], lambda: 0], [shallow], steps=9)


def test_an_infinite_target_is_none_and_a_number_is_for_the_first_entry():
    assert minimize(abs, 7, [count_down], steps=9, target=-math.inf).steps == 9
    assert minimize(lambda x: (x, 5), 7, [count_down], steps=9, target=2).steps == 5


def test_an_operator_with_odds_of_0_or_that_was_removed_is_in_no_chain():
    moves = {"reverse": reverse, "again": reverse, "never": lambda tour, rng: 1 / 0}
    odds = {"reverse": 1, "again": 1, "never": 0}
    selector = minimize(length, START, moves, steps=300, prior=odds).selector
    selector.remove("never")
    assert minimize(length, START, selector, steps=300).steps == 300
    fixed = Selector(moves, Fixed(odds))
    assert not minimize(length, START, fixed, steps=300).selector.children


def test_a_results_selector_is_saved_and_used_again_with_new_random_numbers():
    first = minimize(length, START, MOVES, steps=300, seed=1)
    loaded = Selector.from_json(first.selector.to_json(), MOVES)
    assert list(loaded.probabilities()) == ["reverse", "shuffle"]
    assert len({minimize(length, START, loaded, steps=300).objective for _ in range(3)}) == 3


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"steps": None}, TypeError, "give seconds= or steps="),
        ({"seconds": math.nan}, ValueError, "seconds must be"),
        ({"steps": 2.5}, ValueError, "whole number"),
        ({"operators": [lambda x, rng: None]}, TypeError, "returned nothing"),
        ({"operators": ["swap"]}, TypeError, "'swap' is no function"),
        ({"objective": 3}, TypeError, "objective first"),
        ({"objective": lambda x: None}, TypeError, "the objective is None"),
        ({"target": math.nan}, ValueError, "give a finite objective"),
        ({"target": "low"}, TypeError, "the target is 'low'"),
        ({"operators": Selector([abs]), "prior": {"abs": 1}}, TypeError, "give the prior to that"),
        ({"operators": Selector([abs], goal="max")}, ValueError, "goal in one place"),
    ],
)
def test_bad_arguments_are_refused(arguments, error, message):
    with pytest.raises(error, match=message):
        minimize(
            **{"objective": float, "start": 0, "operators": [count_down], "steps": 9} | arguments
        )


def test_the_bar_is_drawn_and_erased_only_where_it_is_wanted(capsys, monkeypatch):
    monkeypatch.setattr("opselect.search.loop.perf_counter", itertools.count().__next__)
    minimize(float, 0, [count_down], steps=4, chains=False)
    assert capsys.readouterr().err == ""
    monkeypatch.setattr("sys.stderr.isatty", lambda: True)
    minimize(float, 0, [count_down], steps=4, chains=False)
    *lines, erased, _ = capsys.readouterr().err.split("\r")
    assert lines[2] == f"[{'#' * 15}{'.' * 15}]  50%  best -2"
    assert erased.isspace()


def test_odds_and_earlier_runs_are_priors():
    first = minimize(length, START, MOVES, steps=500, seed=1, prior={"reverse": 99, "shuffle": 1})
    assert share(first, "shuffle") < 0.03
    for prior in first.selector, first.selector.to_json():
        assert (
            share(minimize(length, START, MOVES, steps=500, seed=1, prior=prior), "shuffle") < 0.03
        )


def search(selector, seed):
    return minimize(length, START, selector, steps=150, seed=seed).objective


def test_it_runs_under_compare_and_fit():
    compared = lab.compare(search, MOVES, ["auto", "ap"], runs=12, workers=1)
    assert compared.scores["auto"].mean() < compared.scores["uniform"].mean()
    plan = lab.fit(search, MOVES, runs=70, workers=1).fitted
    assert plan["added"] == ["(chain)"]
    assert "heat" in plan
    plan |= {"odds": {"reverse": 0.9, "shuffle": 0.0, "(chain)": 0.1}, "lean": 0}
    heard = []
    minimize(
        length,
        START,
        [reverse, shuffle],
        steps=9,
        prior=plan | {"odds": (odds := plan["odds"] | {"reverse": 0.8, "shuffle": 0.1})},
        callback=lambda found: heard.append(found.selector.probabilities()),
    )
    assert heard[0] == pytest.approx(odds)
    other = {"reverse": reverse, "again": reverse}  # What the plan leaves out can go.
    assert minimize(length, START, other, steps=50, prior=plan).steps == 50


def test_the_summary_has_a_line_for_each_operator_with_all_its_calls():
    calls = {"step": 0, "leap": 0}

    def move(name, size):
        def operator(x, rng):
            calls[name] += 1
            return x + rng.normal(0, size)

        return operator

    moves = {"step": move("step", 0.1), "leap": move("leap", 10)}
    text = minimize(abs, 50.0, moves, steps=900, seed=1, check=False).summary()
    for name, count in calls.items():
        (line,) = [line.split() for line in text.splitlines() if line.startswith(f"{name} ")]
        assert int(line[1]) + int(line[3]) == count > int(line[1])
    assert "chains, " in text
    assert "removed" not in text
