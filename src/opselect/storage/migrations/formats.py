"""Brings a selector's snapshot up to date, in one step from each released version.

Two things have a version. The *format* is all that a snapshot holds around the policy's table, and
the *state* is that table: see `Policy.state_version`. To change either, raise its version, and give
each released version a step to the new one. A `Categorical` parameter holds a table of `Auto`'s,
which a step of the format migrates, as it does the `prior`, which holds a part of that table.
Steps work on plain data, so none depends on code that a later release may change.
"""

from collections.abc import Callable
from typing import Any, cast

import numpy as np

from opselect.core.policy import Policy
from opselect.storage.migrations import versions

Saved = dict[str, Any]

VERSION = 5


def _from_format_1(saved: Saved) -> Saved:
    """Version 1 had no `report`, parameters, context or prior, and its states had no version."""
    return saved | {
        "state_version": 1,
        "reports": None,
        "parameters": [],
        "drawn": [],
        "features": [],
        "prior": None,
        "ledger": saved["ledger"] | {"extra": 0, "features": 0},
    }


def _from_auto_1(saved: Saved) -> Saved:
    """The first `Auto` weighed ten accounts of the outcomes. Their mean becomes the settled one."""
    old = saved["state"]["rule"]
    accounts, priors = old["hypotheses"], old["priors"]
    failures, successes, sized, total = (
        np.reshape(np.array(accounts[name], float), (-1, 10)) @ np.array(accounts["weight"], float)
        for name in ("failures", "successes", "sizes", "total")
    )
    sizes = np.where(sized > 1e-9, total / np.maximum(sized, 1e-9), 0.0)
    successes = successes * (sizes > 0)
    tallies = {"failures": failures, "successes": successes, "gains": successes * sizes}
    calls, price = np.array(old["priced"], float), np.array(old["price"], float)
    zeros = np.zeros(len(calls))
    gains = {
        "settled": tallies,
        "recent": dict.fromkeys(tallies, zeros),
        "largest": sizes,
        "latest": sizes,
        "unit": priors["unit"],
        "seen": sum(saved["totals"]["successes"]) if priors["sizes"] else 0,
        "usual_rate": priors["rate"],
        "all_successes": priors["successes"],
        "all_tries": priors["successes"] + priors["failures"],
        "noise": min(max(priors["within"], 0.003), 4),
        "noise_weight": priors["noise_weight"] + 1,
        "variety": max(priors["between"], 0.003),
        "level": 0,
        "odds": 0,
        "changes": float(np.dot(accounts["changes"], accounts["weight"])),
        "clock": accounts["clock"],
        "jackpots": dict.fromkeys(("count", "sizes", "calls", "since"), zeros),
    }
    costs = {"calls": calls, "spent": calls * price, "largest": price, "tick": 0, "coarse": 0}
    costs["least"] = calls * price / np.maximum(calls, 1)
    outcomes = sum(old["tries"])
    phase = sum(outcomes >= 16 << power for power in range(15))
    phases: Saved = {"tallies": [], "outcomes": outcomes, "phase": phase, "unit": 1}
    guidance = {"effects": {"noise": 1, "noise_weight": 1}}
    # Zeros here make the state work out its estimates as it is restored.
    derived: Saved = {"rated": np.tile(zeros, 8), "edge": zeros, "weight": zeros, "ties": zeros}
    derived |= dict.fromkeys(("best", "pace", "usual_cost", "news", "time", "floor", "spread"), 0)
    derived |= dict.fromkeys(("stall", "advised_spread", "advised_stall"), 0)
    return {"gains": gains, "costs": costs, "phases": phases, "guidance": guidance, **derived}


# A released version of the format → the step from it to `VERSION`.
FORMAT_STEPS: dict[int, Callable[[Saved], Saved]] = {1: _from_format_1}
# The name of a built-in policy and a released version of its state → the step to its present one.
# It takes the whole snapshot and returns the new table. Users' policies have `migrate_state`.
STATE_STEPS: dict[tuple[str, int], Callable[[Saved], Saved]] = {("Auto", 1): _from_auto_1}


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
