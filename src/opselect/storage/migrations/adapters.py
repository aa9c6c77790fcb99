"""Brings the pickled attributes of an adapter up to the present version.

Version 1 had no version number, and kept some attributes in objects of internal classes. The table
in `modules.py` has those unpickled as `Attributes`. It always held a reward, which it keeps. It
noted no child's parent, and had no function that gives a context.
"""

from typing import Any

from opselect.storage.migrations import versions

VERSION = 3
# As a parent's violation and objective: should the child be reported after all, it has no gain.
_UNKNOWN_PARENT = (0.0, float("-inf"))


class Attributes:
    """Takes the attributes of a pickled object whose class no longer exists."""


def upgrade(saved: dict[str, Any]) -> dict[str, Any]:
    """An adapter's attributes as this release has them, from those that any release pickled."""
    state = dict(saved)
    version = state.pop("_version", 1)
    versions.check(version, [1, VERSION], "adapter")
    return _from_version_1(state) if version == 1 else state


def _from_version_1(state: dict[str, Any]) -> dict[str, Any]:
    state["context"] = None
    decisions = state.pop("_decisions")
    state["_root"], state["_kinds"] = decisions.root, decisions.kinds
    state["_initial_totals"] = None if decisions._seeded else decisions._pristine
    if "_broods" in state:  # pymoo
        state["_generations"] = [_generation(brood) for brood in state.pop("_broods")]
    if "_running" in state:  # Optuna
        state["_running"] = {key: (*own, _UNKNOWN_PARENT) for key, own in state["_running"].items()}
        state["_outcomes"] = []
    if "_children" in state:  # DEAP
        state["_unanswered"] = dict.fromkeys(decisions.kinds, 0)
    return state


def _generation(brood: Any) -> dict[str, Any]:
    return {
        "population": brood.population,
        "children": {tag: (*own, _UNKNOWN_PARENT) for tag, own in brood.children.items()},
        "duplicates": [(choices, _UNKNOWN_PARENT) for choices in brood.duplicates],
    }
