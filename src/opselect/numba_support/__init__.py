"""Lets a function under `numba.njit` take a `Selector` or an `Acceptance`.

Numba imports this through an entry point.

For the length of a call, the selector is lent to compiled code: see `compiled/loan.py`. In Numba it
is a struct that holds the loan's handle and the table of opselect.h. No address is compiled into a
function, so `cache=True` works.
"""

from opselect.numba_support import lending, literals, methods
from opselect.numba_support.acceptance import ACCEPTANCE
from opselect.numba_support.structs import SELECTOR, ChoiceType, ParamsType, SelectorType

# The index of a user's cache names the types here, even if an earlier release wrote it.
__all__ = [
    "ACCEPTANCE",
    "SELECTOR",
    "ChoiceType",
    "ParamsType",
    "SelectorType",
    "lending",
    "literals",
    "methods",
    "register",
]


def register() -> None:
    """The entry point. Importing this package has done the work."""
