"""From what a user types to a problem. A new problem is one line in a table here."""

import dataclasses
import difflib
import os
import re
from pathlib import Path
from pkgutil import resolve_name
from typing import get_type_hints

from opselect.problems.base import Problem
from opselect.problems.text import unpacked
from opselect.support.options import read_fields

# Dataclasses whose fields (int, float or str) are the options in `name:option=value,...`.
GENERATED = {
    "onemax": "opselect.problems.bits:OneMax",
    "leadingones": "opselect.problems.bits:LeadingOnes",
    "bbob": "opselect.problems.bbob:BBOB",
}
# Functions `read(path)`. One for files with several instances also takes `instance`, from 1.
READERS = {
    "tsp": "opselect.problems.tsp:read",
    "cvrp": "opselect.problems.cvrp:read",
    "flowshop": "opselect.problems.flowshop:read",
}
SUFFIXES = {".tsp": "tsp", ".vrp": "cvrp", ".fsp": "flowshop", ".txt": "flowshop"}
SEVERAL_INSTANCES = {"flowshop"}


def load(text: str | os.PathLike[str]) -> Problem:
    """The problem that `text` names.

    Args:
        text: A name with options (`onemax`, `bbob:f=8,dimension=20`) or a file. The suffix gives
            the format, unless a prefix does (`tsp:cities.dat`). `jobs.txt#3` is the third
            instance of a file with several. A file whose name ends in `.gz` is unpacked.

    Raises:
        ValueError: The name, an option or the file's content is wrong.
        OSError: The file cannot be read.
    """
    text = os.fspath(text)
    name, _, options = text.partition(":")
    if name.lower() in GENERATED:
        return _generate(name.lower(), options)
    kind, path, instance = _split(text)
    if kind is None:
        raise ValueError(_unknown(text, path))
    if instance is not None and kind not in SEVERAL_INSTANCES:
        raise ValueError(f"{path}: a {kind} file holds one instance; leave out #{instance}")
    read = resolve_name(READERS[kind])
    try:
        problem: Problem = read(path) if instance is None else read(path, instance)
    except ValueError as error:
        message = f"{path}: {error}"
        if unpacked(path).suffix.lower() == ".txt" and not text.lower().startswith(f"{kind}:"):
            message += " (a .txt file is read as a flow shop, unless tsp: or cvrp: comes before it)"
        raise ValueError(message) from None
    return problem


def source_file(text: str) -> Path | None:
    """The file that `load(text)` reads, if any."""
    return None if text.partition(":")[0].lower() in GENERATED else _split(text)[1]


def _split(text: str) -> tuple[str | None, Path, int | None]:
    kind = instance = None
    prefix, _, rest = text.partition(":")
    if rest and prefix.lower() in READERS:
        kind, text = prefix.lower(), rest
    if (numbered := re.fullmatch(r"(.+)#(\d+)", text)) and not Path(text).exists():
        text, instance = numbered[1], int(numbered[2])
    path = Path(text)
    return kind or SUFFIXES.get(unpacked(path).suffix.lower()), path, instance


def _unknown(text: str, path: Path) -> str:
    names, suffixes = ", ".join(GENERATED), ", ".join(SUFFIXES)
    if path.is_dir():
        return f"{text!r} is a folder: give one file ({suffixes})"
    if path.exists():
        prefixes = ", ".join(f"{kind}:" for kind in READERS)
        return f"{path}: the suffix is none of {suffixes}; put one of {prefixes} before the path"
    near = difflib.get_close_matches(text.partition(":")[0].lower(), GENERATED, n=1)
    cure = f"did you mean {near[0]}?" if near else f"give {names} or a file ({suffixes})"
    return f"there is no problem or file named {text!r}: {cure}"


def _generate(name: str, options: str) -> Problem:
    kind = resolve_name(GENERATED[name])
    hints = get_type_hints(kind)
    types = {field.name: hints[field.name] for field in dataclasses.fields(kind) if field.init}
    problem: Problem = kind(**read_fields(options, name, types))
    return problem
