"""An operator with some arguments that the selector is to learn."""

import inspect
from collections.abc import Container, Mapping
from contextvars import ContextVar
from typing import Any

import numpy as np

from opselect.core.bound import refuse_overriding
from opselect.core.naming import Derived, as_call, derive_name, long_name, unnumbered
from opselect.parameters.ranges import Categorical, Integer, Range, Real
from opselect.support.text import closest

MOST_PARAMETERS = 100

# A framework that calls the operators itself never sees a `Choice`. Its adapter leaves here the
# names and values that it drew for the next calls, in their order.
drawn_for_calls: ContextVar[list[dict[str, Any]]] = ContextVar("drawn_for_calls")


class Tunable:
    """What `tunable` returns.

    Attributes:
        operator: The operator that it was given.
        ranges: The arguments to learn, by name.
        fixed: The other arguments.
    """

    operator: Any

    def __init__(self, operator: Any, arguments: Mapping[str, Any]) -> None:
        if isinstance(operator, Tunable):
            operator, arguments = operator.operator, {**operator.arguments, **arguments}
        self.operator = operator
        self.ranges: dict[str, Range] = {
            name: given
            for name, given in arguments.items()
            if isinstance(given, Real | Integer | Categorical)
        }
        self.fixed = {name: arguments[name] for name in arguments if name not in self.ranges}
        if len(self.ranges) > MOST_PARAMETERS:
            raise ValueError(
                f"{self.__name__} has {len(self.ranges)} ranges: give at most {MOST_PARAMETERS}"
            )
        _check_arguments(operator, self.__name__, arguments)

    @property
    def __name__(self) -> str:
        return derive_name(self.operator)

    @property
    def arguments(self) -> dict[str, Any]:
        """The ranges and the fixed arguments together."""
        return self.ranges | self.fixed

    def __repr__(self) -> str:
        arguments = (f"{name}={given!r}" for name, given in self.arguments.items())
        return f"tunable({', '.join([self.__name__, *arguments])})"

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        """Call the operator with a value for each range. A `Choice.operator` has them already."""
        waiting = drawn_for_calls.get([])
        if waiting and waiting[0].keys() == self.ranges.keys():
            drawn = waiting.pop(0)
            refuse_overriding(self.__name__, drawn, kwargs)
            kwargs = drawn | kwargs
        if missing := [name for name in self.ranges if name not in kwargs]:
            raise TypeError(
                f"{self.__name__} has no value for {', '.join(missing)}: call choice.operator, "
                "or give the adapter this operator itself, not its name or a count"
            )
        return self.operator(*args, **self.fixed | kwargs)


@long_name.register
def _long_name(item: Tunable, in_full: bool, depth: int = 0) -> str:
    ranges = {name: _bounds(given) for name, given in item.ranges.items()} if in_full else {}
    return as_call(item.operator, (), item.fixed | ranges, in_full, depth)


def _bounds(given: Range) -> str:
    """Without its `start`, which a user may move to what an earlier run has found."""
    if isinstance(given, Categorical):
        return f"Categorical({long_name(given.labels, True, 1)})"
    return f"{type(given).__name__}({given.low}, {given.high}{', log=True' * given.log})"


def tunable(operator: Any, /, **arguments: Any) -> Any:
    """Like `functools.partial`, but any argument may be a range, whose value is then learned.

    It keeps its operator's name, with its arguments added if another in the list has that name too.
    `Choice.operator` has all the arguments bound, and `Choice.params` has the values that were
    drawn. An operator that is not callable comes back as it was given.

    Raises:
        TypeError: The operator takes no argument of such a name.

    Examples:
        >>> from opselect import Integer, Selector
        >>> selector = Selector([tunable(round, ndigits=Integer(1, 3))], seed=1)
        >>> choice = selector.select()
        >>> choice.name, choice.operator(1 / 3) == round(1 / 3, choice.params["ndigits"])
        ('round', True)
    """
    made = Tunable(operator, arguments)
    return made if arguments else operator


def ranges_of(operator: Any) -> dict[str, Range]:
    """Empty for a plain operator."""
    return operator.ranges if isinstance(operator, Tunable) else {}


def refuse_numbered_values(named: dict[str, Any], earlier: Container[str]) -> None:
    """What was learned of a category's values goes by their order only on the user's word."""
    for name, item in named.origins.items() if isinstance(named, Derived) else ():
        for argument, given in ranges_of(item).items():
            if name in earlier and isinstance(given, Categorical) and (alike := _alike(given)):
                raise ValueError(
                    f"{name} has several values of {argument} that are called {alike!r}, so only "
                    "their order could tell what was learned of each. If it is unchanged, say so "
                    f"by passing the operators as a dict, such as {{{name!r}: ..., ...}}; "
                    "for later runs, give each value a __name__ of its own"
                )


def _alike(given: Categorical) -> str | None:
    """A label that different values share."""
    values = dict(zip(given.labels, given.values, strict=True))
    for label, value in values.items():
        first = values.get(stem := unnumbered(label), value)
        if not (first is value or isinstance(value, str) or np.array_equal(first, value)):
            return stem
    return None


def _check_arguments(operator: Any, name: str, arguments: Mapping[str, Any]) -> None:
    try:
        taken = inspect.signature(operator).parameters.values()
    except (TypeError, ValueError):  # It is not callable, or is compiled and does not say.
        return
    if any(each.kind is each.VAR_KEYWORD for each in taken):
        return
    known = [e.name for e in taken if e.kind in (e.POSITIONAL_OR_KEYWORD, e.KEYWORD_ONLY)]
    for argument in arguments:
        if argument not in known:
            cure = f"did you mean {closest(argument, known)!r}?" if known else "give it one"
            raise TypeError(f"{name} takes no keyword argument {argument!r}; {cure}")
