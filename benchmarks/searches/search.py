"""The form that every search of the suite has."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Search:
    """A problem, its operators and a budget of counted work, so that a seed gives one result.

    Attributes:
        operators: As given to `Selector`.
        run: `run(selector, seed)` returns the final score, of which lower is better.
        odds: Those that its author set by hand, by name.
        own: For a program that others wrote, `own(seed)` runs it as they wrote it.
        starts: The values that its author has for its ranges, by name. `own` then keeps them.
    """

    operators: Any
    run: Callable
    odds: dict | None = None
    own: Callable | None = None
    starts: dict | None = None

    @property
    def baseline(self):
        """The rival that the default starts from, and should never be behind."""
        return "own" if self.odds or self.starts else "Uniform"
