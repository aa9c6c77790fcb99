"""Which Numba types count as a context, and how one is laid out for `compiled/features.py`."""

from enum import Flag
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.errors import TypingError

from opselect.core.context import key_of
from opselect.numba_support.numbers import DOUBLE
from opselect.numba_support.structs import struct

POINTER, SIZE = cgutils.voidptr_t, cgutils.intp_t
OF_C = [SIZE(0), SIZE(0)]  # The spelling of a string of C.


def feature_types(kind: Any) -> dict[int, Any]:
    """The plain type of each feature's value, by its place in the tuple."""
    if kind is None or isinstance(kind, types.NoneType | types.Omitted):
        return {}
    if isinstance(kind, types.BaseNamedTuple):
        return {place: _plain_type(each) for place, each in enumerate(kind)}
    if isinstance(kind, types.BaseAnonymousTuple) and len(kind) % 2 == 0:  # See `literals.py`.
        if any(types.unliteral(name) != types.unicode_type for name in kind.types[::2]):
            raise TypingError("context: the name of a feature must be text")
        return {place: _plain_type(kind[place]) for place in range(1, len(kind), 2)}
    raise TypingError(
        "under Numba, context must be a namedtuple, or a dict that is written out and has no "
        f'other use, as in select(context={{"feasible": ok}}), not {kind}'
    )


def _plain_type(kind: Any) -> Any:
    if isinstance(kind, types.Optional):  # Its cast raises a TypeError for None.
        return _plain_type(kind.type)
    plain = types.unliteral(kind)
    if isinstance(plain, types.EnumMember):
        fits = isinstance(plain.dtype, types.Integer) and not issubclass(plain.instance_class, Flag)
    else:
        fits = isinstance(plain, types.Integer | types.Float | types.Boolean | types.UnicodeType)
    if not fits:
        raise TypingError(
            f"context: a feature cannot be {kind}: under Numba, give one number, bool or str, "
            "or an enum of integers that is no Flag"
        )
    return plain


def read_features(context: Any, builder: Any, kind: Any, given: Any) -> tuple[list[Any], list[Any]]:
    """An `opselect_feature` for each feature, and a `Spelling` for each name and label."""

    def constant(text: str) -> Any:
        return context.insert_const_bytes(builder.module, key_of(text) + b"\0")

    def entry(place: int, plain: Any) -> Any:
        return context.cast(builder, builder.extract_value(given, place), kind[place], plain)

    def spelled(text: Any) -> tuple[Any, list[Any]]:
        string = struct(context, builder, types.unicode_type, text)
        return string.data, [string.length, builder.sext(string.kind, SIZE)]

    features, spellings = [], []
    for place, plain in feature_types(kind).items():
        if isinstance(kind, types.BaseNamedTuple):
            name, of_name = constant(kind.fields[place]), OF_C
        else:
            name, of_name = spelled(entry(place - 1, types.unicode_type))
        value, label, of_label, quantity = entry(place, plain), POINTER(None), OF_C, DOUBLE(0)
        if isinstance(plain, types.UnicodeType):
            label, of_label = spelled(value)
        elif isinstance(plain, types.Boolean):
            label = builder.select(value, constant(str(True)), constant(str(False)))
        elif isinstance(plain, types.EnumMember):
            for member in plain.instance_class:
                same = builder.icmp_signed("==", value, ir.Constant(value.type, member.value))
                label = builder.select(same, constant(member.name), label)
        else:
            quantity = context.cast(builder, value, plain, types.float64)
        features.append(cgutils.make_anonymous_struct(builder, [name, label, quantity]))
        spellings.append(cgutils.make_anonymous_struct(builder, [*of_name, *of_label]))
    return features, spellings
