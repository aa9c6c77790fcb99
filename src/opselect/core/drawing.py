# cython: infer_types=True
"""Draws in constant time from weights that seldom change, by Chen and Asau's guide table.

A draw is the row in which a random point of the total falls. The guide says where to start looking,
and on average the row is one step away. It is the very row that a walk from the first would find.
"""

from typing import Any

import cython
from cython.cimports.libc.string import memcmp, memcpy

from opselect.core.table import Column

MASKS = cython.declare(cython.Py_ssize_t, 4)
# With so few rows, counting those below the point is faster: nothing branches.
FEW_ROWS = cython.declare(cython.Py_ssize_t, 12)
# It is also for weights that serve only a few draws, as where most steps succeed.
FEW_DRAWS = cython.declare(cython.Py_ssize_t, 5)


class Drawings:
    """The struct `Drawing` for no mask, and then one for each of the last few masks."""

    size: int
    replaced: int
    room: Column
    kept: Any

    def __init__(self, size: cython.Py_ssize_t) -> None:
        if self.size or size < 1:
            raise ValueError("drawings are set up once, for at least one operator")
        self.room, self.size = Column((1 + MASKS, 4, size)), size
        for place in range(1 + MASKS):
            drawing, start = cython.address(self.kept[place]), self.room.data + 4 * size * place
            drawing.weights, drawing.sums = start, start + size
            drawing.guide = cython.cast(cython.p_Py_ssize_t, start + 2 * size)
            drawing.mask = cython.cast(cython.p_uchar, start + 3 * size)

    def forget(self, masked_only: cython.bint) -> cython.void:
        """The weights have changed."""
        for place in range(1 if masked_only else 0, 1 + MASKS):
            self.kept[place].valid = False

    def find(self, allowed: cython.p_uchar) -> Any:
        """The drawing for a mask, or for NULL. If it is not `valid`, the caller prepares it."""
        if not allowed:
            return cython.address(self.kept[0])
        for place in range(1, 1 + MASKS):
            if self.kept[place].valid and not memcmp(self.kept[place].mask, allowed, self.size):
                return cython.address(self.kept[place])
        self.replaced = self.replaced % MASKS + 1
        drawing = cython.address(self.kept[self.replaced])
        drawing.valid = False
        memcpy(drawing.mask, allowed, self.size)
        return drawing

    def prepare(self, drawing: Any, weights: cython.p_double) -> cython.void:
        total: float = 0.0
        for row in range(self.size):
            total += weights[row]
            drawing.weights[row], drawing.sums[row] = weights[row], total
        drawing.total, drawing.draws, drawing.valid = total, 0, True

    def make_guide(self, drawing: Any) -> cython.void:
        stretch: float = drawing.total / self.size
        row: cython.Py_ssize_t = 0
        for place in range(self.size):
            while row < self.size - 1 and drawing.sums[row] <= place * stretch:
                row += 1
            drawing.guide[place] = row

    def draw(self, drawing: Any, uniform: float) -> cython.Py_ssize_t:
        point: float = uniform * drawing.total
        row: cython.Py_ssize_t = 0
        drawing.draws += 1
        if self.size <= FEW_ROWS or drawing.draws < FEW_DRAWS:
            for other in range(self.size - 1):
                row += drawing.sums[other] <= point
        else:
            if drawing.draws == FEW_DRAWS:
                self.make_guide(drawing)
            row = drawing.guide[cython.cast(cython.Py_ssize_t, uniform * self.size)]
            while row < self.size - 1 and drawing.sums[row] <= point:
                row += 1
            while row and drawing.sums[row - 1] > point:  # Rounding put the guide too far.
                row -= 1
        # Rounding may also put the point at the very end, past the last row that has a weight.
        while not drawing.weights[row] > 0.0 and row:
            row -= 1
        return row
