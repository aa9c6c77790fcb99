"""Calls the functions of the table in `compiled/api.py`. Each of a step returns its status."""

# mypy: disable-error-code="untyped-decorator"

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.errors import TypingError
from numba.extending import intrinsic

from opselect.numba_support.features import feature_types, read_features
from opselect.numba_support.numbers import DOUBLE, number_type, objective_types, read_objectives
from opselect.numba_support.structs import CHOICE, PARAMS, struct

# The entries of `Table` in api.pxd, each of which takes the room of a pointer.
TABLE = (
    *("version", "open", "close", "select", "update", "report", "discard", "parameter", "message"),
    *("report_accepted", "select_in_context", "report_exactly", "select_spelled", "note"),
)
POINTER, INT = cgutils.voidptr_t, cgutils.int32_t


def _call(builder: Any, link: Any, name: str, arguments: list[Any], result: Any = INT) -> Any:
    """`link` is the struct of a selector or of a choice."""
    table = builder.bitcast(link.table, POINTER.as_pointer())
    entry = builder.load(builder.gep(table, [INT(TABLE.index(name))]))
    arguments = [builder.inttoptr(link.handle, POINTER), *arguments]
    signature = ir.FunctionType(result, [each.type for each in arguments])
    return builder.call(builder.bitcast(entry, signature.as_pointer()), arguments)


def _address(builder: Any, value: Any) -> Any:
    return builder.bitcast(cgutils.alloca_once_value(builder, value), POINTER)


def objective_arguments(context: Any, builder: Any, kinds: Any, values: Any) -> list[Any]:
    """The `before`, `after`, `drops` and `levels` of `read_floats` in rewards/outcome.py."""
    doubles = read_objectives(context, builder, kinds, values)
    arrays = [_address(builder, cgutils.pack_array(builder, each)) for each in doubles]
    return [*arrays, INT(len(doubles[0]))]


def _answer(context: Any, builder: Any, name: str, selector: Any, arguments: Any) -> Any:
    """`arguments` are the selector, the choice, and what else the function takes."""
    link, choice, *others = arguments
    link = struct(context, builder, selector, link)
    return _call(builder, link, name, [_address(builder, choice), *others])


def _check_choice(choice: Any, name: str) -> None:
    if choice != CHOICE:
        raise TypingError(f"{name} takes what select() returned, not {choice}")


@intrinsic
def select(typing: Any, selector: Any, mask: Any, features: Any) -> Any:
    """The status and the choice. `mask` is None, or a contiguous array of the right length."""
    result = types.Tuple([types.int32, CHOICE])

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        link = struct(context, builder, selector, arguments[0])
        choice = struct(context, builder, CHOICE)
        choice.handle, choice.table = link.handle, link.table
        allowed = POINTER(None)
        if isinstance(mask, types.Array):
            array = context.make_array(mask)(context, builder, arguments[1])
            allowed = builder.bitcast(array.data, POINTER)
        room = builder.bitcast(choice._getpointer(), POINTER)
        if count:
            structs = read_features(context, builder, features, arguments[2])
            arrays = [_address(builder, cgutils.pack_array(builder, each)) for each in structs]
            passed = [allowed, *arrays, cgutils.intp_t(count), room]
            status = _call(builder, link, "select_spelled", passed)
        else:
            status = _call(builder, link, "select", [allowed, room])
        return context.make_tuple(builder, result, [status, choice._getvalue()])

    count = len(feature_types(features))
    return result(selector, mask, features), generate


@intrinsic
def update(typing: Any, selector: Any, choice: Any, reward: Any, cost: Any) -> Any:
    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        return _answer(context, builder, "update", selector, arguments)

    _check_choice(choice, "update")
    number_type(reward, "reward")
    number_type(cost, "cost")
    return types.int32(selector, choice, types.float64, types.float64), generate


@intrinsic
def report(
    typing: Any,
    selector: Any,
    choice: Any,
    before: Any,
    after: Any,
    cost: Any,
    sign: Any,
    accepted: Any,
) -> Any:
    """`sign` and `accepted` are as for `Loan.report`."""

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        objectives = objective_arguments(context, builder, (before, after), arguments[2:4])
        passed = [*arguments[:2], *objectives, *arguments[4:]]
        return _answer(context, builder, "report_exactly", selector, passed)

    _check_choice(choice, "report")
    objective_types(before, after)
    number_type(cost, "cost")
    numbers = types.float64, types.int32, types.int32
    return types.int32(selector, choice, before, after, *numbers), generate


@intrinsic
def discard(typing: Any, selector: Any, choice: Any) -> Any:
    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        return _answer(context, builder, "discard", selector, arguments)

    _check_choice(choice, "discard")
    return types.int32(selector, choice), generate


@intrinsic
def params(typing: Any, choice: Any) -> Any:
    return PARAMS(choice), lambda context, builder, _, arguments: arguments[0]


@intrinsic(prefer_literal=True)
def parameter(typing: Any, params: Any, name: Any) -> Any:
    """The status and the value."""
    result = types.Tuple([types.int32, types.float64])

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        link = struct(context, builder, params, arguments[0])
        text = context.insert_const_bytes(builder.module, name.literal_value.encode() + b"\0")
        value = cgutils.alloca_once_value(builder, DOUBLE(0))
        status = _call(builder, link, "parameter", [_address(builder, arguments[0]), text, value])
        return context.make_tuple(builder, result, [status, builder.load(value)])

    return result(params, name), generate


@intrinsic
def note(typing: Any, link: Any, status: Any) -> Any:
    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        native = struct(context, builder, link, arguments[0])
        _call(builder, native, "note", [arguments[1]], ir.VoidType())
        return context.get_dummy_value()

    return types.none(link, types.int32), generate
