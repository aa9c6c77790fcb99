"""Gives operators names that are unique, and the same in every process."""

import enum
import functools
import numbers
import operator
import reprlib
from collections.abc import Container, Iterable, Mapping, Sequence, Set
from itertools import count, islice
from typing import Any, TypeAlias

MAX_OPERATORS = 100_000
Operators: TypeAlias = Mapping[str, Any] | Iterable[Any] | int


def name_operators(operators: Operators) -> dict[str, Any]:
    """Name → operator, from a mapping, a sequence or a count."""
    if isinstance(operators, numbers.Integral) and not isinstance(operators, bool):
        check_count(operator.index(operators))
        return {str(index): index for index in range(operators)}
    if isinstance(operators, Mapping):
        check_count(len(operators))
        return {check_name(name): item for name, item in operators.items()}
    unordered = isinstance(operators, Set) and not hasattr(operators, "__reversed__")
    if unordered or isinstance(operators, str | bytes) or not isinstance(operators, Iterable):
        raise TypeError(f"operators must be a list, a dict or a count, not {operators!r}")
    items = list(islice(operators, MAX_OPERATORS + 1))
    check_count(len(items))
    stems = [derive_name(item) for item in items]
    named: dict[str, Any] = {}
    taken = set(stems)
    # Each stem goes on from its last number, or many equal stems would take quadratic time.
    numbering: dict[str, Iterable[int]] = {}
    for stem, item in zip(stems, items, strict=True):
        name = stem
        if stem in named:
            name = unused_name(stem, taken, numbering.setdefault(stem, count(2)))
        named[name] = item
        taken.add(name)
    return named


def match_operators(names: Sequence[str], live: Sequence[int], operators: Operators) -> list[Any]:
    """The operators in the saved order. Those that were removed may be left out."""
    named = name_operators(operators)
    if missing := [names[index] for index in live if names[index] not in named]:
        raise ValueError(
            f"operators lacks the saved {reprlib.repr(missing)}: pass them under these names"
        )
    if extra := sorted(set(named).difference(names)):
        raise ValueError(
            f"operators has {reprlib.repr(extra)}, which were not saved: add() them after loading"
        )
    return [named.get(name) for name in names]


def check_count(size: int) -> None:
    if size < 1:
        raise ValueError(f"operators: a selector needs at least one operator, not {size}")
    if size > MAX_OPERATORS:
        raise ValueError(
            f"operators: a selector takes at most {MAX_OPERATORS:,}, and this is {size:,} or more; "
            "choose a group first, then its member with a selector from spawn()"
        )


def check_name(name: object) -> str:
    if not isinstance(name, str):
        raise TypeError(f"a name must be a string, not {name!r}: numbers stand for indices")
    return str.__str__(name)


def unused_name(stem: str, taken: Container[str], numbering: Iterable[int]) -> str:
    return next(name for number in numbering if (name := f"{stem}#{number}") not in taken)


def derive_name(item: Any) -> str:
    if isinstance(item, enum.Enum):
        return item.name
    if isinstance(item, str | numbers.Number):
        return str(item)
    if isinstance(item, tuple) and item:
        return "+".join(map(derive_name, item))
    for attribute in ("__name__", "name"):
        if isinstance(name := getattr(item, attribute, None), str):
            return str(name)
    if isinstance(item, functools.partial):
        keywords = (f"{key}={derive_name(value)}" for key, value in item.keywords.items())
        return f"{derive_name(item.func)}({', '.join([*map(derive_name, item.args), *keywords])})"
    return type(item).__name__
