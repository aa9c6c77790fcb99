"""The limit on the memory that a context takes."""

from collections.abc import Iterable
from typing import Any

from opselect.core.context import LABEL_GROUPS, QUANTITY_GROUPS, Features

# Pairs of a row and a group, at 16 bytes each.
MOST_PAIRS = 32_000_000


class NoRoom(ValueError):
    """The data is sound, and too large."""


def check_room(
    operators: int, parameters: Iterable[Any], features: Features, labelled: Iterable[bool] = ()
) -> None:
    """Each operator, and each row of its `Parameters`, has two sums in each group of a context.

    `labelled` says of each feature that is yet to be added whether it has labels.
    """
    groups = sum(feature.groups for feature in features.members)
    groups += sum(LABEL_GROUPS if each else QUANTITY_GROUPS for each in labelled)
    if not groups:
        return
    rows = operators + sum(member.rows for each in parameters if each for member in each.members)
    if rows * groups > MOST_PAIRS:
        raise NoRoom(
            f"context: {rows:,} operators and values, in {groups:,} groups, are past the limit of "
            f"{MOST_PAIRS:,} pairs. Give fewer operators, or fewer features: one with labels has "
            f"{LABEL_GROUPS} groups, and a quantity {QUANTITY_GROUPS}"
        )
