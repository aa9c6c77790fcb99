# cython: infer_types=True
"""Learns a parameter as a choice among operators: its values, or the stretches of its range.

Each is paid the operators' credit, and an `Auto` of the parameter's own chooses among them. So a
`start`, a context and an earlier run are to it what given odds, a context and an earlier run are to
the operators. Within a stretch, a number is drawn near a centre that follows the successes:

    position = centre + width × a normal number                                  (15)
    centre = the recent successes' mean,   width ∝ their distance from it        (16)
"""

import contextlib
from dataclasses import replace
from typing import Any

import cython
import numpy as np
from cython.cimports.libc.math import NAN, isnan, sqrt
from cython.cimports.opselect.core.constants import Numbers
from cython.cimports.opselect.core.parameter import Parameter
from cython.cimports.opselect.core.state import Answer, State
from cython.cimports.opselect.core.table import Column
from cython.cimports.opselect.parameters.stretch import Stretch
from cython.cimports.opselect.rewards.credit import Credit
from cython.cimports.opselect.rewards.outcome import Outcome
from cython.cimports.opselect.rewards.profile import Profile

from opselect.core.policy import Policy
from opselect.parameters.experience import is_comparable
from opselect.parameters.ranges import describe
from opselect.policies.auto.policy import AutoState


