"""For frameworks whose operators are objects: the object that has a `tunable`'s drawn values."""

import copy
import inspect
from collections.abc import Mapping
from functools import partial
from typing import Any

from opselect import Categorical, Tunable
from opselect.parameters.tunable import ranges_of


def build(operator: Any, params: Mapping[str, Any]) -> Any:
    """A class or a function is called with the arguments; an object is copied, and has them set."""
    if not isinstance(operator, Tunable):
        return operator
    source, arguments = operator.operator, operator.fixed | dict(params)
    if inspect.isclass(source) or inspect.isroutine(source) or isinstance(source, partial):
        return source(**arguments)
    made = copy.copy(source)
    for name, value in arguments.items():
        attribute = f"_{name}" if f"_{name}" in dir(made) else name  # Optuna's are private.
        if not hasattr(made, attribute):
            kind = type(made).__name__
            cure = f"if that is an argument of its class, write tunable({kind}, {name}=...)"
            raise TypeError(f"a {kind} has no attribute {name!r}: {cure}")
        setattr(made, attribute, value)
    return made


def extremes(operator: Any) -> list[dict[str, Any]]:
    """Values to try an operator with before a run: both ends of each range, and each category."""
    options = {
        name: tuple(given.values) if isinstance(given, Categorical) else (given.low, given.high)
        for name, given in ranges_of(operator).items()
    }
    count = max(map(len, options.values()), default=1)
    return [{name: own[i % len(own)] for name, own in options.items()} for i in range(count)]
