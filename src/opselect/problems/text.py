"""The lines of an instance file."""

from collections.abc import Iterator
from pathlib import Path


def numbered_lines(path: Path) -> Iterator[tuple[int, str]]:
    """Each line with its number, from 1. A stray byte in a name or a comment does no harm."""
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        for number, line in enumerate(file, 1):
            if "\0" in line:
                raise ValueError("this is not UTF-8 text: unpack it, or save it as UTF-8")
            yield number, line
