# cython: infer_types=True
"""One feature of the context: what each operator has earned in each of its groups.

A group is scored as the whole run is, from its own outcomes and in its own unit of reward. A choice
follows the feature by the probability that a group foretells its outcomes better than the other
groups do, which each outcome renews by Bayes' rule. The numbers in brackets are those of the
equations in docs/default.md.
"""

from typing import Any

import cython
import numpy as np
from cython.cimports.libc.math import exp
from cython.cimports.libc.string import memset
from cython.cimports.opselect.core.groups import group_of
from cython.cimports.opselect.core.table import flushed
from cython.cimports.opselect.policies.auto.context import Cell, Group
from cython.cimports.opselect.policies.auto.evidence import (
    likelihood,
    log_ratio,
    score_of,
    value_of,
)

from opselect.core.table import Column, Table


class Groups(Table):
    """It has a `Group` for each of `count` places, and a `Cell` for each operator at each place.

    Each operator's cell at the place -1 is the sum of its others.
    """

    columns = growing = ("cells",)
    scalars = ("log_odds",)
    cells: Column
    groups: Column
    log_odds: float
    count: int

    def __init__(self, count: int, constants: Any) -> None:
        Table.__init__(self)
        self.count, self.constants = count, constants

    def widths(self) -> dict[str, int]:
        return {"cells": 2 * (self.count + 1)}

    def buffers(self) -> dict[str, int]:
        return {"groups": self.count * cython.sizeof(Group) // cython.sizeof(cython.double)}

    def cell(self, row: cython.Py_ssize_t, place: cython.Py_ssize_t) -> Any:
        return (
            cython.cast(cython.pointer[Cell], self.cells.data) + row * (self.count + 1) + place + 1
        )

    def group(self, place: cython.Py_ssize_t) -> Any:
        return cython.cast(cython.pointer[Group], self.groups.data) + place

    def find(self, code: float) -> cython.Py_ssize_t:
        """The place of the group that has this code, or -1."""
        if not code:
            return -1
        place = group_of(code) % self.count
        return place if self.group(place).code == code else -1

    def here(self, row: cython.Py_ssize_t, place: cython.Py_ssize_t, cost: float) -> float:
        """(8) An operator's value in a group."""
        own = self.cell(row, place)
        return value_of(
            own.gain, own.calls * cost, self.group(place).usual, self.constants.prior_successes
        )

    def elsewhere(self, row: cython.Py_ssize_t, place: cython.Py_ssize_t, cost: float) -> float:
        """(8) Its value in all the other groups."""
        own, whole = self.cell(row, place), self.cell(row, -1)
        gain, calls = max(whole.gain - own.gain, 0.0), max(whole.calls - own.calls, 0.0)
        return value_of(gain, calls * cost, self.group(place).usual, self.constants.prior_successes)

    def add(
        self,
        code: float,
        row: cython.Py_ssize_t,
        reward: float,
        calls: float,
        costs: cython.p_double,
    ) -> cython.void:
        """Take in an outcome that cost as much as so many usual `calls` of its operator."""
        constants = cython.address(self.constants)
        place = group_of(code) % self.count
        group = self.group(place)
        if code < group.code:  # The answer is late, and another label has had the place since.
            return
        if code > group.code:
            self.fade(place, 0.0)
            memset(group, 0, cython.sizeof(Group))
            group.code = code
        gain, cost = self.in_unit(group, reward) if reward else 0.0, calls * costs[row]
        if group.usual:
            level: float = self.survey(place, costs)
            expected: float = self.here(row, place, costs[row]) * cost
            rival: float = level * self.elsewhere(row, place, costs[row]) * cost
            # (17) No one outcome decides whether the feature matters.
            evidence: float = min(max(log_ratio(gain, expected, rival), -1.0), 1.0)
            log_odds: float = self.log_odds + constants.alarm_weight * evidence
            log_odds -= constants.least_evidence * min(expected, 1.0)
            self.log_odds = min(max(log_odds, -constants.surest), constants.surest)
            group.odds += constants.group_hazard * min(expected, 1.0)  # (11)
            group.odds *= likelihood(log_ratio(gain, group.usual * cost, expected), constants)
            if group.odds > 1.0:
                self.fade(place, constants.survives)
                group.odds = 0.0
        else:
            group.usual = 0.5 / costs[row]
        own, whole = self.cell(row, place), self.cell(row, -1)
        own.gain, own.calls = own.gain + gain, own.calls + calls
        whole.gain, whole.calls = whole.gain + gain, whole.calls + calls

    def in_unit(self, group: Any, reward: float) -> float:
        """A reward in its group's unit, which it renews: the sum of squares over the sum."""
        group.unit = group.unit or reward
        gain: float = min(max(reward / group.unit, 1e-100), self.constants.largest_size)
        earlier: float = (1.0 - 1.0 / self.constants.unit_memory) * group.recent
        growth: float = max((earlier + gain * gain) / (earlier + gain), 0.5)
        group.unit = min(max(group.unit * growth, 5e-324), 1e300)
        group.recent = (earlier + gain) / growth
        return gain / growth

    def survey(self, place: cython.Py_ssize_t, costs: cython.p_double) -> float:
        """Renew a group's `usual` and `due`. Returns its gains as a multiple of those due."""
        gained: float = 0.0
        due: float = 0.0
        values: float = 0.0
        for row in range(self.size):
            own = self.cell(row, place)
            gained += own.gain
            due += own.calls * costs[row] * self.elsewhere(row, place, costs[row])
            values += self.here(row, place, costs[row])
        group = self.group(place)
        group.usual, group.due = min(max(values / self.size, 1e-100), 1e100), due
        return (gained + 1.0) / (due + 1.0)

    def fade(self, place: cython.Py_ssize_t, keep: float) -> cython.void:
        for row in range(self.size):
            own, whole = self.cell(row, place), self.cell(row, -1)
            whole.gain = max(whole.gain - (1.0 - keep) * own.gain, 0.0)
            whole.calls = max(whole.calls - (1.0 - keep) * own.calls, 0.0)
            own.gain, own.calls = flushed(keep * own.gain), flushed(keep * own.calls)

    def add_scores(
        self, code: float, costs: cython.p_double, optimism: float, sums: cython.p_double
    ) -> float:
        """Add the operators' scores in a group to `sums`, times the weight that is returned."""
        place = self.find(code)
        if place < 0 or self.log_odds < -0.5 * self.constants.surest or not self.group(place).usual:
            return 0.0
        # A group that is new has little say, however much its feature matters.
        due: float = self.group(place).due
        weight: float = due / (due + 1.0) / (1.0 + exp(-self.log_odds))
        for row in range(self.size):
            successes: float = self.cell(row, place).gain + self.constants.prior_successes
            sums[row] += weight * score_of(self.here(row, place, costs[row]), successes, optimism)
        return weight

    def tallies(self, costs: Any) -> tuple[float, Any, Any]:
        """For summaries: the chance that it matters, and the gains and costs by row and place."""
        cells = np.reshape(self.cells.values, (self.size, self.count + 1, 2))[:, 1:]
        return (
            1.0 / (1.0 + exp(-self.log_odds)),
            cells[..., 0].copy(),
            cells[..., 1] * costs[:, None],
        )
