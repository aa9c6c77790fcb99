# cython: infer_types=True
"""What each operator did in each phase of this run. Only a later run, as its prior, reads it.

The first phase has 16 outcomes, and each later one as many as all before it. The last has no end.
"""

from typing import Any

import cython
from cython.cimports.opselect.policies.auto.gains import EXTREME
from cython.cimports.opselect.policies.auto.phases import PHASES

from opselect.core.table import Column, Table

FIRST = cython.declare(cython.longlong, 16)
ENDS = (*(FIRST << phase for phase in range(PHASES - 1)), float("inf"))


class Phases(Table):
    """Nothing in it fades.

    Attributes:
        tallies: For each operator and phase: its tries, its successes and the sum of their sizes.
        unit: The present unit of sizes, as a multiple of that in which the phase began.
    """

    columns = growing = ("tallies",)
    scalars = ("outcomes", "phase", "unit")
    tallies: Column
    outcomes: float
    phase: float
    unit: float

    def widths(self) -> dict[str, int]:
        return {"tallies": 3 * PHASES}

    def add(self, row: cython.Py_ssize_t, size: float) -> cython.bint:
        """Take in an outcome, whose size is 0 if it failed. Returns whether it ended its phase."""
        phase = cython.cast(cython.Py_ssize_t, self.phase)
        tally = self.tallies.data + 3 * (PHASES * row + phase)
        tally[0] += 1.0
        tally[1] += size > 0.0
        tally[2] += size * (self.unit or 1.0)
        self.outcomes += 1.0
        if self.outcomes < FIRST << phase or phase == PHASES - 1:
            return False
        self.phase, self.unit = phase + 1.0, 1.0
        return True

    def rescale(self, factor: float) -> cython.void:
        self.unit = min(max((self.unit or 1.0) * factor, 1.0 / EXTREME), EXTREME)

    def _restore(self, saved: Any) -> cython.void:
        if saved["phase"] not in range(PHASES):
            raise ValueError(f"a run has no phase {saved['phase']!r}")
        Table._restore(self, saved)
