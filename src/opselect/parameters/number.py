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
from cython.cimports.libc.math import exp, fabs, log, sqrt
from cython.cimports.libc.string import memset
from cython.cimports.opselect.core.parameter import Parameter
from cython.cimports.opselect.core.state import Answer
from cython.cimports.opselect.parameters.evidence import SHRUNK, Sums, Usual, take, weigh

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
# Draws are even up to this share, once far draws have a surplus well above the second constant.
MOST_EVEN = cython.declare(cython.double, 0.8)
SURPLUS = cython.declare(cython.double, 30.0)
# They are also, once gains have shrunk far and then stayed so for well over so many
# successes. Until then, that share is `HOPE`.
STAGNATION = cython.declare(cython.double, 300.0)
HOPE = cython.declare(cython.double, 0.02)


@cython.final
@cython.cclass
class LearnedNumber(Parameter):
    """Its centre and widths are positions in the range.

    Attributes:
        settled_width: The width when no success is overdue.
        trend: The centre's recent move for a unit of weight, in widths.
        spread: The share of even draws that `report` last advised: see the struct `Advice`.
    """

    centre: float
    settled_width: float
    step: float
    trend: float
    spread: float
    usual: Usual
    sums: Sums
    # These follow from the others.
    width: float
    reach: float
    even: float

    @cython.cfunc
    def clear(self) -> cython.void:
        self.centre, self.settled_width, self.step = 0.5, WIDEST, FIRST_STEP
        self.trend = self.spread = 0.0
        memset(cython.address(self.usual), 0, cython.sizeof(self.usual))
        self.begin_generation()

    @cython.cfunc
    @cython.exceptval(check=False)
    def draw(self) -> float:
        if self.even and self.random.uniform() < self.even:
            return self.random.uniform()
        return self.centre + self.width * self.random.normal()

    @cython.cfunc
    @cython.exceptval(check=False)
    def learn(self, position: float, answer: cython.pointer[Answer]) -> cython.void:
        distance: float = (position - self.centre) / self.width
        z: float = min(max(distance, -self.reach), self.reach)
        take(cython.address(self.sums), cython.address(self.usual), z, fabs(distance) > FAR, answer)
        self.spread = answer.advice.spread

    @cython.cfunc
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
        self.begin_generation()

    @cython.cfunc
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

    def outlook(self) -> Any:
        return [self.centre, self.width]

    def snapshot(self) -> Any:
        shape = {"centre": self.centre, "width": self.settled_width, "spread": self.spread}
        return shape | {"step": self.step, "trend": self.trend, "usual": self.usual}

    def restore(self, saved: Any) -> None:
        self.centre, self.settled_width = saved["centre"], saved["width"]
        self.step, self.trend, self.spread = saved["step"], saved["trend"], saved["spread"]
        self.usual = saved["usual"]
        self.begin_generation()
