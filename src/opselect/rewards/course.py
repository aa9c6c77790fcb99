# cython: infer_types=True
"""The course of one search, as far as its reported outcomes show it. docs/reporting.md says why.

Nobody tells us whether a child was accepted. But if it was, its objective comes back later as a
`before`. So recent children are filed by their objective, and each new `before` is looked up:

    a child that was worse than its parent   the search accepted that loss
    any other child, or the last parent      nothing new
    unknown, after a chain of steps          a restart or a new penalty
    unknown otherwise                        an old member's turn, or an answer out of order

A *step* is one call of `report` or of `report_many`.
"""

from typing import Any

import cython
from cython.cimports.libc.math import INFINITY, exp, fabs, log, pow
from cython.cimports.opselect.rewards.outcome import is_better

from opselect.core.table import Column, Table
from opselect.rewards.outcome import MOST_LEVELS

SLOTS = 1024
# In `losses`: a child that gained, and a parent whose own outcome has not been reported yet.
GAINED = cython.declare(cython.double, -1.0)
UNEXPLAINED = cython.declare(cython.double, -2.0)
# After so many steps that each go on from the last, the search has one solution at a time.
CHAIN = cython.declare(cython.double, 5.0)
# A gain at one level of a tuple, or from infinity, is worth so many usual gains at the next level.
LEVEL = cython.declare(cython.double, 4.0)
# How many gains their usual size is averaged over, and how many the counts are.
SIZE_MEMORY = cython.declare(cython.double, 100.0)
COUNT_MEMORY = cython.declare(cython.double, 400.0)
# Together, the gains that set no record earn at most this part of what the records earn.
REPAIRS = cython.declare(cython.double, 0.3)
# The spread that a search is given once it accepts one loss for so many gains.
SPREAD = cython.declare(cython.double, 0.3)
GAINS_FOR_A_LOSS = cython.declare(cython.double, 20.0)


