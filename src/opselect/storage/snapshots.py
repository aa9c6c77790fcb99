"""One selector as numbers, strings, lists and dicts: what both its pickle and its JSON hold.

Compiled code indexes with what is restored here, so nothing in a snapshot is taken on trust.
"""

import array
import operator
from collections.abc import Mapping
from typing import Any

import numpy as np

from opselect.core.engine import Engine, Totals
from opselect.core.naming import name_operators
from opselect.core.policy import Policy


def take(selector: Engine) -> dict[str, Any]:
    """All but the operators, the policy and spawned selectors. The caller holds the lock."""
    return {
        "names": list(selector._names),
        "live": list(selector._state.indices),
        # As text, since many readers of JSON round integers past 2**53.
        "seed": str(selector._seed),
        "token": str(selector._token),
        "stream": [str(word) for word in selector._stream.position],
        "state": selector._state.snapshot(),
        "totals": selector._totals.snapshot(),
        "ledger": selector._ledger.snapshot(),
        "history": None if selector._record is None else selector._record.tolist(),
    }


def restore(
    selector: Engine, saved: Mapping[str, Any], operators: list[Any], policy: Policy
) -> None:
    """Fill a selector that was made without `__init__`."""
    named = name_operators(dict(zip(saved["names"], operators, strict=True)))
    size = len(named)
    live = [operator.index(index) for index in saved["live"]]
    if size != len(operators) or not 0 < len({*live} & {*range(size)}) == len(live):
        raise ValueError("the operators' names or indices are not distinct")
    Engine.__init__(selector, named, policy, int(saved["seed"]))
    selector._token = int(saved["token"])
    state = selector._open(selector._names, live)
    state.restore(saved["state"])
    selector._stream.position = tuple(int(word) for word in saved["stream"])
    selector._ledger.restore(saved["ledger"], size)
    if saved["history"] is not None:
        selector._record = _restore_history(saved["history"], size)
    selector._install(state, _restore_totals(saved["totals"], size))


def _restore_totals(saved: Mapping[str, Any], size: int) -> Totals:
    totals = Totals(size)
    totals.restore(saved)
    counts = np.array([totals.uses.array, totals.successes.array, totals.discards.array])
    sums = np.array([totals.gain.array, totals.cost.array])
    if not (np.isfinite(counts).all() and (counts >= 0).all() and (sums >= 0).all()):
        raise ValueError("the totals are not all numbers of at least 0")
    return totals


def _restore_history(saved: list[float], size: int) -> "array.array[float]":
    record = array.array("d", saved)
    ids, indices, _, _ = np.array(record).reshape(-1, 4).T
    if not ((ids >= -1) & (ids < 2**53) & (indices >= 0) & (indices < size)).all():
        raise ValueError("the history names a choice or an operator that cannot be")
    return record
