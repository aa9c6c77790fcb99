import copy
import itertools
import pickle

import numpy as np
import pytest
from alns import ALNS
from alns.accept import AlwaysAccept, HillClimbing
from alns.Outcome import Outcome
from alns.stop import MaxIterations, MaxRuntime, NoImprovement

from opselect import Selector, Uniform, lab
from opselect.adapters.alns import AdaptiveAcceptance, AdaptiveSelection, outcome_score


class Level:
    def __init__(self, value):
        self.value = value

    def objective(self):
        return self.value


def shift(amount):
    return lambda state, rng: Level(state.value + amount * rng.random())


def solver(seed=0):
    alns = ALNS(np.random.default_rng(seed))
    for name, amount in {"down": -1, "same": 0, "up": 1}.items():
        alns.add_destroy_operator(shift(amount), name)
    for name, amount in {"keep": 0, "spoil": 3}.items():
        alns.add_repair_operator(shift(amount), name)
    return alns


def run(alns, select, steps=200, accept=None):
    return alns.iterate(Level(0.0), select, accept or HillClimbing(), MaxIterations(steps))


def test_learns_both_decisions_under_their_names(total):
    alns = solver()
    select = AdaptiveSelection(alns.destroy_operators, alns.repair_operators)
    result = run(alns, select, 2000)
    assert total(select, "uses", name="down") > 1200
    assert total(select, "uses", "repair", "keep") > 1333
    assert total(select, "uses", name="up") == sum(result.statistics.destroy_operator_counts["up"])


def test_every_policy_runs_and_leaves_nothing_pending(policy, total):
    select = AdaptiveSelection(3, 2, policy)
    run(solver(), select, 40)
    assert total(select, "uses") == total(select, "uses", "repair") == 40
    assert total(select, "pending") == total(select, "pending", "repair") == 0


def test_keeps_to_the_coupling():
    coupling = [[0, 1], [1, 1], [1, 0]]
    selector = Selector(3, Uniform(), seed=1, record=True)
    run(solver(), AdaptiveSelection(selector, 2, op_coupling=coupling))
    columns = [each.history["index"] for each in (selector, selector.children["repair"])]
    assert set(zip(*columns, strict=True)) == {(0, 1), (1, 0), (1, 1), (2, 0)}


@pytest.mark.parametrize(("removed", "pairs"), [("0", {(0, 1), (1, 1)}), ("1", {(1, 0), (2, 0)})])
def test_a_destroy_operator_rests_once_its_repairs_are_removed(removed, pairs):
    select = AdaptiveSelection(3, 2, Uniform(), op_coupling=[[0, 1], [1, 1], [1, 0]])
    select.selector.children["repair"].remove(removed)
    rng = np.random.default_rng(0)
    assert {select(rng, Level(0), Level(0)) for _ in range(60)} == pairs


def test_a_study_can_leave_out_a_coupled_operator():
    def search(selector, seed):
        select = AdaptiveSelection(selector, 2, op_coupling=[[0, 1], [1, 1], [1, 0]])
        return run(solver(seed), select, 20).best_state.objective()

    result = lab.compare(search, 3, ["auto"], runs=2, workers=1, leave_one_out=True)
    assert list(result.leave_one_out) == ["0", "1", "2", "repair/0", "repair/1"]


def test_operators_can_be_added_between_runs(total):
    alns, select = solver(), AdaptiveSelection(3, 2, Uniform())
    run(alns, select, 10)
    alns.add_destroy_operator(shift(-5), "far")
    alns.add_repair_operator(shift(-1), "polish")
    select.selector.add("far")
    select.selector.children["repair"].add("polish")
    statistics = run(alns, select, 60).statistics
    assert total(select, "uses", name="far") == sum(statistics.destroy_operator_counts["far"]) > 0
    assert total(select, "uses", "repair", "polish") > 0
    assert (select.num_destroy, select.num_repair) == (4, 3)


