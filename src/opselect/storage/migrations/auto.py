"""Turns what the earlier `Auto`s had learned into the evidence of today's.

All of them knew each operator's calls, its rewards and its cost, which is what today's rule needs.
"""

from typing import Any

import numpy as np

Saved = dict[str, Any]


def from_state_1(saved: Saved) -> Saved:
    """The first `Auto` weighed ten accounts of the outcomes. Their mean is taken."""
    old = saved["state"]["rule"]
    accounts = old["hypotheses"]
    failures, successes, sized, total = (
        _floats(accounts[name]).reshape(-1, 10) @ _floats(accounts["weight"])
        for name in ("failures", "successes", "sizes", "total")
    )
    gains = successes * total / np.maximum(sized, 1e-9)
    unit = old["priors"]["unit"]
    return _table(old, gains, successes, failures, unit, old["priced"], old["price"])


def from_state_5(saved: Saved) -> Saved:
    """The second had a settled account of them, and two tables for each feature."""
    old = saved["state"]["rule"]
    settled, guidance = old["gains"]["settled"], old["guidance"]
    sums = (_floats(settled[name]) for name in ("gains", "successes", "failures"))
    calls = _floats(old["costs"]["calls"])
    costs = _floats(old["costs"]["spent"]) / np.maximum(calls, 1e-9)
    table = _table(old, *sums, old["gains"]["unit"], calls, costs)  # type: ignore[call-arg]
    # Its odds faded, and had lost half their weight at this evidence. Those that had are left out.
    if "odds" in guidance and guidance["odds"]["evidence"] < 10:
        table |= {
            "given": _with_floor(guidance["odds"]["odds"]),
            "has_odds": 1,
            "uneven": 1,
        }
    if "prior" in guidance:
        # Each operator's row begins with its rate and the log of its size in the first phase.
        rates, log_sizes = _floats(guidance["prior"]["expected"]).reshape(len(calls), -1).T[:2]
        prices = _floats(guidance["prior"]["costs"])
        values = rates * np.exp(log_sizes) / np.where(prices > 0, prices, 1.0)
        if (known := values > 0).any():  # An operator that was added in mid-run has none.
            table["evidence"]["expected"] = np.where(known, values / values[known].mean(), 1.0)
            table["has_prior"] = 1
    # A category under a policy that ignores contexts has no tables of them.
    for place in range(sum(key.isdecimal() for key in guidance.get("effects", ())) // 2):
        moving, fixed = (guidance["effects"][str(2 * place + kind)] for kind in (0, 1))
        table[str(place)] = _groups(moving, fixed, len(calls))
    return table


def experience_5(old: Saved) -> Saved:
    """A prior had odds, or a tally of calls, successes and sizes for each phase of a run."""
    if "odds" in old:
        return old | {"odds": _with_floor(old["odds"])}
    count, effects = len(old["names"]), old["effects"]
    calls, successes, sizes = _in_cells(old["tallies"], count, 3).T
    gains = sizes * (successes.sum(1) / np.maximum(sizes.sum(1), 1e-300))[:, None]
    spent = calls * np.where(_floats(old["costs"]) > 0, old["costs"], 1.0)
    due = spent * (gains.sum(1) / np.maximum(spent.sum(1), 1e-300))[:, None]
    pairs = zip(effects[::2], effects[1::2], strict=True)
    return {
        "names": old["names"],
        "gains": gains.sum(0).tolist(),
        "due": due.sum(0).tolist(),
        "features": [_groups(moving, fixed, count) for moving, fixed in pairs],
    }


def expecting(multiples: Any) -> Saved:
    """A table that has seen no outcome, and expects these multiples of the usual value."""
    zeros = np.zeros(len(multiples))
    table = _table({"tries": zeros}, zeros, zeros, zeros, 0.0, zeros, zeros)
    table["evidence"]["expected"] = multiples
    return table | {"has_prior": np.ptp(multiples) > 0}


def as_groups(gains: Any, calls: Any, codes: Any, log_odds: float) -> Saved:
    """A feature's table. `gains` and `calls` have a row for each operator, and a column a group."""
    cells = np.stack([gains, calls], axis=2)
    groups = np.zeros((len(codes), 6))
    groups[:, 0], used = codes, gains.shape[1]
    groups[:used, 3] = np.mean((gains + 0.5) / (calls + 1), 0) * calls.any(0)
    groups[:used, 5] = gains.sum(0)
    with_sums = np.concatenate([cells.sum(1, keepdims=True), cells], axis=1)
    return {
        "cells": with_sums.ravel().tolist(),
        "groups": groups.ravel().tolist(),
        "log_odds": log_odds,
    }


def _table(
    old: Saved, gains: Any, successes: Any, failures: Any, unit: float, priced: Any, costs: Any
) -> Saved:
    """The odds are left to be worked out."""
    calls, zeros, size = successes + failures, np.zeros(len(gains)), 0.0
    if gains.any():  # About the dispersion of rewards that have one size.
        size = gains.sum() / successes.sum() * (failures.sum() + 1) / (calls.sum() + 1)
    gains = gains / (size or 1.0)
    costs = np.where(_floats(costs) > 0, costs, 1.0)
    evidence: Saved = {"gain": gains, "calls": calls, "expected": zeros + 1}
    evidence |= dict.fromkeys(("new_gain", "new_calls", "value"), zeros)
    evidence |= dict.fromkeys(("best", "pace", "odds", "changes", "time", "surprise"), 0)
    evidence |= dict.fromkeys(("new_successes", "new_squares", "new_level"), 0)
    evidence |= dict.fromkeys(("successes", "clock", "seen"), successes.sum())
    evidence |= dict.fromkeys(("squares", "level"), min(successes.sum(), 10.0))
    evidence |= {"unit": unit * size, "usual": np.mean((gains + 0.5) / ((calls + 1) * costs))}
    return {
        "tries": old["tries"],
        "evidence": evidence,
        "costs": {"calls": np.ceil(priced), "mean": costs, "largest": costs, "expected": costs},
        "given": zeros + 1,
        **dict.fromkeys(("advised_least", "least", "score", "weight"), zeros),
        **dict.fromkeys(("has_odds", "uneven", "wary", "planned_keep", "has_prior"), 0),
        **dict.fromkeys(("advised_caution", "advised_keep"), 0),
        **dict.fromkeys(("caution", "keep", "news"), 0),
    }


def _groups(moving: Saved, fixed: Saved, count: int) -> Saved:
    """The fixed table has two cells for the whole run, and then one for each group."""
    successes, calls, sizes = _in_cells(fixed["evidence"], count, 5)[:, 2:, :3].transpose(2, 0, 1)
    gains = sizes * successes.sum(0) / np.maximum(sizes.sum(0), 1e-300)
    # It left poor operators so few calls that they would now look promising. Each counts as if it
    # had kept its rate for as long as ten successes take in its group.
    due = calls * gains.sum(0) / np.maximum(calls.sum(0), 1e-9)
    longer = np.where((calls > 0) & (gains.sum(0) > 1), np.maximum(10 / (due + 1e-9), 1), 1)
    heeded = np.clip(moving["heeded"] + fixed["heeded"], 0.01, 0.99)
    log_odds = float(np.log(heeded / (1 - heeded)))
    return as_groups(gains * longer, calls * longer, fixed["codes"], log_odds)


def _with_floor(odds: Any) -> list[float]:
    """Every operator used to keep a fortieth of an even share, even with odds of 0."""
    return list((0.975 * _floats(odds) + 0.025 * np.mean(odds)).tolist())


def _in_cells(saved: Any, count: int, width: int) -> Any:
    """A column that was saved only as far as it was filled, as whole cells of `width` numbers."""
    rows = _floats(saved).reshape(count, -1)
    return np.pad(rows, [(0, 0), (0, -rows.shape[1] % width)]).reshape(count, -1, width)


def _floats(saved: Any) -> Any:
    return np.array(saved, float)
