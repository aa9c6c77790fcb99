"""Flow-shop files: a line `jobs machines`, then the processing times in one of three layouts.

- Taillard: a row for each machine. The first line goes on with a seed and two bounds.
- OR-Library: a row for each job, of pairs `machine time`.
- A row of times for each job.

Lines of text are captions. A file may hold several instances.
"""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from opselect.problems.constraints import FLOW_SHOP, refuse_constraint
from opselect.problems.flowshop.search import FlowShop
from opselect.problems.text import numbered_lines, unpacked

MAX_JOBS, MAX_MACHINES = 1000, 100

_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")
_NOT_MODELLED = "set-up times, release and due dates and other further data are not modelled"
_NO_SIZE = (
    "a bare matrix is ambiguous, since its rows could be jobs or machines: "
    "put a line with the numbers of jobs and machines, such as `20 5`, above it"
)


class _Row(NamedTuple):
    line: int
    numbers: list[float]
    caption: str  # the last line of text since the previous row
    rows_are: str  # "job" or "machine", if any of that text says `one row per ...`
    marked: bool  # whether a comma in it looks like a decimal or thousands mark


def read(path: str | os.PathLike[str], instance: int | None = None) -> FlowShop:
    """Read a flow-shop file, or the `instance`-th one in it, counting from 1.

    Raises:
        ValueError: The file is damaged, ambiguous, too large or another kind of problem.
    """
    path = Path(path)
    found = list(_instances(_rows(path)))
    if not found:
        raise ValueError("there is no line of numbers alone: is this a flow-shop file?")
    if instance is None and len(found) > 1:
        raise ValueError(
            f"the file holds {len(found)} instances: put #1 after its name for the first"
        )
    if instance is None:
        return FlowShop(found[0], unpacked(path).stem)
    if not 1 <= instance <= len(found):
        raise ValueError(f"there is no instance {instance}: choose from 1 to {len(found)}")
    return FlowShop(found[instance - 1], f"{unpacked(path).stem}#{instance}")


def _rows(path: Path) -> Iterator[_Row]:
    caption, rows_are, begun = "", "", False
    for line, text in numbered_lines(path):
        words = re.findall(r'[^\s,;|"]+', text.partition("#")[0])
        numbers = [float(word) for word in words if _NUMBER.fullmatch(word)]
        if len(numbers) < len(words):
            refuse_constraint(" ".join(words), FLOW_SHOP, where=f"line {line}: ")
        if said := re.search(r"row (?:for each|per) (job|machine)", text.lower()):
            rows_are = said[1]
        if len(numbers) == len(words) > 0:
            marked = re.search(r"\d,\d", text) and re.search(r'\d[\s;|]+\d|"\d+,\d', text)
            yield _Row(line, numbers, caption, rows_are, bool(marked))
            caption, rows_are, begun = "", "", True
        elif len(numbers) > max(2, 0.75 * len(words)) or (
            begun and len(words) - 1 == len(numbers) > 1
        ):
            raise ValueError(f"line {line} should hold numbers only: {text.strip()[:60]!r}")
        elif words:
            caption = text.strip().lower()


def _instances(rows: Iterator[_Row]) -> Iterator[NDArray[np.float64]]:
    head, first = next(rows, None), True
    while head:
        jobs, machines = _size(head, first)
        body: list[_Row] = []
        following = None
        for row in rows:
            if body and (row.caption or len(row.numbers) != len(body[0].numbers)):
                following = row
                break
            body.append(row)
            if len(body) > max(MAX_JOBS, MAX_MACHINES):
                break
        yield _times(jobs, machines, head, body, following)
        head, first = following, False


