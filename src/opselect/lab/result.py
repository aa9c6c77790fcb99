"""What the results of `compare`, `tune` and `fit` have in common."""

import html
import os
from abc import ABC, abstractmethod
from pathlib import Path

from opselect.lab.reports.page import Page
from opselect.lab.reports.tables import Table
from opselect.lab.studies.record import Record
from opselect.support.text import printable


class Result(ABC):
    """A finished study.

    Attributes:
        record: Its plan and runs, as plain data.
    """

    record: Record

    @property
    def reused(self) -> int:
        """How many runs were taken from `out` instead of being made again."""
        return self.record.reused

    @property
    @abstractmethod
    def verdict(self) -> str:
        """The answer, in plain sentences."""

    @abstractmethod
    def tables(self) -> list[Table]:
        """The figures behind the verdict."""

    @abstractmethod
    def page(self) -> Page:
        """The report, with its plots."""

    def to_html(self, path: str | os.PathLike[str]) -> Path:
        """Save the report as one self-contained page."""
        return self.page().write(path)

    def to_latex(self) -> str:
        """The tables, for a document that uses the package `booktabs`."""
        return "\n".join(table.to_latex() for table in self.tables())

    def __repr__(self) -> str:
        return "\n\n".join([printable(self.verdict), *map(str, self.tables())])

    def _repr_html_(self) -> str:
        tables = "".join(table.to_html() for table in self.tables())
        return f"<p>{html.escape(printable(self.verdict))}</p>{tables}"
