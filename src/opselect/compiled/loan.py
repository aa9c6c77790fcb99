# cython: infer_types=True
"""A selector that is lent to compiled code, which makes its steps without the interpreter's lock.

Python is refused the selector until the loan is closed, so only a step can move its memory.
Steps take turns through `handles.py`, also with those of selectors that were spawned from it.
Each method of a step checks all its arguments first, and returns a status of opselect.h.
"""

import numbers
import traceback
import weakref
from typing import Any

import cython
import numpy as np
from cython.cimports.cpython.exc import PyErr_Occurred, PyErr_SetInterrupt
from cython.cimports.libc.math import INFINITY, NAN
from cython.cimports.libc.string import strcmp
from cython.cimports.opselect.compiled import header
from cython.cimports.opselect.compiled.features import as_dict, recognise
from cython.cimports.opselect.compiled.handles import claim, release
from cython.cimports.opselect.core.arguments import as_float
from cython.cimports.opselect.core.groups import MOST_FEATURES
from cython.cimports.opselect.core.ledger import extras, has_room
from cython.cimports.opselect.core.parameter import Parameter, Parameters
from cython.cimports.opselect.core.state import plain_answer
from cython.cimports.opselect.core.table import Column, item, length, text_of
from cython.cimports.opselect.rewards.outcome import Outcome, read_floats
from cython.cimports.opselect.rewards.reporting import name_of

from opselect.compiled.errors import ERRORS
from opselect.core.selector_base import warn_of_expiry
from opselect.rewards.outcome import MOST_LEVELS
from opselect.rewards.reporting import ReportingSelector

LEVELS = cython.declare(cython.int, MOST_LEVELS)
STEPS = ("select", "update", "report", "discard")


