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
from cython.cimports.libc.math import INFINITY, exp, fabs, frexp, log, pow, rint
from cython.cimports.opselect.core.table import add_at, flushed
from cython.cimports.opselect.rewards.course import SIZE_SLOTS, SLOTS
from cython.cimports.opselect.rewards.outcome import is_better

from opselect.core.table import Column, Table
from opselect.rewards.outcome import MOST_LEVELS

# Gains that take no more than about so many sizes say nothing by repeating one.
FEW_SIZES = cython.declare(cython.double, 3.0)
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
# The spread that a search is given once it accepts one loss for so many gains.
SPREAD = cython.declare(cython.double, 0.3)
GAINS_FOR_A_LOSS = cython.declare(cython.double, 20.0)
# A population always has this spread: its members feed on children that other operators made.
POPULATION_SPREAD = cython.declare(cython.double, 0.15)


class Course(Table):
    """One selector and those spawned from it share this. It has no rows, and a fixed size.

    Attributes:
        keys: The objective of the child in each slot, with its `losses` and the `steps` it is from.
            A loss is 0 once the child has been seen as a parent. `size_keys` has its size.
        accepted: A ring of the struct `Acceptance`, of which there have been `acceptances`.
        accepted_sizes: The size keys of recent accepted losses, each in a slot of its own.
        record: The best objective before the latest step, since the search last jumped.
        candidate: The best child of the latest step.
        log_sizes: The log of the usual gain at each level, the mean of `counts` gains.
        chain: How many steps in a row went on from the parent or the child of the one before.
        parent: The latest parent's first entry, and `parent_tail` its last. `first_parent` is the
            earliest first entry that was finite.
        coincidence: The share of recent gains that had just the size of the gain before them.
        last_size: The size key of the latest gain.
        change: The size of the latest gain or loss.
        successes: Recent gains, and `worsenings` the recent losses that were accepted.
        age: The steps since the search last jumped, in which there were `all_gains` gains.
        late_gains: The same gains, each weighted by the square of how late in that time it came.
        gains_made: In the whole run. The search accepted `gains_taken`; likewise for losses.
    """

    scalars = (
        *("step", "digest", "last_before", "last_after", "levels", "acceptances"),
        *("chain", "parent", "parent_tail", "first_parent", "change", "last_size", "coincidence"),
        *("successes", "worsenings", "age", "all_gains", "late_gains"),
        *("gains_made", "gains_taken", "losses_made", "losses_taken", "warned"),
    )
    keys: Column
    losses: Column
    steps: Column
    size_keys: Column
    accepted: Column
    accepted_sizes: Column
    record: Column
    candidate: Column
    log_sizes: Column
    counts: Column
    step: float
    digest: float
    last_before: float
    acceptances: float
    last_after: float
    levels: float
    chain: float
    parent: float
    parent_tail: float
    first_parent: float
    change: float
    last_size: float
    coincidence: float
    successes: float
    worsenings: float
    age: float
    all_gains: float
    late_gains: float
    gains_made: float
    gains_taken: float
    losses_made: float
    losses_taken: float
    warned: float
    loans: int
    busy: int

    def buffers(self) -> dict[str, int]:
        slots = dict.fromkeys(("keys", "losses", "steps", "size_keys"), SLOTS)
        levels = dict.fromkeys(("record", "candidate", "log_sizes", "counts"), MOST_LEVELS)
        return slots | levels | {"accepted": 3 * SLOTS, "accepted_sizes": SIZE_SLOTS}

    def is_repeat(self, outcomes: Any, count: cython.Py_ssize_t) -> cython.bint:
        """Whether these are the outcomes of the latest step."""
        return digest_of(outcomes, count) == self.digest

    def advance(self, outcomes: Any, count: cython.Py_ssize_t) -> cython.void:
        """Take in a step of one or more outcomes."""
        levels = outcomes[0].levels
        record, candidate = self.record.data, self.candidate.data
        first: cython.bint = levels != self.levels
        single: cython.bint = self.is_single()
        key: float = self.recognise(outcomes) if count == 1 else outcomes[0].before_key
        self.chain = self.chain + 1.0 if key == self.last_before or key == self.last_after else 0.0
        self.step += 1.0
        jumped: cython.bint = first
        best_parent: cython.p_double = outcomes[0].before
        best_child: cython.Py_ssize_t = 0
        for place in range(count):
            known = self.visit(key if single and not place else outcomes[place].before_key, first)
            jumped |= single and not known
            if place and is_better(outcomes[place].before, best_parent, levels):
                best_parent = outcomes[place].before
            if place and is_better(outcomes[place].after, outcomes[best_child].after, levels):
                best_child = place
        if jumped:
            self.age = self.all_gains = self.late_gains = 0.0
        self.age += 1.0
        self.late_gains *= self.age / (self.age + 2.0)
        better: cython.p_double = candidate if is_better(candidate, record, levels) else record
        better = best_parent if jumped or is_better(best_parent, better, levels) else better
        for level in range(levels):
            record[level], candidate[level] = better[level], outcomes[best_child].after[level]
        self.last_before, self.parent = outcomes[count - 1].before_key, outcomes[0].before[0]
        self.parent_tail = outcomes[0].before[levels - 1]
        self.last_after, self.levels = outcomes[best_child].after_key, levels
        self.first_parent = (
            self.parent if first or self.first_parent == INFINITY else self.first_parent
        )
        self.digest = digest_of(outcomes, count)
        for place in range(count):
            if outcomes[place].gain:
                self.file(outcomes + place)

    def recognise(self, outcome: Any) -> float:
        """The parent's key, or that of the last parent or child if its objective is very near.

        A noisy objective, or a penalty that moves all the time, never comes back exactly.
        """
        key: float = outcome.before_key
        tail: float = outcome.before[outcome.levels - 1]
        if key != self.last_before and key != self.last_after:
            if fabs(tail - self.parent_tail) <= 0.05 * self.change:
                return self.last_before
            if fabs(tail - self.candidate.data[outcome.levels - 1]) <= 0.05 * self.change:
                return self.last_after
        return key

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
        self.gains_taken += loss == GAINED
        if loss > 0.0:
            self.losses_taken += 1.0
            self.worsenings += 1.0
            entry = self.acceptance(self.acceptances)
            entry.slot, entry.step, entry.loss = slot, self.steps.data[slot], loss
            self.acceptances += 1.0
            size: float = self.size_keys.data[slot]
            self.accepted_sizes.data[slot_of(size) % SIZE_SLOTS] = size

    def acceptance(self, number: float) -> Any:
        """The accepted loss with this number, if it is among the last `SLOTS`."""
        ring = cython.cast(cython.pointer[Acceptance], self.accepted.data)  # type: ignore[name-defined]  # noqa: F821
        return ring + cython.cast(cython.size_t, number) % SLOTS

    def file(self, outcome: Any) -> cython.void:
        """Remember a child that differs from its parent, and learn from it if it is a gain."""
        size: float = fabs(outcome.gain)
        key: float = size_key(outcome)
        count: float = min(self.counts.data[outcome.level] + 1.0, SIZE_MEMORY)
        if size < INFINITY:
            self.change = size
            if outcome.gain > 0.0 or count == 1.0:  # Until there is a gain, a loss sets the unit.
                error: float = log(size) - self.log_sizes.data[outcome.level]
                add_at(self.log_sizes, outcome.level, error / count)
                self.counts.data[outcome.level] = count - (outcome.gain < 0.0)
        if outcome.gain > 0.0:
            self.successes = faded(self.successes) + 1.0
            self.worsenings = faded(self.worsenings)
            same: float = key == self.last_size
            self.coincidence += (same - self.coincidence) / min(self.successes, SIZE_MEMORY)
            self.coincidence = flushed(self.coincidence)
            self.last_size = key
            self.all_gains += 1.0
            self.late_gains += 1.0
        self.gains_made += outcome.gain > 0.0
        self.losses_made += outcome.gain < 0.0
        slot = slot_of(outcome.after_key)
        # With answers out of order, a child may be seen as a parent before it is reported.
        overtaken: cython.bint = (
            self.keys.data[slot] == outcome.after_key
            and self.losses.data[slot] == UNEXPLAINED
            and not self.is_single()
            and self.steps.data[slot] < self.step
        )
        self.keys.data[slot], self.steps.data[slot] = outcome.after_key, self.step
        self.losses.data[slot] = GAINED if outcome.gain > 0.0 else self.size_of(outcome, 1.0)
        self.size_keys.data[slot] = key
        if overtaken:
            self.accept(slot)

    def size_of(self, outcome: Any, power: float) -> float:
        """A gain or a loss as a multiple of the usual gain, raised to `power`. It is finite."""
        size: float = fabs(outcome.gain)
        usual: float = self.log_sizes.data[outcome.level]
        ratio: float = exp(power * (log(size) - usual)) if size < INFINITY else LEVEL
        return min(ratio * pow(LEVEL, outcome.levels - 1 - outcome.level), 1e200)

    def repeats_a_loss(self, outcome: Any) -> cython.bint:
        """Whether a gain has just the size of a recent accepted loss, and so may have undone it."""
        key: float = size_key(outcome)
        return self.accepted_sizes.data[slot_of(key) % SIZE_SLOTS] == key

    def beyond_record(self, outcome: Any) -> float:
        """The part of a gain in the latest step that went beyond the record, from 0 to 1."""
        if not is_better(outcome.after, self.record.data, outcome.levels):
            return 0.0
        margin: float = self.record.data[outcome.level] - outcome.after[outcome.level]
        return margin / outcome.gain if 0.0 < margin < outcome.gain < INFINITY else 1.0

    def spread(self) -> float:
        """How much of the budget should stay spread, since operators make each other's gains."""
        wanders: float = min(GAINS_FOR_A_LOSS * self.worsenings / (self.successes + 1.0), 1.0)
        return max(SPREAD * wanders, 0.0 if self.is_single() else POPULATION_SPREAD)

    def discreteness(self) -> float:
        """1 if gains take only a few sizes, as those of a count do, and 0 if they all differ."""
        return min(FEW_SIZES * self.coincidence, 1.0)

    def stall(self) -> float:
        """From 0 while gains come at their mean rate since the last jump, to 1 once they stop.

        A search that accepts a loss for every other gain has a way on, and does not stall.
        """
        if not self.all_gains:
            return 0.0
        # At a steady rate, the weights of `late_gains` average a third.
        slowed: float = max(1.0 - 3.0 * self.late_gains / self.all_gains, 0.0)
        return slowed * max(1.0 - 2.0 * self.worsenings / (self.successes + 1.0), 0.0)

    def is_single(self) -> cython.bint:
        """Whether the search has one solution at a time, and no population."""
        return self.chain >= CHAIN

    def looks_reversed(self) -> cython.bint:
        """Whether a long run has got worse, and took its losses far more readily than its gains."""
        if self.losses_taken < 10.0 or self.gains_made + self.losses_made < 300.0:
            return False
        gains: float = (self.gains_taken + 1.0) / (self.gains_made + 1.0)
        losses: float = self.losses_taken / self.losses_made
        return losses > 2.0 * gains and self.parent >= self.first_parent


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def faded(count: float) -> float:
    return count * (1.0 - 1.0 / COUNT_MEMORY) if count > 0.01 else 0.0


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def size_key(outcome: cython.pointer[Outcome]) -> float:  # type: ignore[name-defined]  # noqa: F821
    """A whole number above 0 that stands for the size of a gain or a loss, to about 7 digits."""
    exponent: cython.int = 0
    digits: float = rint(2e7 * frexp(min(fabs(outcome.gain), 1e308), cython.address(exponent)))
    # Round sizes differ in their first digits only, and the last digits choose the slot.
    mixed: float = rint(digits * 0.6180339887) + 37.0 * (exponent + 1100) + outcome.level
    return digits * 1024.0 + cython.cast(cython.size_t, mixed) % 1024


def slot_of(key: float) -> cython.Py_ssize_t:
    return cython.cast(cython.size_t, key) % SLOTS


def digest_of(outcomes: Any, count: cython.Py_ssize_t) -> cython.double:
    """A number that tells one step's outcomes from another's."""
    digest: float = 0.0
    for place in range(count):
        mixed: float = outcomes[place].before_key + 1.618033988749895 * outcomes[place].after_key
        digest += mixed / (place + 1.4142135623730951)
    return digest
