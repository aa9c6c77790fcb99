"""Reads `value,key=value,...`, the options of a policy, a problem or a scenario, as text."""

import re
from collections.abc import Collection, Mapping

from opselect.support.text import closest

_SIGNS = re.compile(r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|[][(){},]""")


def fold(name: str) -> str:
    """`name` without what does not matter in it: letter case, hyphens, underscores and dots."""
    return re.sub(r"[-_.]", "", name).lower()


def split_values(text: str) -> list[str]:
    """The parts between commas. A comma in brackets or quotes is part of a value.

    >>> split_values("0.5, Extreme(5, True), 'a,b',")
    ['0.5', 'Extreme(5, True)', "'a,b'"]
    """
    parts, start, depth = [], 0, 0
    for sign in _SIGNS.finditer(text):
        depth += (sign[0] in "([{") - (sign[0] in ")]}")
        if sign[0] == "," and not depth:
            parts.append(text[start : sign.start()])
            start = sign.end()
    return [part.strip() for part in [*parts, text[start:]] if part.strip()]


def read_options(
    text: str, owner: str, names: Collection[str], unnamed: list[str] | None = None
) -> dict[str, str]:
    """Each of `names` that `text` sets → its value's text. `owner` is who takes them.

    Values without a name are appended to `unnamed`, or refused if that is `None`.
    """
    spelled, found = {fold(name): name for name in names}, {}
    takes = f"It takes {', '.join(f'{name}=' for name in names)}"
    for part in split_values(text):
        if not (option := re.fullmatch(r"([\w-]+)\s*=\s*(.*)", part, re.DOTALL)):
            if unnamed is None:
                raise ValueError(f"{owner}: write {part!r} as name=value. {takes}")
            unnamed.append(part)
        elif (name := spelled.get(fold(option[1]))) is None:
            cure = f"did you mean {closest(option[1], names)!r}? {takes}" if names else "omit it"
            raise ValueError(f"{owner} has no parameter {option[1]!r}; {cure}")
        elif name in found:
            raise ValueError(f"{owner} is given {name} twice: give it once")
        else:
            found[name] = option[2]
    return found


def read_fields(text: str, owner: str, types: Mapping[str, type]) -> dict[str, object]:
    """As `read_options`, with each value of its type: an int, a float, or else a word."""
    found: dict[str, object] = {}
    for name, value in read_options(text, owner, types).items():
        try:
            found[name] = _convert(value, types[name])
        except ValueError:
            wanted = "a whole number" if types[name] is int else "a number"
            raise ValueError(f"{owner}: {name} must be {wanted}, not {value!r}") from None
    return found


def _convert(value: str, kind: type) -> object:
    if kind is int and not float(value).is_integer():
        raise ValueError(value)
    return kind(float(value)) if kind in (int, float) else value.lower()
