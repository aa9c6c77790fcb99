"""The loop, the rules of acceptance and the two splits."""

import dataclasses
import itertools
import pickle
import random
from types import SimpleNamespace

import pytest

from benchmarks.searches.acceptance import Annealing, Iterated, LateAcceptance, Threshold
from benchmarks.searches.discrete import Measured, cases
from opselect import improvement, net_improvement

TUNING = cases("tuning")


class Recorder:
    """Chooses uniformly, and keeps what it is told."""

    def __init__(self, operators):
        self.operators, self.generator, self.reports = operators, random.Random(0), []

    def select(self):
        return SimpleNamespace(operator=self.generator.choice(self.operators))

    def report(self, choice, before, after, cost):
        step = SimpleNamespace(operator=choice.operator, before=before, after=after, cost=cost)
        self.reports.append(step)


def run(case, seed=1):
    recorder = Recorder(case.operators)
    return case.search(recorder, seed, case.instance), recorder.reports


@pytest.mark.parametrize("split", ["tuning", "reporting"])
def test_a_seed_gives_one_run_which_spends_its_budget(split):
    for case in cases(split).values():
        budget = case.instance.budget // 20
        short = dataclasses.replace(
            case, instance=dataclasses.replace(case.instance, budget=budget)
        )
        score, reports = run(short)
        assert (score, reports) == run(short) != run(short, seed=2)
        assert budget <= sum(step.cost for step in reports) < 1.2 * budget


def test_the_splits_share_no_instance():
    tuning, reporting = (
        {case.instance.arguments for case in cases(split).values()}
        for split in ("tuning", "reporting")
    )
    assert not tuning & reporting


@pytest.mark.parametrize(
    ("name", "jumps"),
    [("tour, annealing", 0), ("colouring, restarts", 3), ("rostering, penalties", 3)],
)
def test_only_restarts_and_new_penalties_break_the_chain_of_objectives(name, jumps):
    pairs = itertools.pairwise(run(TUNING[name])[1])
    assert sum(then.before not in (step.before, step.after) for step, then in pairs) == jumps


def test_a_new_penalty_gives_an_objective_never_seen_before():
    reports = run(TUNING["rostering, penalties"])[1]
    seen, unseen = {reports[0].before}, 0
    for step in reports:
        unseen += step.before not in seen
        seen |= {step.before, step.after}
    assert unseen == 3


def test_iterated_search_worsens_by_perturbations_alone():
    case = TUNING["Max-SAT, iterated"]
    pairs = itertools.pairwise(run(case)[1])
    worsened = {step.operator for step, then in pairs if then.before > step.before}
    assert worsened == set(case.instance.problem.perturbations)


def test_rules_of_acceptance():
    accepts = Annealing(1, 0.01).start(0, random.Random(0))
    # Halfway the temperature is 0.1, so a loss of 0.1 has the chance 1/e.
    assert sum(accepts(0, 0.1, 0.5, False) for _ in range(2000)) == pytest.approx(736, abs=70)
    accepts = Threshold(4).start(0, None)
    assert [accepts(0, 2, progress, False) for progress in (0.5, 0.6)] == [True, False]
    accepts = LateAcceptance(2).start(10, None)
    steps = [(10, 5), (5, 8), (8, 9)]
    assert [accepts(*step, 0, False) for step in steps] == [True, True, False]
    accepts = Iterated(0.1).start(0, None)
    steps = [(0.05, True), (0.2, False), (0.2, True), (0.25, True)]
    assert [accepts(0, 9, *step) for step in steps] == [False, False, True, False]


@pytest.mark.parametrize(
    ("measure", "expected"), [(improvement, [997, 0, 3]), (net_improvement, [997, 0, 1])]
)
def test_measured_pays_for_tuples(measure, expected):
    rewards = []
    selector = SimpleNamespace(select=None, update=lambda _, reward, cost: rewards.append(reward))
    measured = Measured(selector, measure)
    for before, after in itertools.pairwise([(1, 5), (0, 8), (0, 10), (0, 7)]):
        measured.report(None, before, after, 1)
    assert rewards == expected


def test_operators_reach_a_worker_by_name():
    for case in TUNING.values():
        assert pickle.loads(pickle.dumps(case)).operators == case.operators
