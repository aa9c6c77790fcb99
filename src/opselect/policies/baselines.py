"""Choice with odds that never change: what adapting has to beat."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

from opselect.core.policy import Policy
from opselect.core.state import State
from opselect.policies.base.fixed import FixedState


@dataclass(frozen=True)
class Uniform(Policy):
    """Every operator is equally likely, and so is every value of a parameter."""

    adapts: ClassVar[bool] = False
    follows_change: ClassVar[bool] = False
    learns_parameters: ClassVar[bool] = False

    def start(self) -> State:
        return FixedState(self)

    def _odds(self, names: list[str], indices: Any) -> float:
        return 1.0


@dataclass(frozen=True)
class Fixed(Policy):
    """Operators are drawn with the given odds.

    Args:
        probabilities: One for each operator, in their order or by name. They are divided by their
            sum, also when operators are hidden or removed.
    """

    probabilities: Iterable[float] | Mapping[str, float]

    adapts: ClassVar[bool] = False
    follows_change: ClassVar[bool] = False

    def __post_init__(self) -> None:
        given = self.probabilities
        try:
            odds = [float(p) for p in (given.values() if isinstance(given, Mapping) else given)]
        except (TypeError, ValueError):
            odds = []
        if not (odds and min(odds) >= 0 and 0 < sum(odds) < math.inf):
            raise ValueError(
                "Fixed: probabilities must be finite numbers, at least 0 and not all 0, "
                f"one for each operator, not {given!r}"
            )
        by_name = isinstance(given, Mapping)
        plain = dict(zip(map(str, given), odds, strict=True)) if by_name else tuple(odds)
        object.__setattr__(self, "probabilities", plain)

    def __hash__(self) -> int:
        return hash(frozenset(self.probabilities))

    def start(self) -> State:
        return FixedState(self)

    def _odds(self, names: list[str], indices: Any) -> list[float]:
        odds: Any = self.probabilities
        if not isinstance(odds, Mapping):
            if len(odds) != len(names):
                raise ValueError(
                    f"Fixed: probabilities has {len(odds)} entries, {odds}, for "
                    f"{len(names)} operators: give one for each"
                )
            odds = dict(zip(names, odds, strict=True))
        live = [names[index] for index in indices.tolist()]
        if missing := [name for name in live if name not in odds]:
            raise ValueError(f"Fixed: probabilities has no entry for {missing}: give one for each")
        if not any(odds[name] for name in live):
            raise ValueError(f"Fixed: probabilities is 0 for all of {live}: keep one above 0")
        return [odds[name] for name in live]
