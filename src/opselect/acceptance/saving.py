"""`Acceptance`: the rule, with its arguments checked and its state saved."""

import copyreg
import math
import numbers
from typing import Any, Self, SupportsIndex

import numpy as np

from opselect.acceptance.rule import Rule
from opselect.core.stream import Stream
from opselect.rewards.single import goal_sign
from opselect.storage import json_text
from opselect.storage.migrations import versions
from opselect.support.extras import numba_type

FORMAT, VERSION = "opselect.acceptance", 1


class Acceptance(Rule):
    """Simulated annealing with no temperature to set. `accept` says whether to keep a child.

    It descends while that is fast, then takes losses of about the size of the recent gains, and
    ends cold. A search that stands still is heated until it moves.

    Args:
        goal: "min" or "max".
        seed: Fixes all verdicts, as for a `Selector`. The two can take the same one.
        heat: Multiplies the temperature; 0 accepts no loss. `lab.fit` fits it, for a search that
            gets its rule from `Selector.acceptance`.

    Examples:
        >>> acceptance = Acceptance(seed=1)
        >>> acceptance.accept(10, 8, progress=0.0), acceptance.accept(8, 9, progress=1.0)
        (True, False)
    """

    def __init__(
        self, *, goal: str = "min", seed: SupportsIndex | None = None, heat: float = 1.0
    ) -> None:
        self._set_up(goal_sign(goal), checked_heat(heat), Stream(seed, "acceptance"))

    def __repr__(self) -> str:
        return f"Acceptance(goal={self.goal!r}, heat={self.heat:g})"

    def reseed(self, seed: SupportsIndex) -> None:
        """Draw from `seed` from now on. What was learned stays."""
        self._set_up(goal_sign(self.goal), self.heat, Stream(seed, "acceptance"))

    def to_json(self) -> str:
        """All that `from_json` needs to go on exactly from here."""
        return json_text.sealed(FORMAT, VERSION, {"acceptance": self._snapshot()})

    @classmethod
    def from_json(cls, text: str | bytes) -> Self:
        """The rule that `to_json` saved."""
        content, version = json_text.unsealed(text, FORMAT, ["acceptance"], _check_version)
        loaded = cls()
        with json_text.damage_as_value_error("acceptance"):
            loaded.__setstate__((version, content["acceptance"], {}))
        return loaded

    @property
    def _numba_type_(self) -> Any:
        return numba_type("ACCEPTANCE")

    def __reduce__(self) -> tuple[Any, ...]:
        saved = VERSION, self._snapshot(), vars(self)
        return copyreg.__newobj__, (type(self),), saved  # type: ignore[attr-defined]

    def __setstate__(self, saved: tuple[Any, ...]) -> None:
        version, snapshot, attributes = saved
        _check_version(version)
        stream = Stream(0, "acceptance")
        stream.position = tuple(map(int, snapshot["stream"]))
        # JSON spells an infinity as text.
        memory = {key: np.array(own, float).tolist() for key, own in snapshot["memory"].items()}
        self._set_up(goal_sign(snapshot["goal"]), checked_heat(snapshot["heat"]), stream, memory)
        vars(self).update(attributes)


def checked_heat(heat: Any) -> float:
    """As a float."""
    if not (isinstance(heat, numbers.Real) and 0 <= float(heat) < math.inf):
        raise ValueError(f"heat must be a finite number of at least 0, not {heat!r}")
    return float(heat)


def _check_version(version: object) -> None:
    versions.check(version, [VERSION], "acceptance")
