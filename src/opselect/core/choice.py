"""The ticket that `select` hands out and `update` takes back."""

import io
import pickle
from dataclasses import dataclass
from typing import Any, NoReturn, Self

import cython
from cython.cimports.cpython.object import PyTypeObject
from cython.cimports.opselect.core.bound import bind


class UnknownChoice(ValueError):
    """The choice was answered already, or belongs to another selector."""


@dataclass(frozen=True)
class AbsentOperator:
    """Stands in for an operator that could not come along, and says why when it is called."""

    reason: str

    def __call__(self, *args: object, **kwargs: object) -> NoReturn:
        raise TypeError(self.reason)


@cython.freelist(8)
@cython.cclass
class Choice:
    """One pick of an operator. A copy, or the `id` alone, answers as well as the original.

    Attributes:
        name: The operator's name.
        index: Its position, which adding and removing other operators never changes.
        id: The number of this pick, below 2**53.
    """

    given: Any
    bound: Any

    def __init__(self, *pickled: Any) -> None:
        if len(pickled) != 4:
            raise TypeError("a Choice comes from Selector.select()")
        fields: tuple[str, int, int, int] = pickled  # This gives the attributes their types.
        self.name, self.index, self.id, self.token = fields

    @property
    def operator(self) -> Any:
        """The operator as it was given or, if it is `tunable`, with all its arguments bound."""
        if self.drawn is None:
            return self.given
        if self.bound is None:
            # A selector that was loaded from JSON may have something else in a `Tunable`'s place.
            operator = getattr(self.given, "operator", self.given)
            if operator is not self.given and callable(operator):
                fixed = self.given.fixed
                keywords = fixed | self.drawn if fixed else self.drawn
                operator = bind(operator, keywords, self.name, self.drawn)
            self.bound = operator
        return self.bound

    @property
    def params(self) -> dict[str, Any]:
        """The value that was drawn for each of a `tunable` operator's ranges."""
        return {} if self.drawn is None else self.drawn

    def __repr__(self) -> str:
        params = f", params={self.drawn}" if self.drawn else ""
        return f"Choice(name={self.name!r}, index={self.index}, id={self.id}{params})"

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Choice):
            return NotImplemented
        that: Choice = other
        return (self.token, self.id, self.index) == (that.token, that.id, that.index)

    def __hash__(self) -> int:
        return hash(self.id)

    def __copy__(self) -> Self:
        return self

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        cure = "stayed behind: look it up by choice.name or choice.index"
        operator = or_absent(self.given, f"operator {self.name!r} does not pickle, so it {cure}")
        drawn = self.drawn and {
            name: or_absent(value, f"the value of {name} does not pickle, so it stayed behind")
            for name, value in self.drawn.items()
        }
        state = (operator,) if drawn is None else (operator, drawn)
        # The operator comes second, since it may hold a dict with this choice as a key.
        return Choice, (self.name, self.index, self.id, self.token), state

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self.given, self.drawn = state if len(state) == 2 else (*state, None)


# A pickle names a class as the class names itself, and a compiled one has no `__module__` to set.
cython.cast(cython.pointer[PyTypeObject], Choice).tp_name = b"opselect.Choice"


class _Trial(pickle.Pickler):
    """Tries an operator, which may itself hold choices: say, a method of the user's solver."""

    def persistent_id(self, value: object) -> str | None:
        return "choice" if isinstance(value, Choice) else None


def or_absent(value: object, reason: str) -> Any:
    """The value if it pickles, and otherwise a stand-in that gives the reason."""
    try:
        _Trial(io.BytesIO()).dump(value)
    except Exception:
        return AbsentOperator(reason)
    return value


def make_choice(
    operator: object,
    name: str,
    index: cython.Py_ssize_t,
    id: cython.longlong,
    token: cython.ulonglong,
) -> Choice:
    """The quick way to make one. Version 1 pickles call it by this name."""
    choice: Choice = Choice.__new__(Choice)
    choice.given, choice.name, choice.index = operator, name, index
    choice.id, choice.token = id, token
    return choice