class Loan:
    """It is open from when it is made.

    Attributes:
        owner: A weak reference to the selector, which a closed loan does not keep alive.
        handle: What compiled code knows it by.
        earlier: The loan that was made before it for the same Numba call.
        failure: The exception that `close` had no way to raise, and `finish` will.
        refusals: For the message of a status, what Python last raised at such a context.
        mask: Room for a byte for each row.
        had_expired: Choices had begun to expire before the loan, and so had been warned of.
        sign: That of the goal of the latest report.
    """

    owner: Any
    selector: Any
    profile: Any
    is_open: cython.bint
    failure: BaseException | None
    refusals: dict[str, BaseException]

    def __init__(self, selector: Any, earlier: Any = None) -> None:
        if self.owner is not None:
            raise RuntimeError("a loan is set up once: make a new one")
        check_lendable(selector)
        lent: ReportingSelector = selector
        self.earlier, self.refusals = earlier, {}
        with lent._guard.lock:
            self.kernel, self.mask = lent._kernel, bytearray(lent._kernel.state.size)
            self.mask_data = cython.cast(cython.p_uchar, self.mask)
            if not lent._guard.loans:
                prepare(lent)
            self.owner, self.selector, self.profile = weakref.ref(lent), lent, lent.profile
            self.handle = claim(cython.cast(cython.p_void, self), cython.address(lent.profile.busy))
            self.had_expired, self.is_open = self.kernel.ledger.expired >= 0, True
            lent._guard.loans += 1
            lent._guard.depth += 1
            lent.profile.loans += 1

    def __del__(self) -> None:
        """One may be dropped unclosed, as when Ctrl-C comes just as it is handed over."""
        self.close()

    def close(self) -> cython.void:
        """Give the selector back, with the warnings that the steps could not give."""
        if not self.is_open:
            return
        self.is_open = False
        missed = release(self.handle)
        lent: ReportingSelector = self.selector
        expired: cython.bint = self.kernel.ledger.expired >= 0
        lent._guard.loans -= 1
        lent._guard.depth -= 1
        self.profile.loans -= 1
        last: cython.bint = not self.profile.loans
        # Numba never frees what a function held when it raised, so this lets go of the selector.
        self.selector = self.profile = self.kernel = self.mask = None  # type: ignore[assignment]
        if PyErr_Occurred():
            return
        try:
            if missed:
                kind, message = ERRORS[missed - 1]
                raise kind(message)
            if expired and not self.had_expired:
                warn_of_expiry()
            if last:
                lent._advise(self.sign or 1.0)
        except BaseException as error:  # A filter may have made an error of a warning.
            self.failure = error

    def close_with(self, error: object) -> None:
        """Close it, and keep any `error` that the calling thread met in its own part of a `prange`.

        Numba leaves that one set, and then hides it behind a `SystemError`.
        """
        self.close()
        if isinstance(error, BaseException):
            self.failure = error

    def finish(self, error: Any = None) -> cython.int:
        """Close this loan and the earlier ones, and raise the failure of the first that has one.

        `error` is what the call is raising. Numba has a fixed text for each status, so for a
        context that gives way to Python's own error, which names the feature.
        """
        failure, refusals = None, {}
        loan: Loan = self
        while loan is not None:
            loan.close()
            earlier: Loan = loan.earlier
            failure = loan.failure or failure
            refusals.update(loan.refusals)
            loan.failure = loan.earlier = None
            loan.refusals.clear()
            loan = earlier
        if refusals:
            failure = refusals.get(str(failure or error), failure)
        if failure is not None:
            raise failure
        return 0

    def select(self, allowed: Any, context: Any, choice: Any) -> cython.int:
        mask = self.mask_data if allowed else cython.NULL
        if allowed:
            found: cython.bint = False
            for row in range(self.kernel.state.size):
                mask[row] = allowed[self.kernel.indices[row]] != 0
                found |= mask[row] != 0
            if not found:
                return header.OPSELECT_NONE_ALLOWED
        if not has_room(self.kernel.ledger):
            return header.OPSELECT_NO_MEMORY
        room = cython.declare(cython.double[MOST_FEATURES])  # type: ignore[misc, valid-type]
        codes = cython.cast(cython.p_double, room) if context.count else cython.NULL
        if context.count:
            if recognise(self.kernel.features, context, codes):
                self.kernel.features.enter(codes, True)
            elif status := self.encode_in_python(context, codes):
                return status
        ticket = self.kernel.issue(mask, codes)
        choice.id, choice.index, choice.token = ticket.id, ticket.index, self.selector._token
        return header.OPSELECT_OK if self.selector._watcher is None else self.tell_choice(choice)

    def encode_in_python(self, context: Any, codes: cython.p_double) -> cython.int:
        """For a context in which something is new or wrong. It takes the interpreter's lock."""
        try:
            (pairs,) = self.selector._read([as_dict(context)])
            self.kernel.features.encode(pairs, codes, True)
        except (TypeError, ValueError, Warning) as error:  # A filter may have raised a warning.
            other: cython.bint = isinstance(error, TypeError)
            status: cython.int = (
                header.OPSELECT_OTHER_KIND if other else header.OPSELECT_BAD_CONTEXT
            )
            self.refusals[ERRORS[status - 1][1]] = error
            return status
        except BaseException as error:
            return passed_on(error)
        return header.OPSELECT_OK

    def check(self, choice: Any) -> cython.int:
        """As in Python, an answer to a choice that has expired is taken, and ignored."""
        owner = self.kernel.operator_of(choice.id)
        expired: cython.bint = owner < 0 and 0 <= choice.id <= self.kernel.ledger.expired
        if (expired or 0 <= owner == choice.index) and choice.token == self.selector._token:
            return header.OPSELECT_OK
        return header.OPSELECT_UNKNOWN_CHOICE

    def update(self, choice: Any, reward: float, cost: float) -> cython.int:
        if not 0.0 <= reward < INFINITY:
            return header.OPSELECT_BAD_REWARD
        if not 0.0 <= cost < INFINITY:
            return header.OPSELECT_BAD_COST
        if self.kernel.state.needs_fitness:
            return header.OPSELECT_NEEDS_FITNESS
        status: cython.int = self.check(choice)
        if not status:
            answer = plain_answer(reward, cost, NAN)
            self.selector._settle(choice.id, cython.address(answer), True)
        return status

    def report(
        self,
        choice: Any,
        before: Any,
        after: Any,
        drops: Any,
        levels: cython.int,
        cost: float,
        sign: float,
        accepted: cython.int,
    ) -> cython.int:
        """`sign` is that of the call's own goal, or 0. See `read_floats` and `Outcome`."""
        if sign * self.selector.sign < 0.0:
            return header.OPSELECT_OTHER_GOAL
        if not (1 <= levels <= LEVELS and self.selector._fits(levels)):
            return header.OPSELECT_BAD_OBJECTIVE
        if not 0.0 <= cost < INFINITY:
            return header.OPSELECT_BAD_COST
        status: cython.int = self.check(choice)
        if status:
            return status
        outcome = cython.declare(Outcome)
        self.sign = sign = sign or self.selector.sign or 1.0
        read_floats(cython.address(outcome), before, after, drops, levels, sign)
        outcome.accepted = accepted
        id: cython.longlong = choice.id if self.kernel.operator_of(choice.id) >= 0 else -1
        new = self.selector._report_one(id, cython.address(outcome), cost)
        if new and self.selector._watcher is not None:
            return self.tell_step(after if outcome.gain > 0.0 else before, levels, cost)
        return header.OPSELECT_OK

    def discard(self, choice: Any) -> cython.int:
        return self.check(choice) or self.kernel.discard(choice.id)

    def parameter(self, choice: Any, name: Any, value: cython.p_double) -> cython.int:
        ticket = self.kernel.ledger.find(choice.id)
        if not ticket or self.check(choice):
            return header.OPSELECT_UNKNOWN_CHOICE
        tuned = self.kernel.tuned(choice.index)
        for place in range(length(cython.cast(Parameters, tuned).members) if tuned else 0):
            member = item(cython.cast(Parameters, tuned).members, place)
            if not strcmp(text_of(cython.cast(Parameter, member).key), name):
                value[0] = number_at(cython.cast(Parameter, member), extras(ticket)[place])
                return header.OPSELECT_OK if value[0] == value[0] else header.OPSELECT_NOT_A_NUMBER
        return header.OPSELECT_UNKNOWN_PARAMETER

    # A watcher is in Python, so these take the interpreter's lock.

    def tell_choice(self, choice: Any) -> cython.int:
        made = self.selector._choice(choice.id, choice.index)
        status: cython.int = told(self.selector._watcher.chose, (made,))
        if status:  # The caller will not answer it.
            self.kernel.withdraw(choice.id)
        return status

    def tell_step(self, better: Any, levels: cython.int, cost: float) -> cython.int:
        objective = better[0] if levels == 1 else tuple([better[level] for level in range(levels)])
        return told(self.selector._watcher.reported, (objective, cost, name_of(self.sign)))


