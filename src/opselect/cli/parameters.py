"""The types of option that several commands take."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import click

FILE = click.Path(dir_okay=False, readable=False, path_type=Path)


def count_from(least: int) -> Callable[[str], int]:
    """Reads a budget as people write it: 1000000, 1_000_000 or 1e6."""

    def count(text: str) -> int:
        with suppress(ValueError):
            if least <= (number := float(text)) <= 1e18 and number.is_integer():
                return int(number)
        raise ValueError(
            f"give a whole number from {least} to 1e18, such as 50000 or 1e6, not {text!r}"
        )

    return count


FIXED_PARAMETERS = click.option(
    "--fixed-parameters",
    is_flag=True,
    help="Use the papers' operators, which learn no size, F or CR.",
)
