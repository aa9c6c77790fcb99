"""What a measurement returns, and how that is printed and stored."""

import json
import os
import platform
import subprocess
from dataclasses import dataclass, field
from pathlib import Path

from opselect.support.text import text_table

ROOT = Path(__file__).resolve().parents[2]
FOLDER = ROOT / "benchmarks" / "results"


@dataclass(frozen=True)
class Table:
    """Rows of numbers and text.

    Attributes:
        title: What it shows.
        columns: Each column's name → the format of its numbers, such as ".2f".
        rows: A value for each column. Text is printed as it is, and None as a gap.
    """

    title: str
    columns: dict[str, str]
    rows: list

    def __str__(self):
        """As Markdown: the first column to the left, the others to the right."""
        formats = self.columns.values()
        cells = [[shown(*cell) for cell in zip(row, formats, strict=True)] for row in self.rows]
        rule = ["---"] + ["--:"] * (len(self.columns) - 1)
        lines = text_table([list(self.columns), rule, *cells], between=" | ").splitlines()
        return "\n".join([self.title, "", *(f"| {line} |" for line in lines)])


@dataclass(frozen=True)
class Result:
    """All that one measurement found.

    Attributes:
        tables: The figures.
        seeds: Which seeds they come from, in words.
        missed: Each claim of the manual that the figures contradict.
        variant: Tells one file of this measurement from its others, as a split does.
    """

    tables: list[Table]
    seeds: str
    missed: list[str] = field(default_factory=list)
    variant: str = ""


def shown(value, format_of_numbers):
    if value is None:
        return ""
    return value if isinstance(value, str) else format(value, format_of_numbers)


def provenance():
    """The commit and the machine. The commit ends in "-dirty" if the code differs from it."""

    def git(*arguments):
        command = ["git", "-C", ROOT, *arguments]
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip()

    changes = git("status", "--porcelain", "--", "src", "benchmarks", ":!benchmarks/results")
    return {
        "commit": git("rev-parse", "--short", "HEAD") + ("-dirty" if changes else ""),
        "machine": {
            "system": f"{platform.system()} on {platform.machine()}",
            "cores": os.cpu_count(),
            "python": platform.python_version(),
        },
    }


def save(name, command, result):
    """Write a result to its file, and return the path."""
    FOLDER.mkdir(exist_ok=True)
    path = FOLDER / f"{name}-{result.variant}".removesuffix("-")
    tables = [
        {"title": table.title, "columns": table.columns, "rows": table.rows}
        for table in result.tables
    ]
    content = {"command": command, **provenance(), "seeds": result.seeds, "missed": result.missed}
    write_json(path := path.with_suffix(".json"), content | {"tables": tables})
    return path


def write_json(path, content):
    """With a line for each list of plain values, so that a change reads well in a diff."""

    def text(value, indent):
        inner = indent + " "
        if isinstance(value, dict) and value:
            lines = [f"{inner}{text(key, inner)}: {text(v, inner)}" for key, v in value.items()]
            return "{\n" + ",\n".join(lines) + f"\n{indent}}}"
        if isinstance(value, list) and any(isinstance(v, dict | list | tuple) for v in value):
            return "[\n" + ",\n".join(inner + text(v, inner) for v in value) + f"\n{indent}]"
        return json.dumps(value, ensure_ascii=False, default=lambda number: number.item())

    path.write_text(text(content, "") + "\n", encoding="utf-8")
