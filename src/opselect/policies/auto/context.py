# cython: infer_types=True
"""One feature of the context: what each operator has earned in each of its groups.

A group is scored as the whole run is, from its own outcomes and in its own unit of reward. A choice
follows the feature by the probability that its groups foretell outcomes better than the whole run
does, which each outcome renews by Bayes' rule.
"""

from typing import Any

import cython
import numpy as np
from cython.cimports.libc.math import exp, log
from cython.cimports.opselect.core.groups import group_of
from cython.cimports.opselect.core.table import flushed
from cython.cimports.opselect.policies.auto.context import Cell, Group
from cython.cimports.opselect.policies.auto.evidence import log_ratio, score_of, value_of

from opselect.core.table import Column, Table

# The log of a feature's odds stays this near 0, so that one which begins to matter is soon found.
SUREST = cython.declare(cython.double, 6.0)


class Groups(Table):
    """It has a `Group` for each of `count` places, and a `Cell` for each operator at each place."""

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
        return {"cells": 2 * self.count}

    def buffers(self) -> dict[str, int]:
        return {"groups": 3 * self.count}

    def cell(self, row: cython.Py_ssize_t, place: cython.Py_ssize_t) -> Any:
        return cython.cast(cython.pointer[Cell], self.cells.data) + row * self.count + place

    def find(self, code: float) -> cython.Py_ssize_t:
        """The place of the group that has this code, or -1."""
        if not code:
            return -1
        place = group_of(code) % self.count
        return place if self.groups.data[3 * place] == code else -1

    def total(self, place: cython.Py_ssize_t, costs: cython.p_double) -> Any:
        """The gain of all operators in a group, and their cost in the place of their calls."""
        total = cython.declare(Cell, [0.0, 0.0])
        for row in range(self.size):
            total.gain += self.cell(row, place).gain
            total.calls += self.cell(row, place).calls * costs[row]
        return total

    def add(
        self,
        code: float,
        row: cython.Py_ssize_t,
        reward: float,
        calls: float,
        costs: cython.p_double,
        rival: float,
    ) -> cython.void:
        """Take in an outcome that cost as much as so many usual `calls` of its operator.

        `rival` is the reward that the whole run's evidence expected of it.
        """
        constants = cython.address(self.constants)
        place = group_of(code) % self.count
        group = cython.cast(cython.pointer[Group], self.groups.data) + place
        if code < group.code:  # The answer is late, and another label has had the place since.
            return
        if code > group.code:
            group.code, group.log_unit, group.sizes = code, 0.0, 0.0
            for other in range(self.size):
                self.cell(other, place).gain = self.cell(other, place).calls = 0.0
        own, gain = self.cell(row, place), 0.0
        if reward:
            group.sizes = min(group.sizes + 1.0, constants.size_memory)
            group.log_unit += (log(reward) - group.log_unit) / group.sizes
            gain = min(exp(log(reward) - group.log_unit), constants.largest_size)
        if group.sizes and rival:
            total = self.total(place, costs)
            usual: float = (total.gain + 0.5) / (total.calls + costs[row])
            value = value_of(own.gain, own.calls * costs[row], usual, constants.prior_successes)
            rival = min(max(exp(log(rival) - group.log_unit), 1e-100), 1e100)
            evidence = log_ratio(gain, value * calls * costs[row], rival)
            self.log_odds += constants.alarm_weight * min(max(evidence, -1.0), 1.0)
            self.log_odds = min(max(self.log_odds, -SUREST), SUREST)
        keep: float = 1.0 - 1.0 / (constants.group_memory * self.size)
        for other in range(self.size if reward else 0):
            cell = self.cell(other, place)
            cell.gain, cell.calls = flushed(keep * cell.gain), flushed(keep * cell.calls)
        own.gain += gain
        own.calls += calls

    def add_scores(
        self, code: float, costs: cython.p_double, optimism: float, sums: cython.p_double
    ) -> float:
        """Add the operators' scores in a group to `sums`, times the weight that is returned."""
        place, prior = self.find(code), self.constants.prior_successes
        if place < 0 or self.log_odds < 1.0 - SUREST:
            return 0.0
        total = self.total(place, costs)
        if not (total.gain and total.calls):
            return 0.0
        # A group with few successes has little say, however much its feature matters.
        weight: float = total.gain / (total.gain + 1.0) / (1.0 + exp(-self.log_odds))
        for row in range(self.size):
            own = self.cell(row, place)
            value = value_of(own.gain, own.calls * costs[row], total.gain / total.calls, prior)
            sums[row] += weight * score_of(value, own.gain + prior, optimism)
        return weight

    def tallies(self, costs: Any) -> tuple[Any, Any]:
        """For summaries: the gains and the costs, with a row an operator and a column a place."""
        cells = np.reshape(self.cells.values, (self.size, self.count, 2))
        return cells[..., 0].copy(), cells[..., 1] * costs[:, None]
