"""The values that a parameter may take."""

import math
import numbers
import reprlib
from collections.abc import Iterable, Mapping, Set
from dataclasses import dataclass, fields, is_dataclass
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
    number whose order of magnitude is unknown.
    """

    low: float
    high: float
    log: bool = False

    def __post_init__(self) -> None:
        _check_bounds(self, float)
        if self.low == self.high:
            raise ValueError(f"{self} is empty: give a low below high, or pass the number itself")


@dataclass(frozen=True)
class Integer:
    """The whole numbers from `low` to `high`, both included. `log` is as for `Real`."""

    low: int
    high: int
    log: bool = False

    def __post_init__(self) -> None:
        _check_bounds(self, int)


@dataclass(frozen=True)
class Categorical:
    """Values of any kind, none of which is nearer to one than to another."""

    values: Iterable[Any]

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

    @cached_property
    def labels(self) -> tuple[str, ...]:
        """A distinct name for each value."""
        return tuple(name_operators([_label(each) for each in self.values]))


Range: TypeAlias = Real | Integer | Categorical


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
        value = {field.name: getattr(value, field.name) for field in fields(value)}
    if isinstance(value, Mapping):
        return f"{{{', '.join(f'{_label(key)}: {_label(value[key])}' for key in value)}}}"
    return repr(value) if value is None or isinstance(value, bytes) else derive_name(value) or "''"


def _check_bounds(given: Real | Integer, kind: type) -> None:
    """Also makes them plain numbers of this `kind`, since NumPy's would not save."""
    for name in ("low", "high"):
        bound = getattr(given, name)
        if isinstance(bound, bool) or not issubclass(type(bound), numbers.Real):
            raise TypeError(f"{given}: {name} must be a number")
        if not abs(int(bound) if isinstance(bound, numbers.Integral) else float(bound)) < 1.7e308:
            raise ValueError(f"{given}: {name} must be finite; give the widest value worth trying")
        if kind is int and (bound != math.floor(bound) or abs(float(bound)) >= LARGEST_WHOLE):
            raise ValueError(f"{given}: {name} must be a whole number within ±2**52, or use Real")
        object.__setattr__(given, name, kind(bound))
    if given.log not in (True, False):
        raise TypeError(f"{given}: log must be True or False")
    object.__setattr__(given, "log", bool(given.log))
    if given.low > given.high:
        raise ValueError(f"{given} is reversed: low must not be above high")
    if given.log and given.low <= 0:
        raise ValueError(f"{given}: with log=True, low must be above 0")


def describe(given: Range) -> dict[str, Any]:
    """As plain data. Two ranges with one description are the same to a selector."""
    if isinstance(given, Categorical):
        return {"kind": "Categorical", "values": list(given.labels)}
    return {"kind": type(given).__name__, "low": given.low, "high": given.high, "log": given.log}


def rebuild(description: Mapping[str, Any]) -> Range:
    """The range that `describe` described, with labels in the place of a `Categorical`'s values."""
    arguments = dict(description)
    kinds: dict[str, Any] = {"Real": Real, "Integer": Integer, "Categorical": Categorical}
    rebuilt: Range = kinds[arguments.pop("kind")](**arguments)
    return rebuilt
