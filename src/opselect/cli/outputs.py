"""Output files. What is wrong with a path is found before a long run, not after it."""

import os
from collections.abc import Iterable
from pathlib import Path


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
            if not path.exists():
                target = Path(os.path.realpath(path))
                target.touch(exist_ok=False)
                target.unlink()
            elif not path.is_fifo():  # closing a pipe would end its reader
                path.open("a").close()
        except OSError as error:
            raise ValueError(f"cannot write {path}: {error.strerror}") from None


def write_text(path: Path, text: str) -> None:
    """Write UTF-8, whatever bytes a name in `text` had, and name the file in an error."""
    try:
        path.write_text(text, encoding="utf-8", errors="replace")
    except OSError as error:
        raise ValueError(f"cannot write {path}: {error.strerror}") from None


def _same(one: Path, other: Path) -> bool:
    if one.exists() and other.exists():
        return one.samefile(other)
    return os.path.realpath(one) == os.path.realpath(other)
