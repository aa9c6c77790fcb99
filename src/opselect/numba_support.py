"""Lets a function under `numba.njit` take a `Selector`. Numba imports this through an entry point.

For the length of a call, the selector is lent to compiled code: see `compiled/loan.py`. In Numba it
is a struct that holds the loan and the table of opselect.h. No address is compiled into a function,
so `cache=True` works.
"""

# mypy: disable-error-code="untyped-decorator, misc"

import operator
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.errors import TypingError
from numba.extending import (
    NativeValue,
    box,
    intrinsic,
    make_attribute_wrapper,
    models,
    overload,
    overload_attribute,
    overload_method,
    register_jitable,
    register_model,
    typeof_impl,
    unbox,
)

from opselect.compiled.api import ERRORS
from opselect.core.choice import UnknownChoice
from opselect.selector import Selector

# The entries of `opselect_api`, each of which takes the room of a pointer.
TABLE = ("version", "open", "close", "select", "update", "report", "discard", "parameter")
POINTER, DOUBLE, INT = cgutils.voidptr_t, ir.DoubleType(), cgutils.int32_t
MESSAGES = tuple(message for _, message in ERRORS)
KINDS = (UnknownChoice, ValueError, KeyError, TypeError, MemoryError)
KIND_OF = tuple(KINDS.index(kind) if kind in KINDS else -1 for kind, _ in ERRORS)
UNKNOWN_PARAMETER = 1 + [kind for kind, _ in ERRORS].index(KeyError)


def register() -> None:
    """The entry point. Importing this module has done the work."""


# The types


class SelectorType(types.Type):
    """Only if it is `tuned` do its choices hold it, for their `params`. That takes time."""

    def __init__(self, tuned: bool) -> None:
        super().__init__(f"opselect.Selector(tuned={tuned})")
        self.tuned = tuned


class ChoiceType(types.Type):
    def __init__(self, selector: SelectorType) -> None:
        super().__init__(f"Choice of {selector}")
        self.selector = selector


class ParamsType(types.Type):
    """A choice's `params`, which is the same struct as the choice."""

    def __init__(self, selector: SelectorType) -> None:
        super().__init__(f"Choice.params of {selector}")
        self.selector = selector


@typeof_impl.register(Selector)
def _typeof(selector: Selector, context: Any) -> SelectorType:
    return SelectorType(selector._kernel.has_parameters())


