"""Brings a selector's snapshot up to date, one version at a time.

Two things have a version. The *format* is all that a snapshot holds around the policy's table, and
the *state* is that table: see `Policy.state_version`. To change either, raise its version and add a
step here. A `Categorical` parameter holds a table of `Auto`'s, which a step of the format migrates,
as it does the `prior`, which holds a part of that table.
Steps work on plain data, so none depends on code that a later release may change.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from opselect.core.policy import Policy

Saved = dict[str, Any]

VERSION = 5


def _format_1_to_2(saved: Saved) -> Saved:
    """Version 2 gives the state a version, tickets room for more numbers, and `report` a state."""
    return saved | {"state_version": 1, "reports": None, "ledger": saved["ledger"] | {"extra": 0}}


def _format_2_to_3(saved: Saved) -> Saved:
    """In version 3, `report` also follows stalls, ties and the sizes of accepted losses."""
    if (old := saved["reports"]) is None:
        return saved
    course = {k: v for k, v in old["course"].items() if k not in ("votes", "records", "repairs")}
    votes = ("gains_made", "gains_taken", "losses_made", "losses_taken")
    course |= dict(zip(votes, old["course"]["votes"], strict=True))
    course |= {"size_keys": [0] * 1024, "accepted_sizes": [0] * 256}
    course |= dict.fromkeys(("age", "all_gains", "late_gains", "last_size", "coincidence"), 0)
    course["parent_tail"] = course["parent"]
    gains, losses, log_sizes, count = np.reshape(np.array(old["balances"], float), (-1, 4)).T
    table = np.stack([gains, losses, count, log_sizes, *np.zeros((2, len(gains)))], axis=1)
    step, charged, variance = old["own"]
    accounts = {"table": table, "makers": old["makers"], "variance": variance, "charged": charged}
    return saved | {"reports": {"course": course, "accounts": accounts, "step": step}}


def _format_3_to_4(saved: Saved) -> Saved:
    """In version 4, operators have parameters, and the history has their values."""
    return saved | {"parameters": [], "drawn": []}


def _format_4_to_5(saved: Saved) -> Saved:
    """In version 5, a selector has a context and a prior, and so have its parameters."""

    def member(old: Saved) -> Saved:
        state = old["state"]
        if state is not None and "rule" in state:
            state = state | {"rule": _auto_4_to_5({"state": state})}
        elif state is not None:
            shifts = {"groups": [], "pull": 0, "weight": 0}
            count = state["usual"]["generations"]
            # The marks that it has passed were not noted, so its present state stands for them.
            mark = [state["centre"], state["width"], state["step"], state["usual"]["rate"]]
            marks = [mark for power in range(16) if count >= 8 << power]
            state = state | {"marks": marks, "earlier": [], "successes": count, "shifts": shifts}
        return old | {"state": state}

    parameters = [
        own | {"members": list(map(member, own["members"]))} for own in saved["parameters"]
    ]
    ledger = saved["ledger"] | {"features": 0}
    return saved | {"features": [], "prior": None, "ledger": ledger, "parameters": parameters}


def _auto_1_to_2(saved: Saved) -> Saved:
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
    }
    costs = {"calls": calls, "spent": calls * price, "largest": price, "tick": 0, "coarse": 0}
    # Zeros here make the state work out its estimates as it is restored.
    derived: Saved = {"rated": np.tile(zeros, 6), "edge": zeros, "weight": zeros}
    derived |= dict.fromkeys(("best", "pace", "usual_cost", "news", "time", "floor", "spread"), 0)
    return {"gains": gains, "costs": costs, **derived}


def _auto_2_to_3(saved: Saved) -> Saved:
    """The estimates gain each operator's share of ties, as their fifth number."""
    old = saved["state"]["rule"]
    rated = np.insert(np.reshape(np.array(old["rated"], float), (-1, 6)), 4, 0.0, axis=1)
    return dict(old, rated=rated, stall=0)


def _auto_3_to_4(saved: Saved) -> Saved:
    """Jackpots get an account, and each operator's costs have a least."""
    old = saved["state"]["rule"]
    calls, spent = (np.array(old["costs"][name], float) for name in ("calls", "spent"))
    jackpots = dict.fromkeys(("count", "sizes", "calls", "since"), np.zeros(len(calls)))
    gains = old["gains"] | {"jackpots": jackpots}
    costs = old["costs"] | {"least": spent / np.maximum(calls, 1)}
    rated = np.insert(np.reshape(np.array(old["rated"], float), (-1, 7)), 7, 0.0, axis=1)
    # With no usual cost, the state works out its estimates as it is restored.
    return dict(old, gains=gains, costs=costs, rated=rated, usual_cost=0)


def _auto_4_to_5(saved: Saved) -> Saved:
    """The phases of the run are noted from now on, and the features of a context have effects.

    What `report` advises is kept apart from what the odds were worked out with.
    """
    old = saved["state"]["rule"]
    outcomes = sum(old["tries"])
    phase = sum(outcomes >= 16 << power for power in range(15))
    phases: Saved = {"tallies": [], "outcomes": outcomes, "phase": phase, "unit": 1}
    ties = np.reshape(np.array(old["rated"], float), (-1, 8))[:, 4]
    advice = {"ties": ties, "advised_spread": old["spread"], "advised_stall": old["stall"]}
    return dict(old | advice, phases=phases, guidance={"effects": {"noise": 1, "noise_weight": 1}})


FORMAT_STEPS: dict[int, Callable[[Saved], Saved]] = {
    1: _format_1_to_2,
    2: _format_2_to_3,
    3: _format_3_to_4,
    4: _format_4_to_5,
}
# The name of a built-in policy and a version of its state → the step to the next version. A step
# takes the whole snapshot and returns the new table. Users' policies have `migrate_state` instead.
STATE_STEPS: dict[tuple[str, int], Callable[[Saved], Saved]] = {
    ("Auto", 1): _auto_1_to_2,
    ("Auto", 2): _auto_2_to_3,
    ("Auto", 3): _auto_3_to_4,
    ("Auto", 4): _auto_4_to_5,
}


class LaterVersion(ValueError):
    """What was saved is sound, but this code is too old for it."""


def check_version(version: object) -> None:
    if version not in range(1, VERSION + 1):
        raise LaterVersion(
            f"the selector was saved in format version {version!r}, and this release reads "
            f"versions 1 to {VERSION}: upgrade opselect"
        )


def migrate(saved: Saved, version: int, policy: Policy | None) -> Saved:
    """The snapshot as this release would have written it. The one given is left as it is.

    Without a `policy`, the policy's state stays as it was saved.
    """
    for old in range(version, VERSION):
        saved = FORMAT_STEPS[old](saved)
    if policy is None:
        return saved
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
