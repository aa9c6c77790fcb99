"""The kernel's tickets, its seams, and changes of the operators that fail or are interrupted."""

import copy
import signal
import sys
from dataclasses import dataclass

import numpy as np
import pytest
from sample_policies import EpsilonGreedy, GreedyState, exported, play

from opselect import AdaptivePursuit, Selector, Uniform, Watcher
from opselect.core.kernel import Kernel
from opselect.core.selector_base import SelectorBase


def test_a_ticket_keeps_its_extra_numbers_while_others_come_and_go():
    first = Selector(2, Uniform(), seed=0)
    first.select_many(3)
    saved = first._kernel.snapshot()
    saved["ledger"]["extra"] = 2
    for ticket in saved["ledger"]["entries"]:
        ticket += [ticket[0] + 0.5, -1.0]
    selector = SelectorBase(Kernel(Uniform(), "ab", 0, saved), [None, None])
    selector.update(0, 1.0)
    latest = selector.select()
    for _ in range(500):  # Each answer leaves a gap, so the tickets are moved many times.
        answered, latest = latest, selector.select()
        selector.update(answered, 1.0)
    tickets = selector._kernel.snapshot()["ledger"]["entries"]
    assert [ticket[5:] for ticket in tickets] == [[1.5, -1.0], [2.5, -1.0], [0.0, 0.0]]


@pytest.mark.parametrize("name", exported())
def test_a_reseeded_selector_goes_on_as_if_made_with_that_seed(name):
    reseeded, made = (Selector(4, exported()[name], seed=seed) for seed in (0, 7))
    children = [selector.spawn(4, "repair") for selector in (reseeded, made)]
    reseeded.reseed(7)
    assert play(reseeded, 60) == play(made, 60)
    assert play(children[0], 60) == play(children[1], 60)
    assert play(reseeded.spawn(4, "later"), 60) == play(made.spawn(4, "later"), 60)


def test_reseeding_keeps_what_was_learned():
    selector = Selector(4, AdaptivePursuit(), seed=0)
    play(selector, 100)
    twin = copy.deepcopy(selector)
    selector.reseed(1)
    assert selector.probabilities() == twin.probabilities()
    assert play(selector, 100) != play(twin, 100)


class Diary(Watcher):
    def __init__(self):
        self.events = []

    def chose(self, choice):
        self.events.append(choice.id)

    def added(self, selector, name):
        self.events.append(name)

    def spawned(self, child, name):
        self.events.append(child.names)


def test_a_watcher_hears_of_each_event_once_and_stays_behind_in_a_copy():
    selector, diary = Selector(2, seed=0), Diary()
    selector.watch(diary)
    selector.select()
    selector.select_many(2, [0])
    selector.add(min)
    selector.spawn(["x"], "repair").select()
    copy.deepcopy(selector).select()
    assert diary.events == [0, 1, 2, "min", ("x",)]


def test_a_column_that_is_assigned_is_saved_and_regrown():
    class Fading(GreedyState):
        def learn(self, row, reward):
            self.value = 0.5 * self.value + (np.arange(self.size) == row)

    @dataclass(frozen=True)
    class Assigns(EpsilonGreedy):
        def start(self):
            return Fading(self)

    selector = Selector(2, Assigns())
    for index in (0, 0, 1):
        selector.observe(index, 1.0)
    selector.add(None)
    assert copy.deepcopy(selector)._kernel.state.value.tolist() == [0.75, 1.0, 0.0]


def test_columns_can_be_swapped_as_any_attributes_can():
    class Swaps(GreedyState):
        columns = ("value", "previous")

        def learn(self, row, reward):
            self.previous[row] += 1
            self.value, self.previous = self.previous, self.value

    @dataclass(frozen=True)
    class Swapping(EpsilonGreedy):
        def start(self):
            return Swaps(self)

    selector = Selector(2, Swapping())
    for index in (0, 1, 0):
        selector.observe(index, 1.0)
    state = copy.deepcopy(selector)._kernel.state
    assert (state.value.tolist(), state.previous.tolist()) == ([2, 0], [0, 1])


def test_an_addition_that_is_refused_changes_nothing():
    selector = Selector([min, min], AdaptivePursuit(p_min=0.5), seed=0)
    before = selector.to_json()
    with pytest.raises(ValueError, match="p_min"):
        selector.add(min)
    assert selector.to_json() == before
    selector.remove(0)
    assert selector.add(abs, "other") == "other"
    selector.remove("other")
    assert selector.add(lambda: 0, None) == "<lambda>"
    assert set(play(selector, 50)) == {1, 3}


def test_adding_and_removing_does_no_more_work_as_removed_operators_pile_up():
    selector, calls = Selector(3, seed=0), []

    def cycle():
        count = 0

        def count_call(*event):
            nonlocal count
            count += 1

        sys.setprofile(count_call)
        selector.remove(selector.add(object()))
        sys.setprofile(None)
        return count

    calls = [cycle() for _ in range(600)]
    assert calls[-1] == calls[10]
    assert selector.names[-1] == "object#600"


@pytest.fixture
def interrupt():
    """Raise KeyboardInterrupt after so many seconds of this process's CPU time."""
    if not hasattr(signal, "setitimer"):
        pytest.skip("this system has no interval timer")
    previous = signal.signal(signal.SIGVTALRM, signal.default_int_handler)
    yield lambda seconds: signal.setitimer(signal.ITIMER_VIRTUAL, seconds)
    signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    signal.signal(signal.SIGVTALRM, previous)


def test_ctrl_c_leaves_an_addition_whole_or_undone(interrupt):
    def add_until_interrupted(selector):
        interrupt(0.001)
        while True:
            selector.add(object())

    for _ in range(60):
        selector = Selector(5)
        with pytest.raises(KeyboardInterrupt):
            add_until_interrupted(selector)
        assert len(selector.summary().rows()) == len(selector.operators) == len(selector.names)
        assert len(Selector.from_json(selector.to_json(), selector.names).names) > 4


def test_ctrl_c_ends_a_batch_and_leaves_none_of_it_pending(interrupt):
    selector = Selector(20_000, AdaptivePursuit())
    interrupt(0.02)
    with pytest.raises(KeyboardInterrupt):
        selector.select_many(100_000)
    assert selector.pending == 0
    assert selector.select().id < 100_000
