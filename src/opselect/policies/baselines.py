"""Choice with odds that never change: what adapting has to beat."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import ClassVar

import cython
from cython.cimports.opselect.core.drawing import Drawings
from cython.cimports.opselect.core.state import State
from cython.cimports.opselect.core.table import Column

from opselect.core.policy import Policy


@dataclass(frozen=True)
class Uniform(Policy):
    """Every operator is equally likely, and so is every value of a parameter."""

    adapts: ClassVar[bool] = False
    follows_change: ClassVar[bool] = False
    learns_parameters: ClassVar[bool] = False

    def start(self) -> State:
        return FixedState(self)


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


@cython.final
@cython.cclass
class FixedState(State):
    given: Column

    @cython.cfunc
    def _configure(self) -> cython.void:
        self.opening = self.normalised = self.bounded = False
        self.drawings = Drawings(self.size)
        self.given = Column(self.size)
        self.given.array[:] = self.live_odds() if isinstance(self.policy, Fixed) else 1.0

    def live_odds(self) -> list[float]:
        odds = self.policy.probabilities
        if not isinstance(odds, Mapping):
            if len(odds) != len(self.name_list):
                raise ValueError(
                    f"Fixed: probabilities has {len(odds)} entries, {odds}, for "
                    f"{len(self.name_list)} operators: give one for each"
                )
            odds = dict(zip(self.name_list, odds, strict=True))
        live = [self.name_list[index] for index in self.indices.tolist()]
        if missing := [name for name in live if name not in odds]:
            raise ValueError(f"Fixed: probabilities has no entry for {missing}: give one for each")
        if not any(odds[name] for name in live):
            raise ValueError(f"Fixed: probabilities is 0 for all of {live}: keep one above 0")
        return [odds[name] for name in live]

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _weights(self) -> cython.p_double:
        return self.given.data
