"""Progress bars and tables. Text from users and files is never read as markup or escape codes."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager

import click
from rich.cells import cell_len
from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

from opselect.summary import printable


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]], left: int = 1) -> None:
    """Print the first `left` columns flush left and the others flush right.

    A narrow terminal never cuts a figure short, as it would in one of Rich's tables.
    """
    lines = [[printable(cell) for cell in row] for row in [header, *rows]]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    for number, line in enumerate(lines):
        cells = []
        for column, (cell, width) in enumerate(zip(line, widths, strict=True)):
            padding = " " * (width - cell_len(cell))
            cells.append(cell + padding if column < left else padding + cell)
        click.secho("  ".join(cells).rstrip(), bold=number == 0 or None)


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[..., None]]:
    """Show a bar on stderr, if that is a terminal, until the block ends.

    Yields `update(done, total=1.0, note="")`.
    """
    if not sys.stderr.isatty():
        yield lambda done, total=1.0, note="": None
        return
    with Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TaskProgressColumn(),
        TimeElapsedColumn(),
        TextColumn("{task.fields[note]}", markup=False),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
    ) as bar:
        task = bar.add_task(printable(label), total=1.0, note="")

        def update(done: float, total: float = 1.0, note: str = "") -> None:
            bar.update(task, completed=done, total=total, note=printable(note))

        yield update
