# cython: infer_types=True
"""Learns a `Real` or an `Integer`: positions are drawn around a centre, which climbs.

    centre += gain × pull × width          gain = step / (1 + step × weight)
    width  ×= exp(NARROWING × gain × (stretch + RETURN × weight × log(natural width / width)))

`evidence.py` gives the weight, pull and stretch. The step falls as successes add up. When they are
overdue, the best value has probably moved, so the width and the step both grow. The centre sees
only its neighbourhood, so some draws are spread evenly whenever there is reason to look elsewhere.
docs/parameters.md gives the reasons.
"""

from typing import Any

import cython
import numpy as np
from cython.cimports.libc.math import exp, fabs, log, sqrt
from cython.cimports.libc.string import memset
from cython.cimports.opselect.core.parameter import Parameter
from cython.cimports.opselect.core.state import Answer
from cython.cimports.opselect.core.table import Column
from cython.cimports.opselect.parameters.evidence import SHRUNK, Sums, Usual, take, weigh
from cython.cimports.opselect.parameters.shifts import Shifts

from opselect.parameters.ranges import describe

# The width at the start and at most, as a part of the range.
WIDEST = cython.declare(cython.double, 0.24)
# Its least: on a linear scale; on a log scale, in natural logs but no more than a part of the
# range; and for whole numbers, as a part of the way to the next.
NARROWEST = cython.declare(cython.double, 0.005)
NARROWEST_LOG = cython.declare(cython.double, 0.47)
NARROWEST_LOG_PART = cython.declare(cython.double, 0.065)
NARROWEST_WHOLE = cython.declare(cython.double, 0.3)
NARROWING = cython.declare(cython.double, 0.35)
# Without evidence, the width returns to this part of the range, or to `NARROWEST_LOG` if less.
NATURAL = cython.declare(cython.double, 0.2)
RETURN = cython.declare(cython.double, 0.1)
# A draw counts as at most so many widths from the centre, or more in a long drought.
REACH = cython.declare(cython.double, 1.7)
# Beyond so many it is a far draw.
FAR = cython.declare(cython.double, 2.5)
# The step at the start and at most. For each unit of weight, its inverse grows by `SLOWING`, and
# the step itself by `RENEWAL`.
FIRST_STEP = cython.declare(cython.double, 6.0)
SLOWING = cython.declare(cython.double, 0.064)
RENEWAL = cython.declare(cython.double, 0.0014)
# The centre goes on by this part of its mean move over the last so many successes.
MOMENTUM = cython.declare(cython.double, 0.6)
TREND_MEMORY = cython.declare(cython.double, 15.0)
# The drought at which the width has grown by √2, and what each width of growth adds to the step.
PATIENCE = cython.declare(cython.double, 3.3)
URGENCY = cython.declare(cython.double, 0.23)
# This share of the draws is even in a search that takes losses freely; half in a population.
VARIED_EVEN = cython.declare(cython.double, 0.3)
# Draws are even up to this share, once far draws have a surplus well above the second constant.
MOST_EVEN = cython.declare(cython.double, 0.8)
SURPLUS = cython.declare(cython.double, 30.0)
# They are also, once gains have shrunk far and then stayed so for well over so many
# successes. Until then, that share is `HOPE`.
STAGNATION = cython.declare(cython.double, 300.0)
HOPE = cython.declare(cython.double, 0.02)
# For the next run, its state is marked after so many successes, and whenever they have doubled.
FIRST_MARK, MARKS = 8, 16
MARKED_AT = cython.declare(cython.longlong, FIRST_MARK)
# A run that starts from earlier ones has at least this width and this step.
PRIOR_WIDTH = cython.declare(cython.double, 0.15)
PRIOR_STEP = cython.declare(cython.double, 2.0)
# It gives up on them if, before the first mark, it has so many times fewer successes than they had.
CONTRADICTION = cython.declare(cython.double, 4.0)