def test_an_added_operator_needs_its_coupling_and_the_advice_works(total):
    alns = solver()
    select = AdaptiveSelection(alns, op_coupling=[[1, 0]] * 3)
    run(alns, select, 10)
    alns.add_destroy_operator(shift(-5), "far")
    with pytest.raises(ValueError, match=r"AdaptiveSelection\(select.selector, alns, op_coupling"):
        run(alns, select, 10)
    select = AdaptiveSelection(select.selector, alns, op_coupling=[[1, 0]] * 4)
    run(alns, select, 30)
    assert total(select, "uses") == 40
    assert total(select, "uses", name="far") > 0


def test_both_operators_are_reported_the_objectives(total):
    select = AdaptiveSelection(3, 2, Uniform())
    gained = -run(solver(), select).best_state.objective()
    assert total(select, "gain") == pytest.approx(gained)
    assert total(select, "gain", "repair") == pytest.approx(gained)


def test_a_state_changed_in_place_is_measured_as_it_was():
    def lower(state, rng):
        state.value -= 2
        return state

    alns = ALNS(np.random.default_rng(0))
    alns.add_destroy_operator(lower)
    alns.add_repair_operator(lower)
    select = AdaptiveSelection(1, 1)
    select.reward = lambda step: step.current - step.candidate
    run(alns, select, 5, AlwaysAccept())
    assert select.summary().rows()[0]["gain"] == 20


@pytest.mark.parametrize("clone", [lambda state: state, copy.copy], ids=["itself", "copy"])
def test_operators_that_work_in_place_earn_what_they_gain(clone, total):
    def move(amount):
        def operator(state, rng):
            state.value += amount
            return state

        return operator

    alns = ALNS(np.random.default_rng(0))
    alns.add_destroy_operator(move(1), "up")
    alns.add_destroy_operator(move(-1), "down")
    alns.add_repair_operator(lambda state, rng: clone(state), "keep")
    select = AdaptiveSelection(alns.destroy_operators, 1)
    run(alns, select, accept=AlwaysAccept())
    assert total(select, "successes", name="down") == total(select, "uses", name="down") > 150
    assert total(select, "gain", name="up") == 0


def test_what_on_accept_gains_is_not_the_operators(total):
    def polish(state, rng):
        state.value -= 1000

    alns, select = solver(), AdaptiveSelection(3, 2, Uniform())
    alns.on_accept(polish)
    run(alns, select, accept=AlwaysAccept())
    assert total(select, "gain", name="1") == total(select, "gain", name="2") == 0


def test_under_outcome_score_what_on_best_gains_is_not_the_operators(total):
    def polish(state, rng):
        state.value -= 1000

    gains = []
    for polished in (False, True):
        alns, select = solver(), AdaptiveSelection(3, 2, Uniform())
        if polished:
            alns.on_best(polish)
        select.reward = outcome_score
        run(alns, select)
        gains.append(total(select, "gain"))
    assert gains[0] == gains[1] > 0


@pytest.mark.parametrize("event", ["on_best", "on_better", "on_accept", "on_reject"])
def test_a_callback_that_only_looks_changes_nothing(event):
    plain, logged = solver(), solver()
    getattr(logged, event)(lambda state, rng: None)
    first, second = AdaptiveSelection(plain), AdaptiveSelection(logged)
    assert run(plain, first).best_state.value == run(logged, second).best_state.value
    assert str(first.summary()) == str(second.summary())


def test_iterate_may_be_wrapped(monkeypatch, total):
    plain = ALNS.iterate
    monkeypatch.setattr(ALNS, "iterate", lambda *arguments: plain(*arguments))
    run(solver(), select := AdaptiveSelection(3, 2), 5)
    assert total(select, "uses") == 5


def assert_credited_as_called(select, statistics):
    counts = statistics.destroy_operator_counts | statistics.repair_operator_counts
    credited = {row["name"]: row["uses"] for row in select.summary().rows()}
    assert credited == {name: sum(outcomes) for name, outcomes in counts.items()}


