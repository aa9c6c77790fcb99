"""The layout that TSPLIB's `.tsp`, `.tour` and `.vrp` files share (Reinelt, TSPLIB 95).

A file has `KEYWORD : value` lines and sections of numbers, each under a `..._SECTION` line, in any
order. What they mean is left to the reader of each problem.

A byte-order mark, any line ends, tabs, lower case, blank rows, a title line, column headings, `#`
comments and a missing `EOF` make no difference. An unknown section, or an unknown keyword whose
value is a number, may be a constraint, and so is refused.
"""

import re
from array import array
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NoReturn

import numpy as np
from numpy.typing import NDArray

from opselect.problems.constraints import meaning, refuse_constraint
from opselect.problems.text import numbered_lines

_SETTING = re.compile(r"([A-Za-z_]\w*(?:[ \t]+[A-Za-z_]+)*)\s*[:=]\s*(.*)")
_LOOSE = re.compile(r"([A-Za-z_]\w*)\s*(.*)")
_SEPARATORS = " \t\r\n\xa0,;"
_DECISIVE = {"TYPE", "DIMENSION", "CAPACITY", "VEHICLES", "EDGE_WEIGHT_TYPE", "EDGE_WEIGHT_FORMAT"}
_NUMBERS = re.compile(r'[\s"]*[-+]?\.?\d[\d.\s,;eE+"-]*')
_QUANTITY = re.compile(r'[\s"]*[-+]?\.?\d[\d.\s,eE+"]*([A-Za-z]+|#.*)?')  # such as `94 kWh`
_REMARK = re.compile(r"BEST|OPTIM|BKS|BOUND$|SEED|YEAR|^DATE|VERSION")  # keywords that bind nothing

MOST_NODES = 50_000


@dataclass(frozen=True)
class Dialect:
    """What the files of one problem may hold. Anything else could be a constraint.

    Attributes:
        types: The values of `TYPE`, the usual one first.
        keywords: Those that may have a number for a value.
        sections: Those that the problem reads, or that it can do without.
        constraints: A table from `constraints.py`, by which a refusal names what it refuses.
    """

    types: tuple[str, ...]
    keywords: set[str]
    sections: set[str]
    constraints: dict[str, str]

    def check(self, document: "Document") -> None:
        """Refuse what is foreign or too large in the part of a file that has been read."""
        if {"VEHICLE", "CUSTOMER"} <= document.loose:
            raise ValueError("this is Solomon's format, whose time windows are not modelled")
        if (kind := document.word("TYPE")) not in (*self.types, ""):
            if kind in ("TSP", "CVRP"):
                raise ValueError(
                    f"TYPE {kind} needs its own reader: put {kind.lower()}: before the path"
                )
            known = meaning(kind, self.constraints)
            cause = f"means {known}, which this search does not model" if known else "is unknown"
            raise ValueError(f"TYPE {kind[:40]} {cause}: it solves only the {self.types[0]}")
        for keyword, value in document.keywords.items():
            if keyword in self.keywords or _REMARK.search(keyword) or not re.search(r"\d", value):
                continue
            # All the words of a line such as `Max distance 200`.
            words = re.split(r"\d", value)[0].upper().split() if keyword in document.loose else []
            name = "_".join([keyword, *words])
            refuse_constraint(name, self.constraints)
            if _QUANTITY.fullmatch(value) and keyword not in document.titles:
                self._refuse(name)
        for section in document.sections.keys() - self.sections:
            refuse_constraint(section, self.constraints)
            self._refuse(section)
        if "DIMENSION" in document.keywords and (size := document.count("DIMENSION")) > MOST_NODES:
            raise ValueError(f"DIMENSION is {size:,}, but the limit is {MOST_NODES:,} nodes")

    def _refuse(self, name: str) -> NoReturn:
        raise ValueError(
            f"{name[:60]} is no part of the plain {self.types[0]}: delete it if it is no constraint"
        )


@dataclass
class Document:
    """A file's keywords and sections, under their names in upper case.

    A line of text without `:` or `=` may be a setting (`DIMENSION 52`) or a title. Its first word
    is in `keywords` too, and in `loose`. Above all settings and sections, it is also in `titles`.
    """

    keywords: dict[str, str] = field(default_factory=dict)
    loose: set[str] = field(default_factory=set)
    titles: set[str] = field(default_factory=set)
    sections: dict[str, "array[float]"] = field(default_factory=dict)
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
        numbers = np.array(self.sections[section])
        if not np.isfinite(numbers).all():
            raise ValueError(f"{section} holds a number that is not finite")
        return numbers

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
        begun = self.sections or len(self.keywords) > len(self.titles)
        title = loose and not begun and keyword not in {"NAME", "COMMENT", *_DECISIVE}
        (self.titles.add if title else self.titles.discard)(keyword)
        self.keywords[keyword] = value
        (self.loose.add if loose else self.loose.discard)(keyword)


def parse(path: Path, dialect: Dialect | None = None) -> Document:
    """Read a file. What `dialect` refuses is refused before the next section is read."""
    document = Document()
    sections = document.sections
    check = dialect.check if dialect else lambda document: None
    section, heading = None, ""
    for number, raw in numbered_lines(path):
        line = raw.strip(_SEPARATORS)
        if keyword := _SETTING.fullmatch(line) or _LOOSE.fullmatch(line):
            heading = "_".join(re.findall(r"\w+", line.upper()))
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
            section, sections[name], document._lines[name] = name, array("d"), array("q")
            check(document)
        line = line.partition("#")[0].strip(_SEPARATORS)
        if line and section:
            values = _numbers(line, number, whole=raw.endswith("\n"))
            sections[section].extend(values)
            document._lines[section].extend((number, len(values)))
            # DIMENSION may come later, so the lines are counted too: each has added two entries.
            too_long = len(document._lines[section]) > 2 * MOST_NODES
            if too_long and dialect and section != "EDGE_WEIGHT_SECTION":
                raise ValueError(f"{section} goes on past the limit of {MOST_NODES:,} nodes")
        elif (line and sections) or (_NUMBERS.fullmatch(line) and _has_settings(document)):
            refuse_constraint(heading, dialect.constraints if dialect else {})
            raise ValueError(
                f"line {number} is in no section: put it under a ..._SECTION line, "
                "with no text between"
            )
    if not sections and not document.keywords:
        raise ValueError("the file is empty, or has none of TSPLIB's keywords")
    if not sections and _has_settings(document):
        raise ValueError("there is no section, such as NODE_COORD_SECTION: is the file cut short?")
    check(document)
    return document


def _has_settings(document: Document) -> bool:
    return len(document.keywords) > len(document.loose)


def _numbers(line: str, number: int, whole: bool) -> list[float]:
    # Among other separators, a comma between digits is a decimal or a thousands mark.
    if "," in line and re.search(r"\d,\d", line) and re.search(r"[\s;]", line):
        raise ValueError(f"line {number} has a comma inside a number: write 1234.5, not 1,234.5")
    try:
        return list(map(float, line.replace(",", " ").replace(";", " ").split()))
    except ValueError:
        hint = "" if whole else ": is the file cut short?"
        raise ValueError(f"line {number} should hold numbers only: {line[:60]!r}{hint}") from None
