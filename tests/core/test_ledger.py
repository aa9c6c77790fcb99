"""The ledger against a naive model that keeps every choice ever made."""

import copy
import pickle
from dataclasses import dataclass

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from opselect import Policy, Selector, State, UnknownChoice

CAP = 100_000


@dataclass(frozen=True)
class Even(Policy):
    def start(self):
        return EvenState(self)


class EvenState(State):
    def weights(self):
        return [1.0] * self.size


@dataclass
class Ticket:
    choice: object
    issued: int
    teaches: bool = True


class Ledger(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.selector = Selector(["0", "1", "2"], Even(), seed=0)
        self.pending, self.counting, self.closed, self.expired = {}, {}, [], []
        self.clock, self.delay = 0, 1.0
        self.live = [0, 1, 2]
        self.tries = dict.fromkeys(self.live, 0)
        self.uses, self.discards = [0] * 3, [0] * 3

    @rule(n=st.sampled_from([1, 2, 5, 70]))
    def select(self, n):
        for choice in self.selector.select_many(n):
            assert choice.index in self.live
            if len(self.pending) == CAP:
                self.expired.append(self.pending.pop(next(iter(self.pending))).choice)
                self.counting.pop(self.expired[-1].id, None)
            self.pending[choice.id] = self.counting[choice.id] = Ticket(choice, self.clock)

    @precondition(lambda self: self.pending)
    @rule(place=st.integers(0, 1000), discard=st.booleans(), by_id=st.booleans())
    def close(self, place, discard, by_id):
        ticket = self.pending.pop(list(self.pending)[place % len(self.pending)])
        choice = ticket.choice
        if discard:
            self.selector.discard(choice.id if by_id else choice)
            self.discards[choice.index] += 1
        else:
            self.selector.update(choice.id if by_id else choice, 1.0)
            self.counting.pop(choice.id, None)
            self.uses[choice.index] += 1
            if ticket.teaches and choice.index in self.live:
                self.tries[choice.index] += 1
        self.closed.append(choice)
        self.clock += 1
        horizon = 8 * self.delay + 100 + 20 * len(self.live)
        self.delay += (min(self.clock - ticket.issued, horizon) - self.delay) / 32
        oldest = self.clock - horizon
        self.counting = {id: t for id, t in self.counting.items() if t.issued >= oldest}

    @rule(steps=st.sampled_from([30, 90, 200]), discard_every=st.sampled_from([3, 1000]))
    def let_time_pass(self, steps, discard_every):
        for step in range(1, steps):
            self.select(1)
            self.close(-1, step % discard_every == 0, False)

    @precondition(lambda self: self.closed)
    @rule(place=st.integers(0, 1000))
    def answer_again(self, place):
        choice = self.closed[place % len(self.closed)]
        for form in (choice, choice.id):
            with pytest.raises(UnknownChoice):
                self.selector.update(form, 1.0)

    @rule(index=st.integers(0, 4))
    def add_or_remove(self, index):
        index = min(index, len(self.uses))
        if index == len(self.uses):
            self.uses.append(0)
            self.discards.append(0)
        if index not in self.live:
            self.selector.add(None, str(index))
            self.live.append(index)
            self.tries[index] = 0
        elif len(self.live) > 1:
            self.selector.remove(index)
            self.live.remove(index)

    @rule()
    def reset(self):
        self.selector.reset()
        self.counting, self.tries = {}, dict.fromkeys(self.live, 0)
        for ticket in self.pending.values():
            ticket.teaches = False

    @rule(form=st.sampled_from(["deepcopy", "pickle", "json"]))
    def go_on_with_a_copy(self, form):
        if form == "json":
            self.selector = Selector.from_json(self.selector.to_json(), self.selector.names, Even())
        elif form == "pickle":
            self.selector = pickle.loads(pickle.dumps(self.selector))
        else:
            self.selector = copy.deepcopy(self.selector)

    @invariant()
    def agrees(self):
        assert self.selector.pending == len(self.pending)
        assert self.selector.pending_choices() == [t.choice for t in self.pending.values()]
        counted = [ticket.choice.index for ticket in self.counting.values()]
        state = self.selector._kernel.state
        assert list(state.waiting) == [counted.count(index) for index in self.live]
        assert list(state.tries) == [self.tries[index] for index in self.live]
        rows = self.selector.summary().rows()
        assert [row["uses"] for row in rows] == self.uses
        assert [row["discards"] for row in rows] == self.discards


TestLedger = Ledger.TestCase
TestLedger.settings = settings(max_examples=40, stateful_step_count=40)


def test_past_the_cap_the_oldest_expire_with_one_warning():
    model = Ledger()
    model.select(5)
    model.let_time_pass(200, 3)  # These five stop counting before they expire.
    model.select(CAP - 5)
    model.close(7, discard=True, by_id=False)
    with pytest.warns(RuntimeWarning, match=r"update\(\) or discard\(\)") as caught:
        model.select(11)
    assert len(caught) == 1
    assert len(model.expired) == 10
    model.agrees()
    model.go_on_with_a_copy("pickle")
    for choice in model.expired:
        model.selector.update(choice, 1.0)
        model.selector.discard(choice.id)
    model.close(0, discard=False, by_id=True)
    model.answer_again(-1)
    model.select(3)
    model.agrees()


def test_discards_and_answers_take_no_lasting_room():
    selector = Selector(3, seed=0)
    selector.select()
    for _ in range(50_000):
        selector.discard(selector.select())
    assert len(pickle.dumps(selector)) < 10_000
