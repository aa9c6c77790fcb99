"""Which Numba types count as a number or an objective, and how they become the doubles of C.

Left to itself, Numba would cast an array to its first entry, and round a large integer.
"""

import math
from typing import Any

from llvmlite import ir
from numba import types
from numba.core.errors import TypingError

DOUBLE = ir.DoubleType()


def number_type(kind: Any, name: str) -> Any:
    """The plain type of an argument that must be one number."""
    if isinstance(kind, types.Optional):  # Its cast raises a TypeError for None.
        return number_type(kind.type, name)
    if isinstance(kind, types.IntEnumMember) or (isinstance(kind, types.Array) and not kind.ndim):
        return number_type(kind.dtype, name)
    plain = types.unliteral(kind)
    if not isinstance(plain, types.Integer | types.Float | types.Boolean):
        several = ", or a tuple of numbers such as (x[0], x[1])" * (name in ("before", "after"))
        raise TypingError(f"{name} cannot be {kind}: give a number{several}")
    if name == "cost" and isinstance(plain, types.Boolean):
        raise TypingError(
            "cost cannot be a boolean. Inside `try`, Numba may pass accepted= by position, as the "
            "cost: make the call in a function of its own"
        )
    return plain


def objective_types(before: Any, after: Any) -> list[tuple[Any, Any]]:
    """The plain types of the two objectives at each level."""
    tuples = [isinstance(each, types.BaseTuple) for each in (before, after)]
    if not any(tuples):
        before, after = [before], [after]
    elif not (all(tuples) and 0 < len(before) == len(after)):
        raise TypingError(
            "give two numbers, or two tuples of the same length: "
            "beside a tuple, an infeasible or failed solution is one such as (np.inf, np.inf)"
        )
    return [
        (number_type(old, "before"), number_type(new, "after"))
        for old, new in zip(before, after, strict=True)
    ]


def read_objectives(context: Any, builder: Any, kinds: Any, values: Any) -> list[list[Any]]:
    """Three lists with a double for each level: before, after, and the exact drop or NaN."""
    sides = [
        [(builder.extract_value(value, level), each) for level, each in enumerate(kind)]
        if isinstance(kind, types.BaseTuple)
        else [(value, kind)]
        for kind, value in zip(kinds, values, strict=True)
    ]
    olds, news, drops = [], [], []
    for before, after, (old_type, new_type) in zip(*sides, objective_types(*kinds), strict=True):
        old, new = context.cast(builder, *before, old_type), context.cast(builder, *after, new_type)
        olds.append(context.cast(builder, old, old_type, types.float64))
        news.append(context.cast(builder, new, new_type, types.float64))
        drops.append(_drop(builder, (old, old_type), (new, new_type)))
    return [olds, news, drops]


def _drop(builder: Any, *sides: tuple[Any, Any]) -> Any:
    """Before less after, rounded only once, if both are integers. It may take 65 bits."""
    if not all(isinstance(kind, types.Integer) for _, kind in sides):
        return DOUBLE(math.nan)
    wide = ir.IntType(128)
    old, new = ((builder.sext if kind.signed else builder.zext)(x, wide) for x, kind in sides)
    drop = builder.sub(old, new)
    # No processor converts 128 bits, so it goes in two parts, of which each is an exact double.
    high = builder.sitofp(builder.trunc(builder.ashr(drop, wide(32)), ir.IntType(64)), DOUBLE)
    low = builder.uitofp(builder.trunc(drop, ir.IntType(32)), DOUBLE)
    return builder.fadd(builder.fmul(high, DOUBLE(2.0**32)), low)
