"""An operator with its keyword arguments. It does what `functools.partial` does, but sooner."""

from functools import partial
from typing import Any

import cython
from cython.cimports.cpython.object import PyObject_Call

NO_KEYWORDS = cython.declare(dict, {})


@cython.freelist(8)
@cython.cclass
class Bound:
    """Calls `func` with `keywords`, and with whatever else it is called with."""

    func: Any
    keywords: dict[str, Any]

    def __cinit__(self) -> None:
        self.keywords = NO_KEYWORDS

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        keywords = self.keywords | kwargs if kwargs else self.keywords
        return PyObject_Call(self.func, args, keywords)

    def __repr__(self) -> str:
        return repr(partial(self.func, **self.keywords))

    def __reduce__(self) -> tuple[Any, ...]:
        return partial(self.func, **self.keywords).__reduce__()  # type: ignore[return-value]


def bind(func: Any, keywords: dict[str, Any]) -> Bound:
    bound: Bound = Bound.__new__(Bound)
    bound.func, bound.keywords = func, keywords
    return bound
