"""The limit on the memory that a context takes."""

from collections.abc import Iterable
from typing import Any

# Pairs of a row and a group, at 16 bytes each.
MOST_PAIRS = 32_000_000


class NoRoom(ValueError):
    """The data is sound, and too large."""


def check_room(operators: int, parameters: Iterable[Any], groups: int) -> None:
    """Each operator, and each row of its `Parameters`, has two sums in each group of a context."""
    rows = operators + sum(member.rows for each in parameters if each for member in each.members)
    if rows * groups > MOST_PAIRS:
        raise NoRoom(
            f"context: {rows:,} operators and values, in {groups:,} groups, are past the limit of "
            f"{MOST_PAIRS:,} pairs. Give fewer operators, or fewer features: one with labels has "
            "64 groups, and a quantity 8"
        )
