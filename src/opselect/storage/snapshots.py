"""One selector as numbers, strings, lists and dicts: what both its pickle and its JSON hold."""

import array
from typing import Any

import numpy as np

from opselect.core.kernel import Kernel
from opselect.core.naming import name_operators
from opselect.core.policy import Policy
from opselect.parameters.operators import with_ranges
from opselect.parameters.ranges import describe, rebuild
from opselect.storage.migrations.formats import migrate


def take(selector: Any) -> dict[str, Any]:
    """All but the operators, the policy and spawned selectors. The caller holds the lock."""
    return {
        "names": list(selector.names),
        # As text, since many readers of JSON round integers past 2**53.
        "seed": str(selector._seed),
        "token": str(selector._token),
        "goal": selector.goal,
        "state_version": selector.policy.state_version,
        **selector._kernel.snapshot(),
        "prior": selector._prior,
        "reports": selector._reports(),
        "history": None if selector._record is None else selector._record.tolist(),
        "drawn": selector._drawn.tolist(),
        "parameters": [
            {"index": index, "trial": selector._kernel.trial_of(index), "members": members}
            for index in range(len(selector._operators))
            if (members := _members(selector._kernel, index))
        ],
    }


def restore(selector: Any, saved: Any, version: int, operators: list[Any], policy: Policy) -> None:
    """Fill a selector that was made without `__init__`, from a snapshot in format `version`."""
    saved = migrate(saved, version, policy)
    named = name_operators(dict(zip(saved["names"], operators, strict=True)))
    if len(named) != len(operators):
        raise ValueError("the operators' names are not distinct")
    seed = int(saved["seed"])
    kernel = _kernel(saved, named, seed, policy)
    selector._set_up(kernel, operators, seed, saved["goal"], saved["reports"])
    selector._prior = saved["prior"]
    selector._token = int(saved["token"])
    if saved["history"] is not None:
        selector._record = array.array("d", saved["history"])
        ids, indices, _, _ = np.array(selector._record).reshape(-1, 4).T
        if not ((ids >= -1) & (ids < 2**53) & (indices >= 0) & (indices < len(named))).all():
            raise ValueError("the history names a choice or an operator that cannot be")
        selector._drawn = array.array("d", map(float, saved["drawn"]))
        counts = [len(selector._kernel.parameters_of(index)) for index in range(len(named))]
        if np.take(counts, indices.astype(int)).sum() != len(selector._drawn):
            raise ValueError("the history lacks the values of some parameters")


def _members(kernel: Kernel, index: int) -> list[dict[str, Any]]:
    """Each one's present `value` is for a later run that has this as its prior."""
    return [
        {
            "name": member.name,
            "range": describe(member.range),
            "state": member.snapshot(),
            "value": member.value(present["value"], None),
        }
        for member, present in zip(kernel.parameters_of(index), kernel.outlooks(index), strict=True)
    ]


def _kernel(saved: Any, names: Any, seed: int, policy: Policy) -> Kernel:
    tuned: list[Any] = [None] * len(names)
    for entry in saved["parameters"]:
        ranges = {member["name"]: rebuild(member["range"]) for member in entry["members"]}
        tuned[entry["index"]] = with_ranges(ranges, policy)
    kernel = Kernel(policy, names, seed, saved, tuned)
    for entry in saved["parameters"]:
        parameters = tuned[entry["index"]]
        parameters.trial = entry["trial"]
        for parameter, member in zip(parameters.members, entry["members"], strict=True):
            parameter.restore(member["state"])
    return kernel
