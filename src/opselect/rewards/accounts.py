# cython: infer_types=True
"""What each operator has done to the search, and so what its gains earn under `report`.

    reward = size^power × worth / max(damage, 1)

An operator's `damage` is its accepted losses as a multiple of its gains. `worth` is 1 in a search
that accepts no loss. Otherwise it depends on the part of the gain that is `new`, or beyond the
record, and on how discrete the objective is. docs/reporting.md gives the reasons.
"""

from typing import Any

import cython
import numpy as np
from cython.cimports.libc.math import exp, log, pow, sqrt
from cython.cimports.opselect.core.table import flushed
from cython.cimports.opselect.rewards.course import SLOTS, slot_of

from opselect.core.table import Column
from opselect.rewards.course import Course

WIDTH = cython.declare(cython.Py_ssize_t, 6)  # The floats in the struct `Account`.
# With each of an operator's gains, its sums of gains and losses fade by the first of these, and the
# statistics of its sizes by the second.
KEEP_BALANCE = cython.declare(cython.double, 0.995)
KEEP_SIZES = cython.declare(cython.double, 0.98)
# With one solution at a time, sizes are raised to the power that leaves the logs of one operator's
# this standard deviation.
WIDEST = cython.declare(cython.double, 0.7)
LEAST_POWER = cython.declare(cython.double, 0.5)
# A gain counts by the share of its operator's gains that repeat no loss, to this power.
REPEAT_POWER = cython.declare(cython.double, 5.0)
LEAST_FRESH = cython.declare(cython.double, 0.02)
# An operator whose gains and losses agree this closely only takes back what it gave.
EVEN = cython.declare(cython.double, 0.1)
# What a repair is worth, against a record, from an operator that has had no loss accepted.
REPAIR = cython.declare(cython.double, 0.25)
# How many outcomes the share of ties is averaged over.
TIE_MEMORY = cython.declare(cython.double, 10.0)


