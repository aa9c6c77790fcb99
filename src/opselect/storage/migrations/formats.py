"""Brings a selector's snapshot up to date, in one step from each released version.

Two things have a version. The *format* is all that a snapshot holds around the policy's table, and
the *state* is that table: see `Policy.state_version`. To change either, raise its version, and give
each released version a step to the new one. A parameter holds a table of `Auto`'s,
which a step of the format migrates, as it does the `prior`, which holds a part of that table.
Steps work on plain data, so none depends on code that a later release may change.
"""

from collections.abc import Callable
from typing import Any, cast

from opselect.core.policy import Policy
from opselect.storage.migrations import auto, parameters, versions

Saved = dict[str, Any]

VERSION = 6


def _from_format_1(saved: Saved) -> Saved:
    """Version 1 had no `report`, parameters, context or prior, and its states had no version."""
    added = {"state_version": 1, "parameters": [], "drawn": [], "features": [], "prior": None}
    return _from_format_5(saved | added | {"ledger": saved["ledger"] | {"extra": 0, "features": 0}})


def _from_format_5(saved: Saved) -> Saved:
    """Version 5 had no goal, and guessed what was accepted. Its guesses are dropped."""
    totals = saved["totals"]
    unknown = dict.fromkeys(("judged", "accepted", "net"), [0.0] * len(saved["names"]))
    return saved | {
        "goal": None,
        "reports": None,
        "totals": totals | unknown | {"reward": totals["gain"]},
        "parameters": [
            own
            | {"members": [parameters.member_5(old, saved["features"]) for old in own["members"]]}
            for own in saved["parameters"]
        ],
        "prior": saved["prior"] and parameters.prior_5(saved["prior"]),
    }


# A released version of the format → the step from it to `VERSION`.
FORMAT_STEPS: dict[int, Callable[[Saved], Saved]] = {1: _from_format_1, 5: _from_format_5}
# The name of a built-in policy and a released version of its state → the step to its present one.
# It takes the whole snapshot and returns the new table. Users' policies have `migrate_state`.
STATE_STEPS: dict[tuple[str, int], Callable[[Saved], Saved]] = {
    ("Auto", 1): auto.from_state_1,
    ("Auto", 5): auto.from_state_5,
}


def check_version(version: object) -> None:
    versions.check(version, [*FORMAT_STEPS, VERSION], "selector")


def migrate(saved: Saved, version: int, policy: Policy | None) -> Saved:
    """The snapshot as this release would have written it. The one given is left as it is.

    Without a `policy`, the policy's state stays as it was saved.
    """
    if version != VERSION:
        saved = FORMAT_STEPS[version](saved)
    if policy is None:
        return saved
    if saved["state_version"] not in range(1, policy.state_version + 1):
        raise versions.UnreadableVersion(
            f"{type(policy).__name__} was saved with state version {saved['state_version']!r}, and "
            f"this code reads up to version {policy.state_version}: upgrade it"
        )
    ours = next(kind for kind in type(policy).__mro__ if kind.__module__ == "opselect")
    reached = int(saved["state_version"])
    while reached < policy.state_version:
        if step := STATE_STEPS.get((ours.__name__, reached)):
            table, reached = step(saved), cast(type[Policy], ours).state_version
        else:
            table = policy.migrate_state(dict(saved["state"]["rule"]), reached)
            reached += 1
        tries = {"tries": saved["state"]["rule"]["tries"]}  # Every state has this column.
        saved = saved | {"state": saved["state"] | {"rule": tries | table}}
    return saved
