"""Choosing and answering, with a compiled rule and with a user's plain-Python one."""

import copy
import gc
import math
import pickle
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction

import pytest
from sample_policies import EpsilonGreedy, GreedyState, play

from opselect import UCB1, AdaptivePursuit, Real, Selector, UnknownChoice, f_auc, tunable


@pytest.fixture(params=[AdaptivePursuit(), EpsilonGreedy()], ids=["compiled", "python"])
def selector(request):
    return Selector(["a", "b", "c"], request.param, seed=0, record=True)


@dataclass(frozen=True)
class Listening(EpsilonGreedy):
    def start(self):
        return ListeningState(self)


class ListeningState(GreedyState):
    def configure(self):
        self.normalised = self.bounded = False
        self.heard = []

    def learn(self, row, reward):
        self.heard.append((row, reward, self.fitness))

    def conclude(self):
        self.heard.append("end")


def test_a_batch_is_one_generation_and_a_single_update_is_another():
    selector = Selector(3, Listening())
    choices = [selector.select([index]) for index in (2, 0, 1, 1)]
    selector.update_many([choices[1].id, choices[0]], iter([1, 2]), fitness=[5, math.nan])
    selector.update_many([], [])
    selector.discard(choices[2])
    selector.update(choices[3], 3, fitness=10**400)
    selector.observe("0", 4, fitness=-1)
    assert selector._kernel.state.heard == [
        *[(0, 1, 5), (2, 2, math.inf), "end"],
        *[(1, 3, math.inf), "end"],
        *[(0, 4, -1), "end"],
    ]


def test_a_batch_is_the_same_as_choices_one_by_one(selector):
    play(selector, 20)
    twin = copy.deepcopy(selector)
    assert selector.select_many(30) == [twin.select() for _ in range(30)]
    assert selector.select_many(0) == []


def test_pending_choices_count_as_tries():
    counts = [0] * 5
    for choice in Selector(5, UCB1(), seed=0).select_many(50):
        counts[choice.index] += 1
    assert counts == [10] * 5


@pytest.mark.parametrize("number", [2, True, Fraction(1, 2), Decimal("1.5"), 1e308, 5e-324, -0.0])
def test_any_real_number_is_a_reward_and_a_cost(selector, number):
    selector.update(selector.select(), number, number)
    assert selector.history["reward"] == selector.history["cost"] == float(number)


def test_observing_teaches_without_a_choice(selector):
    for _ in range(20):
        for name in "abc":
            selector.observe(name, float(name == "b"))
    assert selector.pending == 0
    assert selector.probabilities()["b"] > 0.7


MISUSES = [
    (lambda s, c: s.update(c, -2), ValueError, r"reward .* not -2.0: pass opselect.improvement"),
    (lambda s, c: s.update(c, 10**400), ValueError, "reward must be finite"),
    (lambda s, c: s.update(c, "1"), TypeError, "reward must be a number, not '1'"),
    (lambda s, c: s.update(c, None), TypeError, "reward must be a number, not None"),
    (lambda s, c: s.update(c, 1, math.nan), ValueError, "cost .* not nan: pass the time"),
    (lambda s, c: s.update(c, 1, fitness="x"), TypeError, "fitness must be a number"),
    (lambda s, c: s.update(c.name, 1), TypeError, r"what select\(\) returned, or its id"),
    (lambda s, c: s.update(None, 1), TypeError, "not None"),
    (lambda s, c: s.update(True, 1), TypeError, "not True"),
    (lambda s, c: s.update(-1, 1), UnknownChoice, "not pending"),
    (lambda s, c: s.update(2**80, 1), UnknownChoice, "not pending"),
    (lambda s, c: s.discard(c.id + 1), UnknownChoice, "answer each choice once"),
    (lambda s, c: s.update_many([c, c.id], [1, 1]), UnknownChoice, "one choice twice"),
    (lambda s, c: s.update_many([c, 0], [1, 1]), UnknownChoice, "not pending"),
    (lambda s, c: s.update_many([c], [1, 1]), ValueError, "rewards has 2 entries: give 1"),
    (lambda s, c: s.update_many([c], [1], []), ValueError, "costs has 0 entries"),
    (lambda s, c: s.update_many([c], [1], fitness=[]), ValueError, "fitness has 0 entries"),
    (lambda s, c: s.update_many([c], 1), TypeError, "rewards must be a list"),
    (lambda s, c: s.update_many([c], {0: 5}), TypeError, "rewards must be a list"),
    (lambda s, c: s.update_many([c], {5}), TypeError, "rewards must be a list"),
    (lambda s, c: s.update_many(c, [1]), TypeError, "choices must be a list"),
    (lambda s, c: s.observe("bb", 1), ValueError, "name: .*did you mean 'b'"),
    (lambda s, c: s.observe("a", -1), ValueError, "reward must be finite"),
    (lambda s, c: s.select_many(-1), ValueError, "between 0 and 100,000, not -1"),
    (lambda s, c: s.select_many(10**9), ValueError, "between 0 and 100,000"),
    (lambda s, c: s.select_many(2.0), TypeError, "whole number, not 2.0"),
]


