"""Checks of arguments that several parts take."""

from numbers import Integral
from typing import Any


def whole(name: str, value: Any, least: int | None = 1) -> int:
    """`value` as an int, if it is a whole number of at least `least`."""
    integral = isinstance(value, Integral) and not isinstance(value, bool)
    if not integral or (least is not None and value < least):
        bound = "" if least is None else f" of at least {least}"
        raise ValueError(f"{name} must be a whole number{bound}, not {value!r}")
    return int(value)
