# cython: infer_types=True, wraparound=False
"""What the kernel knows of an operator's parameters.

A value is drawn, kept on its ticket and learned from as a *position*: 0 at the low end of its range
and 1 at the high end, on the range's own scale. A position beyond an end stands for that end. Whole
numbers and categories each own an equal stretch.
"""

from typing import Any

import cython
from cython.cimports.libc.math import NAN, exp, floor, isnan, log
from cython.cimports.opselect.core.table import item, length

from opselect.core.stream import Stream

# An operator's trial ends after so many calls or successes, or a mixture of the two.
TRIAL_CALLS = cython.declare(cython.double, 600.0)
TRIAL_SUCCESSES = cython.declare(cython.double, 60.0)


class Parameter:
    """Draws evenly from a `Real`, an `Integer` or a `Categorical`. A subclass learns.

    Attributes:
        rows: How many values, or parts of its range, it learns about.
        bottom: The number at position 0, or its log; and `top` that at position 1.
        labels: Those of a `Categorical`, whose number is an index into them.
        given: The position of the range's own `start`, or NaN. It stands for just `given_number`.
        kept: Likewise that of a value which a prior says to keep, and its `kept_number`.
    """

    name: str
    range: Any
    rows: int
    labels: tuple[str, ...]
    low: float
    high: float
    bottom: float
    top: float
    given: float
    given_number: float
    kept: float
    kept_number: float
    logarithmic: cython.bint
    whole: cython.bint
    key: bytes
    numbers: Any
    numbered: Any

    def __init__(self, name: str, range: Any) -> None:
        if self.name is not None:
            raise RuntimeError("a parameter is set up once: make a new one")
        self.name, self.range = name, range
        self.labels = getattr(range, "labels", ())
        low, high = (0, len(self.labels) - 1) if self.labels else (range.low, range.high)
        self.low, self.high, self.whole = low, high, isinstance(low, int)
        self.logarithmic = not self.labels and range.log
        self.bottom, self.top = self.low - 0.5 * self.whole, self.high + 0.5 * self.whole
        if self.logarithmic:
            self.bottom, self.top = log(self.bottom), log(self.top)
        self.given = self.kept = NAN
        if range.start is not (... if self.labels else None):
            self.given = self.position(range.start, None)
            self.given_number = range.index(range.start, "start") if self.labels else range.start

    def open(self, random: Stream) -> cython.void:
        """The kernel calls this before any other method."""
        self.random = random

    def clear(self) -> cython.void:
        """Forget what was learned."""

    def is_unknown(self) -> bool:
        """Whether nobody has said where to start."""
        return bool(isnan(self.given))

    def meet(self, features: list[Any]) -> cython.void:
        """Make room for those of these `Feature`s of the context that are new to it."""

    def recall(self, experience: Any) -> cython.void:
        """Start from what earlier runs have learned."""

    def draw(self, context: cython.p_double) -> float:
        return self.random.uniform()

    def learn(self, position: float, answer: Any) -> cython.void:
        """Take in the struct `Answer` of a call at this position."""

    def conclude(self) -> cython.void:
        """A generation has ended, in which `learn` was called."""

    def number(self, position: float) -> float:
        if position == self.kept:
            return self.kept_number
        if position == self.given:
            return self.given_number
        if not position > 0.0:
            return self.low
        if position >= 1.0:
            return self.high
        number: float = (1.0 - position) * self.bottom + position * self.top
        number = exp(number) if self.logarithmic else number
        number = floor(number + 0.5) if self.whole else number
        return min(max(number, self.low), self.high)

    def value(self, position: float, operator: Any) -> Any:
        """A category's value comes from the `Tunable`. Its label stands in if that is absent."""
        number: float = self.number(position)
        if not self.whole:
            return number
        whole: cython.longlong = cython.cast(cython.longlong, number)
        if not self.labels:
            return whole
        ranges = getattr(operator, "ranges", None)
        return (ranges[self.name].values if ranges else self.labels)[whole]

    def position(self, value: Any, operator: Any) -> float:
        """That of a value which the user gives."""
        number: float
        if self.labels:
            given = getattr(operator, "ranges", {self.name: self.range})[self.name]
            number = given.index(value, f"params: {self.name}")
        else:
            if not hasattr(value, "__float__"):
                raise TypeError(f"params: {self.name} must be a number, not {value!r}")
            if not self.low <= value <= self.high or (self.whole and value % 1):
                raise ValueError(f"params: {self.name} must be in {self.range}, not {value!r}")
            number = log(value) if self.logarithmic else value
        # Halved, since the length of the widest range is beyond a float.
        return (0.5 * number - 0.5 * self.bottom) / (0.5 * self.top - 0.5 * self.bottom)

    def outlook(self, context: cython.p_double) -> Any:
        """Of the next draw: the position of its `value`, and of `low` and `high`, between which
        most draws of a number fall; or in their place, the `odds` of each category.
        """
        if not self.labels:
            return {"value": 0.5, "low": 1.0 / 6.0, "high": 5.0 / 6.0}
        count = len(self.labels)
        return {"value": 0.5 / count, "odds": [1.0 / count] * count}

    def snapshot(self) -> Any:
        """What was learned, as plain data."""
        return None

    def restore(self, saved: Any) -> None:
        """Go on from a `snapshot`."""


class Parameters:
    """Those of one operator. Each is drawn and learned by itself, as a factor.

    Attributes:
        trial: What is left, from 1 to 0, of the time in which its values may still be poor ones.
        taught: It has had an outcome since the last generation ended.
        taught_before: Those that had one before it, if it has.
    """

    members: tuple[Any, ...]
    trial: float
    taught: cython.bint
    taught_before: Any

    def __init__(self, members: Any) -> None:
        given = tuple(members)
        if self.members is not None or not all(isinstance(each, Parameter) for each in given):
            raise TypeError("parameters are set up once, each from a Parameter")
        self.members = given

    def draw(self, positions: cython.p_double, context: cython.p_double) -> cython.void:
        self.trial = max(self.trial - 1.0 / TRIAL_CALLS, 0.0)
        for place in range(length(self.members)):
            positions[place] = cython.cast(Parameter, item(self.members, place)).draw(context)

    def learn(self, positions: cython.p_double, answer: Any) -> cython.void:
        """A position of NaN is unknown."""
        self.trial = max(self.trial - (answer.reward > 0.0) / TRIAL_SUCCESSES, 0.0)
        for place in range(length(self.members)):
            if positions[place] == positions[place]:
                cython.cast(Parameter, item(self.members, place)).learn(positions[place], answer)

    def conclude(self) -> cython.void:
        for place in range(length(self.members)):
            cython.cast(Parameter, item(self.members, place)).conclude()

    def values(self, positions: cython.p_double, operator: Any) -> dict[str, Any]:
        found = {}
        for place in range(len(self.members)):
            member = cython.cast(Parameter, self.members[place])
            found[member.name] = member.value(positions[place], operator)
        return found
