"""An operator with its keyword arguments. It does what `functools.partial` does, but sooner."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import cython
from cython.cimports.cpython.object import PyObject_Call

NO_KEYWORDS = cython.declare(dict, {})


@cython.freelist(8)
@cython.cclass
class Bound:
    """Calls `func` with `keywords`, and with whatever else it is called with.

    Of the keywords, those that were `drawn` for the operator `name` cannot be overridden.
    """

    func: Any
    keywords: dict[str, Any]
    name: str
    drawn: dict[str, Any]

    def __cinit__(self) -> None:
        self.keywords = self.drawn = NO_KEYWORDS

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        if not kwargs:
            return PyObject_Call(self.func, args, self.keywords)
        for keyword in kwargs:
            if keyword in self.drawn:
                refuse_overriding(self.name, self.drawn, kwargs)
        return PyObject_Call(self.func, args, self.keywords | kwargs)

    def __repr__(self) -> str:
        return repr(partial(self.func, **self.keywords))

    def __reduce__(self) -> tuple[Any, ...]:
        return bind, (self.func, self.keywords, self.name, self.drawn)


def bind(func: Any, keywords: dict[str, Any], name: str, drawn: dict[str, Any]) -> Bound:
    """Pickles call it by this name."""
    bound: Bound = Bound.__new__(Bound)
    bound.func, bound.keywords, bound.name, bound.drawn = func, keywords, name, drawn
    return bound


def refuse_overriding(name: str, drawn: Mapping[str, Any], given: Mapping[str, Any]) -> None:
    """A drawn value that is not used must get no credit."""
    if both := sorted(drawn.keys() & given.keys()):
        raise TypeError(
            f"{name} learns {', '.join(both)}, but is also called with a value for that: "
            "leave out either the value or the range"
        )