@cython.cfunc
def told(method: Any, arguments: tuple[Any, ...]) -> cython.int:
    try:
        method(*arguments)
    except BaseException as error:
        return passed_on(error)
    return header.OPSELECT_OK


@cython.cfunc
def passed_on(error: Any) -> cython.int:
    if isinstance(error, KeyboardInterrupt):
        PyErr_SetInterrupt()  # Python raises it again once the compiled code has returned.
    else:
        traceback.print_exception(error)
    return header.OPSELECT_PYTHON_ERROR


@cython.cfunc
def check_lendable(selector: Any) -> cython.void:
    """Refuse a selector whose steps run Python code, which compiled code would leave out."""
    if not isinstance(selector, ReportingSelector) or selector._kernel is None:
        raise TypeError(f"compiled code needs an opselect.Selector, not {selector!r}")
    lent: ReportingSelector = selector
    if lent._kernel.state.interpreted:
        raise TypeError(
            f"{lent._kernel.policy!r} is written in Python, or its credit scheme is, so "
            "compiled code cannot call it: use a built-in policy, or run this loop in Python"
        )
    for name in STEPS:
        if getattr(type(selector), name) is not getattr(ReportingSelector, name):
            raise TypeError(
                f"{type(selector).__name__} has its own {name}(), which compiled code cannot call: "
                "pass a plain Selector, or run this loop in Python"
            )


@cython.cfunc
def prepare(selector: ReportingSelector) -> cython.void:
    """Do in advance what a step could do only with the interpreter."""
    member: Parameter
    index: cython.Py_ssize_t
    kernel = selector._kernel
    kernel.check_idle()
    selector.credit.make_room(len(kernel.names) - 1)
    for index in range(len(kernel.names) if kernel.ledger.extra else 0):
        for member in kernel.parameters_of(index) if kernel.tuned(index) else ():
            if member.numbers is not None and member.numbered is selector._operators[index]:
                continue
            member.key, count = member.name.encode(), len(member.labels)
            values = [
                member.value((n + 0.5) / count, selector._operators[index]) for n in range(count)
            ]
            member.numbers = Column(count)
            member.numbers.values[:] = [as_number(value) for value in values]
            member.numbered = selector._operators[index]


@cython.cfunc
def as_number(value: Any) -> float:
    """NaN for what compiled code cannot read: no number, or an integer that a float would round."""
    if not isinstance(value, numbers.Real | np.bool_):
        return NAN
    number: float = as_float(value)
    if isinstance(value, numbers.Integral) and int(value) != cython.cast(object, number):
        return NAN
    return number


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def number_at(member: Parameter, position: float) -> float:
    number: float = member.number(position)
    if member.numbers.length:
        number = member.numbers.data[cython.cast(cython.Py_ssize_t, number)]
    return number
