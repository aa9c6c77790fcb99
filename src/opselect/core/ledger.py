# cython: infer_types=True
"""The tickets of the choices that await an answer, in one array in the order of their ids.

A rule must not choose an operator again and again just because its answers are slow. So the ledger
counts each pending or discarded ticket as a try, in the state's `waiting`. Nor may a lost answer
starve its operator. So a ticket goes *stale*, and stops counting, once it is 8 times as old as the
usual delay plus a grace of 100 + 20 K. It can still be answered then. Time is counted in answers.
"""

from typing import Any

import cython
from cython.cimports.libc.stdlib import calloc, free, realloc
from cython.cimports.libc.string import memmove
from cython.cimports.opselect.core.ledger import DISCARDED, GONE, PENDING, extras

MAX_PENDING = 100_000
CAP = cython.declare(cython.Py_ssize_t, MAX_PENDING)
FLOAT = cython.declare(cython.Py_ssize_t, cython.sizeof(cython.double))


class Ledger:
    """A ticket is the C struct in ledger.pxd.

    Attributes:
        extra: How many parameters each ticket has room for; `features` likewise.
        rows: Each operator's place in `waiting`. The kernel sets it.
        reopened: A ticket of an operator with no outcome yet has stopped counting.
        stale: The tickets before this place are stale.
        oldest: No ticket before this place is pending.
        expired: The latest id that was dropped because too many were pending, or -1.
        restarted: Tickets with a lower id belong to a search before `Selector.reset`.
    """

    tickets: cython.pointer[Ticket]  # noqa: F821
    rows: cython.p_Py_ssize_t
    reopened: cython.bint

    def __init__(self, extra: cython.Py_ssize_t, features: cython.Py_ssize_t = 0) -> None:
        if not (0 <= extra <= 1000 and 0 <= features <= 1000):
            raise ValueError(
                f"a ticket has room for 0 to 1,000 more numbers, not {extra} and {features}"
            )
        self.extra, self.features = extra, features
        self.stride = cython.sizeof(self.tickets[0]) + (extra + features) * FLOAT
        self.length = self.capacity = self.oldest = self.stale = self.pending = 0
        self.next_id, self.restarted, self.expired = 0, 0, -1
        self.clock, self.delay = 0.0, 1.0

    def __dealloc__(self) -> None:
        free(self.tickets)

    def at(self, place: cython.Py_ssize_t) -> Any:
        start = cython.cast(cython.p_char, self.tickets) + place * self.stride
        return cython.cast(cython.typeof(self.tickets), start)

    def context(self, ticket: Any) -> cython.p_double:
        return extras(ticket) + self.extra

    def count_in(
        self, waiting: cython.p_double, tries: cython.p_double, size: cython.Py_ssize_t
    ) -> cython.void:
        """Count in `waiting` from now on, which is all zeros and has `size` rows."""
        self.waiting, self.tries = waiting, tries
        self.grace = 100.0 + 20.0 * size
        for place in range(self.stale, self.length):
            waiting[self.rows[self.at(place).index]] += self.at(place).status != GONE

    def issue(self, index: cython.Py_ssize_t, chance: float) -> Any:
        """A new ticket, for which there is room. Past the cap, the oldest expires."""
        if self.pending == CAP:
            self.expire_oldest()
        ticket = self.at(self.length)
        ticket.id, ticket.issued, ticket.chance = self.next_id, self.clock, chance
        ticket.index, ticket.status = index, PENDING
        for slot in range(self.extra + self.features):
            extras(ticket)[slot] = 0.0
        self.waiting[self.rows[index]] += 1.0
        self.length += 1
        self.pending += 1
        self.next_id += 1
        return ticket

    def expire_oldest(self) -> cython.void:
        while self.at(self.oldest).status != PENDING:
            self.oldest += 1
        self.expired = self.at(self.oldest).id
        self.withdraw(self.at(self.oldest))

    def find(self, id: cython.longlong) -> Any:
        """A pending ticket, or NULL."""
        high: cython.Py_ssize_t = self.length - 1
        if high >= 0 and self.at(high).id == id and self.at(high).status == PENDING:
            return self.at(high)
        if high < 0 or not 0 <= id <= self.at(high).id:
            return cython.NULL
        # Ids rise by at least 1 a place, and by just 1 unless tickets were dropped in between. So
        # this first guess is usually right, and a binary search mends it otherwise.
        low: cython.Py_ssize_t = max(0, high - (self.at(high).id - id))
        while self.at(low).id < id:
            middle: cython.Py_ssize_t = (low + 1 + high) // 2
            if self.at(middle).id < id or middle == low + 1:
                low = middle
            else:
                high = middle
        ticket = self.at(low)
        return ticket if ticket.id == id and ticket.status == PENDING else cython.NULL

    def is_fresh(self, ticket: Any) -> cython.bint:
        """Whether it is not yet stale, and so still counts."""
        fresh: cython.bint = ticket >= self.at(self.stale)
        return fresh

    def withdraw(self, ticket: Any) -> cython.void:
        """Drop a pending ticket."""
        ticket.status = GONE
        if self.is_fresh(ticket):
            self.stop_counting(ticket)
        self.pending -= 1

    def close(self, ticket: Any, discarded: cython.bint) -> cython.void:
        """The ticket was answered or discarded, which moves the clock."""
        if discarded and self.is_fresh(ticket):  # It counts as a try until it is stale.
            ticket.status = DISCARDED
            self.pending -= 1
        else:
            self.withdraw(ticket)
        self.clock += 1.0
        lifetime: float = 8.0 * self.delay + self.grace
        self.delay += (min(self.clock - ticket.issued, lifetime, CAP) - self.delay) * 0.03125
        while self.length and self.at(self.length - 1).status == GONE:
            self.length -= 1
        self.stale, self.oldest = min(self.stale, self.length), min(self.oldest, self.length)
        if self.length:
            self.age(self.clock - lifetime)

    def age(self, before: float) -> cython.void:
        """The tickets that were issued before this time go stale."""
        while self.stale < self.length and self.at(self.stale).issued < before:
            ticket = self.at(self.stale)
            if ticket.status != GONE:
                self.stop_counting(ticket)
            if ticket.status == DISCARDED:
                ticket.status = GONE
            self.stale += 1

    def stop_counting(self, ticket: Any) -> cython.void:
        row = self.rows[ticket.index]
        self.waiting[row] -= 1.0
        self.reopened |= row >= 0 and self.tries[row] == 0.0

    def make_room(self, more: cython.Py_ssize_t) -> cython.bint:
        """Close the gaps, and leave room for half as many tickets again as remain, and `more`."""
        kept: cython.Py_ssize_t = 0
        stale: cython.Py_ssize_t = 0
        for place in range(self.length):
            if self.at(place).status != GONE:
                memmove(self.at(kept), self.at(place), self.stride)
                kept += 1
                stale += place < self.stale
        self.length, self.stale, self.oldest = kept, stale, 0
        capacity: cython.Py_ssize_t = kept + kept // 2 + more + 64
        memory = realloc(self.tickets, capacity * self.stride)
        if not memory:
            return False
        self.tickets, self.capacity = cython.cast(cython.typeof(self.tickets), memory), capacity
        return True

    def widen(self, extra: cython.Py_ssize_t, features: cython.Py_ssize_t) -> cython.void:
        """Give every ticket room for at least so many parameters and features."""
        extra, features = max(extra, self.extra), max(features, self.features)
        stride: cython.Py_ssize_t = cython.sizeof(self.tickets[0]) + (extra + features) * FLOAT
        if stride == self.stride:
            return
        memory = calloc(self.capacity + 1, stride)
        if not memory:
            raise MemoryError
        for place in range(self.length):
            moved = cython.cast(cython.p_char, memory) + place * stride
            memmove(moved, self.at(place), self.stride - self.features * FLOAT)
            codes = moved + (stride - features * FLOAT)
            memmove(codes, self.context(self.at(place)), self.features * FLOAT)
        free(self.tickets)
        self.tickets = cython.cast(cython.typeof(self.tickets), memory)
        self.extra, self.features, self.stride = extra, features, stride

    def snapshot(self) -> dict[str, Any]:
        tickets, stale, floats = [], 0, self.extra + self.features
        for place in range(self.length):
            ticket = self.at(place)
            if ticket.status != GONE:
                fields = [ticket.id, ticket.index, ticket.status, ticket.issued, ticket.chance]
                tickets.append(fields + [extras(ticket)[slot] for slot in range(floats)])
                stale += place < self.stale
        counts = {"stale": stale, "extra": self.extra, "features": self.features}
        ids = {"next_id": self.next_id, "expired": self.expired, "restarted": self.restarted}
        return {"entries": tickets, "clock": self.clock, "delay": self.delay, **counts, **ids}

    def restore(self, saved: Any, operators: cython.Py_ssize_t) -> cython.void:
        """Fill an empty ledger from a `snapshot`. `count_in` comes next."""
        self.next_id, self.expired = saved["next_id"], saved["expired"]
        self.restarted, self.clock, self.delay = saved["restarted"], saved["clock"], saved["delay"]
        tickets = tuple(saved["entries"])
        if not self.make_room(len(tickets)):
            raise MemoryError
        previous: cython.longlong = -1
        for fields in tickets:
            ticket = self.at(self.length)
            ticket.id, ticket.index, ticket.status, ticket.issued, ticket.chance = fields[:5]
            if not (
                previous < ticket.id < self.next_id
                and 0 <= ticket.index < operators
                and (ticket.status == PENDING or ticket.status == DISCARDED)
                and 0.0 <= ticket.issued <= self.clock
                and len(fields) == 5 + self.extra + self.features
            ):
                raise ValueError(f"the pending choice {fields} cannot be")
            for slot in range(self.extra + self.features):
                extras(ticket)[slot] = fields[5 + slot]
                if slot >= self.extra and not 0 <= fields[5 + slot] < 2**53:
                    raise ValueError(f"the context of the pending choice {fields} cannot be")
            previous = ticket.id
            self.length += 1
            self.pending += ticket.status == PENDING
        self.stale = saved["stale"]
        if not (
            0 <= self.stale <= self.length
            and self.pending <= CAP
            and -1 <= self.expired < self.next_id < 2.0**53
            and 0.0 <= self.clock <= self.next_id
            and 0.0 <= self.delay <= CAP
        ):
            raise ValueError("the pending choices do not add up")
