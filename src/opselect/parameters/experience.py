"""What a parameter hands on to the next run, as plain data. It is made from its saved state.

That is the experience of `policies/auto/experience.py` for its stretches, with its `range` and the
`position` of its learned value.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from opselect.policies.auto import experience as of_operators

Saved = dict[str, Any]


def gather(member: Saved, earlier: Saved | None, features: Sequence[int]) -> Saved:
    """The experience of a saved parameter, in a run whose prior had the `earlier` one."""
    state, described = member["state"], member["range"]
    stretches = np.array(state["stretches"], float)
    names = described.get("values") or list(map(str, range(len(stretches))))
    if earlier and not is_comparable(earlier["range"], described):
        earlier = None
    groups = of_operators.features_of(state["rule"], features)
    experience = of_operators.gather(names, stretches[:, 3:].T, earlier, groups)
    return experience | {"range": described, "position": member["position"]}


def is_comparable(one: Saved, other: Saved) -> bool:
    """Of two described ranges. Categories go by their labels, and stretches by their places."""
    if "values" in one:
        return not set(one["values"]).isdisjoint(other.get("values", ()))
    return one | {"start": None} == other | {"start": None}
