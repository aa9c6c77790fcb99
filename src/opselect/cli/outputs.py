"""Output files. What is wrong with a path is found before a long run, not after it."""

import os
import tempfile
from collections.abc import Iterable
from pathlib import Path

from opselect.support.files import is_stream


def check_outputs(paths: Iterable[Path | None], source: Path | None = None) -> None:
    """Raise unless each path can be written, and is neither the `source` file nor another path.

    No file is changed or left behind.
    """
    checked: list[Path] = []
    for path in filter(None, paths):
        if source is not None and _same(path, source):
            raise ValueError(f"{path} is the input file: write to another name")
        if any(_same(path, other) for other in checked):
            raise ValueError(f"{path} is given for two outputs: give each its own name")
        checked.append(path)
        try:
            target = Path(os.path.realpath(path))
            if not is_stream(path):  # The new content is first written beside the file.
                tempfile.TemporaryFile(dir=target.parent).close()
            if not path.exists():
                target.touch(exist_ok=False)
                target.unlink()
            elif not path.is_fifo():  # closing a pipe would end its reader
                path.open("a").close()
        except OSError as error:
            raise ValueError(f"cannot write {path}: {error.strerror}") from None


def _same(one: Path, other: Path) -> bool:
    if one.exists() and other.exists():
        return one.samefile(other)
    return os.path.realpath(one) == os.path.realpath(other)
