"""Text that is shown to people: in messages, terminals and reports."""

import difflib
import re
import unicodedata
from collections.abc import Iterable, Sequence
from numbers import Real

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def printable(text: object) -> str:
    r"""Spell out control characters, which would steer a terminal or break an SVG.

    >>> print(printable("two\nlines"))
    two\nlines
    """
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], str(text))


def spreadsheet_safe(cell: object) -> object:
    """Put an apostrophe before text that a spreadsheet would run as a formula.

    >>> spreadsheet_safe("=1+1"), spreadsheet_safe(-2)
    ("'=1+1", -2)
    """
    if cell is None or isinstance(cell, Real):
        return cell
    text = printable(cell)
    return "'" + text if text.lstrip().startswith(("=", "+", "-", "@")) else text


def closest(word: str, options: Iterable[str]) -> str:
    """The option that is most like `word`."""
    folded = {option.lower(): option for option in options}
    return folded[difflib.get_close_matches(word.lower(), folded, n=1, cutoff=0.0)[0]]


def text_table(
    rows: Iterable[Iterable[object]], right: Sequence[bool] = (), between: str = "  "
) -> str:
    """Rows as aligned, printable columns. No cell is cut short, however narrow the terminal.

    `right` says which columns are flush right; by default all but the first.
    """
    columns = []
    for place, column in enumerate(zip(*rows, strict=True)):
        cells = [printable(cell) for cell in column]
        pad = str.rjust if (right[place] if right else place > 0) else str.ljust
        widest = max(map(width, cells))
        columns.append([pad(cell, len(cell) + widest - width(cell)) for cell in cells])
    return "\n".join(between.join(row).rstrip() for row in zip(*columns, strict=True))


def width(text: str) -> int:
    """The room that `text` takes in a terminal: two for a Chinese character, none for an accent."""
    letters = (letter for letter in text if unicodedata.category(letter) not in ("Mn", "Me", "Cf"))
    return sum(1 + (unicodedata.east_asian_width(letter) in "WF") for letter in letters)