class Accounts:
    """One selector's side of a `Course`. `saved` is a `snapshot`, or None to start from `course`.

    Attributes:
        table: The struct `Account` for each operator, by index. It grows as they come.
        makers: For each of the course's slots, a step and the operator that made its child then.
        variance: Of the log of a gain about its operator's mean.
        charged: How many of the course's accepted losses have been charged here.
    """

    table: Column

    def __init__(self, course: Course, saved: Any) -> None:
        if self.table:
            raise RuntimeError("accounts are set up once: make new ones")
        rows = np.reshape(np.array(saved["table"] if saved else [0] * WIDTH, float), (-1, WIDTH))
        self.table, self.makers = Column(rows.shape), Column(2 * SLOTS)
        self.table.values[...] = rows
        self.makers.values[...] = saved["makers"] if saved else 0.0
        self.variance = saved["variance"] if saved else 0.0
        self.charged = saved["charged"] if saved else course.acceptances

    def snapshot(self) -> dict[str, Any]:
        lists = {"table": self.table.values.ravel().tolist(), "makers": self.makers.values.tolist()}
        return lists | {"variance": self.variance, "charged": self.charged}

    def make_room(self, index: cython.Py_ssize_t) -> cython.int:
        if WIDTH * index >= self.table.length:
            longer: Column = Column((2 * index + 1, WIDTH))
            longer.values[: len(self.table.values)] = self.table.values
            self.table = longer
        return 0

    def of(self, index: cython.Py_ssize_t) -> Any:
        return cython.cast(cython.pointer[Account], self.table.data) + index  # type: ignore[name-defined]  # noqa: F821

    def maker(self, slot: cython.Py_ssize_t) -> Any:
        return cython.cast(cython.pointer[Maker], self.makers.data) + slot  # type: ignore[name-defined]  # noqa: F821

    def charge(self, course: Course) -> cython.void:
        """Charge to their makers, in order, the losses accepted from before the latest step."""
        self.charged = max(self.charged, course.acceptances - SLOTS)
        for _ in range(SLOTS):
            accepted = course.acceptance(self.charged)
            if not (self.charged < course.acceptances and accepted.step < course.step):
                break
            maker = self.maker(cython.cast(cython.size_t, accepted.slot) % SLOTS)
            if maker.step == accepted.step and 0.0 <= maker.index < self.table.length // WIDTH:
                self.of(cython.cast(cython.Py_ssize_t, maker.index)).losses += accepted.loss
            self.charged += 1.0

    def enter(
        self, index: cython.Py_ssize_t, outcome: Any, course: Course, answer: Any
    ) -> cython.int:
        """Take in an operator's outcome from the course's latest step, and fill in its `Answer`."""
        if WIDTH * index >= self.table.length:
            self.make_room(index)
        own = self.of(index)
        if outcome.gain:
            maker = self.maker(slot_of(outcome.after_key))
            maker.step, maker.index = course.step, index
        if outcome.gain > 0.0:
            self.pay(own, outcome, course, answer)
        else:
            own.worse = flushed(own.worse + ((outcome.gain < 0.0) - own.worse) / TIE_MEMORY)
        answer.advice.ties = 1.0 - own.worse
        return 0

    def pay(self, own: Any, outcome: Any, course: Course, answer: Any) -> cython.void:
        size: float = max(course.size_of(outcome, 1.0), 1e-200)
        if own.count:
            error: float = min((log(size) - own.log_sizes / own.count) ** 2, 25.0)
            self.variance = max(KEEP_SIZES * self.variance + (1.0 - KEEP_SIZES) * error, 1e-9)
        power: float = min(max(WIDEST / sqrt(self.variance + 1e-9), LEAST_POWER), 1.0)
        power = power if course.is_single() else 1.0
        own.gains += size
        own.count += 1.0
        own.log_sizes += log(size)
        own.repeats += course.repeats_a_loss(outcome)

        damage: float = own.losses / own.gains
        repeats: float = own.repeats / own.count
        worth: float = 1.0
        if course.worsenings:
            worth = worth_of(course.beyond_record(outcome), damage, repeats, course)

        own.gains *= KEEP_BALANCE
        own.losses = KEEP_BALANCE * own.losses if flushed(damage) else 0.0
        own.count *= KEEP_SIZES
        own.log_sizes *= KEEP_SIZES
        own.repeats = KEEP_SIZES * flushed(own.repeats)
        answer.reward = course.size_of(outcome, power) * worth / max(damage, 1.0)
        # In the objective's own unit, so that parameters can tell how far the gains have shrunk.
        unit: float = exp(course.log_sizes.data[outcome.levels - 1])
        answer.whole = min(size * unit, 1e290) * worth / max(damage, 1.0)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def worth_of(new: float, damage: float, repeats: float, course: Course) -> float:
    """Of a gain in a search that accepts losses. `repeats` is a share of its operator's gains."""
    net: float = net_worth(new, damage)
    fresh: float = max(pow(1.0 - repeats, REPEAT_POWER), LEAST_FRESH)
    # A population needs no two-way moves to cross a plateau: it is spread over it already.
    if_discrete: float = two_way_worth(new, damage) if course.is_single() else net
    discrete: float = course.discreteness()
    return (1.0 - discrete) * fresh * net + discrete * if_discrete


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def net_worth(new: float, damage: float) -> float:
    """A gain counts as far as its operator gains more than it loses."""
    net: float = 1.0 - damage if damage < 1.0 - 1e-9 else 0.0
    return net * (new + (1.0 - new) * REPAIR * net)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def two_way_worth(new: float, damage: float) -> float:
    """A discrete objective has plateaus, which the search crosses by moves that go both ways.

    Those earn most, unless their losses and gains cancel: they then only undo their own damage.
    """
    gap: float = 1.0 - (damage if damage < 1.0 else 1.0 / damage)
    uneven: float = gap * gap * (1.0 + EVEN * EVEN) / (gap * gap + EVEN * EVEN)
    repair: float = REPAIR + (1.0 - REPAIR) * min(damage, 1.0)
    return uneven * (new + (1.0 - new) * repair) if gap > 1e-9 else 0.0
