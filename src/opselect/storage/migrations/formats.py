"""Brings a selector's snapshot up to date, one version at a time.

Two things have a version. The *format* is all that a snapshot holds around the policy's table, and
the *state* is that table: see `Policy.state_version`. To change either, raise its version and add a
step here. Steps work on plain data, so none depends on code that a later release may change.
"""

from collections.abc import Callable
from typing import Any

from opselect.core.policy import Policy

Saved = dict[str, Any]

VERSION = 2


def _format_1_to_2(saved: Saved) -> Saved:
    """Version 2 gives the state a version, and tickets room for more numbers."""
    return saved | {"state_version": 1, "ledger": saved["ledger"] | {"extra": 0}}


FORMAT_STEPS: dict[int, Callable[[Saved], Saved]] = {1: _format_1_to_2}
# The name of a built-in policy and a version of its state → the step to the next version. A step
# takes the whole snapshot and returns the new table. Users' policies have `migrate_state` instead.
STATE_STEPS: dict[tuple[str, int], Callable[[Saved], Saved]] = {}


class LaterVersion(ValueError):
    """What was saved is sound, but this code is too old for it."""


def check_version(version: object) -> None:
    if version not in range(1, VERSION + 1):
        raise LaterVersion(
            f"the selector was saved in format version {version!r}, and this release reads "
            f"versions 1 to {VERSION}: upgrade opselect"
        )


def migrate(saved: Saved, version: int, policy: Policy) -> Saved:
    """The snapshot as this release would have written it. The one given is left as it is."""
    for old in range(version, VERSION):
        saved = FORMAT_STEPS[old](saved)
    if saved["state_version"] not in range(1, policy.state_version + 1):
        raise LaterVersion(
            f"{type(policy).__name__} was saved with state version {saved['state_version']!r}, and "
            f"this code reads up to version {policy.state_version}: upgrade it"
        )
    ours = [kind.__name__ for kind in type(policy).__mro__ if kind.__module__ == "opselect"]
    for old in range(int(saved["state_version"]), policy.state_version):
        step = STATE_STEPS.get((ours[0], old))
        table = step(saved) if step else policy.migrate_state(dict(saved["state"]["rule"]), old)
        tries = {"tries": saved["state"]["rule"]["tries"]}  # Every state has this column.
        saved = saved | {"state": saved["state"] | {"rule": tries | table}}
    return saved
