"""Refuses a format that this release cannot read, and says which of two reasons holds."""

from collections.abc import Collection


class UnreadableVersion(ValueError):
    """What was saved is sound, but it is in a version that this code does not read."""


def check(version: object, readable: Collection[int], saved: str) -> None:
    """Raise unless `version` is `readable`. `saved` names the object, such as "selector"."""
    if version in tuple(readable):
        return
    start = f"the {saved} was saved in format version {version!r}"
    if version in range(1, max(readable)):
        raise UnreadableVersion(
            f"{start}, which only development builds wrote and no release reads: "
            f"open it with the build that saved it, or start a new {saved}"
        )
    raise UnreadableVersion(
        f"{start}, and this release reads versions up to {max(readable)}: upgrade opselect"
    )
