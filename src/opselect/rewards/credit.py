# cython: infer_types=True
"""What an outcome earns under `report`, and how far a policy should trust that.

    credit = size × worth × boldness,   for an accepted gain; and otherwise 0

A move that stirs one corner of a solution wins back what it has just lost, for ever, so a gain is
*worth* only the part of its operator's changes that is net gain. Small moves gain often, but what
they find would have been found anyway, so *bold* operators earn more where losses are taken. The
numbers in brackets are those of the equations in docs/auto-model.md.
"""

from typing import Any

import cython
import numpy as np
from cython.cimports.libc.math import exp, fabs, log, pow
from cython.cimports.opselect.core.table import flushed
from cython.cimports.opselect.rewards.credit import Record
from cython.cimports.opselect.rewards.outcome import is_kept

from opselect.core.table import Column
from opselect.rewards.course import Course

WIDTH = cython.declare(cython.Py_ssize_t, cython.sizeof(Record) // cython.sizeof(cython.double))


class Credit:
    """The struct `Record` of each of a selector's operators, by index. It grows as they come."""

    table: Column

    def __init__(self, saved: Any = ()) -> None:
        if self.table:
            raise RuntimeError("credit is set up once: make a new one")
        rows = np.reshape(np.array(saved, float), (-1, WIDTH))
        self.table = Column(rows.shape)
        self.table.values[...] = rows

    def snapshot(self) -> list[float]:
        return list(self.table.values.ravel().tolist())

    def make_room(self, index: cython.Py_ssize_t) -> cython.int:
        if WIDTH * index >= self.table.length:
            longer: Column = Column((2 * index + 1, WIDTH))
            longer.values[: len(self.table.values)] = self.table.values
            self.table = longer
        return 0

    def of(self, index: cython.Py_ssize_t) -> Any:
        return cython.cast(cython.pointer[Record], self.table.data) + index

    def pay(self, index: cython.Py_ssize_t, outcome: Any, course: Course, answer: Any) -> float:
        """Fill in the `Answer` for an outcome of the course's latest step. Returns its size."""
        if WIDTH * index >= self.table.length:
            self.make_room(index)
        own, constants = self.of(index), cython.address(course.constants)
        kept, wandering = is_kept(outcome), course.wandering()
        own.ties = flushed(own.ties + ((kept and not outcome.gain) - own.ties) * 0.05)
        advise(answer, wandering, course)
        size: float = course.size_of(outcome) if outcome.gain else 0.0
        limited: float = min(size, constants.largest_size)
        if outcome.gain:
            own.moves = min(own.moves + 1.0, 50.0)
            own.reach += (log(1.0 + limited) - own.reach) / own.moves
            if kept:
                self.accept(index, limited if outcome.gain > 0.0 else -limited, course)
            if kept and outcome.gain > 0.0:
                worth: float = max(own.net / own.gross, 0.0) if own.gross else 1.0  # (2)
                worth += constants.least_worth * (1.0 - worth)
                boldness: float = exp(constants.boldness * answer.advice.caution * own.reach)  # (3)
                answer.reward = limited * worth * boldness
                # In the objective's own unit, so that parameters can tell how far gains shrink.
                unit: float = exp(course.log_sizes.data[outcome.levels - 1])
                answer.whole = min(size * unit, 1e290) * worth
        # (6) Where a step's gain says little, operators keep more of their starting shares.
        keep: float = constants.plateau * course.stall() * own.ties
        if wandering:
            keep = max(keep, wandering * pow(course.blind, constants.blindness))
        answer.advice.keep = min(max(keep, constants.untold * course.unclear), 1.0)
        return limited

    def accept(self, index: cython.Py_ssize_t, change: float, course: Course) -> cython.void:
        """(2) The search has accepted an operator's gain or loss."""
        own, keep = self.of(index), 1.0 - 1.0 / course.constants.net_memory
        own.net, own.gross = keep * own.net + change, keep * own.gross + fabs(change)


def advise(answer: Any, wandering: float, course: Course) -> cython.void:
    """(5) The more a search wanders, the poorer a guide is a step's gain to how it will end."""
    answer.advice.wandering = wandering
    answer.advice.caution = wandering + course.constants.least_caution * (1.0 - wandering)
