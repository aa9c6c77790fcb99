"""One table value that goes to HTML, LaTeX, plain text and CSV, with its text left as text."""

import csv
import io
import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from numbers import Integral, Real
from typing import Any, Self

from jinja2 import Environment, PackageLoader, StrictUndefined

from opselect.lab.reports import latex
from opselect.support.text import printable, spreadsheet_safe, text_table, width

TEMPLATES = Environment(
    loader=PackageLoader("opselect.lab.reports"),
    autoescape=True,
    finalize=printable,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


@dataclass(frozen=True)
class Table:
    """Rows of text and numbers under named columns.

    Attributes:
        columns: The headings.
        rows: One sequence of cells a row. `None` is an empty cell.
        caption: A sentence that says what the table shows.
        formats: For some headings, the format of the numbers under it, such as `".1%"`.
            CSV ignores them and keeps every digit.

    >>> print(Table(["policy", "score"], [["uniform", 1520.5], ["auto", 0.25]]))
    policy   score
    -------  -----
    uniform  1,520
    auto      0.25
    """

    columns: Sequence[str]
    rows: Sequence[Sequence[Any]]
    caption: str = ""
    formats: Mapping[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        for number, row in enumerate(self.rows, 1):
            if len(row) != len(self.columns):
                raise ValueError(
                    f"Row {number} has {len(row)} cells for {len(self.columns)} columns. "
                    "Give None for an empty cell."
                )

    @classmethod
    def from_records(
        cls,
        records: Iterable[Mapping[str, Any]],
        caption: str = "",
        formats: Mapping[str, str] | None = None,
    ) -> Self:
        """Build a table from one mapping a row, with columns in the order of first appearance."""
        records = list(records)
        columns = list(dict.fromkeys(key for record in records for key in record))
        rows = [[record.get(column) for column in columns] for record in records]
        return cls(columns, rows, caption, formats or {})

    def headings(self) -> list[str]:
        """The headings as they are shown."""
        return [printable(column) for column in self.columns]

    def cells(self) -> list[list[str]]:
        """The rows as they are shown."""
        specs = [self.formats.get(column) for column in self.columns]
        return [list(map(_shown, row, specs)) for row in self.rows]

    def numeric(self) -> list[bool]:
        """For each column, whether it holds numbers and so aligns to the right."""
        return [
            any(isinstance(row[column], Real) for row in self.rows)
            for column in range(len(self.columns))
        ]

    def to_html(self) -> str:
        """A `<table>` element."""
        return TEMPLATES.get_template("table.html").render(table=self)

    def to_latex(self) -> str:
        """A `table` environment for each page, which needs the package `booktabs`."""
        return latex.table(self.headings(), self.cells(), self.numeric(), printable(self.caption))

    def to_text(self) -> str:
        """Aligned columns for a terminal, under the caption."""
        rows = [self.headings(), *self.cells()]
        rows.insert(1, ["-" * max(map(width, column)) for column in zip(*rows, strict=True)])
        text = text_table(rows, self.numeric())
        return f"{printable(self.caption)}\n{text}" if self.caption else text

    def to_csv(self) -> str:
        """Comma-separated values with every digit, safe to open in a spreadsheet."""
        text = io.StringIO()
        # Quoted, so that a spreadsheet which splits at semicolons finds no formula inside a label.
        writer = csv.writer(text, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)
        writer.writerows(map(spreadsheet_safe, row) for row in [self.columns, *self.rows])
        return text.getvalue()

    __str__ = to_text
    _repr_html_ = to_html


def _shown(cell: Any, spec: str | None) -> str:
    if isinstance(cell, bool):
        return "yes" if cell else "no"
    if not isinstance(cell, Real):
        return "" if cell is None else printable(cell)
    if isinstance(cell, Integral):
        return format(cell, spec or ",")
    if math.isnan(cell):
        return "n/a"
    return format(cell, spec or (",.0f" if 1e3 <= abs(float(cell)) < 1e12 else ".4g"))
