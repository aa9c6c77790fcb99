"""`Acceptance` under Numba: a struct that keeps the object alive, and points to its C function."""

# mypy: disable-error-code="untyped-decorator, misc"

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.errors import TypingError
from numba.core.imputils import lower_constant
from numba.extending import (
    NativeValue,
    box,
    intrinsic,
    models,
    overload_method,
    register_model,
    typeof_impl,
    unbox,
)

from opselect.acceptance.rule import BAD_PROGRESS
from opselect.acceptance.saving import Acceptance
from opselect.numba_support.calls import INT, POINTER, objective_arguments
from opselect.numba_support.numbers import number_type, objective_types
from opselect.numba_support.structs import REVISION, struct
from opselect.rewards.outcome import MOST_LEVELS


class AcceptanceType(types.Type):
    def __init__(self) -> None:
        super().__init__(f"opselect.Acceptance(revision={REVISION})")


ACCEPTANCE = AcceptanceType()


@register_model(AcceptanceType)
class AcceptanceModel(models.StructModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        pointers = [("rule", types.voidptr), ("decide", types.voidptr)]
        super().__init__(
            manager, kind, [("meminfo", types.MemInfoPointer(types.voidptr)), *pointers]
        )


@typeof_impl.register(Acceptance)
def _typeof(acceptance: Acceptance, context: Any) -> AcceptanceType:
    return ACCEPTANCE


@lower_constant(AcceptanceType)
def _refuse_global(context: Any, builder: Any, kind: Any, acceptance: Acceptance) -> Any:
    raise TypingError("an Acceptance cannot be a global or in a closure: pass it as an argument")


@unbox(AcceptanceType)
def _unbox(kind: AcceptanceType, acceptance: Any, c: Any) -> Any:
    native, python = struct(c.context, c.builder, kind), c.pyapi
    address = python.call_method(acceptance, "_address_of_decide", [])
    failed = cgutils.is_null(c.builder, address)
    with c.builder.if_then(c.builder.not_(failed)):
        native.rule = c.builder.bitcast(acceptance, POINTER)
        native.decide = python.long_as_voidptr(address)
        native.meminfo = python.nrt_meminfo_new_from_pyobject(native.rule, acceptance)
        python.decref(address)
    return NativeValue(native._getvalue(), is_error=failed)


@box(AcceptanceType)
def _box(kind: AcceptanceType, value: Any, c: Any) -> Any:
    acceptance = c.builder.bitcast(struct(c.context, c.builder, kind, value).rule, c.pyapi.pyobj)
    c.pyapi.incref(acceptance)
    c.context.nrt.decref(c.builder, kind, value)
    return acceptance


@intrinsic
def _decide(typing: Any, acceptance: Any, before: Any, after: Any, progress: Any) -> Any:
    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        native = struct(context, builder, acceptance, arguments[0])
        objectives = objective_arguments(context, builder, (before, after), arguments[1:3])
        passed = [native.rule, *objectives, arguments[3]]
        signature = ir.FunctionType(INT, [each.type for each in passed])
        return builder.call(builder.bitcast(native.decide, signature.as_pointer()), passed)

    if len(objective_types(before, after)) > MOST_LEVELS:
        raise TypingError(f"an objective is a tuple of at most {MOST_LEVELS} numbers")
    number_type(progress, "progress")
    return types.int32(acceptance, before, after, types.float64), generate


@overload_method(AcceptanceType, "accept")
def accept(acceptance: Any, before: Any, after: Any, progress: Any) -> Any:
    def compiled(acceptance: Any, before: Any, after: Any, progress: Any) -> Any:
        verdict = _decide(acceptance, before, after, progress)
        if verdict < 0:
            raise ValueError(BAD_PROGRESS)
        return verdict == 1

    return compiled
