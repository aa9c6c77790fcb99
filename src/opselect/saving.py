"""The JSON form of a selector: its version, its policy, and a checksum that shows any damage."""

import hashlib
import json
import math
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from opselect.core.policy import Policy
from opselect.naming import Operators, name_operators
from opselect.specs import parse_policy

FORMAT = "opselect.selector"
VERSION = 1


def write(tree: dict[str, Any], policy: Policy) -> str:
    content = {"policy": describe(policy), "selector": spell_infinities(tree)}
    header = {"format": FORMAT, "version": VERSION, "checksum": checksum(content)}
    return json.dumps(header | content, allow_nan=False)


def read(text: str | bytes, policy: Policy | None) -> tuple[dict[str, Any], Policy]:
    """The saved selector's snapshot and its policy."""
    if not isinstance(text, str | bytes):
        raise TypeError(f"text must be what to_json() returned, not {text!r}: read a file first")
    with damage_as_value_error():
        document = json.loads(text.encode() if isinstance(text, str) else text)
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise ValueError("this JSON is not a saved selector: pass the text that to_json() returned")
    check_version(document.get("version"))
    with damage_as_value_error():
        content = {"policy": document["policy"], "selector": document["selector"]}
        if document["checksum"] != checksum(content):
            raise ValueError("its checksum does not match")
    saved = str(content["policy"])
    try:
        # Parsing fills in parameters that did not yet exist when the selector was saved.
        ours = (
            parse_policy(saved.removeprefix("opselect.")) if saved.startswith("opselect.") else None
        )
    except ValueError as error:
        raise ValueError(f"the saved policy is unknown to this release: {error}") from None
    if policy is None:
        if ours is None:
            raise ValueError(f"the selector was saved with your own {saved}: pass it as policy=")
        return content["selector"], ours
    if policy != ours and describe(policy) != saved:
        raise ValueError(
            f"policy is {policy!r}, but the selector was saved with {saved}: pass that"
        )
    return content["selector"], policy


def check_version(version: object) -> None:
    if version != VERSION:
        raise ValueError(
            f"the selector was saved in format version {version!r}, and this release reads "
            f"version {VERSION}: upgrade opselect"
        )


def match_operators(names: Sequence[str], live: Sequence[int], operators: Operators) -> list[Any]:
    """The operators in the saved order. Those that were removed may be left out."""
    named = name_operators(operators)
    if missing := [names[index] for index in live if names[index] not in named]:
        raise ValueError(f"operators lacks the saved {missing}: pass them under these names")
    if extra := sorted(set(named).difference(names)):
        raise ValueError(f"operators has {extra}, which were not saved: add() them after loading")
    return [named.get(name) for name in names]


@contextmanager
def damage_as_value_error() -> Iterator[None]:
    try:
        yield
    except (ValueError, TypeError, LookupError, OverflowError, RecursionError) as error:
        raise ValueError(
            f"the saved selector is damaged ({error}): load an unedited copy of its JSON"
        ) from error


def describe(policy: Policy) -> str:
    """The policy's `repr`, less addresses. The prefix tells ours from a user's of the same name."""
    text = repr(policy)
    if type(policy).__module__.startswith("opselect.policies."):
        return f"opselect.{text}"
    return re.sub(r" at 0x[0-9a-fA-F]+", "", text)


def checksum(content: dict[str, Any]) -> str:
    """The same for any layout of the JSON, and whether or not 1.0 is written as 1."""
    floats = json.loads(json.dumps(content), parse_int=float)
    return hashlib.sha256(json.dumps(floats, sort_keys=True).encode()).hexdigest()


def spell_infinities(value: Any) -> Any:
    """JSON has no infinity or NaN, so they go as the strings that `float` reads."""
    if isinstance(value, float):
        return value if math.isfinite(value) else repr(value)
    if isinstance(value, list):
        return [spell_infinities(item) for item in value]
    if isinstance(value, dict):
        return {key: spell_infinities(item) for key, item in value.items()}
    return value
