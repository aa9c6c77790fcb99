"""Gives operators names that are unique, and the same in every process.

An operator in a list has the shortest of three names that tells it from the others: its own, such
as `move`; that with its arguments, `move(k=1)`; and that with its ranges and short lists too. Those
that are still alike are numbered, `move#2`. A number says only where an operator stood, so nothing
that was learned is matched by one.
"""

import dataclasses
import enum
import functools
import inspect
import numbers
import operator
import re
import reprlib
from collections.abc import Collection, Container, Iterable, Mapping, Sequence, Set
from itertools import count, islice
from typing import Any, Literal, TypeAlias

import numpy as np

MAX_OPERATORS = 100_000
Operators: TypeAlias = Mapping[str, Any] | Iterable[Any] | int
Source: TypeAlias = Literal["odds", "prior", "saved selector"]

_MOST_ENTRIES = 16  # of a list that a name spells out
_MOST_NESTING = 3


class Derived(dict[str, Any]):
    """Operators by names that the user did not give. `origins` has what each was derived from."""

    origins: dict[str, Any]

    def __init__(self, named: Mapping[str, Any], origins: Mapping[str, Any]) -> None:
        super().__init__(named)
        self.origins = dict(origins)


def name_operators(operators: Operators) -> dict[str, Any]:
    """Name → operator, from a mapping, a sequence or a count."""
    if isinstance(operators, numbers.Integral) and not isinstance(operators, bool):
        check_count(operator.index(operators))
        return {str(index): index for index in range(operators)}
    if isinstance(operators, Derived):
        return operators
    if isinstance(operators, Mapping):
        check_count(len(operators))
        return {check_name(name): item for name, item in operators.items()}
    unordered = isinstance(operators, Set) and not hasattr(operators, "__reversed__")
    if unordered or isinstance(operators, str | bytes) or not isinstance(operators, Iterable):
        raise TypeError(f"operators must be a list, a dict or a count, not {operators!r}")
    items = list(islice(operators, MAX_OPERATORS + 1))
    check_count(len(items))
    named = dict(zip(_numbered(_told_apart(items)), items, strict=True))
    return Derived(named, named)


def replace_operators(named: dict[str, Any], stand_ins: Iterable[Any]) -> dict[str, Any]:
    """Other things under these names, which are matched with earlier ones as they were before."""
    replaced = dict(zip(named, stand_ins, strict=True))
    return Derived(replaced, named.origins) if isinstance(named, Derived) else replaced


def name_among(item: Any, others: Iterable[Any]) -> str:
    """What `item` would be called in a list with the others, before any number."""
    own, *_, longest = names_of(item)
    if own == longest:
        return own
    namesakes = [other for other in others if derive_name(other) == own]
    return _told_apart([*namesakes, item])[-1]


def _told_apart(items: Sequence[Any]) -> list[str]:
    names = list(map(derive_name, items))
    for in_full in (False, True):
        for places in _places(names).values():
            longer = [long_name(items[at], in_full) for at in places] if len(places) > 1 else []
            if len(set(longer)) > 1:
                for place, name in zip(places, longer, strict=True):
                    names[place] = name
    return names


def _places(names: Iterable[str]) -> dict[str, list[int]]:
    places: dict[str, list[int]] = {}
    for place, name in enumerate(names):
        places.setdefault(name, []).append(place)
    return places


def _numbered(stems: Sequence[str]) -> list[str]:
    names, taken = list(stems), set(stems)
    for stem, places in _places(stems).items():
        numbering = count(2)
        for place in places[1:]:
            names[place] = unused_name(stem, taken, numbering)
    return names


def unnumbered(name: str) -> str:
    return re.sub(r"#\d+$", "", name)


def numbered_stems(names: Iterable[str]) -> set[str]:
    """The names that stand for several operators, as "move" does if there is a "move#2"."""
    return {stem for name in names if (stem := unnumbered(name)) != name}


