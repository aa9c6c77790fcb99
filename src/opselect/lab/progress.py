"""The progress bar and messages of studies, reproductions and single runs."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import Progress, TextColumn

from opselect.support.text import printable


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[..., None]]:
    """Show a bar on stderr, if that is a terminal or a notebook, until the block ends.

    Yields `update(done, total=1.0, note="")`. Neither label nor note is read as markup.
    """
    console = Console(stderr=True)
    with Progress(
        TextColumn("{task.description}", markup=False),
        *Progress.get_default_columns()[1:],
        TextColumn("{task.fields[note]}", markup=False),
        console=console,
        transient=True,
        redirect_stdout=False,
        redirect_stderr=False,
        disable=not (console.is_terminal or console.is_jupyter),
    ) as bar:
        task = bar.add_task(printable(label), total=1.0, note="")
        yield lambda done, total=1.0, note="": bar.update(
            task, completed=done, total=total, note=printable(note)
        )


def say(text: str) -> None:
    """Print a line on stderr."""
    print(printable(text), file=sys.stderr)
