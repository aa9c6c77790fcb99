"""What a parameter hands on to the next run, as plain data. It is made from its saved state.

That is the experience of `policies/auto/experience.py` for its stretches, and with it:

    range    its description
    shapes   each stretch's centre and narrowing
    value    the number or the label that it had learned
    planned  a plan's value and lean, if it started from one. A plan gives this alone.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from opselect.policies.auto import experience as of_operators

Saved = dict[str, Any]


def gather(member: Saved, earlier: Saved | None, features: Sequence[int]) -> Saved:
    """The experience of a saved parameter, in a run whose prior had the `earlier` one."""
    state, described = member["state"], member["range"]
    centres, narrowings, _, *totals = np.array(state["stretches"], float).T  # See stretch.pxd.
    value = member["value"]
    if earlier and not totals[0].any():  # A run with no success has learned no better value.
        value = earlier.get("value", value)
    planned = {"planned": earlier["planned"]} if earlier and "planned" in earlier else {}
    if earlier and not is_comparable(described, earlier.get("range", {})):
        earlier = None
    groups = of_operators.features_of(state["rule"], features)
    experience = of_operators.gather(state["names"], np.array(totals), earlier, groups)
    shapes = np.transpose([centres, narrowings]).tolist()
    return experience | planned | {"range": described, "shapes": shapes, "value": value}


def is_comparable(one: Saved, other: Saved) -> bool:
    """Of two described ranges. Categories go by their labels, and stretches by their places."""
    if "values" in one:
        return not set(one["values"]).isdisjoint(other.get("values", ()))
    return all(one[key] == other.get(key) for key in ("kind", "low", "high", "log"))
