"""An operator with some arguments that the selector is to learn."""

import inspect
from collections.abc import Mapping
from contextvars import ContextVar
from typing import Any

from opselect.core.naming import derive_name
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


def tunable(operator: Any, /, **arguments: Any) -> Any:
    """Like `functools.partial`, but any argument may be a range, whose value is then learned.

    It keeps its operator's name. `Choice.operator` has all the arguments bound, and `Choice.params`
    has the values that were drawn. An operator that is not callable comes back as it was given.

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


def refuse_overriding(name: str, drawn: Mapping[str, Any], given: Mapping[str, Any]) -> None:
    """For a framework that passes keywords on: a value that is not used must get no credit."""
    if both := sorted(drawn.keys() & given.keys()):
        raise TypeError(
            f"{name} learns {', '.join(both)}, but is also called with a value for that: "
            "leave out either the value or the range"
        )


def ranges_of(operator: Any) -> dict[str, Range]:
    """Empty for a plain operator."""
    return operator.ranges if isinstance(operator, Tunable) else {}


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