def test_given_the_alns_it_uses_operators_that_are_added_later():
    alns = solver()
    select = AdaptiveSelection(alns, policy=Uniform())
    alns.add_destroy_operator(shift(-5), "far")
    alns.add_repair_operator(shift(-1), "polish")
    statistics = run(alns, select).statistics
    assert sum(statistics.destroy_operator_counts["far"]) > 20
    assert_credited_as_called(select, statistics)


def test_a_selector_in_another_order_is_matched_by_name():
    alns, selector = solver(), Selector(["up", "down", "same"], Uniform(), seed=1, record=True)
    selector.spawn(["spoil", "keep"], "repair")
    select = AdaptiveSelection(selector, alns, op_coupling=[[0, 1], [1, 0], [1, 0]])
    assert_credited_as_called(select, run(alns, select).statistics)
    pairs = zip(selector.history["name"], selector.children["repair"].history["name"], strict=True)
    assert set(pairs) == {("down", "spoil"), ("same", "keep"), ("up", "keep")}


def test_repairs_that_were_saved_in_another_order_are_matched_by_name():
    alns, names = solver(), ["down", "same", "up"]
    saved = AdaptiveSelection(names, ["spoil", "keep"], Uniform()).selector.to_json()
    select = AdaptiveSelection(Selector.from_json(saved, names), alns.repair_operators)
    assert_credited_as_called(select, run(alns, select, 41).statistics)


def test_a_pickled_scheme_follows_the_alns_that_it_is_assigned():
    select = pickle.loads(pickle.dumps(AdaptiveSelection(solver(), policy=Uniform())))
    select.alns = alns = ALNS(np.random.default_rng(0))
    for name, operator in [("far", shift(-5)), *reversed(solver().destroy_operators)]:
        alns.add_destroy_operator(operator, name)
    for name, operator in solver().repair_operators:
        alns.add_repair_operator(operator, name)
    assert_credited_as_called(select, run(alns, select).statistics)


def test_a_candidate_that_changes_nothing_earns_nothing(total):
    select = AdaptiveSelection(3, 2, Uniform(), op_coupling=[[1, 0]] * 3)
    run(solver(), select, accept=AlwaysAccept())
    assert total(select, "uses", name="1") > 0
    assert total(select, "gain", name="1") == 0


def test_the_seed_of_alns_fixes_the_choices():
    def picks(seed):
        select, rng = AdaptiveSelection(9, 9, Uniform()), np.random.default_rng(seed)
        return [select(rng, Level(0), Level(0)) for _ in range(9)]

    assert picks(1) == picks(1) != picks(2)


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda each: pickle.loads(pickle.dumps(each))])
def test_a_copy_goes_on_as_the_original(clone):
    alns = solver()
    select = AdaptiveSelection(alns.destroy_operators, alns.repair_operators)
    run(alns, select, 30)
    first, second = (run(solver(1), each).statistics for each in (clone(select), select))
    assert first.objectives.tolist() == second.objectives.tolist()


def test_an_iteration_cut_short_leaks_nothing(total):
    select = AdaptiveSelection(3, 2)
    with pytest.raises(ZeroDivisionError):
        run(solver(), select, accept=lambda *_: 1 / 0)
    run(solver(), select, 10)
    assert [total(select, column) for column in ("uses", "discards", "pending")] == [10, 1, 0]


def test_a_clock_gives_the_cost(total):
    select = AdaptiveSelection(3, 2)
    select.clock = itertools.count(step=0.25).__next__
    run(solver(), select, 8)
    assert total(select, "cost") == 2


def test_refusals():
    with pytest.raises(ValueError, match="no coupled repair"):
        AdaptiveSelection(2, 1, op_coupling=[[1], [0]])
    with pytest.raises(ValueError, match="awaits an outcome"):
        AdaptiveSelection(2, 1).update(Level(0), 0, 0, Outcome.BEST)
    with pytest.raises(TypeError, match="give the ALNS, or num_repair"):
        AdaptiveSelection(2)
    for names in (3, ["down", "up"], ["down", "same", "up", "far"]):
        with pytest.raises(ValueError, match="give both the same names"):
            AdaptiveSelection(Selector(names), solver())


