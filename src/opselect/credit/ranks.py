"""Credit from ranks: Fialho, Schoenauer and Sebag, "Toward Comparison-based Adaptive Operator
Selection", 2010.

The last W outcomes of all operators are sorted, best first. Of L held, position k, from 0, weighs

    v = D^k (L − k)        or, with NDCG weights,        v = (2^(L−k−1) − 1) / ln(k + 2)

and tied entries get their mean weight. Then

    SR_i  = Σ v_a                over the entries a of operator i
    AUC_i = Σ v_a v_b h(a, b)    and over the others' entries b; h = 1 if a beats b, ½ in a tie

An operator's value is its share of the sum over all operators, or 0 if that is 0.
"""

import sys
from dataclasses import dataclass
from typing import Any, Literal

import cython
import numpy as np
from cython.cimports.libc.math import log, pow
from cython.cimports.libc.string import memset
from cython.cimports.opselect.core.table import Column, Table
from cython.cimports.opselect.credit.base import CreditState
from cython.cimports.opselect.credit.window import Window

from opselect.credit.base import LONGEST_WINDOW, Credit
from opselect.support.fields import as_switch, checked, number, option

LIMIT = cython.declare(cython.double, sys.float_info.max)


@dataclass(frozen=True)
class Ranks(Credit):
    """What `SumOfRanks` and `AUC` share."""

    window: int | None = number(None, least=1, most=LONGEST_WINDOW, whole=True)
    decay: float = number(0.5, above=0, most=1)
    weights: Literal["decay", "ndcg"] = option("decay", "ndcg")
    fitness: bool = checked(False, as_switch)

    def start(self) -> CreditState:
        return RankState(self)


@dataclass(frozen=True)
class SumOfRanks(Ranks):
    """An operator's value is its share of the rank weights among the latest outcomes.

    Args:
        window: W, shared by all operators. The default is 10 K, and at least the paper's 50.
        decay: D; 1 makes the weights linear.
        weights: "decay", or "ndcg", which has no use for `decay`.
        fitness: Rank by the `fitness` given to `update`, with rewards of 0 tied last.
    """


@dataclass(frozen=True)
class AUC(Ranks):
    """An operator's value is how far its latest outcomes rank above the others'.

    Args:
        window: W, shared by all operators. The default is 10 K, and at least the paper's 50.
        decay: D; 1 makes the weights linear.
        weights: "decay", or "ndcg", which has no use for `decay`.
        fitness: Rank by the `fitness` given to `update`, with rewards of 0 tied last.
    """


