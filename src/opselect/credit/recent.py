"""Credit from an operator's own last W rewards, zeros included: their last, mean or maximum.

Fialho, Da Costa, Schoenauer and Sebag, "Extreme Value Based Adaptive Operator Selection", 2008.
Normalised, as in Fialho, Schoenauer and Sebag 2009, each value is divided by the largest among the
operators. An idle operator keeps its old window.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import cython
import numpy as np
from cython.cimports.opselect.core.table import Column
from cython.cimports.opselect.credit.base import CreditState

from opselect.credit.base import LONGEST_WINDOW, Credit
from opselect.support.fields import as_switch, checked, number

MOST_ENTRIES = 50_000_000


@dataclass(frozen=True)
class LastReward(Credit):
    """An operator's value is its latest reward.

    Args:
        normalised: Divide by the largest value among the operators.
    """

    normalised: bool = checked(False, as_switch)

    def start(self) -> CreditState:
        return RecentState(1, False, self.normalised)


@dataclass(frozen=True)
class WindowAverage(Credit):
    """An operator's value is the mean of its last rewards.

    Args:
        window: How many rewards each operator keeps.
        normalised: Divide by the largest value among the operators.
    """

    window: int = number(50, least=1, most=LONGEST_WINDOW, whole=True)
    normalised: bool = checked(False, as_switch)

    def start(self) -> CreditState:
        return RecentState(self.window, False, self.normalised)


@dataclass(frozen=True)
class ExtremeValue(Credit):
    """An operator's value is the largest of its last rewards, so that rare large gains count.

    Args:
        window: How many rewards each operator keeps.
        normalised: Divide by the largest value among the operators.
    """

    window: int = number(50, least=1, most=LONGEST_WINDOW, whole=True)
    normalised: bool = checked(False, as_switch)

    def start(self) -> CreditState:
        return RecentState(self.window, True, self.normalised)


@cython.final
@cython.cclass
class RecentState(CreditState):
    """A ring for each operator, from which nothing is ever subtracted.

    When a lap ends, each entry is replaced by the sum (or maximum) from there to the end. The
    window is then the current `lap` combined with one entry, and an old reward leaves no residue.
    """

    columns = ("ring", "lap", "position", "held")
    ring = cython.declare(Column, visibility="public")
    lap = cython.declare(Column, visibility="public")
    position = cython.declare(Column, visibility="public")
    held = cython.declare(Column, visibility="public")
    length: cython.Py_ssize_t
    extreme: cython.bint

    def __init__(self, length: int, extreme: bool, normalised: bool) -> None:
        CreditState.__init__(self, normalised)
        self.length, self.extreme = length, extreme

    @cython.cfunc
    def _configure(self) -> cython.void:
        if self.size * self.length > MOST_ENTRIES:
            raise ValueError(
                f"window={self.length} for each of {self.size} operators is more than "
                f"{MOST_ENTRIES:,} rewards to keep: give at most {MOST_ENTRIES // self.size}"
            )

    def span(self) -> int:
        return self.length if self.extreme else 1

    def widths(self) -> Mapping[str, int]:
        return {"ring": self.length}

    @cython.cfunc
    def _restore(self, saved: Any) -> cython.void:
        CreditState._restore(self, saved)
        if not np.isin(self.position.array, np.arange(self.length)).all():
            raise ValueError("a position lies outside its window")

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def combine(self, one: float, other: float) -> float:
        return max(one, other) if self.extreme else one + other

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _learn(self, row: cython.Py_ssize_t, reward: float, fitness: float) -> cython.void:
        ring: cython.p_double = self.ring.data + row * self.length
        lap = self.lap.data
        place: cython.Py_ssize_t = cython.cast(cython.Py_ssize_t, self.position.data[row])
        ring[place] = reward
        lap[row] = self.combine(lap[row], reward)
        place += 1
        if place == self.length:
            for place in range(self.length - 1, 0, -1):
                ring[place - 1] = self.combine(ring[place - 1], ring[place])
            place, lap[row] = 0, 0.0
        self.position.data[row] = place
        self.held.data[row] = min(self.held.data[row] + 1.0, self.length)
        whole: float = self.combine(lap[row], ring[place])
        self.value.data[row] = whole if self.extreme else whole / self.held.data[row]
