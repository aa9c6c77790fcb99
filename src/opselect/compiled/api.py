# cython: infer_types=True
"""The table of functions that opselect.h declares, in a capsule.

Its selectors are the numbers of `handles.py`, cast to pointers. Each step finds its `Loan` there.
"""

from typing import Any

import cython
from cython.cimports.cpython.pycapsule import PyCapsule_New
from cython.cimports.cpython.ref import Py_DECREF, Py_INCREF
from cython.cimports.opselect.compiled import header
from cython.cimports.opselect.compiled.api import opselect_selector, table
from cython.cimports.opselect.compiled.features import Given, is_complete
from cython.cimports.opselect.compiled.handles import enter, find, leave, note
from cython.cimports.opselect.core.table import item, length, text_of
from cython.cimports.opselect.rewards.outcome import UNKNOWN

from opselect.compiled.errors import C_ERRORS
from opselect.compiled.loan import Loan

TEXTS = cython.declare(tuple, (b"no error", *[text.encode() for _, text in C_ERRORS]))


def open_loan(selector: Any) -> Any:
    if not selector:
        raise TypeError("compiled code needs an opselect.Selector, not NULL")
    loan: Loan = Loan(cython.cast(object, selector))
    Py_INCREF(loan)
    return cython.cast(cython.pointer[opselect_selector], loan.handle)


def close_loan(handle: Any) -> cython.void:
    found = find(cython.cast(cython.size_t, handle))
    if found and cython.cast(Loan, found).is_open:
        loan: Loan = cython.cast(Loan, found)
        Py_DECREF(loan)
        loan.finish()  # C cannot take an exception here, so one is printed.


def choose(handle: Any, allowed: Any, choice: Any) -> cython.int:
    return select_spelled(handle, allowed, cython.NULL, cython.NULL, 0, choice)


def select_in_context(
    handle: Any, allowed: Any, context: Any, count: cython.size_t, choice: Any
) -> cython.int:
    return select_spelled(handle, allowed, context, cython.NULL, count, choice)


def select_spelled(
    handle: Any, allowed: Any, context: Any, spellings: Any, count: cython.size_t, choice: Any
) -> cython.int:
    loan = cython.declare(cython.p_void)
    given = cython.declare(Given)
    given.features, given.spellings, given.count = context, spellings, count
    if status := begin(handle, choice != cython.NULL and is_complete(given), cython.address(loan)):
        return status
    return end(handle, cython.cast(Loan, loan).select(allowed, given, choice))


def update(handle: Any, choice: Any, reward: float, cost: float) -> cython.int:
    loan = cython.declare(cython.p_void)
    if status := begin(handle, choice != cython.NULL, cython.address(loan)):
        return status
    return end(handle, cython.cast(Loan, loan).update(choice, reward, cost))


def report(
    handle: Any,
    choice: Any,
    before: Any,
    after: Any,
    levels: cython.int,
    cost: float,
    maximise: cython.int,
) -> cython.int:
    sign: cython.int = -1 if maximise else 1
    return report_exactly(handle, choice, before, after, cython.NULL, levels, cost, sign, UNKNOWN)


def report_accepted(
    handle: Any,
    choice: Any,
    before: Any,
    after: Any,
    levels: cython.int,
    cost: float,
    accepted: cython.int,
) -> cython.int:
    return report_exactly(
        handle, choice, before, after, cython.NULL, levels, cost, 0, accepted != 0
    )


def report_exactly(
    handle: Any,
    choice: Any,
    before: Any,
    after: Any,
    drops: Any,
    levels: cython.int,
    cost: float,
    sign: cython.int,
    accepted: cython.int,
) -> cython.int:
    loan = cython.declare(cython.p_void)
    complete: cython.bint = choice != cython.NULL and before != cython.NULL and after != cython.NULL
    if status := begin(handle, complete, cython.address(loan)):
        return status
    return end(
        handle,
        cython.cast(Loan, loan).report(choice, before, after, drops, levels, cost, sign, accepted),
    )


def discard(handle: Any, choice: Any) -> cython.int:
    loan = cython.declare(cython.p_void)
    if status := begin(handle, choice != cython.NULL, cython.address(loan)):
        return status
    return end(handle, cython.cast(Loan, loan).discard(choice))


def parameter(handle: Any, choice: Any, name: Any, value: cython.p_double) -> cython.int:
    loan = cython.declare(cython.p_void)
    complete: cython.bint = choice != cython.NULL and name != cython.NULL and value != cython.NULL
    if status := begin(handle, complete, cython.address(loan)):
        return status
    return end(handle, cython.cast(Loan, loan).parameter(choice, name, value))


def message(status: cython.int) -> Any:
    if not 0 <= status < length(TEXTS):
        return b"no such status"
    return text_of(cython.cast(bytes, item(TEXTS, status)))


def begin(handle: Any, complete: cython.bint, loan: Any) -> cython.int:
    """Take a turn, if the step's arguments are `complete`: none that it needs is NULL."""
    if not complete:
        return header.OPSELECT_NULL_POINTER
    return enter(cython.cast(cython.size_t, handle), loan)


def end(handle: Any, status: cython.int) -> cython.int:
    return leave(cython.cast(cython.size_t, handle), status)


table.api.version = header.OPSELECT_API_VERSION
table.api.open, table.api.close, table.api.message = open_loan, close_loan, message
table.api.select, table.api.update, table.api.report = choose, update, report
table.api.discard, table.api.parameter = discard, parameter
table.api.report_accepted, table.api.select_in_context = report_accepted, select_in_context
table.report_exactly, table.select_spelled, table.note = report_exactly, select_spelled, note

capsule = PyCapsule_New(cython.address(table.api), header.OPSELECT_CAPSULE, cython.NULL)
# For Numba, which finds the functions by their places in the table.
ADDRESS = cython.cast(cython.size_t, cython.address(table))
