"""The layout that TSPLIB's `.tsp`, `.tour` and `.vrp` files share (Reinelt, TSPLIB 95).

A file has `KEYWORD : value` lines, then sections of numbers, each under a `..._SECTION` line.
What they mean is left to the reader of each problem.
"""

import re
from array import array
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from opselect.problems.text import numbered_lines

_SETTING = re.compile(r"([A-Za-z_]\w*(?:[ \t]+[A-Za-z_]+)*)\s*[:=]\s*(.*)")
_LOOSE = re.compile(r"([A-Za-z_]\w*)\s*(.*)")
_SEPARATORS = " \t\r\n\xa0,;"
_DECISIVE = {"TYPE", "DIMENSION", "CAPACITY", "VEHICLES", "EDGE_WEIGHT_TYPE", "EDGE_WEIGHT_FORMAT"}


@dataclass
class Document:
    """A file's keywords and sections, under their names in upper case.

    A line of text without `:` or `=` may be a setting (`DIMENSION 52`) or a title. Its first word
    is in `keywords` too, and in `loose`.
    """

    keywords: dict[str, str] = field(default_factory=dict)
    loose: set[str] = field(default_factory=set)
    sections: dict[str, NDArray[np.float64]] = field(default_factory=dict)
    # Line number and count of numbers, for each line of each section.
    _lines: dict[str, "array[int]"] = field(default_factory=dict)

    def word(self, keyword: str) -> str:
        """The first word of a keyword's value in upper case, or "" if there is none."""
        return "".join(self.keywords.get(keyword, "").upper().split()[:1]).strip('"')

    def choice(self, keyword: str, options: Sequence[str]) -> str:
        """The value of a required keyword that is one of `options`."""
        if (word := self.word(keyword)) not in options:
            cause = f"{word[:40]} is not supported" if word else "is missing"
            raise ValueError(f"{keyword} {cause}: use one of {', '.join(options)}")
        return word

    def count(self, keyword: str) -> int:
        """The value of a required keyword that is a positive whole number."""
        if keyword not in self.keywords:
            raise ValueError(f"there is no {keyword} line")
        digits = re.fullmatch(r"\+?(\d{1,18})(\.0*)?(\s*#.*)?", self.keywords[keyword])
        if not digits or int(digits[1]) < 1:
            value = self.keywords[keyword][:40]
            raise ValueError(f"{keyword} must be a positive whole number, not {value!r}")
        return int(digits[1])

    def numbers(self, section: str) -> NDArray[np.float64]:
        """All numbers of a required section, as one stream."""
        if section not in self.sections:
            raise ValueError(f"there is no {section}: is the file cut short?")
        return self.sections[section]

    def nodes(self, section: str, columns: int) -> NDArray[np.float64]:
        """A section with a line `id value...` for each node: `columns` values a row, by id."""
        numbers, size = self.numbers(section), self.count("DIMENSION")
        lines = self._lines[section]
        for line, found in zip(lines[::2], lines[1::2], strict=True):
            if found != columns + 1:
                cut = found <= columns and line == lines[-2]
                raise ValueError(
                    f"line {line} has {found} numbers, but a line of {section} needs a node and "
                    f"{columns} more" + (": is the file cut short?" if cut else "")
                )
        table = numbers.reshape(-1, columns + 1)
        if len(table) != size:
            cause = "the file is cut short or " if len(table) < size else ""
            raise ValueError(
                f"DIMENSION is {size}, but {section} has {len(table)} nodes: "
                f"{cause}DIMENSION is wrong"
            )
        missing = np.setdiff1d(np.arange(1, size + 1), table[:, 0])
        if len(missing):
            raise ValueError(f"{section} lacks node {missing[0]}: number the nodes 1 to {size}")
        return np.ascontiguousarray(table[np.argsort(table[:, 0]), 1:])

    def _note(self, keyword: str, value: str, loose: bool) -> None:
        settled = keyword in self.keywords and keyword not in self.loose
        if settled and loose:
            return
        if settled and keyword in _DECISIVE and value.upper() != self.keywords[keyword].upper():
            raise ValueError(f"{keyword} is given twice, with different values: delete one")
        self.keywords[keyword] = value
        (self.loose.add if loose else self.loose.discard)(keyword)


def parse(path: Path, check: Callable[[Document], None] = lambda document: None) -> Document:
    """Read a file. `check` sees the keywords before each section and at the end, and may refuse."""
    document = Document()
    sections: dict[str, array[float]] = {}
    section = None
    for number, raw in numbered_lines(path):
        line = raw.strip(_SEPARATORS)
        if keyword := _SETTING.fullmatch(line) or _LOOSE.fullmatch(line):
            name, line = "_".join(keyword[1].upper().split()), keyword[2]
            loose = keyword.re is _LOOSE
            if name == "EOF":
                break
            if not name.endswith("_SECTION"):
                document._note(name, line.strip(_SEPARATORS + ":"), loose)
                if section and (sections[section] or not loose):  # else it heads the columns
                    section = None
                continue
            if name in sections:
                raise ValueError(f"line {number} starts a second {name}")
            check(document)
            section, sections[name], document._lines[name] = name, array("d"), array("q")
        line = line.partition("#")[0].strip(_SEPARATORS)
        if line and section:
            values = _numbers(line, number, whole=raw.endswith("\n"))
            sections[section].extend(values)
            document._lines[section].extend((number, len(values)))
        elif line and sections:
            raise ValueError(f"line {number} is in no section: is there text above it?")
    if not sections and not document.keywords:
        raise ValueError("the file is empty, or has none of TSPLIB's keywords")
    try:
        check(document)
    except ValueError as error:
        if sections or document.loose == document.keywords.keys():
            raise
        raise ValueError(f"{error}. No section follows either: is the file cut short?") from None
    for name, stream in sections.items():
        document.sections[name] = np.array(stream)
        if not np.isfinite(document.sections[name]).all():
            raise ValueError(f"{name} holds a number that is not finite")
    return document


def _numbers(line: str, number: int, whole: bool) -> list[float]:
    # Among other separators, a comma between digits is a decimal or a thousands mark.
    if "," in line and re.search(r"\d,\d", line) and re.search(r"[\s;]", line):
        raise ValueError(f"line {number} has a comma inside a number: write 1234.5, not 1,234.5")
    try:
        return list(map(float, line.replace(",", " ").replace(";", " ").split()))
    except ValueError:
        hint = "" if whole else ": is the file cut short?"
        raise ValueError(f"line {number} should hold numbers only: {line[:60]!r}{hint}") from None
