"""The methods of a selector and a choice under Numba.

Numba wants each implementation to have the very signature of its overload. Inlining the two of the
tightest loops spares them a count of references. An inlined one must hold no `raise`, with which
Numba would run the caller's `prange` on one thread.
"""

# mypy: disable-error-code="untyped-decorator"

import operator
from typing import Any

import numpy as np
from numba import types
from numba.core.errors import TypingError
from numba.extending import overload, overload_attribute, overload_method, register_jitable

from opselect.compiled.errors import BAD_GOAL, BAD_MASK, BAD_VERDICT, ERRORS
from opselect.core.choice import UnknownChoice
from opselect.numba_support import calls
from opselect.numba_support.features import feature_types
from opselect.numba_support.structs import ChoiceType, ParamsType, SelectorType

MESSAGES = tuple(message for _, message in ERRORS)
KINDS = (UnknownChoice, ValueError, KeyError, TypeError, MemoryError)
KIND_OF = tuple(KINDS.index(kind) if kind in KINDS else -1 for kind, _ in ERRORS)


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


@register_jitable
def _fail(link: Any, status: int) -> None:
    """`link` is the selector, or the `params` of one of its choices."""
    calls.note(link, status)
    _raise(status)


@overload_method(SelectorType, "select", inline="always")
def select(selector: Any, allowed: Any = None, context: Any = None) -> Any:
    def among_all(selector: Any, allowed: Any = None, context: Any = None) -> Any:
        status, choice = calls.select(selector, None, context)
        if status:
            _fail(selector, status)
        return choice

    def among_allowed(selector: Any, allowed: Any = None, context: Any = None) -> Any:
        if len(allowed) != selector._mask_length:
            _fail(selector, BAD_MASK)
        status, choice = calls.select(selector, np.ascontiguousarray(allowed), context)
        if status:
            _fail(selector, status)
        return choice

    feature_types(context)
    if allowed is None or isinstance(allowed, types.NoneType | types.Omitted):
        return among_all
    if isinstance(allowed, types.Array) and (allowed.dtype, allowed.ndim) == (types.boolean, 1):
        return among_allowed
    raise TypingError(f"under Numba, allowed must be an array of booleans, not {allowed}")


@overload_method(SelectorType, "update", inline="always")
def update(selector: Any, choice: Any, reward: Any, cost: Any = 1.0) -> Any:
    def compiled(selector: Any, choice: Any, reward: Any, cost: Any = 1.0) -> Any:
        status = calls.update(selector, choice, reward, cost)
        if status:
            _fail(selector, status)

    return compiled


@overload_method(SelectorType, "report")
def report(
    selector: Any,
    choice: Any,
    before: Any,
    after: Any,
    cost: Any = 1.0,
    goal: Any = None,
    accepted: Any = None,
) -> Any:
    def compiled(
        selector: Any,
        choice: Any,
        before: Any,
        after: Any,
        cost: Any = 1.0,
        goal: Any = None,
        accepted: Any = None,
    ) -> Any:
        sign = 0
        if goal is not None:
            sign = 1 if goal == "min" else -1
            if sign < 0 and goal != "max":
                _fail(selector, BAD_GOAL)
        verdict = -1
        if accepted is not None:
            verdict = 1 if accepted == 1 else 0
            if accepted != verdict:
                _fail(selector, BAD_VERDICT)
        status = calls.report(selector, choice, before, after, cost, sign, verdict)
        if status:
            _fail(selector, status)

    kind = accepted.type if isinstance(accepted, types.Optional) else accepted
    allowed = types.Boolean | types.Integer | types.NoneType | types.Omitted
    if not (kind is None or isinstance(kind, allowed)):
        raise TypingError(f"under Numba, accepted must be True or False, not {accepted}")
    return compiled


@overload_method(SelectorType, "discard")
def discard(selector: Any, choice: Any) -> Any:
    def compiled(selector: Any, choice: Any) -> Any:
        status = calls.discard(selector, choice)
        if status:
            _fail(selector, status)

    return compiled


@overload_attribute(ChoiceType, "params")
def params(choice: Any) -> Any:
    def compiled(choice: Any) -> Any:
        return calls.params(choice)

    return compiled


@overload(operator.getitem, prefer_literal=True)
def parameter(params: Any, name: Any) -> Any:
    if not isinstance(params, ParamsType):
        return None
    if not isinstance(name, types.StringLiteral):
        raise TypingError('under Numba, write out the name, as in choice.params["size"]')

    def compiled(params: Any, name: Any) -> Any:
        status, value = calls.parameter(params, name)
        if status:
            _fail(params, status)
        return value

    return compiled