class Course(Table):
    """One selector and those spawned from it share this. It has no rows, and a fixed size.

    Attributes:
        keys: The objective of the child in each slot, with its `losses` and the `steps` it is from.
            A loss is 0 once the child has been seen as a parent.
        accepted: A ring of the losses accepted, `acceptances` in all: their slot, step and size.
        record: The best objective before the latest step, since the search last jumped.
        candidate: The best child of the latest step.
        log_sizes: The log of the usual gain at each level, the mean of `counts` gains.
        chain: How many steps in a row went on from the parent or the child of the one before.
        parent: The latest parent's first entry; `first_parent` is the earliest finite one.
        change: The size of the latest gain or loss.
        successes: Recent gains, of which `records` beat the record and `repairs` were paid
            for without.
        worsenings: Recent losses that were accepted.
        votes: Gains filed, gains accepted, losses filed and losses accepted, in the whole run.
    """

    scalars = (
        *("step", "digest", "last_before", "last_after", "levels", "acceptances"),
        *("chain", "parent", "first_parent", "change"),
        *("successes", "records", "repairs", "worsenings", "warned"),
    )
    keys: Column
    losses: Column
    steps: Column
    accepted: Column
    record: Column
    candidate: Column
    log_sizes: Column
    counts: Column
    votes: Column
    step: float
    digest: float
    last_before: float
    acceptances: float
    last_after: float
    levels: float
    chain: float
    parent: float
    first_parent: float
    change: float
    successes: float
    records: float
    repairs: float
    worsenings: float
    warned: float

    def buffers(self) -> dict[str, int]:
        slots = dict.fromkeys(("keys", "losses", "steps"), SLOTS) | {"accepted": 3 * SLOTS}
        levels = dict.fromkeys(("record", "candidate", "log_sizes", "counts"), MOST_LEVELS)
        return slots | levels | {"votes": 4}

    def is_repeat(self, outcomes: Any, count: cython.Py_ssize_t) -> cython.bint:
        """Whether these are the outcomes of the latest step."""
        return digest_of(outcomes, count) == self.digest

    def advance(self, outcomes: Any, count: cython.Py_ssize_t) -> cython.void:
        """Take in a step of one or more outcomes."""
        levels = outcomes[0].levels
        record, candidate = self.record.data, self.candidate.data
        first: cython.bint = levels != self.levels
        chained: cython.bint = self.chain >= CHAIN
        # A noisy objective, or a penalty that moves all the time, never comes back exactly.
        key: float = outcomes[0].before_key
        slack: float = 0.05 * self.change if levels == 1 and count == 1 else -1.0
        if key != self.last_before and key != self.last_after:
            if fabs(outcomes[0].before[0] - self.parent) <= slack:
                key = self.last_before
            elif fabs(outcomes[0].before[0] - candidate[0]) <= slack:
                key = self.last_after
        self.chain = self.chain + 1.0 if key == self.last_before or key == self.last_after else 0.0
        self.step += 1.0
        jumped: cython.bint = first
        best_parent: cython.p_double = outcomes[0].before
        best_child: cython.Py_ssize_t = 0
        for place in range(count):
            known = self.visit(key if chained and not place else outcomes[place].before_key, first)
            jumped |= chained and not known
            if place and is_better(outcomes[place].before, best_parent, levels):
                best_parent = outcomes[place].before
            if place and is_better(outcomes[place].after, outcomes[best_child].after, levels):
                best_child = place
        better: cython.p_double = candidate if is_better(candidate, record, levels) else record
        better = best_parent if jumped or is_better(best_parent, better, levels) else better
        for level in range(levels):
            record[level], candidate[level] = better[level], outcomes[best_child].after[level]
        self.last_before, self.parent = outcomes[count - 1].before_key, outcomes[0].before[0]
        self.last_after, self.levels = outcomes[best_child].after_key, levels
        self.first_parent = (
            self.parent if first or self.first_parent == INFINITY else self.first_parent
        )
        self.digest = digest_of(outcomes, count)
        for place in range(count):
            if outcomes[place].gain:
                self.file(outcomes + place)

    def visit(self, key: float, first: cython.bint) -> cython.bint:
        """Look up a parent, and note a loss that was accepted. Returns whether it is known."""
        if key == self.last_before or first:
            return True
        slot = slot_of(key)
        if self.keys.data[slot] != key:
            self.keys.data[slot], self.losses.data[slot] = key, UNEXPLAINED
            self.steps.data[slot] = self.step
            return False
        if self.losses.data[slot] != UNEXPLAINED:
            self.accept(slot)
        return True

    def accept(self, slot: cython.Py_ssize_t) -> cython.void:
        """The child in this slot has become a parent."""
        loss: float = self.losses.data[slot]
        self.losses.data[slot] = 0.0
        self.votes.data[1] += loss == GAINED
        if loss > 0.0:
            self.votes.data[3] += 1.0
            self.worsenings += 1.0
            entry = self.accepted.data + 3 * (cython.cast(cython.size_t, self.acceptances) % SLOTS)
            entry[0], entry[1], entry[2] = slot, self.steps.data[slot], loss
            self.acceptances += 1.0

    def file(self, outcome: Any) -> cython.void:
        """Remember a child that differs from its parent, and learn from it if it is a gain."""
        size: float = fabs(outcome.gain)
        count: float = min(self.counts.data[outcome.level] + 1.0, SIZE_MEMORY)
        if size < INFINITY:
            self.change = size
            if outcome.gain > 0.0 or count == 1.0:  # Until there is a gain, a loss sets the unit.
                error: float = log(size) - self.log_sizes.data[outcome.level]
                self.log_sizes.data[outcome.level] += error / count
                self.counts.data[outcome.level] = count - (outcome.gain < 0.0)
        if outcome.gain > 0.0:
            self.successes = faded(self.successes) + 1.0
            self.records, self.repairs = faded(self.records), faded(self.repairs)
            self.records += is_better(outcome.after, self.record.data, outcome.levels)
            self.worsenings = faded(self.worsenings)
        self.votes.data[0 if outcome.gain > 0.0 else 2] += 1.0
        slot = slot_of(outcome.after_key)
        # With answers out of order, a child may be seen as a parent before it is reported.
        overtaken: cython.bint = (
            self.keys.data[slot] == outcome.after_key
            and self.losses.data[slot] == UNEXPLAINED
            and self.chain < CHAIN
            and self.steps.data[slot] < self.step
        )
        self.keys.data[slot], self.steps.data[slot] = outcome.after_key, self.step
        self.losses.data[slot] = GAINED if outcome.gain > 0.0 else self.size_of(outcome, 1.0)
        if overtaken:
            self.accept(slot)

    def size_of(self, outcome: Any, power: float) -> float:
        """A gain or a loss as a multiple of the usual gain, raised to `power`. It is finite."""
        size: float = fabs(outcome.gain)
        usual: float = self.log_sizes.data[outcome.level]
        ratio: float = exp(power * (log(size) - usual)) if size < INFINITY else LEVEL
        return min(ratio * pow(LEVEL, outcome.levels - 1 - outcome.level), 1e200)

    def reward(self, outcome: Any, losses: float, power: float, counted: cython.bint) -> float:
        """For a gain in the latest step, by an operator with this ratio of losses to gains.

        Where two selectors are told of one step, only the first is `counted`.
        """
        size: float = self.size_of(outcome, power)
        # Up to the record a gain repairs damage, which is worth nothing if the operator did it.
        kept: float = (1.0 - losses) * (1.0 - losses) if losses < 1.0 - 1e-9 else 0.0
        if is_better(outcome.after, self.record.data, outcome.levels):
            margin: float = self.record.data[outcome.level] - outcome.after[outcome.level]
            beyond: float = margin / outcome.gain if 0.0 < margin < outcome.gain < INFINITY else 1.0
            return size * pow(beyond + (1.0 - beyond) * kept, power) / max(losses * losses, 1.0)
        self.repairs += kept * counted
        if self.worsenings:
            size *= min(REPAIRS * (self.records + 1.0) / (self.repairs + 1.0), 1.0)
        return size * kept

    def spread(self) -> float:
        """How much of the budget should stay spread, since operators make each other's gains."""
        return SPREAD * min(GAINS_FOR_A_LOSS * self.worsenings / (self.successes + 1.0), 1.0)

    def looks_reversed(self) -> cython.bint:
        """Whether a long run has got worse, and took its losses far more readily than its gains."""
        gains, gains_taken = self.votes.data[0], self.votes.data[1]
        losses, losses_taken = self.votes.data[2], self.votes.data[3]
        if losses_taken < 10.0 or gains + losses < 300.0 or self.parent < self.first_parent:
            return False
        return losses_taken / losses > 2.0 * (gains_taken + 1.0) / (gains + 1.0)


@cython.cfunc
@cython.exceptval(check=False)
def faded(count: float) -> float:
    return count * (1.0 - 1.0 / COUNT_MEMORY) if count > 0.01 else 0.0


def slot_of(key: float) -> cython.Py_ssize_t:
    return cython.cast(cython.Py_ssize_t, key) % SLOTS


def digest_of(outcomes: Any, count: cython.Py_ssize_t) -> cython.double:
    """A number that tells one step's outcomes from another's."""
    digest: float = 0.0
    for place in range(count):
        mixed: float = outcomes[place].before_key + 1.618033988749895 * outcomes[place].after_key
        digest += mixed / (place + 1.4142135623730951)
    return digest
