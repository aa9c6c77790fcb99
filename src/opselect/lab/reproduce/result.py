"""What a reproduction reads and what it hands back."""

import csv
import os
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from typing import Any

from opselect.lab.reports.page import Page
from opselect.lab.reports.tables import Table
from opselect.support.files import write_file


@dataclass(frozen=True)
class Reproduction:
    """A paper's experiments, run again.

    Attributes:
        name: Starts the name of each file that `write` makes.
        agrees: Whether every published figure came out within the stated tolerance.
        tables: The figures, by a short name.
        page: The report, with the verdict, the tables and the plots.
    """

    name: str
    agrees: bool
    tables: dict[str, Table]
    page: Page

    def write(self, folder: str | os.PathLike[str]) -> Path:
        """Save the page, and each table as CSV and LaTeX. Return the path of the page."""
        page = self.page.write(Path(folder, f"{self.name}.html"))
        for name, table in self.tables.items():
            for suffix, text in (("csv", table.to_csv()), ("tex", table.to_latex())):
                write_file(Path(folder, f"{self.name}-{name}.{suffix}"), text)
        return page


def published(name: str) -> list[dict[str, Any]]:
    """The rows of a paper's table, without their empty cells."""
    lines = files(__package__).joinpath(f"{name}.csv").read_text(encoding="utf-8").splitlines()
    words = ("scenario", "method")
    return [
        {column: cell if column in words else float(cell) for column, cell in row.items() if cell}
        for row in csv.DictReader(lines)
    ]
