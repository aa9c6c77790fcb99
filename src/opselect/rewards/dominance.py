# cython: infer_types=True, nonecheck=True
"""Compares children with a whole population, through a k-d tree (Bentley 1975).

Each node has a box around its members. A box that cannot hold the answer is passed over, so a child
near the front meets only its neighbours. Lower objectives are better, and all are finite.
"""

from typing import Any

import cython
import numpy as np
from cython.cimports.opselect.core.table import Column

# The most members of a leaf; and the fewest children for which it pays to build a tree.
LEAF, MANY = 32, 100


@cython.final
@cython.cclass
class Tree:
    """A node has the members from `first` up to `last`. Node n has the halves 2n and 2n + 1."""

    members: Column
    lows: Column
    highs: Column
    leaf: cython.Py_ssize_t
    size: cython.Py_ssize_t
    width: cython.Py_ssize_t

    def __init__(self, objectives: Any, children: int) -> None:
        """It is to be asked about so many `children`."""
        self.size, self.width = objectives.shape
        self.leaf = LEAF if children >= MANY else max(self.size, 1)
        self.members = column_of(objectives, self.width)
        shape = 4 * (self.size // self.leaf + 1), self.width
        self.lows, self.highs = Column(shape), Column(shape)
        self.build(1, 0, self.size)

    @cython.cfunc
    def build(
        self, node: cython.Py_ssize_t, first: cython.Py_ssize_t, last: cython.Py_ssize_t
    ) -> cython.void:
        own = self.members.values[first:last]
        self.lows.values[node], self.highs.values[node] = own.min(axis=0), own.max(axis=0)
        if last - first > self.leaf:
            middle, axis = (first + last) // 2, (int(node).bit_length() - 1) % self.width
            own[:] = own[own[:, axis].argpartition(middle - first)]
            self.build(2 * node, first, middle)
            self.build(2 * node + 1, middle, last)

    def dominated(self, children: Any) -> Any:
        """For each child, how many members it dominates."""
        ours: Column = column_of(children, self.width)
        counts: Column = Column(len(children))
        for row in range(counts.length):
            counts.data[row] = self.count(ours.data + row * self.width, 1, 0, self.size)
        return counts.values

    def leads(self, children: Any, spread: Any) -> Any:
        """For each child, its least `lead` over any member."""
        ours: Column = column_of(children, self.width)
        units: Column = column_of(spread[None], self.width)
        leads: Column = Column(len(children))
        for row in range(leads.length):
            child = ours.data + row * self.width
            leads.data[row] = self.least(child, units.data, 1, 0, self.size, 1.0)
        return leads.values

    @cython.cfunc
    @cython.exceptval(check=False)
    def count(
        self,
        child: cython.p_double,
        node: cython.Py_ssize_t,
        first: cython.Py_ssize_t,
        last: cython.Py_ssize_t,
    ) -> cython.Py_ssize_t:
        if not self.dominates(child, self.highs.data + node * self.width):
            return 0
        if self.dominates(child, self.lows.data + node * self.width):
            return last - first
        total: cython.Py_ssize_t = 0
        if last - first > self.leaf:
            middle = (first + last) // 2
            total = self.count(child, 2 * node, first, middle)
            return total + self.count(child, 2 * node + 1, middle, last)
        for row in range(first, last):
            total += self.dominates(child, self.members.data + row * self.width)
        return total

    @cython.cfunc
    @cython.exceptval(check=False)
    def least(
        self,
        child: cython.p_double,
        units: cython.p_double,
        node: cython.Py_ssize_t,
        first: cython.Py_ssize_t,
        last: cython.Py_ssize_t,
        least: float,
    ) -> float:
        """The lesser of `least` and the child's leads over a node's members."""
        if self.lead(child, self.lows.data + node * self.width, units) >= least:
            return least
        if last - first <= self.leaf:
            for row in range(first, last):
                least = min(least, self.lead(child, self.members.data + row * self.width, units))
            return least
        middle, lows = (first + last) // 2, self.lows.data + 2 * node * self.width
        # The more promising half goes first, so that the other can often be passed over.
        if self.lead(child, lows, units) <= self.lead(child, lows + self.width, units):
            least = self.least(child, units, 2 * node, first, middle, least)
            return self.least(child, units, 2 * node + 1, middle, last, least)
        least = self.least(child, units, 2 * node + 1, middle, last, least)
        return self.least(child, units, 2 * node, first, middle, least)

    @cython.cfunc
    @cython.inline
    @cython.exceptval(check=False)
    def dominates(self, child: cython.p_double, member: cython.p_double) -> cython.bint:
        better: cython.bint = False
        worse: cython.bint = False
        for axis in range(self.width):
            better |= child[axis] < member[axis]
            worse |= child[axis] > member[axis]
        return better and not worse

    @cython.cfunc
    @cython.inline
    @cython.exceptval(check=False)
    def lead(
        self, child: cython.p_double, member: cython.p_double, units: cython.p_double
    ) -> float:
        """The child's largest gain over a member, in the objectives' units, and at least 0."""
        largest: float = 0.0
        for axis in range(self.width):
            largest = max(largest, (member[axis] - child[axis]) / units[axis])
        return largest


@cython.cfunc
def column_of(rows: Any, width: cython.Py_ssize_t) -> Column:
    """A copy, which NumPy refuses unless the rows have that width."""
    column: Column = Column((len(rows), width))
    column.values[...] = np.reshape(rows, (len(rows), width))
    return column
