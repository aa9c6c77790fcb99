"""The JSON form of a selector or an `Acceptance`: its version, its state, and a checksum.

    format, version   such as "opselect.selector" and 6. A later version than ours is refused.
    checksum          SHA-256 of the other keys, whatever their order and indentation
    policy            its `repr`, after "opselect." if it is built in. It is parsed, never run.
    selector          the snapshot of snapshots.py, with those of its `children`

Integers of 64 bits, infinities and NaN are written as strings, so the text is standard JSON.
"""

import hashlib
import json
import math
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import Any

from opselect.core.policy import Policy
from opselect.core.room import NoRoom
from opselect.policies import Auto
from opselect.storage.migrations.formats import VERSION, check_version, migrate
from opselect.storage.migrations.versions import UnreadableVersion
from opselect.storage.specs import parse_policy

FORMAT = "opselect.selector"
PREFIX = "opselect."
DAMAGE = (ValueError, TypeError, LookupError, AttributeError, ArithmeticError, RecursionError)


def write(tree: dict[str, Any], policy: Policy) -> str:
    return sealed(FORMAT, VERSION, {"policy": describe(policy), "selector": tree})


def sealed(format: str, version: int, content: dict[str, Any]) -> str:
    """The content's JSON, under a header."""
    content = spell_infinities(content)
    header = {"format": format, "version": version, "checksum": checksum(content)}
    return json.dumps(header | content, allow_nan=False)


def read(text: str | bytes, policy: Policy | None) -> tuple[dict[str, Any], Policy, int]:
    """The saved selector's snapshot, its policy, and the version of the format."""
    tree, described, version = _parts(text)
    return tree, match_policy(described, policy), version


def read_tree(text: str | bytes) -> dict[str, Any]:
    """The snapshot in today's format, whatever its policy is. Only `Auto`'s state is migrated."""
    tree, described, version = _parts(text)
    auto = Auto() if described == describe(Auto()) else None

    def migrated(saved: Any) -> dict[str, Any]:
        children = [[name, migrated(child)] for name, child in saved["children"]]
        return migrate(saved, version, auto) | {"children": children}

    with damage_as_value_error():
        return migrated(tree)


def _parts(text: str | bytes) -> tuple[dict[str, Any], str, int]:
    content, version = unsealed(text, FORMAT, ["policy", "selector"], check_version)
    return content["selector"], str(content["policy"]), version


def unsealed(
    text: str | bytes, format: str, keys: list[str], check_version: Callable[[Any], None]
) -> tuple[dict[str, Any], int]:
    """The content that `sealed` was given, which has these keys, and its version."""
    saved = format.removeprefix(PREFIX)
    if not isinstance(text, str | bytes):
        raise TypeError(f"text must be what to_json() returned, not {text!r}: read a file first")
    with damage_as_value_error(saved):
        document = json.loads(text.encode() if isinstance(text, str) else text)
    header = document if isinstance(document, dict) else {}
    if header.get("format") != format or not isinstance(header.get("version"), int | float):
        raise ValueError(f"this JSON is not a saved {saved}: pass the text that to_json() returned")
    check_version(header["version"])
    with damage_as_value_error(saved):
        content = {key: document[key] for key in keys}
        if document["checksum"] != checksum(content):
            raise ValueError("its checksum does not match")
    return content, int(header["version"])


def match_policy(saved: str, given: Policy | None) -> Policy:
    """The policy that `saved` describes: the one `given`, or one of ours that is rebuilt."""
    if given is not None and describe(given) == saved:
        return given
    rebuilt, obstacle = None, "it is your own"
    if saved.startswith(PREFIX):
        try:
            # Parsing fills in parameters that did not yet exist when the selector was saved.
            rebuilt = parse_policy(saved.removeprefix(PREFIX))
        except ValueError as error:
            obstacle = f"a part of it is your own, or from a later release: {error}"
    if rebuilt is not None and given in (None, rebuilt):
        return rebuilt
    if given is None:
        raise ValueError(
            f"cannot rebuild the saved policy {saved} ({obstacle}): pass it as policy="
        )
    raise ValueError(f"policy is {given!r}, but the selector was saved with {saved}: pass that")


@contextmanager
def damage_as_value_error(saved: str = "selector") -> Iterator[None]:
    try:
        yield
    except (UnreadableVersion, NoRoom):
        raise
    except DAMAGE as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise ValueError(
            f"the saved {saved} is damaged ({cause}): load an unedited copy of its JSON"
        ) from error


def describe(policy: Policy) -> str:
    """The policy's `repr`, less addresses. The prefix tells ours from a user's of the same name."""
    ours = type(policy).__module__ == "opselect"
    return PREFIX * ours + re.sub(r" at 0x[0-9a-fA-F]+>", ">", repr(policy))


def checksum(content: dict[str, Any]) -> str:
    """The same for any layout of the JSON, and whether 1.0 is written as 1, or -0.0 as 0."""
    parse = lru_cache(lambda word: float(word) + 0.0)  # Most of a large state is zeros.
    floats = json.loads(json.dumps(content), parse_int=float, parse_float=parse)
    return hashlib.sha256(json.dumps(floats, sort_keys=True).encode()).hexdigest()


def spell_infinities(value: Any) -> Any:
    """JSON has no infinity or NaN, so they go as the strings that `float` reads."""
    if isinstance(value, float):
        return value if math.isfinite(value) else repr(value)
    if isinstance(value, list):
        if set(map(type, value)) == {float} and math.isfinite(sum(value)):
            return value
        return [spell_infinities(item) for item in value]
    if isinstance(value, dict):
        return {key: spell_infinities(item) for key, item in value.items()}
    return value
