"""The lines of an instance file, which may be packed with gzip."""

import gzip
import io
import zlib
from collections.abc import Iterator
from pathlib import Path

MOST_UNPACKED = 50_000_000  # bytes; a small .gz file can hold more than any memory


def numbered_lines(path: Path) -> Iterator[tuple[int, str]]:
    """Each line with its number, from 1. A stray byte in a name or a comment does no harm."""
    content = path.open("rb") if unpacked(path) == path else io.BytesIO(_gunzip(path))
    with io.TextIOWrapper(content, encoding="utf-8-sig", errors="replace") as file:
        for number, line in enumerate(file, 1):
            if "\0" in line:
                raise ValueError("this is not UTF-8 text: unpack it, or save it as UTF-8")
            yield number, line


def unpacked(path: Path) -> Path:
    """The path without `.gz`, whose stem and suffix are the instance's name and format."""
    return path.with_suffix("") if path.suffix.lower() == ".gz" else path


def _gunzip(path: Path) -> bytes:
    # All at once, because the checksum comes last, and a reader may stop at the line `EOF`.
    try:
        with gzip.open(path) as file:
            content = file.read(MOST_UNPACKED + 1)
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise ValueError(
            "this is no whole gzip file: fetch it again or, if it is plain text, "
            "take .gz off its name"
        ) from None
    if len(content) > MOST_UNPACKED:
        raise ValueError(
            f"it unpacks to more than {MOST_UNPACKED // 10**6} MB, the limit for .gz: "
            "unpack it first"
        )
    return content