def name_as_before(
    named: dict[str, Any], earlier: Collection[str], source: Source
) -> dict[str, Any]:
    """The operators, each under the longest of its names that the `source` has.

    Names that the user gave stay. Odds speak of the present list, so they may go by its order.

    Raises:
        ValueError: Only their order could tell which operator an earlier name meant.
    """
    if not isinstance(named, Derived):
        return named
    names, numbered = list(named), numbered_stems(earlier)
    known = numbered.union(earlier)
    items = [named.origins.get(name, name) for name in names]
    fitting = [next((n for n in names_of(item)[::-1] if n in known), "") for item in items]
    for name, places in _places(fitting).items():
        spelled_out = all(isinstance(items[at], str) and items[at] == names[at] for at in places)
        if not name or spelled_out:
            continue
        first, *others = places
        if name in numbered:
            interchangeable = others and all(items[at] is items[first] for at in others)
            heirs = places if interchangeable or source == "odds" else []
        elif others:
            heirs = [at for at in places if unnumbered(names[at]) == name]
            heirs = heirs if all(items[at] is items[heirs[0]] for at in heirs) else []
        else:
            # A shorter name that is left over may be that of an operator which has since gone.
            own = names_of(items[first])
            shorter = names[first] in own and own.index(name) < own.index(names[first])
            heirs = [] if shorter and source == "prior" else places
        if not heirs and source != "odds":
            raise told_only_by_order(name, earlier, source)
        for place in heirs:
            names[place] = name
    names = _numbered(names)
    return Derived(*(dict(zip(names, each, strict=True)) for each in (named.values(), items)))


def told_only_by_order(stem: str, earlier: Iterable[str], source: Source) -> ValueError:
    meant = [name for name in earlier if stem in (name, unnumbered(name))]
    return ValueError(
        f"the {source} has {reprlib.repr(meant)}, and only the order of the operators could tell "
        f"which is meant. Name them yourself, as they were called there: pass a dict, such as "
        f"{{{meant[0]!r}: ..., ...}}, in place of the list, or name= to add()"
    )


def match_operators(names: Sequence[str], live: Sequence[int], named: dict[str, Any]) -> list[Any]:
    """The operators in the saved order. Those that were removed may be left out."""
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


def names_of(item: Any) -> tuple[str, str, str]:
    """From the shortest to the longest."""
    return derive_name(item), long_name(item, False), long_name(item, True)


@functools.singledispatch
def long_name(item: Any, in_full: bool, depth: int = 0) -> str:
    """The name with the arguments. Data may change from run to run, so it shows only `in_full`."""
    if depth > _MOST_NESTING or isinstance(item, enum.Enum | type):
        return derive_name(item)
    if isinstance(item, functools.partial):
        return as_call(item.func, item.args, item.keywords, in_full, depth)
    if inspect.ismethod(item):
        return f"{long_name(item.__self__, in_full, depth + 1)}.{derive_name(item)}"
    if dataclasses.is_dataclass(item):
        shown = (each.name for each in dataclasses.fields(item) if each.init and each.repr)
        fields = {name: getattr(item, name, None) for name in shown}
        return as_call(derive_name(item), (), fields, in_full, depth)
    if isinstance(item, tuple) and item and not depth:
        return "+".join(long_name(each, in_full, depth + 1) for each in item)
    if isinstance(item, np.ndarray | np.generic) and item.size <= _MOST_ENTRIES:
        item = item.tolist() if in_full or isinstance(item, np.bool_) else item
    spelled_out = in_full or isinstance(item, tuple)
    if spelled_out and isinstance(item, tuple | list | dict) and len(item) <= _MOST_ENTRIES:
        entries = item.items() if isinstance(item, dict) else item
        return f"[{', '.join(_argument(each, in_full, depth) for each in entries)}]"
    if isinstance(item, tuple):
        return "tuple"
    return "None" if item is None else derive_name(item)


def as_call(
    function: Any, args: Iterable[Any], keywords: Mapping[str, Any], in_full: bool, depth: int
) -> str:
    """The keywords are sorted, since their order does not make another operator."""
    shown = [_argument(each, in_full, depth) for each in args]
    shown += [f"{key}={_argument(keywords[key], in_full, depth)}" for key in sorted(keywords)]
    name = long_name(function, in_full, depth + 1)
    return f"{name}({', '.join(shown)})" if shown else name


def _argument(value: Any, in_full: bool, depth: int) -> str:
    data = dataclasses.is_dataclass(value) and not callable(value)
    return derive_name(value) if data and not in_full else long_name(value, in_full, depth + 1)
