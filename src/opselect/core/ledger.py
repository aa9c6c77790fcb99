"""The choices that await an answer, in one array in the order of their ids.

Time is counted in answers. A pending or discarded choice counts as a try, in `waiting`, until it
is 8 times as old as the usual delay, plus a grace of 100 + 20 K. It can still be answered after
that. Entries before `fresh` have stopped counting.
"""

from collections.abc import Mapping
from typing import Any

import cython
from cython.cimports.cpython.mem import PyMem_Free, PyMem_Realloc
from cython.cimports.libc.math import INFINITY

MAX_PENDING = 100_000
CAP = cython.declare(cython.Py_ssize_t, MAX_PENDING)
GONE = cython.declare(cython.int, 0)
PENDING = cython.declare(cython.int, 1)
DISCARDED = cython.declare(cython.int, 2)


class Ledger:
    def __init__(self) -> None:
        self.entries: Any = cython.NULL
        self.length = self.capacity = self.oldest = self.fresh = self.pending = 0
        self.next_id = self.restarted = 0
        self.expired = -1
        self.clock, self.delay = 0.0, 1.0

    def __dealloc__(self) -> None:
        PyMem_Free(self.entries)

    def attach(
        self, rows: cython.p_Py_ssize_t, waiting: cython.p_double, size: cython.Py_ssize_t
    ) -> cython.void:
        """Count in `waiting`, which is all zeros; `rows` gives each operator's place in it."""
        self.rows, self.waiting = rows, waiting
        self.grace = 100.0 + 20.0 * size
        for place in range(self.fresh, self.length):
            waiting[rows[self.entries[place].index]] += self.entries[place].status != GONE

    def issue(self, index: cython.Py_ssize_t, chance: float) -> cython.longlong:
        """Enter a new choice and return its id. Past the cap, the oldest expires."""
        if self.length == self.capacity:
            self.make_room(0)
        if self.pending == CAP:
            while self.entries[self.oldest].status != PENDING:
                self.oldest += 1
            entry = cython.address(self.entries[self.oldest])
            self.waiting[self.rows[entry.index]] -= self.oldest >= self.fresh
            entry.status = GONE
            self.expired = entry.id
            self.pending -= 1
        entry = cython.address(self.entries[self.length])
        entry.id, entry.issued, entry.chance = self.next_id, self.clock, chance
        entry.index, entry.status = index, PENDING
        self.waiting[self.rows[index]] += 1.0
        self.length += 1
        self.pending += 1
        self.next_id += 1
        return self.next_id - 1

    def find(self, id: cython.longlong) -> cython.Py_ssize_t:
        """The place of a pending choice, or -1."""
        high: cython.Py_ssize_t = self.length - 1
        if high < 0 or not 0 <= id <= self.entries[high].id:
            return -1
        # Ids rise by at least 1 a place, and by just 1 unless entries were dropped.
        low: cython.Py_ssize_t = max(0, high - (self.entries[high].id - id))
        while self.entries[low].id < id:
            middle: cython.Py_ssize_t = (low + 1 + high) // 2
            if self.entries[middle].id < id or middle == low + 1:
                low = middle
            else:
                high = middle
        return low if self.entries[low].id == id and self.entries[low].status == PENDING else -1

    def close(self, place: cython.Py_ssize_t, discarded: cython.bint) -> cython.void:
        """Note that the choice at `place` was answered or discarded."""
        entry = cython.address(self.entries[place])
        counted: cython.bint = place >= self.fresh
        entry.status = DISCARDED if discarded and counted else GONE
        self.waiting[self.rows[entry.index]] -= counted and not discarded
        self.pending -= 1
        self.clock += 1.0
        horizon: float = 8.0 * self.delay + self.grace
        self.delay += (min(self.clock - entry.issued, horizon, CAP) - self.delay) * 0.03125
        while self.length and self.entries[self.length - 1].status == GONE:
            self.length -= 1
        self.fresh = min(self.fresh, self.length)
        self.oldest = min(self.oldest, self.length)
        self.age(self.clock - horizon)

    def age(self, before: float) -> cython.void:
        while self.fresh < self.length and self.entries[self.fresh].issued < before:
            entry = cython.address(self.entries[self.fresh])
            self.waiting[self.rows[entry.index]] -= entry.status != GONE
            if entry.status == DISCARDED:
                entry.status = GONE
            self.fresh += 1

    def make_room(self, extra: cython.Py_ssize_t) -> cython.void:
        """Drop the entries that are gone, and leave room for half as many again as remain."""
        kept: cython.Py_ssize_t = 0
        stale: cython.Py_ssize_t = 0
        for place in range(self.length):
            if self.entries[place].status != GONE:
                self.entries[kept] = self.entries[place]
                kept += 1
                stale += place < self.fresh
        self.length, self.fresh, self.oldest = kept, stale, 0
        capacity: cython.Py_ssize_t = kept + kept // 2 + extra + 64
        entries = PyMem_Realloc(self.entries, capacity * cython.sizeof(self.entries[0]))
        if not entries:
            raise MemoryError
        self.entries, self.capacity = cython.cast(cython.typeof(self.entries), entries), capacity

    def restart(self) -> None:
        """Choices made so far belong to an earlier search: they stop counting and teach nothing."""
        self.age(INFINITY)
        self.restarted = self.next_id

    def listing(self) -> list[tuple[int, int]]:
        """The id and the operator of each pending choice, oldest first."""
        return [
            (self.entries[place].id, self.entries[place].index)
            for place in range(self.length)
            if self.entries[place].status == PENDING
        ]

    def snapshot(self) -> dict[str, Any]:
        self.make_room(0)
        entries = []
        for place in range(self.length):
            entry = self.entries[place]
            entries.append([entry.id, entry.index, entry.status, entry.issued, entry.chance])
        return {
            "entries": entries,
            "stale": self.fresh,
            "next_id": self.next_id,
            "expired": self.expired,
            "restarted": self.restarted,
            "clock": self.clock,
            "delay": self.delay,
        }

    def restore(self, saved: Mapping[str, Any], operators: cython.Py_ssize_t) -> None:
        """Fill an empty ledger from a `snapshot`. `attach` comes next."""
        self.next_id, self.expired = saved["next_id"], saved["expired"]
        self.restarted, self.clock, self.delay = saved["restarted"], saved["clock"], saved["delay"]
        entries = list(saved["entries"])
        self.make_room(len(entries))
        previous: cython.longlong = -1
        for values in entries:
            entry = cython.address(self.entries[self.length])
            entry.id, entry.index, entry.status, entry.issued, entry.chance = values
            if not (
                previous < entry.id < self.next_id
                and 0 <= entry.index < operators
                and (entry.status == PENDING or entry.status == DISCARDED)
                and 0.0 <= entry.issued <= self.clock
            ):
                raise ValueError(f"the pending choice {values} cannot be")
            previous = entry.id
            self.length += 1
            self.pending += entry.status == PENDING
        if not (
            0 <= saved["stale"] <= self.length
            and self.pending <= CAP
            and -1 <= self.expired < self.next_id < 2.0**53
            and 0.0 <= self.clock <= self.next_id
            and 0.0 <= self.delay <= CAP
        ):
            raise ValueError("the pending choices do not add up")
        self.fresh = saved["stale"]
