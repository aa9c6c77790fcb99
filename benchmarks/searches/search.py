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
    """

    operators: Any
    run: Callable
    odds: dict | None = None
    own: Callable | None = None