def _size(head: _Row, first: bool) -> tuple[int, int]:
    if "machine seed" in head.caption:
        raise ValueError("this is a job shop or an open shop; only flow shops are modelled")
    if head.caption.split() == ["number", "capacity"]:
        raise ValueError("this is Solomon's format, for routing with time windows: not modelled")
    size = head.numbers[:2]
    if not (len(head.numbers) in (2, 5) and all(n >= 1 and n.is_integer() for n in size)):
        if first and re.match(r"\W*\d+\W+\S+$", head.caption):  # such as `20 five`
            raise ValueError(
                f"the line {head.caption[:60]!r} is not two numbers, `jobs machines`: correct it, "
                f"or add such a line under it"
            )
        if first:
            raise ValueError(
                f"line {head.line} is not `jobs machines`. If it starts with those two numbers, "
                f"delete the rest. If it holds times, {_NO_SIZE}"
            )
        raise ValueError(
            f"line {head.line} follows a complete instance and starts no new one: {_NOT_MODELLED}"
        )
    if re.fullmatch(r"\D*machines\D*jobs\D*", head.caption):
        if not re.match(r"\W*(n\w*\W+of\W+)?machines\W+(n\w*\W+of\W+)?jobs", head.caption):
            raise ValueError(
                f"the text above line {head.line} names machines before jobs, so their order is "
                "ambiguous: write `jobs machines` or `machines jobs` directly above that line"
            )
        size.reverse()
    jobs, machines = map(int, size)
    if jobs > MAX_JOBS or machines > MAX_MACHINES:
        raise ValueError(
            f"line {head.line} gives {jobs:,} jobs and {machines:,} machines; "
            f"the limit is {MAX_JOBS:,} jobs and {MAX_MACHINES} machines"
        )
    return jobs, machines


def _times(
    jobs: int, machines: int, head: _Row, body: list[_Row], following: _Row | None
) -> NDArray[np.float64]:
    """The matrix under `head`, with a row for each job."""
    size = f"line {head.line} gives {jobs} jobs and {machines} machines"
    if not body:
        raise ValueError(f"{size}, but no times follow: is the file cut short?")
    table = np.array([row.numbers for row in body])
    rows, width = table.shape
    headless = width == len(head.numbers) and not body[0].caption
    if headless and width > 2:
        raise ValueError(
            f"line {head.line} is as long as the rows below it. If it gives the size, write "
            f"`processing times` on a line under it. If it holds times, {_NO_SIZE}"
        )
    # Judged by content too: half a file of pairs has the shape of a whole one of Taillard's.
    pairs = width == 2 * machines and _names_machines(table[:, ::2])
    pairs = pairs and (machines > 1 or rows == jobs)
    if pairs and rows == jobs:
        if (np.diff(table[:, ::2]) < 0).any():
            raise ValueError(
                "the jobs do not all visit the machines in rising order: "
                "this is a job shop, and only flow shops are modelled"
            )
        table = table[:, 1::2]
    elif pairs or table.shape not in ((jobs, machines), (machines, jobs)):
        cure = "the file is cut short or that line is wrong"
        if marked := [row.line for row in [*body, following] if row and row.marked]:
            cure = f"line {marked[0]} has a comma inside a number: write 1234, not 1,234 or 1234,0"
        elif following and not following.caption:
            cure = f"line {following.line} has {len(following.numbers)}"
        elif following:
            cure += f", or the text above line {following.line} splits the times"
        elif headless:
            cure += f". If it holds times, {_NO_SIZE}"
        raise ValueError(f"{size}, but {rows} rows of {width} numbers follow: {cure}")
    elif not _has_job_rows(table, jobs, head, body[0]):
        table = table.T
    return table


def _names_machines(columns: NDArray[np.float64]) -> bool:
    """Whether each row names every machine once, counting from 0 or from 1."""
    numbers = np.sort(columns) - np.arange(columns.shape[1])
    return bool((numbers == 0).all() or (numbers == 1).all())


def _has_job_rows(table: NDArray[np.float64], jobs: int, head: _Row, first: _Row) -> bool:
    said = first.rows_are or head.rows_are
    if table.shape[0] != table.shape[1]:
        if said and (said == "job") != (len(table) == jobs):
            raise ValueError(
                f"there are {len(table)} rows, which is not one per {said}: "
                f"line {head.line} must give the jobs first, then the machines"
            )
        return len(table) == jobs
    if said:
        return said == "job"
    if len(head.numbers) == 5 or (table == table.T).all():  # five numbers: Taillard's layout
        return False
    raise ValueError(
        f"with {len(table)} jobs and as many machines the rows are ambiguous: write "
        f"`one row per job` or `one row per machine` on a line under line {head.line}"
    )
