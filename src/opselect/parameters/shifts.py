# cython: infer_types=True
"""How a number's best value depends on the context: each group of each feature shifts the centre.

A group adds up the pull of its outcomes, as `evidence.py` defines it, less the pull that all groups
share. It moves only when that sum is more than chance explains, so a feature that means nothing
leaves the centre where it is. Where the centre is far off, there are no successes to pull on it. So
a group that succeeds far less often than the rest gets draws from the whole range.
"""

from typing import Any

import cython
import numpy as np
from cython.cimports.libc.math import sqrt
from cython.cimports.libc.string import memset
from cython.cimports.opselect.core.groups import BINS, group_of
from cython.cimports.opselect.core.table import item, length
from cython.cimports.opselect.parameters.evidence import Sums, take, weigh
from cython.cimports.opselect.parameters.shifts import Group

from opselect.core.table import Column

# A group moves once its pull is so many standard errors from 0.
SIGNIFICANT = cython.declare(cython.double, 3.0)
# A group that lags has half as many even draws after so many successes: its pull guides it then.
SEARCHING = cython.declare(cython.double, 20.0)
# The weight of successes that a group's sums, and the pull that all share, are taken over.
MEMORY = cython.declare(cython.double, 100.0)
# What an outcome counts for in the next group of a quantity.
NEIGHBOUR = cython.declare(cython.double, 0.5)
WIDTH = cython.declare(cython.Py_ssize_t, cython.sizeof(Group) // cython.sizeof(cython.double))


class Shifts:
    """For each feature, a column that holds the struct `Group` for each of its groups.

    Attributes:
        pull: The recent sum over all outcomes, and `weight` that of their weights.
    """

    features: list[Any]
    pull: float
    weight: float

    def __init__(self) -> None:
        self.features = []

    def meet(self, features: list[Any]) -> cython.void:
        for feature in features[len(self.features) :]:
            self.features.append(Column((feature.groups, WIDTH)))

    def groups(self, place: cython.Py_ssize_t) -> Any:
        return cython.cast(
            cython.pointer[Group], cython.cast(Column, item(self.features, place)).data
        )

    def size(self, place: cython.Py_ssize_t) -> cython.Py_ssize_t:
        return cython.cast(Column, item(self.features, place)).length // WIDTH

    def group(self, place: cython.Py_ssize_t, code: float) -> Any:
        """The group whose evidence is of this code, or NULL."""
        found = self.groups(place) + group_of(code or 1.0) % self.size(place)
        return found if code and found.code == code else cython.NULL

    def total(self, context: cython.p_double) -> float:
        """The shift of the centre in a context."""
        shift: float = 0.0
        for place in range(length(self.features)):
            group = self.group(place, context[place])
            shift += group.shift if group else 0.0
        return shift

    def even(self, context: cython.p_double, rate: float) -> float:
        """The share of even draws in a context. `rate` is that of success in all contexts."""
        share: float = 0.0
        for place in range(length(self.features)):
            group = self.group(place, context[place])
            if group:
                successes: float = group.usual.successes
                due: float = group.usual.calls * rate
                lack: float = max(due - successes - 1.5 * sqrt(due), 0.0) / (due + 1.0)
                share = max(share, lack / (1.0 + successes / SEARCHING))
        return share

    def learn(self, position: float, centre: float, width: float, answer: Any) -> cython.void:
        """Take in an outcome. `centre` is that in its context, with the shifts."""
        sums = cython.declare(Sums)
        shared: float = self.pull / (self.weight + 1.0)
        for place in range(length(self.features)):
            code: float = answer.context[place]
            if not code:
                continue
            groups, own = self.groups(place), group_of(code) % self.size(place)
            if code < groups[own].code:  # Its label was dropped.
                continue
            if code > groups[own].code and self.size(place) != BINS:
                memset(groups + own, 0, cython.sizeof(Group))
            memset(cython.address(sums), 0, cython.sizeof(sums))
            usual = cython.address(groups[own].usual)
            take(cython.address(sums), usual, position - centre, False, answer)
            found = weigh(cython.address(sums), usual)
            keep: float = 1.0 - found.weight / MEMORY / length(self.features)
            self.pull = keep * self.pull + found.pull / length(self.features)
            self.weight = keep * self.weight + found.weight / length(self.features)
            pull: float = found.pull - shared * found.weight
            reach: cython.Py_ssize_t = self.size(place) == BINS
            for near in range(max(own - reach, 0), min(own + reach + 1, self.size(place))):
                part: float = 1.0 if near == own else NEIGHBOUR
                groups[near].code = code + near - own
                if add(groups + near, part * found.weight, part * pull, centre, width):
                    self.start_again(answer.context)

    def start_again(self, context: cython.p_double) -> cython.void:
        """A group has moved. The other features' pull may have been for the same move."""
        for place in range(length(self.features)):
            group = self.group(place, context[place])
            if group:
                group.weight = group.pull = group.squares = 0.0

    def snapshot(self) -> dict[str, Any]:
        """Only the groups that are in use are saved, each with its code first."""
        tables = [cython.cast(Column, column).values for column in self.features]
        groups = [table[table[:, 0] > 0].tolist() for table in tables]
        return {"groups": groups, "pull": self.pull, "weight": self.weight}

    def restore(self, saved: Any) -> cython.void:
        """The features have been met."""
        self.pull, self.weight = saved["pull"], saved["weight"]
        for place, groups in enumerate(saved["groups"]):
            table = cython.cast(Column, self.features[place]).values
            for group in groups:
                table[(int(group[0]) - 1) % len(table)] = np.array(group, float)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def add(
    group: cython.pointer[Group], weight: float, pull: float, centre: float, width: float
) -> cython.bint:
    """Returns whether the group has moved."""
    keep: float = 1.0 - weight / MEMORY
    group.weight = keep * group.weight + weight
    group.pull = keep * group.pull + pull
    group.squares = keep * keep * group.squares + pull * pull
    if group.pull * group.pull > SIGNIFICANT * SIGNIFICANT * group.squares > 0.0:
        # Successes lie between the centre and the best value, so it goes somewhat beyond them.
        move: float = group.pull / max(group.weight, 1.0)
        move += min(max(move, -0.5 * width), 0.5 * width)
        group.shift += min(max(move, min(-centre, 0.0)), max(1.0 - centre, 0.0))
        group.weight = group.pull = group.squares = 0.0
        return True
    return False
