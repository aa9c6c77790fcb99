# cython: infer_types=True
"""What one feature of the context does to each operator's rate of success, size and cost.

Beside its groups, the feature has a *whole*, which takes every outcome. An operator's departure in
a group starts from its departure in the other groups, which count as only a few successes however
well they are known. Sizes may differ by orders of magnitude from one group to the next, for all
operators alike. So each group also has a *level* of sizes, and operators are compared net of it.
"""

from typing import Any

import cython
from cython.cimports.libc.math import exp, log
from cython.cimports.libc.string import memset
from cython.cimports.opselect.core.groups import BINS, group_of
from cython.cimports.opselect.policies.auto.pooling import Evidence, departure, gather, scale

from opselect.core.context import Feature
from opselect.core.table import Column, Table

# Each operator's cells before those of the groups: the whole, and the whole net of the levels.
WHOLE = cython.declare(cython.Py_ssize_t, -2)
NET = cython.declare(cython.Py_ssize_t, -1)


class Effects(Table):
    """One feature's evidence, measured against one of the two references of context.py.

    Attributes:
        feature: Its feature's place in a context. Its reference is `fixed`, or else moving.
        evidence: For each operator, the struct `Evidence` of each cell.
        codes: The code that each group's evidence is of, or 0.
        levels: The log of each group's level, as a multiple of the usual size.
        ignored: The probability that outcomes follow the whole; `heeded`, that they follow groups.
        unit: That of the sizes under the fixed reference, which rests on `unit_weight` successes.
        whole: An operator's `Departure` at the last `look`, and `own` that in its group.
    """

    columns = growing = ("evidence",)
    scalars = ("ignored", "heeded", "unit", "unit_weight")
    evidence: Column
    codes: Column
    levels: Column
    ignored: float
    heeded: float
    unit: float
    unit_weight: float
    groups: int
    whole: Any
    own: Any

    def __init__(self, feature: Feature, place: int, fixed: bool, constants: Any) -> None:
        Table.__init__(self)
        self.groups, self.feature, self.fixed = feature.groups, place, fixed
        self.constants = constants
        variance: float = self.constants.group_variance
        self.between: Any = {
            "rate": variance,
            "size": self.constants.group_size_variance,
            "cost": variance,
        }

    def widths(self) -> dict[str, int]:
        return {"evidence": (self.groups - WHOLE) * cython.sizeof(Evidence) // 8}

    def buffers(self) -> dict[str, int]:
        return {"codes": self.groups, "levels": self.groups}

    def cell(self, row: cython.Py_ssize_t, group: cython.Py_ssize_t) -> Any:
        cells = cython.cast(cython.pointer[Evidence], self.evidence.data)
        return cells + row * (self.groups - WHOLE) + group - WHOLE

    def group(self, code: float) -> cython.Py_ssize_t:
        """The group whose evidence is of this code, or -1."""
        if not code:
            return -1
        group = group_of(code) % self.groups
        return group if self.groups == BINS or self.codes.data[group] == code else -1

    def pooled(self, row: cython.Py_ssize_t, group: cython.Py_ssize_t, usual: float) -> Any:
        """The evidence of a group. That of a quantity includes what its neighbours pass on."""
        found = self.cell(row, group)[0]
        for side in range(2 if self.groups == BINS else 0):
            passed = cython.declare(Evidence, [0.0, 0.0, 0.0, 0.0, 0.0])
            other: cython.Py_ssize_t = side * (BINS - 1)
            while other != group:
                gather(cython.address(passed), self.cell(row, other)[0])
                # As in a random walk from group to group, only so much carries over each step.
                known: float = (
                    max(passed.successes, usual * passed.expected) * self.constants.step_variance
                )
                scale(cython.address(passed), 1.0 / (1.0 + known))
                other += 1 - 2 * side
                passed.sizes *= exp(
                    self.levels.data[other] - self.levels.data[other - 1 + 2 * side]
                )
            gather(cython.address(found), passed)
        return found

    def look(self, row: cython.Py_ssize_t, code: float, usual: Any, within: Any) -> cython.void:
        """Fill in `whole` and `own`. Before any outcome, an operator's departure is the `usual`."""
        self.whole = self.own = departure(self.cell(row, WHOLE)[0], usual, self.between, within)
        group = self.group(code)
        if group < 0:
            return
        here, net = self.pooled(row, group, exp(usual.rate)), self.cell(row, NET)[0]
        start = departure(net, usual, self.between, within)
        start.size += self.levels.data[group]
        # Its rate here must not count twice, or a little bad luck would rule the operator out.
        successes: float = max(net.successes - here.successes, 0.0)
        expected: float = max(net.expected - here.expected, 0.0) * exp(usual.rate)
        strength: float = 1.0 + max(successes, expected) * self.constants.elsewhere
        strength *= within.rate / self.between.rate
        start.rate = usual.rate + log((successes + strength) / (expected + strength))
        self.own = departure(here, start, self.between, within)

    def add(self, row: cython.Py_ssize_t, code: float, outcome: Any, usual: float) -> cython.void:
        """Take in the `Evidence` of one call. `usual` is the log of the usual size."""
        group = group_of(code) % self.groups if code else -1
        if code and code > self.codes.data[group]:  # The group is new, or has a new label.
            for other in range(self.size):
                memset(self.cell(other, group), 0, cython.sizeof(Evidence))
            self.codes.data[group], self.levels.data[group] = code, 0.0
        if outcome.successes:
            self.fade()
        gather(self.cell(row, WHOLE), outcome)
        if self.group(code) >= 0:
            gather(self.cell(row, group), outcome)
            if outcome.successes:
                self.find_level(group, usual)
                outcome.sizes /= exp(self.levels.data[group])
        gather(self.cell(row, NET), outcome)

    def fade(self) -> cython.void:
        keep: float = 1.0 - 1.0 / (self.constants.group_memory * self.size)
        for row in range(self.size):
            for group in range(WHOLE, self.groups):
                if group < 0 or self.codes.data[group]:
                    scale(self.cell(row, group), keep)

    def find_level(self, group: cython.Py_ssize_t, usual: float) -> cython.void:
        """The mean log size of the operators that have succeeded there, with up to a vote each."""
        votes: float = 0.0
        logs: float = 0.0
        for row in range(self.size):
            seen = self.cell(row, group)
            if seen.successes:
                vote: float = seen.successes / (seen.successes + 1.0)
                votes += vote
                logs += vote * (log(seen.sizes / seen.successes) - usual)
        # A small gap is more likely chance or the operators' own doing. A large one is believed.
        gap: float = logs / votes
        self.levels.data[group] = gap * logs * gap / (logs * gap + self.constants.tails)
