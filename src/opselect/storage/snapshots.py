"""One selector as numbers, strings, lists and dicts: what both its pickle and its JSON hold."""

import array
from typing import Any

import numpy as np

from opselect.core.kernel import Kernel
from opselect.core.naming import name_operators
from opselect.core.policy import Policy
from opselect.storage.migrations.formats import migrate


def take(selector: Any) -> dict[str, Any]:
    """All but the operators, the policy and spawned selectors. The caller holds the lock."""
    return {
        "names": list(selector.names),
        # As text, since many readers of JSON round integers past 2**53.
        "seed": str(selector._seed),
        "token": str(selector._token),
        "state_version": selector.policy.state_version,
        **selector._kernel.snapshot(),
        "reports": selector._reports(),
        "history": None if selector._record is None else selector._record.tolist(),
    }


def restore(selector: Any, saved: Any, version: int, operators: list[Any], policy: Policy) -> None:
    """Fill a selector that was made without `__init__`, from a snapshot in format `version`."""
    saved = migrate(saved, version, policy)
    named = name_operators(dict(zip(saved["names"], operators, strict=True)))
    if len(named) != len(operators):
        raise ValueError("the operators' names are not distinct")
    seed = int(saved["seed"])
    selector._set_up(Kernel(policy, named, seed, saved), operators, seed, saved["reports"])
    selector._token = int(saved["token"])
    if saved["history"] is not None:
        selector._record = array.array("d", saved["history"])
        ids, indices, _, _ = np.array(selector._record).reshape(-1, 4).T
        if not ((ids >= -1) & (ids < 2**53) & (indices >= 0) & (indices < len(named))).all():
            raise ValueError("the history names a choice or an operator that cannot be")