@pytest.mark.parametrize(("misuse", "error", "message"), MISUSES)
def test_a_misuse_names_its_cure_and_changes_nothing(selector, misuse, error, message):
    play(selector, 10)
    choice = selector.select()
    before = selector.to_json()
    with pytest.raises(error, match=message):
        misuse(selector, choice)
    assert selector.to_json() == before
    selector.update(choice, 1.0)


def test_credit_that_ranks_by_fitness_asks_for_it():
    selector = Selector(2, f_auc())
    with pytest.raises(ValueError, match="pass fitness="):
        selector.update(selector.select(), 1.0)
    assert selector.pending == 1


def test_a_subclass_that_skips_the_constructor_gets_an_error_not_a_crash():
    class Hasty(Selector):
        def __init__(self):
            pass

    for use in (Hasty().select, lambda: Hasty().update(0, 1.0), lambda: Hasty().discard(0)):
        with pytest.raises((AttributeError, TypeError)):
            use()


@pytest.mark.parametrize("allocations", range(4))
def test_a_choice_keeps_its_values_if_a_finalizer_moves_the_tickets(allocations):
    """Before Python 3.12, any allocation in a step may collect garbage, and so let in a thread."""
    selector = Selector([tunable("a", x=Real(0, 1), y=Real(0, 1))], "uniform", seed=1)
    earlier = selector.select_many(10)

    def move_tickets(*_):
        if selector.pending == 11:
            selector.update_many(earlier, [0] * 10)
            selector.select_many(100)

    usual = gc.get_threshold()
    gc.collect(0)
    held = [{} for _ in range(100)]  # So the next dict is not taken from a free list.
    gc.callbacks.append(move_tickets)
    gc.set_threshold(gc.get_count()[0] + allocations)
    try:
        choice = selector.select()
    finally:
        gc.set_threshold(*usual)
        gc.callbacks.remove(move_tickets)
    del held
    assert choice.params == next(c for c in selector.pending_choices() if c.id == 10).params


def test_threads_lose_nothing_while_another_changes_and_saves_the_selector(selector):
    def meddle():
        for _ in range(40):
            selector.add(None, "guest")
            selector.update_many(selector.select_many(5, ["guest", "a"]), [0] * 5)
            selector.remove("guest")
            selector.reset()
            loaded = pickle.loads(pickle.dumps(selector))
            assert sum(row["uses"] for row in loaded.summary().rows()) == len(loaded.history["id"])

    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(4) as pool:
            jobs = [pool.submit(meddle), *(pool.submit(play, selector, 3000) for _ in range(3))]
            for job in jobs:
                job.result()
    finally:
        sys.setswitchinterval(interval)
    assert sorted(selector.history["id"]) == list(range(9200))
    assert selector.pending == 0