@cython.final
@cython.cclass
class LearnedNumber(Parameter):
    """Its centre and widths are positions in the range.

    Attributes:
        settled_width: The width when no success is overdue.
        trend: The centre's recent move for a unit of weight, in widths.
        spread: The share of even draws that the kind of search calls for.
        marks: The centre, width, step and rate at each mark, of which it has `marked` so many.
        earlier: The same in the prior, which has `known` so many.
    """

    centre: float
    settled_width: float
    step: float
    trend: float
    spread: float
    usual: Usual
    sums: Sums
    shifts: Shifts
    successes: float
    marks: Column
    earlier: Column
    marked: cython.Py_ssize_t
    known: cython.Py_ssize_t
    # These follow from the others.
    width: float
    reach: float
    even: float

    @cython.cfunc
    def clear(self) -> cython.void:
        self.centre, self.settled_width, self.step = 0.5, WIDEST, FIRST_STEP
        self.trend = self.spread = self.successes = 0.0
        self.shifts, self.marks, self.earlier = Shifts(), Column((MARKS, 4)), Column((MARKS, 4))
        self.marked = self.known = 0
        memset(cython.address(self.usual), 0, cython.sizeof(self.usual))
        self.begin_generation()

    @cython.cfunc
    def meet(self, features: list[Any]) -> cython.void:
        self.shifts.meet(features)

    @cython.cfunc
    def recall(self, experience: Any) -> cython.void:
        """Positions mean something else in another range, so that starts afresh."""
        if experience.get("range") == describe(self.range) and experience["marks"]:
            self.known = fill(self.earlier, experience["marks"])
            self.centre, width, step, self.usual.rate = self.earlier.values[0].tolist()
            self.settled_width = min(max(width, PRIOR_WIDTH), WIDEST)
            self.step = max(step, PRIOR_STEP)
            self.shifts.restore(experience["shifts"])
            self.begin_generation()

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def centre_in(self, context: cython.p_double) -> float:
        return (
            min(max(self.centre + self.shifts.total(context), 0.0), 1.0) if context else self.centre
        )

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def draw(self, context: cython.p_double) -> float:
        even: float = self.even
        if context:
            rate: float = self.usual.successes / max(self.usual.calls, 1.0)
            even = max(even, self.shifts.even(context, rate))
        if even and self.random.uniform() < even:
            return self.random.uniform()
        return self.centre_in(context) + self.width * self.random.normal()

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def learn(self, position: float, answer: cython.pointer[Answer]) -> cython.void:
        centre: float = self.centre_in(answer.context)
        distance: float = (position - centre) / self.width
        z: float = min(max(distance, -self.reach), self.reach)
        take(cython.address(self.sums), cython.address(self.usual), z, fabs(distance) > FAR, answer)
        self.spread = VARIED_EVEN * answer.advice.variety
        if answer.context:
            self.shifts.learn(position, centre, self.width, answer)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def conclude(self) -> cython.void:
        found = weigh(cython.address(self.sums), cython.address(self.usual))
        if found.weight or found.pull:
            growth: float = self.width / self.settled_width - 1.0
            step: float = min(self.step + URGENCY * growth, FIRST_STEP)
            gain: float = step / (1.0 + step * max(found.weight, 1.0))
            # A large generation is one move, and counts as no more than a few successes.
            onward: float = self.trend * min(found.weight, 3.0)
            move: float = gain * found.pull + MOMENTUM * onward
            self.centre = min(max(self.centre + move * self.width, 0.0), 1.0)
            stretch: float = found.stretch
            if found.weight:
                natural: float = (
                    NARROWEST_LOG / (self.end - self.start) if self.logarithmic else 1.0
                )
                stretch += RETURN * found.weight * log(min(natural, NATURAL) / self.settled_width)
            width: float = self.settled_width * exp(min(NARROWING * gain * stretch, 1.0))
            self.settled_width = min(max(width, self.narrowest()), WIDEST)
            if found.weight:
                self.trend += (gain * found.pull - onward) / TREND_MEMORY
                self.step = step / (1.0 + SLOWING * step * found.weight) + RENEWAL * found.weight
        self.successes += self.sums.successes
        if self.known and not self.marked:
            self.check_prior()
        while self.successes >= MARKED_AT << self.marked and 4 * self.marked < self.marks.length:
            self.mark()
        self.begin_generation()

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def check_prior(self) -> cython.void:
        """Start afresh if the values of earlier runs succeed far less often than they did then."""
        rate: float = self.earlier.data[3]
        if self.usual.calls * rate > CONTRADICTION * (self.successes + 1.0):
            self.centre, self.settled_width, self.step, self.known = 0.5, WIDEST, FIRST_STEP, 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def mark(self) -> cython.void:
        """Go up to halfway to where earlier runs were by now: the further that is, the less."""
        if self.marked < self.known:
            gap: float = (self.earlier.data[4 * self.marked] - self.centre) / self.settled_width
            self.centre += self.settled_width * gap / (2.0 + 0.5 * gap * gap)
        mark = self.marks.data + 4 * self.marked
        mark[0], mark[1] = self.centre, self.settled_width
        mark[2], mark[3] = self.step, self.usual.rate
        self.marked += 1

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def narrowest(self) -> float:
        length: float = self.end - self.start
        least: float = NARROWEST
        if self.logarithmic:
            least = min(NARROWEST_LOG / length, NARROWEST_LOG_PART)
        if self.whole:
            to_next: float = 1.0 / self.number(self.centre) if self.logarithmic else 1.0
            least = max(least, NARROWEST_WHOLE * to_next / length)
        return least

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def begin_generation(self) -> cython.void:
        memset(cython.address(self.sums), 0, cython.sizeof(self.sums))
        overdue: float = self.usual.drought / PATIENCE
        wanted: float = self.settled_width * sqrt(1.0 + overdue * overdue * overdue * overdue)
        self.width = min(wanted, WIDEST)
        self.reach = REACH * wanted / self.width
        lost: float = 1.0 - self.width / wanted
        paying: float = self.usual.surplus / (self.usual.surplus + SURPLUS)
        self.even = max(self.spread, lost * lost, MOST_EVEN * paying)
        if self.usual.log_peak - self.usual.log_level > SHRUNK:
            stuck: float = self.usual.stagnation * self.usual.stagnation
            stuck /= stuck + STAGNATION * STAGNATION
            self.even = max(self.even, HOPE + (MOST_EVEN - HOPE) * stuck)

    @cython.cfunc
    def outlook(self, context: cython.p_double) -> Any:
        return [self.centre_in(context), self.width]

    def snapshot(self) -> Any:
        shape = {"centre": self.centre, "width": self.settled_width, "spread": self.spread}
        motion = {"step": self.step, "trend": self.trend, "usual": self.usual}
        marks = {
            "marks": self.marks.values[: self.marked].tolist(),
            "earlier": self.earlier.values[: self.known].tolist(),
        }
        return (
            shape | motion | marks | {"successes": self.successes, "shifts": self.shifts.snapshot()}
        )

    def restore(self, saved: Any) -> None:
        self.centre, self.settled_width = saved["centre"], saved["width"]
        self.step, self.trend, self.spread = saved["step"], saved["trend"], saved["spread"]
        self.usual, self.successes = saved["usual"], saved["successes"]
        self.marked = fill(self.marks, saved["marks"])
        self.known = fill(self.earlier, saved["earlier"])
        self.shifts.restore(saved["shifts"])
        self.begin_generation()


@cython.cfunc
def fill(marks: Column, saved: Any) -> cython.Py_ssize_t:
    """Returns how many marks were saved."""
    rows = np.reshape(np.array(saved, float), (-1, 4))
    marks.values[: len(rows)] = rows
    return min(len(rows), MARKS)