@register_model(SelectorType)
class SelectorModel(models.StructModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        owner = ("meminfo", types.MemInfoPointer(types.voidptr))  # It keeps the loan alive.
        pointers = [("loan", types.voidptr), ("table", types.voidptr)]
        super().__init__(manager, kind, [owner, *pointers, ("operators", types.int64)])


@register_model(ChoiceType)
@register_model(ParamsType)
class ChoiceModel(models.StructModel):
    """It begins as `opselect_choice` does."""

    def __init__(self, manager: Any, kind: Any) -> None:
        fields = [("id", types.int64), ("index", types.int64), ("token", types.uint64)]
        super().__init__(
            manager, kind, fields + [("selector", kind.selector)] * kind.selector.tuned
        )


make_attribute_wrapper(SelectorType, "operators", "_mask_length")
make_attribute_wrapper(ChoiceType, "id", "id")
make_attribute_wrapper(ChoiceType, "index", "index")


@unbox(SelectorType)
def _lend(kind: SelectorType, selector: Any, c: Any) -> Any:
    builder, python = c.builder, c.pyapi
    native = cgutils.create_struct_proxy(kind)(c.context, builder)
    lent = python.call_method(selector, "_lend")
    failed = cgutils.is_null(builder, lent)
    with builder.if_then(builder.not_(failed)):
        loan = python.tuple_getitem(lent, 0)
        native.table = python.long_as_voidptr(python.tuple_getitem(lent, 1))
        native.operators = python.long_as_longlong(python.tuple_getitem(lent, 2))
        native.loan = builder.bitcast(loan, POINTER)
        native.meminfo = python.nrt_meminfo_new_from_pyobject(native.loan, loan)
        python.decref(lent)

    def give_back() -> None:
        """Numba runs this after an exception too, unlike the release of `meminfo`."""
        with builder.if_then(cgutils.is_not_null(builder, native.loan)):
            python.incref(builder.bitcast(native.loan, python.pyobj))  # `close` takes one away.
            _call(builder, native, "close", [], ir.VoidType())

    return NativeValue(native._getvalue(), is_error=failed, cleanup=give_back)


@box(SelectorType)
def _return(kind: SelectorType, value: Any, c: Any) -> Any:
    native = cgutils.create_struct_proxy(kind)(c.context, c.builder, value)
    loan = c.builder.bitcast(native.loan, c.pyapi.pyobj)
    selector = c.pyapi.call_method(loan, "owner")
    c.context.nrt.decref(c.builder, kind, value)
    return selector


# Calls of the table's functions


def _call(builder: Any, selector: Any, name: str, arguments: list[Any], result: Any = INT) -> Any:
    table = builder.bitcast(selector.table, POINTER.as_pointer())
    entry = builder.load(builder.gep(table, [INT(TABLE.index(name))]))
    signature = ir.FunctionType(result, [POINTER, *(each.type for each in arguments)])
    function = builder.bitcast(entry, signature.as_pointer())
    return builder.call(function, [selector.loan, *arguments])


def _struct(context: Any, builder: Any, kind: Any, value: Any = None) -> Any:
    return cgutils.create_struct_proxy(kind)(context, builder, value)


def _address(builder: Any, value: Any) -> Any:
    return builder.bitcast(cgutils.alloca_once_value(builder, value), POINTER)


@intrinsic
def _select(typing: Any, selector: Any, mask: Any) -> Any:
    """The status and the choice. `mask` is None, or a contiguous array of the right length."""
    result = types.Tuple([types.int32, ChoiceType(selector)])

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        choice = _struct(context, builder, ChoiceType(selector))
        if selector.tuned:
            choice.selector = arguments[0]
            context.nrt.incref(builder, selector, arguments[0])
        room = builder.bitcast(choice._getpointer(), POINTER)
        native = _struct(context, builder, selector, arguments[0])
        allowed = POINTER(None)
        if isinstance(mask, types.Array):
            array = context.make_array(mask)(context, builder, arguments[1])
            allowed = builder.bitcast(array.data, POINTER)
        status = _call(builder, native, "select", [allowed, room])
        return context.make_tuple(builder, result, [status, choice._getvalue()])

    return result(selector, mask), generate


def _answering(name: str, selector: Any, choice: Any, *kinds: Any) -> Any:
    """The signature and the code of a call that answers a choice. Tuples go by their address."""

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        passed = [
            _address(builder, value) if isinstance(kind, types.UniTuple) else value
            for kind, value in zip(kinds, arguments[2:], strict=True)
        ]
        native = _struct(context, builder, selector, arguments[0])
        return _call(builder, native, name, [_address(builder, arguments[1]), *passed])

    if not isinstance(choice, ChoiceType):
        raise TypingError(f"{name} takes what select() returned, not {choice}")
    return types.int32(selector, choice, *kinds), generate


@intrinsic
def _update(typing: Any, selector: Any, choice: Any, reward: Any, cost: Any) -> Any:
    return _answering("update", selector, choice, types.float64, types.float64)


@intrinsic
def _report(
    typing: Any,
    selector: Any,
    choice: Any,
    before: Any,
    after: Any,
    levels: Any,
    cost: Any,
    up: Any,
) -> Any:
    floats = types.UniTuple(types.float64, len(before))
    return _answering(
        "report", selector, choice, floats, floats, types.int32, types.float64, types.int32
    )


@intrinsic
def _discard(typing: Any, selector: Any, choice: Any) -> Any:
    return _answering("discard", selector, choice)


@intrinsic
def _params(typing: Any, choice: Any) -> Any:
    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        context.nrt.incref(builder, choice, arguments[0])
        return arguments[0]

    return ParamsType(choice.selector)(choice), generate


@intrinsic(prefer_literal=True)
def _parameter(typing: Any, params: Any, name: Any) -> Any:
    """The status and the value."""
    result = types.Tuple([types.int32, types.float64])

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        native = _struct(
            context,
            builder,
            params.selector,
            _struct(context, builder, params, arguments[0]).selector,
        )
        text = context.insert_const_bytes(builder.module, name.literal_value.encode() + b"\0")
        value = cgutils.alloca_once_value(builder, DOUBLE(0))
        status = _call(builder, native, "parameter", [_address(builder, arguments[0]), text, value])
        return context.make_tuple(builder, result, [status, builder.load(value)])

    return result(params, name), generate


@register_jitable
def _raise(status: int) -> None:
    kind, message = KIND_OF[status - 1], MESSAGES[status - 1]
    if kind == 0:
        raise UnknownChoice(message)
    if kind == 1:
        raise ValueError(message)
    if kind == 2:
        raise KeyError(message)
    if kind == 3:
        raise TypeError(message)
    if kind == 4:
        raise MemoryError(message)
    raise RuntimeError(message)


# The methods. Numba wants each implementation to have the very signature of its overload.
# Inlining the two of the tightest loops spares them a count of references.


@overload_method(SelectorType, "select", inline="always")
def select(selector: Any, allowed: Any = None) -> Any:
    def among_all(selector: Any, allowed: Any = None) -> Any:
        status, choice = _select(selector, None)
        if status:
            _raise(status)
        return choice

    def among_allowed(selector: Any, allowed: Any = None) -> Any:
        if len(allowed) != selector._mask_length:
            raise ValueError("allowed needs one boolean for each operator, removed ones included")
        status, choice = _select(selector, np.ascontiguousarray(allowed))
        if status:
            _raise(status)
        return choice

    if allowed is None or isinstance(allowed, types.NoneType | types.Omitted):
        return among_all
    if isinstance(allowed, types.Array) and (allowed.dtype, allowed.ndim) == (types.boolean, 1):
        return among_allowed
    raise TypingError(f"under Numba, allowed must be an array of booleans, not {allowed}")


@overload_method(SelectorType, "update", inline="always")
def update(selector: Any, choice: Any, reward: Any, cost: Any = 1.0) -> Any:
    def compiled(selector: Any, choice: Any, reward: Any, cost: Any = 1.0) -> Any:
        status = _update(selector, choice, reward, cost)
        if status:
            _raise(status)

    return compiled


@overload_method(SelectorType, "report")
def report(
    selector: Any, choice: Any, before: Any, after: Any, cost: Any = 1.0, goal: Any = "min"
) -> Any:
    tuples = [isinstance(each, types.BaseTuple) for each in (before, after)]
    if any(tuples) and not (all(tuples) and len(before) == len(after)):
        raise TypingError("give report two numbers, or two tuples of the same length")
    levels = _same if all(tuples) else _alone
    goal_given = not isinstance(goal, str | types.Omitted)

    def compiled(
        selector: Any, choice: Any, before: Any, after: Any, cost: Any = 1.0, goal: Any = "min"
    ) -> Any:
        maximise = goal_given and goal == "max"
        if goal_given and not maximise and goal != "min":
            raise ValueError('goal must be "min" or "max"')
        old, new = levels(before), levels(after)
        status = _report(selector, choice, old, new, len(old), cost, maximise)
        if status:
            _raise(status)

    return compiled


@register_jitable
def _same(objective: Any) -> Any:
    return objective


@register_jitable
def _alone(objective: Any) -> Any:
    return (objective,)


@overload_method(SelectorType, "discard")
def discard(selector: Any, choice: Any) -> Any:
    def compiled(selector: Any, choice: Any) -> Any:
        status = _discard(selector, choice)
        if status:
            _raise(status)

    return compiled


@overload_attribute(ChoiceType, "params")
def params(choice: Any) -> Any:
    def compiled(choice: Any) -> Any:
        return _params(choice)

    return compiled


def _no_parameter(params: Any, name: Any) -> Any:
    """It must compile, for a search that serves selectors with and without parameters."""
    _raise(UNKNOWN_PARAMETER)
    return 0.0


@overload(operator.getitem, prefer_literal=True)
def parameter(params: Any, name: Any) -> Any:
    if not (isinstance(params, ParamsType) and isinstance(name, types.StringLiteral)):
        return None
    if not params.selector.tuned:
        return _no_parameter

    def compiled(params: Any, name: Any) -> Any:
        status, value = _parameter(params, name)
        if status:
            _raise(status)
        return value

    return compiled
