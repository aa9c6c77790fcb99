"""Lends each selector among a function's arguments, and takes it back when the call ends."""

# mypy: disable-error-code="untyped-decorator"

from typing import Any
from weakref import WeakKeyDictionary

from llvmlite import ir
from numba.core import cgutils
from numba.core.errors import TypingError
from numba.core.imputils import lower_constant
from numba.extending import NativeValue, box, typeof_impl, unbox

from opselect.numba_support.structs import SELECTOR, SelectorType, struct
from opselect.selector import Selector

# The builder of each wrapper that is being compiled → its variable for the call's latest loan.
_LATEST: WeakKeyDictionary[Any, Any] = WeakKeyDictionary()


@typeof_impl.register(Selector)
def _typeof(selector: Selector, context: Any) -> SelectorType:
    return SELECTOR


@lower_constant(SelectorType)
def _refuse_global(context: Any, builder: Any, kind: SelectorType, selector: Selector) -> Any:
    raise TypingError("a selector cannot be a global or in a closure: pass it as an argument")


@unbox(SelectorType)
def _lend(kind: SelectorType, selector: Any, c: Any) -> Any:
    builder, python = c.builder, c.pyapi
    native, latest = struct(c.context, builder, kind), _latest_loan(builder, python)
    earlier = python.borrow_none() if latest is None else _or_none(python, latest)
    lent = python.call_method(selector, "_lend", [earlier])
    failed = cgutils.is_null(builder, lent)
    with builder.if_then(builder.not_(failed)):
        loan, handle, table, operators = (python.tuple_getitem(lent, place) for place in range(4))
        native.handle = builder.ptrtoint(python.long_as_voidptr(handle), cgutils.intp_t)
        native.table = python.long_as_voidptr(table)
        native.operators = python.long_as_longlong(operators)
        native.loan = builder.bitcast(loan, cgutils.voidptr_t)
        native.meminfo = python.nrt_meminfo_new_from_pyobject(native.loan, loan)
        if latest is not None:
            python.incref(loan)
            python.decref(builder.load(latest))
            builder.store(loan, latest)
        python.decref(lent)
    if latest is not None:
        with builder.if_then(failed, likely=False):
            _finish(builder, python, latest)

    def close() -> None:
        """Numba runs this after an exception too, but not for the items of a list."""
        with builder.if_then(cgutils.is_not_null(builder, native.loan)):
            pending = _fetch_error(python)
            loan, error = builder.bitcast(native.loan, python.pyobj), _or_none(python, pending[1])
            python.decref(python.call_method(loan, "close_with", [error]))
            python.err_restore(*map(builder.load, pending))

    return NativeValue(native._getvalue(), is_error=failed, cleanup=close)


def _fetch_error(python: Any) -> list[Any]:
    """Clear any error. Returns variables with its class, its instance and its traceback."""
    builder = python.builder
    parts = [cgutils.alloca_once(builder, python.pyobj) for _ in range(3)]
    python.err_fetch(*parts)
    signature = ir.FunctionType(ir.VoidType(), [each.type for each in parts])
    normalise = cgutils.get_or_insert_function(
        builder.module, signature, "PyErr_NormalizeException"
    )
    builder.call(normalise, parts)
    return parts


def _or_none(python: Any, variable: Any) -> Any:
    held = python.builder.load(variable)
    return python.builder.select(cgutils.is_null(python.builder, held), python.borrow_none(), held)


def _latest_loan(builder: Any, python: Any) -> Any:
    """The variable that holds it, or None if `builder` writes no function that Python calls.

    Numba's clean-up of an argument cannot raise, and an error from a thread of `prange` must. So
    each `ret` that the wrapper goes on to get first finishes the loans, and fails if they do.
    """
    if builder not in _LATEST and builder.function.return_value.type == python.pyobj:
        latest = _LATEST[builder] = cgutils.alloca_once(builder, python.pyobj)
        plain_return = builder.ret

        def finish_and_return(result: Any) -> Any:
            _finish(builder, python, latest)
            with builder.if_then(python.c_api_error(), likely=False):
                python.decref(result)
                plain_return(python.get_null_object())
            return plain_return(result)

        builder.ret = finish_and_return
    return _LATEST.get(builder)


def _finish(builder: Any, python: Any, latest: Any) -> None:
    loan = builder.load(latest)
    with builder.if_then(cgutils.is_not_null(builder, loan)):
        pending = _fetch_error(python)
        error = _or_none(python, pending[1])
        python.err_restore(*map(builder.load, pending))
        with python.err_push(keep_new=True):
            python.decref(python.call_method(loan, "finish", [error]))
            python.decref(loan)
        builder.store(python.get_null_object(), latest)


@box(SelectorType)
def _return(kind: SelectorType, value: Any, c: Any) -> Any:
    loan = c.builder.bitcast(struct(c.context, c.builder, kind, value).loan, c.pyapi.pyobj)
    with c.pyapi.err_push(keep_new=True):
        selector = c.pyapi.call_method(loan, "owner")
    c.context.nrt.decref(c.builder, kind, value)
    return selector
