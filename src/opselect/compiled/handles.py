# cython: infer_types=True
"""What compiled code holds in place of a selector: a number that is never given out twice.

A handle names a slot of a table that is never freed, and the slot knows its present handle. So one
that is kept after `close`, even by a thread in mid-call, is refused and reads no freed memory.
"""

from typing import Any

import cython
from cython.cimports.opselect.compiled import header
from cython.cimports.opselect.compiled.handles import (
    SLOTS,
    seize,
    set_free,
    slots,
    this_thread,
)

# How often a step tries for its turn, which takes seconds. The step under way may be waiting for
# the interpreter's lock that this very thread holds, so it cannot try for ever.
PATIENCE = cython.declare(cython.int, 300_000_000)
latest = cython.declare(cython.size_t, 0)


def claim(loan: Any, shared_busy: Any) -> cython.size_t:
    """A new handle for `loan`, which the caller keeps alive until `release`."""
    global latest
    for _attempt in range(SLOTS):
        latest += 1
        slot = cython.address(slots[latest % SLOTS])
        if latest and not slot.loan:
            slot.loan, slot.shared_busy = loan, shared_busy
            slot.opener, slot.missed, slot.handle = this_thread(), 0, latest
            return latest
    raise RuntimeError(f"compiled code holds {SLOTS:,} selectors: close each one that it opens")


def release(handle: cython.size_t) -> cython.int:
    """Refuse all later steps, and wait for any that is under way. Returns what `note` kept."""
    slot = cython.address(slots[handle % SLOTS])
    slot.handle = 0  # First, or a busy thread could take turn after turn.
    while not seize(cython.address(slot.busy)):
        with cython.nogil:  # That step may need the interpreter.
            pass
    slot.loan = cython.NULL
    set_free(cython.address(slot.busy))
    return cython.cast(cython.int, slot.missed)


def find(handle: cython.size_t) -> Any:
    """The loan, or NULL. It stays good only while the caller holds the interpreter or the slot."""
    slot = cython.address(slots[handle % SLOTS])
    return slot.loan if handle and slot.handle == handle else cython.NULL


def enter(handle: cython.size_t, loan: Any) -> cython.int:
    """Wait for a turn, and set `loan`. Unless this returns an error, the caller must `leave`."""
    if not handle:
        return header.OPSELECT_NULL_POINTER
    if not find(handle):  # Without this, it would wait for whoever has the slot now.
        return header.OPSELECT_CLOSED
    slot = cython.address(slots[handle % SLOTS])
    if not wait_for(cython.address(slot.busy)):
        return header.OPSELECT_BUSY
    loan[0] = find(handle)
    if loan[0] and wait_for(slot.shared_busy):
        return header.OPSELECT_OK
    set_free(cython.address(slot.busy))
    return header.OPSELECT_BUSY if loan[0] else header.OPSELECT_CLOSED


def leave(handle: cython.size_t, status: cython.int) -> cython.int:
    set_free(slots[handle % SLOTS].shared_busy)
    set_free(cython.address(slots[handle % SLOTS].busy))
    return status


def note(handle: cython.size_t, status: cython.int) -> cython.void:
    """Keep an error that is about to be raised in a thread of `prange`, where Numba drops it."""
    slot = cython.address(slots[handle % SLOTS])
    if find(handle) and slot.opener != this_thread() and not slot.missed:
        slot.missed = status


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def wait_for(flag: cython.pointer[cython.long]) -> cython.bint:
    for _attempt in range(PATIENCE):  # noqa: SIM110 (a generator needs the interpreter)
        if seize(flag):
            return True
    return False
