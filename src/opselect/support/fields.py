"""Fields of a frozen dataclass that state which values they take, beside their default.

A *check* is a function `(label, value)`. It returns the value as a plain Python object, or raises
an error whose message starts with the label, such as "UCB1: scale".

>>> from dataclasses import dataclass
>>> @dataclass(frozen=True)
... class Cooling(Checked):
...     rate: float = number(0.9, above=0, most=1)
>>> Cooling(rate=2)
Traceback (most recent call last):
ValueError: Cooling: rate must be a finite number above 0 and at most 1, not 2
"""

import math
import numbers
from collections.abc import Callable
from dataclasses import field, fields, is_dataclass
from functools import partial
from typing import Any

import numpy as np

_KEY = "opselect.check"  # in a field's metadata, which a user's subclass may use too


class Checked:
    """The base of a dataclass with such fields. It checks them when an instance is made."""

    def __post_init__(self) -> None:
        # The bases count too, so a subclass that gives a field another default keeps its check.
        bases = filter(is_dataclass, reversed(type(self).__mro__))
        declared = [f for base in bases for f in fields(base)]
        checks = {f.name: f.metadata[_KEY] for f in declared if _KEY in f.metadata}
        for name, check in checks.items():
            self._check(name, check)

    def _check(self, name: str, check: Callable[[str, Any], Any]) -> None:
        object.__setattr__(self, name, check(f"{type(self).__name__}: {name}", getattr(self, name)))


def checked(default: object, check: Callable[[str, Any], Any]) -> Any:
    """A field whose value has to pass `check`."""
    return field(default=default, metadata={_KEY: check})


def number(default: float | None, **limits: Any) -> Any:
    """A field for a number with the limits of `as_number`, or for None if that is its default."""
    return checked(default, partial(as_number, optional=default is None, **limits))


def option(*words: str) -> Any:
    """A field for one of a few words. The first is the default."""

    def as_word(label: str, value: Any) -> str:
        if value not in words:
            raise ValueError(f"{label} must be {' or '.join(map(repr, words))}, not {value!r}")
        return words[words.index(value)]

    return checked(words[0], as_word)


def as_switch(label: str, value: object) -> bool:
    """The check for true or false."""
    if not isinstance(value, bool | np.bool_):
        raise TypeError(f"{label} must be True or False, not {value!r}")
    return bool(value)


def as_number(
    label: str,
    value: object,
    *,
    above: float | None = None,
    least: float | None = None,
    most: float | None = None,
    whole: bool = False,
    optional: bool = False,
) -> Any:
    """The check for a finite number: a float, an int if `whole`, or None if `optional`."""
    if value is None and optional:
        return None
    limits = {"above": above, "at least": least, "at most": most}
    wanted = "a whole number" if whole else "a finite number"
    bounds = " and ".join(
        f"{word} {limit:g}" for word, limit in limits.items() if limit is not None
    )
    message = f"{label} must be {wanted} {bounds}".strip()
    if isinstance(value, bool) or not isinstance(value, numbers.Real):
        raise TypeError(f"{message}, not {value!r}")
    amount = float(value)
    if (
        not math.isfinite(amount)
        or (whole and not amount.is_integer())
        or (above is not None and amount <= above)
        or (least is not None and amount < least)
        or (most is not None and amount > most)
    ):
        raise ValueError(f"{message}, not {value}")
    return int(amount) if whole else amount
