# cython: infer_types=True
"""What an outcome earns under `report`.

    credit = size × worth × boldness,   for an accepted gain; and otherwise 0

Where losses are accepted, a move can win back what it has just lost, for ever. So a gain is
*worth* only the part of its operator's accepted changes that is net gain.
Small moves gain often, but a few calls would find all that they find, so *bold* operators earn
more where losses are taken. A move that mostly ties earns nothing, and yet may *help* the others
across a plateau. The numbers in brackets are the equations of docs/default.md.
"""

from typing import Any

import cython
import numpy as np
from cython.cimports.libc.math import copysign, exp, fabs, log
from cython.cimports.opselect.core.table import flushed
from cython.cimports.opselect.rewards.credit import Record
from cython.cimports.opselect.rewards.outcome import is_kept, is_sideways

from opselect.core.table import Column
from opselect.rewards.profile import Profile

WIDTH = cython.declare(cython.Py_ssize_t, cython.sizeof(Record) // cython.sizeof(cython.double))


class Credit:
    """The struct `Record` of each of a selector's operators, by index. It grows as they come.

    Attributes:
        open_loss: The size of a loss that the search may have accepted, or 0. It is that of the
            operator `open_index`, in the profile's step `open_step`.
    """

    table: Column
    open_index: cython.Py_ssize_t
    open_loss: float
    open_step: float

    def __init__(self, saved: Any = None) -> None:
        if self.table:
            raise RuntimeError("credit is set up once: make a new one")
        rows = np.reshape(np.array(saved["records"] if saved else (), float), (-1, WIDTH))
        self.table = Column(rows.shape)
        self.table.values[...] = rows
        if saved and 0 <= saved["open"][0] < len(rows):
            self.open_index, self.open_loss, self.open_step = saved["open"]

    def snapshot(self) -> dict[str, Any]:
        records = self.table.values.ravel().tolist()
        return {"records": records, "open": [self.open_index, self.open_loss, self.open_step]}

    def make_room(self, index: cython.Py_ssize_t) -> cython.int:
        if WIDTH * index >= self.table.length:
            longer: Column = Column((2 * index + 1, WIDTH))
            longer.values[: len(self.table.values)] = self.table.values
            self.table = longer
        return 0

    def of(self, index: cython.Py_ssize_t) -> Any:
        return cython.cast(cython.pointer[Record], self.table.data) + index

    def pay(
        self, index: cython.Py_ssize_t, outcome: Any, profile: Profile, answer: Any
    ) -> cython.int:
        """Fill in the reward and the advice of an `Answer`, for the profile's latest step."""
        if WIDTH * index >= self.table.length:
            self.make_room(index)
        if self.open_loss and self.open_step != profile.step:
            if profile.verdict_on(self.open_step) == 1:
                self.accept(self.open_index, -self.open_loss, profile)
            self.open_loss = 0.0
        own, constants = self.of(index), cython.address(profile.constants)
        answer.reward, answer.advice = 0.0, profile.advice()
        answer.advice.helps = self.helps(own, outcome, profile)
        if outcome.gain:
            size: float = min(profile.size_of(outcome), constants.largest_size)
            own.moves = min(own.moves + 1.0, constants.move_memory)
            own.reach += (log(1.0 + size) - own.reach) / own.moves
            if is_kept(outcome) and outcome.gain > 0.0:
                # (2) `net` does not hold this gain yet, so one that undoes a loss is worth little.
                worth: float = max(own.net / own.gross, constants.least_worth) if own.gross else 1.0
                boldness: float = exp(constants.boldness * answer.advice.caution * own.reach)  # (3)
                answer.reward = size * worth * boldness
            if is_kept(outcome):
                self.accept(index, copysign(size, outcome.gain), profile)
            elif profile.is_open and outcome.gain == profile.open_gain:
                self.open_index, self.open_loss, self.open_step = index, size, profile.step
        answer.advice.hold *= own.gross > 0.0
        return 0

    def helps(self, own: Any, outcome: Any, profile: Profile) -> float:
        """(4) From 0 to 1: how far an operator ties often, and gains less than the search does."""
        constants = cython.address(profile.constants)
        keep: float = 1.0 - 1.0 / constants.search_memory
        own.calls = keep * own.calls + 1.0
        own.ties = flushed(keep * own.ties) + is_sideways(outcome)
        own.gains = flushed(keep * own.gains) + (outcome.gain > 0.0 and is_kept(outcome))
        # Both are gains for each tie, multiplied by the two counts of ties, which may be 0.
        had: float = own.gains * profile.ties
        enough: float = constants.few_gains * profile.recent_gains * own.ties
        if not had < enough:
            return 0.0
        often: float = min(own.ties / (constants.few_ties * own.calls), 1.0)
        # Gains that go on and on need no help, but it takes a while to know that they do.
        early: float = constants.search_memory / profile.outcomes
        dried: float = (1.0 - profile.lasting()) / constants.drying
        needed: float = min(dried * dried + early * early, 1.0)
        return often * (1.0 - had / enough) * needed

    def accept(self, index: cython.Py_ssize_t, change: float, profile: Profile) -> cython.void:
        """The search has accepted an operator's gain or loss."""
        own, keep = self.of(index), 1.0 - 1.0 / profile.constants.move_memory
        own.net, own.gross = keep * own.net + change, keep * own.gross + fabs(change)
