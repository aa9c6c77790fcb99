"""The loop of the discrete problems, and the rules of acceptance."""

import dataclasses
import itertools
import random
from types import SimpleNamespace

import pytest

from benchmarks.searches.acceptance import Annealing, Iterated, LateAcceptance, Threshold
from benchmarks.support.suite import searches

TUNING = searches("tuning")


class Recorder:
    """Chooses uniformly, and keeps what it is told."""

    def __init__(self, operators):
        self.operators, self.generator, self.reports = operators, random.Random(0), []

    def select(self):
        return SimpleNamespace(operator=self.generator.choice(self.operators))

    def report(self, choice, before, after, cost, accepted):
        told = {"before": before, "after": after, "cost": cost, "accepted": accepted}
        self.reports.append(SimpleNamespace(operator=choice.operator, **told))


def reports_of(key, **changes):
    recorder = Recorder(TUNING[key].operators)
    dataclasses.replace(TUNING[key].run, **changes)(recorder, 1)
    return recorder.reports


def next_parent(step):
    return step.after if step.accepted else step.before


def test_a_run_spends_its_budget():
    costs = [step.cost for step in reports_of("descent: rostering", budget=5000)]
    assert sum(costs[:-1]) < 5000 <= sum(costs)


@pytest.mark.parametrize(
    ("key", "jumps"),
    [
        ("annealing: tour", 0),
        ("descent: Max-SAT, restarts", 2),
        ("penalties: rostering, rising", 3),
    ],
)
def test_only_restarts_and_new_penalties_break_the_chain_of_accepted_objectives(key, jumps):
    pairs = itertools.pairwise(reports_of(key))
    assert sum(then.before != next_parent(step) for step, then in pairs) == jumps


def test_chains_take_turns():
    steps = reports_of("annealing: tour", chains=3, budget=300)
    assert [next_parent(step) for step in steps[:-3]] == [step.before for step in steps[3:]]
    assert len({step.before for step in steps[:3]}) == 3


def test_deltas_are_the_changes_of_the_same_run():
    plain, deltas = (reports_of("annealing: tour", budget=300, deltas=d) for d in (False, True))
    assert [(0, s.after - s.before) for s in plain] == [(s.before, s.after) for s in deltas]


def test_iterated_search_worsens_by_perturbations_alone():
    key = "descent: colouring, iterated"
    worsened = {step.operator for step in reports_of(key) if next_parent(step) > step.before}
    assert worsened == set(TUNING[key].run.problem.perturbations)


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