@cython.final
@cython.cclass
class Learner(Parameter):
    """Each stretch is a row of `state`, of `credit` and of `stretches`.

    Attributes:
        count: Of the equal parts of its range. A number's `start` has one more row, of its own.
        width: Of the draws around a centre. It is 0 if each stretch is one value.
        given_row: That of the range's `start`, or -1. Its starting odds are `given_share`.
        keep: The share of a number's draws that are at its start, or else even over its range.
        kept_share: The share of draws that are at `kept`.
    """

    policy: Any
    own_constants: object
    constants: Numbers
    state: State
    credit: Credit
    stretches: Column
    count: cython.Py_ssize_t
    width: float
    given_row: cython.Py_ssize_t
    given_share: float
    kept_share: float
    keep: float

    def __init__(self, name: str, range: Any, policy: Policy, parameters: int) -> None:
        """Its operator has so many `parameters`."""
        Parameter.__init__(self, name, range)
        self.policy, constants = policy, policy._constants
        values = int(self.high - self.low) + 1 if self.whole else 2**53
        self.count = values
        if not self.labels and (self.logarithmic or values > constants.stretches):
            self.count = round(constants.stretches)
            self.width = constants.width / self.count
            constants = replace(
                constants, optimism=constants.near_optimism, prior_successes=constants.near_prior
            )
        self.own_constants, self.constants = constants, vars(constants)
        self.given_row = -1
        if not isnan(self.given):
            self.given_row = self.count if self.width else self.row_of(self.given)
        self.rows = self.count + (self.given_row == self.count)
        self.given_share = constants.start_share ** (1.0 / parameters)

    @cython.cfunc
    def clear(self) -> cython.void:
        names = list(self.labels or map(str, range(self.count)))
        names += [f"start {self.given_number}"] * (self.given_row == self.count)
        odds, rows = np.ones(self.rows), self.rows
        self.stretches = Column((rows, cython.sizeof(Stretch) // cython.sizeof(cython.double)))
        for row in range(rows):
            self.stretch(row).centre, self.stretch(row).narrowing = (row + 0.5) / self.count, 1.0
        if self.given_row >= 0:
            odds[self.given_row] = max(rows - 1, 1) * self.given_share / (1 - self.given_share)
            self.stretch(self.given_row).centre = self.given
        state: State = AutoState(self.policy, self.own_constants)
        state.open(self.random, names, np.arange(rows))
        # It is not told what is pending, so it would go on offering a value that is never answered.
        state.opening = False
        state._restart()
        state._recall({"names": names, "odds": odds})
        self.state, self.credit, self.keep = state, Credit(), self.constants.floor
        self.kept, self.kept_share = NAN, 0.0
        self.credit.make_room(rows - 1)

    @cython.cfunc
    def meet(self, features: list[Any]) -> cython.void:
        self.state._meet(features)

    @cython.cfunc
    def recall(self, experience: Any) -> cython.void:
        if "planned" in experience:
            value, lean = experience["planned"]
            self.hold(value, 1.0 - lean * self.policy.adapts)
        elif not self.policy.adapts:
            self.hold(experience["value"], 1.0)
        if self.policy.adapts and is_comparable(describe(self.range), experience.get("range", {})):
            self.state._recall(experience)
            for row, (centre, narrowing) in enumerate(experience["shapes"] if self.width else ()):
                if row < self.count:
                    self.stretch(row).centre, self.stretch(row).narrowing = centre, narrowing

    @cython.cfunc
    def hold(self, value: Any, share: float) -> cython.void:
        """Give this share of the draws to a number or a label, if the range has it."""
        with contextlib.suppress(TypeError, ValueError):
            self.kept, self.kept_share = self.position(value, None), share
            self.kept_number = self.labels.index(value) if self.labels else value

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def stretch(self, row: cython.Py_ssize_t) -> cython.pointer[Stretch]:
        return cython.cast(cython.pointer[Stretch], self.stretches.data) + row

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def row_of(self, position: float) -> cython.Py_ssize_t:
        if position == self.given and self.given_row >= 0:
            return self.given_row
        if not position > 0.0:
            return 0
        return min(cython.cast(cython.Py_ssize_t, min(position, 1.0) * self.count), self.count - 1)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def draw(self, context: cython.p_double) -> float:
        if self.kept_share and self.random.uniform() < self.kept_share:
            return self.kept
        if self.width and self.random.uniform() < self.keep:
            return self.given if self.given_row >= 0 else self.random.uniform()
        self.state.context = context
        row = self.state.choose(cython.NULL)
        stretch = self.stretch(row)
        centre: float = stretch.centre
        if row == self.given_row or not self.width:
            return centre
        widest: cython.bint = self.random.uniform() < self.constants.widest_share
        width: float = self.width if widest else self.width * sqrt(stretch.narrowing)
        return centre + width * self.random.normal()  # (15)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def learn(self, position: float, answer: cython.pointer[Answer]) -> cython.void:
        row, own = self.row_of(position), answer[0]
        if own.profile:
            outcome = cython.cast(cython.pointer[Outcome], own.outcome)
            self.credit.pay(row, outcome, cython.cast(Profile, own.profile), cython.address(own))
        if self.width:
            # `draw` sees to what is kept, since a stretch's own draws are not even. And a number
            # that only ties is one too small to change anything.
            self.keep = max(own.advice.keep, self.constants.floor)
            own.advice.keep = own.advice.helps = 0.0
        self.state.take_outcome(row, cython.address(own), 1.0)
        stretch = self.stretch(row)
        stretch.cost += own.cost
        if own.reward:
            reward: float = min(own.reward, 1e290)
            stretch.successes += 1.0
            stretch.reward += reward
            if self.width and row != self.given_row:
                self.follow(stretch, min(max(position, 0.0), 1.0), reward)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def follow(
        self, stretch: cython.pointer[Stretch], position: float, reward: float
    ) -> cython.void:
        """(16) Move a stretch's centre and width toward a success."""
        constants, gap = cython.address(self.constants), position - stretch.centre
        earlier: float = (1.0 - 1.0 / constants.centre_memory) * (stretch.weight or reward)
        stretch.weight = earlier + reward
        stretch.centre += gap * (reward / stretch.weight)
        wanted: float = constants.widening * gap / self.width
        narrowing = (
            stretch.narrowing + (wanted * wanted - stretch.narrowing) / constants.width_memory
        )
        stretch.narrowing = min(narrowing, 1.0)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def conclude(self) -> cython.void:
        self.state._conclude()

    @cython.cfunc
    def outlook(self, context: cython.p_double) -> Any:
        """Its value is that of the stretch with the most recent gain, or else the likeliest one."""
        odds, rows = self.state.probabilities(context), np.arange(self.state.size)
        centres, narrowings = self.stretches.values[:, :2].T
        if self.width:
            home = rows == self.given_row if self.given_row >= 0 else 1.0 / self.count
            odds = (1.0 - self.keep) * odds + self.keep * home
        auto: Any = self.state
        gains = auto.evidence.gain.array
        merits = odds if context or not gains.any() else gains
        best = np.flatnonzero(merits >= 0.999 * merits.max())
        value = (
            self.kept
            if self.kept_share > 0.5
            else centres[best[len(best) // 2 if self.width else 0]]
        )
        if self.labels:
            held = self.kept_share * (rows == self.row_of(self.kept))
            return {"value": float(value), "odds": ((1.0 - self.kept_share) * odds + held).tolist()}
        order = centres.argsort()
        low, high = order[odds[order].cumsum().searchsorted([1.0 / 6.0, 5.0 / 6.0])]
        widths = self.width * np.sqrt(narrowings) * (rows != self.given_row)
        ends = (
            [value]
            if self.kept_share > 0.5
            else [value, centres[low] - widths[low], centres[high] + widths[high]]
        )
        return {"value": float(value), "low": float(min(ends)), "high": float(max(ends))}

    def snapshot(self) -> Any:
        kept = [self.value(self.kept, None), self.kept_share] if not isnan(self.kept) else None
        return self.state.snapshot() | {
            "names": list(self.state.names),
            "credit": self.credit.snapshot(),
            "stretches": self.stretches.values.tolist(),
            "kept": kept,
            "keep": self.keep,
        }

    def restore(self, saved: Any) -> None:
        self.state._restore(saved)
        self.credit, self.keep = Credit(saved["credit"]), saved["keep"]
        self.credit.make_room(self.state.size - 1)
        self.stretches.values[:] = saved["stretches"]
        if saved["kept"]:
            self.hold(saved["kept"][0], saved["kept"][1])