@pytest.mark.parametrize("accept", [HillClimbing(), AlwaysAccept()])
def test_both_operators_are_told_what_the_criterion_accepted(accept, total):
    select = AdaptiveSelection(Selector(3, Uniform(), goal="min", seed=1), 2)
    statistics = run(solver(), select, accept=accept).statistics
    rates = [1 - n[Outcome.REJECT] / sum(n) for n in statistics.repair_operator_counts.values()]
    rows = select.selector.children["repair"].summary().rows()
    assert sorted(row["accepted_rate"] for row in rows) == pytest.approx(sorted(rates))
    for kind in ("", "repair"):
        assert total(select, "net_gain", kind) == pytest.approx(-statistics.objectives[-1])


def test_a_state_changed_in_place_is_kept_even_if_it_is_rejected():
    def spoil(state, rng):
        state.value += 1
        return state

    alns, select = ALNS(np.random.default_rng(0)), AdaptiveSelection(1, 1)
    alns.add_destroy_operator(spoil)
    alns.add_repair_operator(spoil)
    run(alns, select, 5, lambda *_: False)
    row = select.summary().rows()[0]
    assert (row["accepted_rate"], row["net_gain"]) == (1, -10)


def test_a_selector_that_maximises_is_refused():
    with pytest.raises(ValueError, match=r"the problem's goal is 'min'.*omit goal="):
        AdaptiveSelection(Selector(3, goal="max"), 2)


def test_a_prior_that_goes_unused_is_warned_of_at_the_callers_line():
    with pytest.warns(RuntimeWarning, match="no use of a prior") as caught:
        AdaptiveSelection(["a", "b"], ["c", "d"], "ap", prior={"a": 2, "b": 1, "c": 2, "d": 1})
    assert [each.filename for each in caught] == [__file__]


def over_the_ridge(stop, selector=None, seed=0):
    """Steps of 1, where the height at 0 is a local optimum and that at 3 the least."""

    class Place(Level):
        def objective(self):
            return {0: 0, 1: 1, 2: 2, 3: -5}.get(self.value, 50)

    alns = ALNS(np.random.default_rng(seed))
    alns.add_destroy_operator(lambda state, rng: Place(state.value + rng.choice([-1, 1])), "step")
    alns.add_repair_operator(lambda state, rng: state, "keep")
    accept = AdaptiveAcceptance(stop, selector)
    result = alns.iterate(Place(0), AdaptiveSelection(alns), accept, stop)
    return result.statistics.objectives.tolist(), accept


def test_the_criterion_leaves_a_local_optimum_ends_cold_and_follows_the_seed():
    course, accept = over_the_ridge(MaxIterations(1000))
    assert course[-100:] == [-5] * 100
    assert course == over_the_ridge(MaxIterations(1000))[0]
    assert course != over_the_ridge(MaxIterations(1000), seed=1)[0]
    assert pickle.loads(pickle.dumps(accept)).spent == 1000
    accept(None, None, Level(1), Level(2))
    assert accept.spent == 1


def test_the_criterion_follows_the_clock(monkeypatch):
    for module in "opselect.adapters.alns.criterion", "time":
        monkeypatch.setattr(f"{module}.perf_counter", lambda: next(clock))
    clock = itertools.count(1)
    course, accept = over_the_ridge(MaxRuntime(3000))
    assert course[-1] == -5
    assert accept.spent == pytest.approx(3000, abs=10)


def test_the_criterion_takes_a_plans_heat_and_needs_a_limit():
    plan = {"format": "opselect-plan", "version": 1, "lean": 0, "heat": 0, "odds": {"0": 1}}
    selector = Selector(1, prior=plan | {"values": {}, "children": {}})
    assert set(over_the_ridge(MaxIterations(500), selector)[0]) == {0}
    with pytest.raises(TypeError, match="give a MaxIterations or a MaxRuntime"):
        AdaptiveAcceptance(NoImprovement(10))
