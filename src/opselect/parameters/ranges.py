"""The values that a parameter may take."""

import math
import numbers
import operator
import reprlib
from collections.abc import Iterable, Mapping, Set
from dataclasses import dataclass, field, fields, is_dataclass
from functools import cached_property
from itertools import islice
from typing import Any, TypeAlias

import numpy as np

from opselect.core.naming import derive_name, name_operators

MOST_VALUES = 10_000
LARGEST_WHOLE = 2**52  # Up to here a float holds every whole number, and the halves between them.


@dataclass(frozen=True)
class Real:
    """The numbers from `low` to `high`, both included.

    With `log=True`, values are near each other by their ratio. Use that for a step size, or any
    number whose order of magnitude is unknown. `start` is the value that you use today: draws begin
    there, and leave it only on evidence.
    """

    low: float
    high: float
    log: bool = False
    start: float | None = field(default=None, kw_only=True)

    def __post_init__(self) -> None:
        _check_bounds(self, float)
        if self.low == self.high:
            raise ValueError(f"{self} is empty: give a low below high, or pass the number itself")

    def __repr__(self) -> str:
        return _as_typed(self)


@dataclass(frozen=True)
class Integer:
    """The whole numbers from `low` to `high`, both included. The rest is as for `Real`."""

    low: int
    high: int
    log: bool = False
    start: int | None = field(default=None, kw_only=True)

    def __post_init__(self) -> None:
        _check_bounds(self, int)

    def __repr__(self) -> str:
        return _as_typed(self)


@dataclass(frozen=True)
class Categorical:
    """Values of any kind, none of which is nearer to one than to another.

    `start` is as for `Real`. Left out, no value is favoured.
    """

    values: Iterable[Any]
    start: Any = field(default=..., kw_only=True)

    def __post_init__(self) -> None:
        given = self.values
        if isinstance(given, str | bytes | Set | Mapping) or not isinstance(given, Iterable):
            raise TypeError(f"Categorical: values must be a list, not {reprlib.repr(given)}")
        values = tuple(islice(given, MOST_VALUES + 1))
        if not values:
            raise ValueError("Categorical: values is empty: give at least one")
        if len(values) > MOST_VALUES:
            raise ValueError(
                f"Categorical: values has over {MOST_VALUES:,} entries: "
                "split it into several parameters, or use Integer if they have an order"
            )
        object.__setattr__(self, "values", values)
        if self.start is not ...:
            self.index(self.start, "Categorical: start")

    def __repr__(self) -> str:
        return _as_typed(self)

    def index(self, value: Any, name: str) -> int:
        """The place of a value among its values. An error calls it `name`."""
        for same in (operator.is_, _is_equal):
            for place, each in enumerate(self.values):
                if same(each, value):
                    return place
        raise ValueError(f"{name} must be one of {reprlib.repr(self.values)}, not {value!r}")

    @cached_property
    def labels(self) -> tuple[str, ...]:
        """A distinct name for each value."""
        return tuple(name_operators([_label(each) for each in self.values]))


Range: TypeAlias = Real | Integer | Categorical


def _is_equal(one: Any, other: Any) -> bool:
    if isinstance(one, np.ndarray) or isinstance(other, np.ndarray):
        return np.array_equal(one, other)
    try:
        return bool(one == other)
    except ValueError:  # They hold arrays.
        return _label(one) == _label(other)


def _as_typed(given: Range) -> str:
    """Without a `start` that it was not given."""
    shown = [each for each in fields(given) if not each.kw_only or given.start is not each.default]
    arguments = ", ".join(f"{each.name}={getattr(given, each.name)!r}" for each in shown)
    return f"{type(given).__name__}({arguments})"


def _label(value: Any) -> str:
    """Plain data is named by its content, so that a saved selector can tell if that has changed."""
    if isinstance(value, np.ndarray):
        value = value.tolist()
    if isinstance(value, list):
        return f"[{', '.join(map(_label, value))}]"
    if isinstance(value, tuple):
        return f"({', '.join(map(_label, value))})"
    if isinstance(value, Set):
        return f"{{{', '.join(sorted(map(_label, value)))}}}"
    if is_dataclass(value) and not isinstance(value, type):
        value = {each.name: getattr(value, each.name) for each in fields(value)}
    if isinstance(value, Mapping):
        return f"{{{', '.join(f'{_label(key)}: {_label(value[key])}' for key in value)}}}"
    return repr(value) if value is None or isinstance(value, bytes) else derive_name(value) or "''"


def _check_bounds(given: Real | Integer, kind: type) -> None:
    """Also makes them plain numbers of this `kind`, since NumPy's would not save."""
    for name in ("low", "high") if given.start is None else ("low", "high", "start"):
        bound = getattr(given, name)
        if isinstance(bound, bool) or not issubclass(type(bound), numbers.Real):
            raise TypeError(f"{given}: {name} must be a number")
        if not abs(int(bound) if isinstance(bound, numbers.Integral) else float(bound)) < 1.7e308:
            raise ValueError(f"{given}: {name} must be finite; give the widest value worth trying")
        if kind is int and (bound != math.floor(bound) or abs(float(bound)) >= LARGEST_WHOLE):
            raise ValueError(f"{given}: {name} must be a whole number within ±2**52, or use Real")
        object.__setattr__(given, name, kind(bound))
    if not isinstance(given.log, bool | np.bool_):
        raise TypeError(
            f"{given}: log must be True or False. A range has no step: "
            "for some numbers only, give them to Categorical"
        )
    object.__setattr__(given, "log", bool(given.log))
    if given.low > given.high:
        raise ValueError(f"{given} is reversed: low must not be above high")
    if given.log and given.low <= 0:
        raise ValueError(f"{given}: with log=True, low must be above 0")
    if given.start is not None and not given.low <= given.start <= given.high:
        raise ValueError(f"{given}: start must be from low to high; widen the range to hold it")


def describe(given: Range) -> dict[str, Any]:
    """As plain data. Two ranges with one description are the same to a selector."""
    if isinstance(given, Categorical):
        described = {"kind": "Categorical", "values": list(given.labels)}
        start = None if given.start is ... else given.labels[given.index(given.start, "start")]
        return described | ({} if start is None else {"start": start})
    bounds = {"kind": type(given).__name__, "low": given.low, "high": given.high, "log": given.log}
    return bounds | ({} if given.start is None else {"start": given.start})


def rebuild(description: Mapping[str, Any]) -> Range:
    """The range that `describe` described, with labels in the place of a `Categorical`'s values."""
    arguments = dict(description)
    kinds: dict[str, Any] = {"Real": Real, "Integer": Integer, "Categorical": Categorical}
    rebuilt: Range = kinds[arguments.pop("kind")](**arguments)
    return rebuilt
