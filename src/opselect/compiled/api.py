# cython: infer_types=True
"""The table of functions that opselect.h declares, in a capsule. Its selectors are `Loan`s."""

from typing import Any

import cython
from cython.cimports.cpython.pycapsule import PyCapsule_New
from cython.cimports.cpython.ref import Py_DECREF, Py_INCREF
from cython.cimports.opselect.compiled import header
from cython.cimports.opselect.compiled.api import opselect_selector, table
from cython.cimports.opselect.core.table import item, length, text_of

from opselect.compiled.loan import Loan
from opselect.core.choice import UnknownChoice

# For each status after the first, in order: what Python and Numba raise, and its message.
ERRORS = (
    (ValueError, "reward must be finite and at least 0: pass 0 for a failure, or use report"),
    (ValueError, "cost must be finite and at least 0: pass the time or work that the step took"),
    (ValueError, "give two numbers, or two tuples of 1 to 16 that are as long as the earlier ones"),
    (ValueError, "this policy ranks by fitness: use report, which gives it one"),
    (ValueError, "allowed leaves no operator to choose: allow at least one that was not removed"),
    (UnknownChoice, "the choice is not pending here: answer it once, on the selector that made it"),
    (KeyError, "the choice's operator has no range of that name: look at choice.index first"),
    (TypeError, "compiled code reads only numbers: give the Categorical numbers as its values"),
    (RuntimeError, "another thread is using this selector: give each thread one of its own"),
    (RuntimeError, "the selector has gone back to Python: keep it in no container or generator"),
    (MemoryError, "there is no memory for another choice: answer those that are pending"),
    (RuntimeError, "the selector's watcher was interrupted, or raised what is printed above"),
)
TEXTS = cython.declare(tuple, (b"no error", *[text.encode() for _, text in ERRORS]))


def open_loan(selector: Any) -> Any:
    loan = Loan(cython.cast(object, selector))
    Py_INCREF(loan)
    return cython.cast(cython.pointer[opselect_selector], loan)


def close_loan(loan: Any) -> cython.void:
    cython.cast(Loan, loan).close()
    Py_DECREF(cython.cast(object, loan))


def choose(loan: Any, allowed: Any, choice: Any) -> cython.int:
    if status := cython.cast(Loan, loan).begin():
        return status
    return cython.cast(Loan, loan).end(cython.cast(Loan, loan).select(allowed, choice))


def update(loan: Any, choice: Any, reward: float, cost: float) -> cython.int:
    if status := cython.cast(Loan, loan).begin():
        return status
    return cython.cast(Loan, loan).end(cython.cast(Loan, loan).update(choice, reward, cost))


def report(
    loan: Any,
    choice: Any,
    before: Any,
    after: Any,
    levels: cython.int,
    cost: float,
    maximise: cython.int,
) -> cython.int:
    if status := cython.cast(Loan, loan).begin():
        return status
    status = cython.cast(Loan, loan).report(choice, before, after, levels, cost, maximise != 0)
    return cython.cast(Loan, loan).end(status)


def discard(loan: Any, choice: Any) -> cython.int:
    if status := cython.cast(Loan, loan).begin():
        return status
    return cython.cast(Loan, loan).end(cython.cast(Loan, loan).discard(choice))


def parameter(loan: Any, choice: Any, name: Any, value: cython.p_double) -> cython.int:
    if status := cython.cast(Loan, loan).begin():
        return status
    return cython.cast(Loan, loan).end(cython.cast(Loan, loan).parameter(choice, name, value))


def message(status: cython.int) -> Any:
    if not 0 <= status < length(TEXTS):
        return b"no such status"
    return text_of(cython.cast(bytes, item(TEXTS, status)))


table.version, table.open, table.close = header.OPSELECT_API_VERSION, open_loan, close_loan
table.select, table.update, table.report, table.discard = choose, update, report, discard
table.parameter, table.message = parameter, message

capsule = PyCapsule_New(cython.address(table), header.OPSELECT_CAPSULE, cython.NULL)
# For Numba, which finds the functions by their places in the table.
ADDRESS = cython.cast(cython.size_t, cython.address(table))
