"""Writes an output file so that a failure leaves the earlier one as it was."""

import os
import secrets
import shutil
from pathlib import Path


def write_file(path: str | os.PathLike[str], content: str | bytes) -> None:
    """Put `content` in the file at `path`, whole or not at all. Text is written as UTF-8.

    The content goes to a draft beside the file, which then takes the file's place in one step.
    A symbolic link is followed, and the file keeps its permissions.

    Raises:
        OSError: With `path` as its `filename`.
    """
    # A name that came from the file system may hold bytes that UTF-8 cannot encode.
    data = content.encode(errors="replace") if isinstance(content, str) else content
    try:
        if is_stream(path):
            with open(path, "ab") as stream:
                stream.write(data)
        else:
            _replace(Path(os.path.realpath(path)), data)
    except OSError as error:
        raise OSError(error.errno, error.strerror, os.fspath(path)) from None


def is_stream(path: str | os.PathLike[str]) -> bool:
    """Whether `path` is a pipe, a device or an open descriptor, none of which can be replaced."""
    descriptor = os.path.abspath(path).startswith(("/dev/std", "/dev/fd/", "/proc/self/fd/"))
    return descriptor or (os.path.exists(path) and not os.path.isfile(path))


def _replace(target: Path, data: bytes) -> None:
    draft = target.with_name(f".opselect-{secrets.token_hex(8)}.tmp")
    try:
        with draft.open("xb") as file:
            if target.exists():
                target.open("ab").close()  # Renaming would pass over a write protection.
                shutil.copymode(target, draft)
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