@cython.final
@cython.cclass
class RankState(CreditState):
    parts = ("window",)
    window = cython.declare(Window, visibility="public")
    scheme: Any
    area: cython.bint
    # These follow from the window, and are not saved. They run from the worst entry to the best.
    keys: Column
    owners: Column
    weights: Column
    weighed: cython.Py_ssize_t
    decay: float
    ndcg: cython.bint
    scratch: Column

    def __init__(self, scheme: Ranks) -> None:
        CreditState.__init__(self)
        self.scheme, self.area = scheme, isinstance(scheme, AUC)
        self.decay, self.ndcg = scheme.decay, scheme.weights == "ndcg"
        self.ordinal, self.needs_fitness = True, scheme.fitness

    @cython.cfunc
    def _configure(self) -> cython.void:
        length = self.scheme.window or max(50, 10 * self.size)
        self.window = Window(length, sums=False)
        self.keys, self.owners, self.weights = Column(length), Column(length), Column(length)
        self.scratch = Column((3, self.size))

    @cython.cfunc
    def _inherit(self, old: Table, kept: Any) -> cython.void:
        CreditState._inherit(self, old, kept)
        self.sort()

    @cython.cfunc
    def _restore(self, saved: Any) -> cython.void:
        CreditState._restore(self, saved)
        self.sort()

    @cython.cfunc
    def sort(self) -> cython.void:
        held = int(self.window.held)
        order = np.argsort(self.window.values.array[:held])
        self.keys.array[:held] = self.window.values.array[order]
        self.owners.array[:held] = self.window.owners.array[order]
        self.share(held)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def counts(self) -> cython.p_double:
        return self.window.count.data

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def tied(self) -> cython.bint:
        held: cython.Py_ssize_t = cython.cast(cython.Py_ssize_t, self.window.held)
        return not held or self.keys.data[0] == self.keys.data[held - 1]

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _learn(self, row: cython.Py_ssize_t, reward: float, fitness: float) -> cython.void:
        key: float = reward
        if self.needs_fitness:
            key = min(-fitness, LIMIT) if reward > 0.0 and fitness < LIMIT else -LIMIT
        keys, owners = self.keys.data, self.owners.data
        gap: cython.Py_ssize_t = cython.cast(cython.Py_ssize_t, self.window.held)
        if gap == self.window.length:
            oldest: cython.Py_ssize_t = cython.cast(cython.Py_ssize_t, self.window.position)
            old_key, old_owner = self.window.values.data[oldest], self.window.owners.data[oldest]
            gap -= 1
            while gap and not (keys[gap] == old_key and owners[gap] == old_owner):
                gap -= 1
        self.window.push(row, key)
        held: cython.Py_ssize_t = cython.cast(cython.Py_ssize_t, self.window.held)
        while gap + 1 < held and keys[gap + 1] < key:
            keys[gap], owners[gap] = keys[gap + 1], owners[gap + 1]
            gap += 1
        while gap and keys[gap - 1] > key:
            keys[gap], owners[gap] = keys[gap - 1], owners[gap - 1]
            gap -= 1
        keys[gap], owners[gap] = key, row
        self.share(held)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def set_weights(self, held: cython.Py_ssize_t) -> cython.void:
        position: cython.Py_ssize_t
        weight: float
        for position in range(held):
            if self.ndcg:  # Divided by 2^(L−1), which would overflow and changes no share.
                weight = (pow(0.5, position) - pow(0.5, held - 1)) / log(position + 2.0)
            else:
                weight = pow(self.decay, position) * (held - position)
            # Products of smaller weights would be subnormal, and slow.
            self.weights.data[held - 1 - position] = weight if weight > 1e-140 else 0.0
        self.weighed = held

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def share(self, held: cython.Py_ssize_t) -> cython.void:
        """Work out all values, in one pass over the groups of tied entries."""
        if held != self.weighed:
            self.set_weights(held)
        value, keys, owners = self.value.data, self.keys.data, self.owners.data
        members: cython.p_double = self.scratch.data
        # An operator has `beaten` this much of the others' weight, up to the level `reached`.
        beaten: cython.p_double = members + self.size
        reached: cython.p_double = beaten + self.size
        memset(members, 0, 3 * self.size * cython.sizeof(cython.double))
        memset(value, 0, self.size * cython.sizeof(cython.double))
        below: float = 0.0
        row: cython.Py_ssize_t
        first: cython.Py_ssize_t = 0
        while first < held:
            end: cython.Py_ssize_t = first
            group: float = 0.0
            while end < held and keys[end] == keys[first]:
                group += self.weights.data[end]
                members[cython.cast(cython.Py_ssize_t, owners[end])] += 1.0
                end += 1
            weight: float = group / (end - first)
            for place in range(first, end):
                row = cython.cast(cython.Py_ssize_t, owners[place])
                if members[row]:
                    tied: float = (end - first - members[row]) * weight
                    beaten[row] += below - reached[row]
                    factor: float = beaten[row] + 0.5 * tied if self.area else 1.0
                    value[row] += members[row] * weight * factor
                    beaten[row] += tied
                    reached[row], members[row] = below + group, 0.0
            below += group
            first = end
        total: float = 0.0
        for row in range(self.size):
            total += value[row]
        for row in range(self.size):
            value[row] = value[row] / total if total else 0.0
