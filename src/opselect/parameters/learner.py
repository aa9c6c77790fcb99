# cython: infer_types=True
"""Learns a parameter as a choice among operators: its values, or the stretches of its range.

Each is paid the operators' credit, and an `Auto` of the parameter's own chooses among them. So a
`start`, a context and an earlier run are to it what given odds, a context and an earlier run are to
the operators. Within a stretch, a number is drawn near a centre that follows the successes:

    position = centre + width × a normal number                                  (15)
    centre = the recent successes' mean,   width ∝ their distance from it        (16)
"""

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
from cython.cimports.opselect.rewards.course import Course
from cython.cimports.opselect.rewards.credit import Credit
from cython.cimports.opselect.rewards.outcome import Outcome

from opselect.core.policy import Policy
from opselect.parameters.experience import is_comparable
from opselect.parameters.ranges import describe
from opselect.policies.auto.policy import AutoState


@cython.final
@cython.cclass
class Learner(Parameter):
    """Each of its `count` stretches is a row of `state`, of `credit` and of `stretches`.

    Attributes:
        width: Of the draws around a centre. It is 0 if each stretch is one value.
        given_row: That of the range's `start`, or -1. Its starting odds are `given_share`.
        kept: A position that an earlier run has fixed, or NaN.
        keep: The share of draws that are made as if nothing had been learned.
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
    kept: float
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
        self.given_row = -1 if isnan(self.given) else self.row_of(self.given)
        self.given_share = constants.start_share ** (1.0 / parameters)

    @cython.cfunc
    def clear(self) -> cython.void:
        odds = np.ones(self.count)
        if self.given_row >= 0:
            odds[self.given_row] = (
                max(self.count - 1, 1) * self.given_share / (1 - self.given_share)
            )
        state: State = AutoState(self.policy, self.own_constants)
        names = self.labels or list(map(str, range(self.count)))
        state.open(self.random, names, np.arange(self.count))
        # It is not told what is pending, so it would go on offering a value that is never answered.
        state.opening = False
        state._restart()
        state._recall({"names": names, "odds": odds})
        self.state, self.credit, self.kept, self.keep = state, Credit(), NAN, self.constants.floor
        self.credit.make_room(self.count - 1)
        self.stretches = Column((self.count, 6))
        self.stretches.values[:, 0] = (np.arange(self.count) + 0.5) / self.count
        self.stretches.values[:, 1] = 1.0

    @cython.cfunc
    def meet(self, features: list[Any]) -> cython.void:
        self.state._meet(features)

    @cython.cfunc
    def recall(self, experience: Any) -> cython.void:
        if not is_comparable(experience["range"], describe(self.range)):
            return
        if self.policy.adapts:
            self.state._recall(experience)
        elif not self.labels:
            self.kept = experience["position"]
        else:
            label = experience["names"][int(experience["position"] * len(experience["names"]))]
            self.kept = self.position(label, None) if label in self.labels else NAN

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def row_of(self, position: float) -> cython.Py_ssize_t:
        if not position > 0.0:
            return 0
        return min(cython.cast(cython.Py_ssize_t, min(position, 1.0) * self.count), self.count - 1)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def draw(self, context: cython.p_double) -> float:
        if not isnan(self.kept):
            return self.kept
        if self.width and self.random.uniform() < self.keep:
            return self.given if self.given_row >= 0 else self.random.uniform()
        self.state.context = context
        row = self.state.choose(cython.NULL)
        if row == self.given_row:
            return self.given
        stretch = cython.cast(cython.pointer[Stretch], self.stretches.data) + row
        centre: float = stretch.centre
        if not self.width:
            return centre
        widest: cython.bint = self.random.uniform() < self.constants.widest_share
        width: float = self.width if widest else self.width * sqrt(stretch.narrowing)
        return centre + width * self.random.normal()  # (15)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def learn(self, position: float, answer: cython.pointer[Answer]) -> cython.void:
        row, own = self.row_of(position), answer[0]
        if own.course:
            outcome = cython.cast(cython.pointer[Outcome], own.outcome)
            self.credit.pay(row, outcome, cython.cast(Course, own.course), cython.address(own))
        if self.width:
            # `draw` sees to what is kept, since a stretch's own draws are not even. And a number
            # that only ties is one too small to change anything.
            self.keep = max(own.advice.keep, self.constants.floor)
            own.advice.keep = own.advice.helps = 0.0
        self.state.take_outcome(row, cython.address(own), 1.0)
        stretch = cython.cast(cython.pointer[Stretch], self.stretches.data) + row
        stretch.cost += own.cost
        if own.reward:
            reward: float = min(own.reward, 1e290)
            stretch.successes += 1.0
            stretch.reward += reward
            if self.width:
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
        odds, centres = self.state.probabilities(context), self.stretches.values[:, 0].copy()
        if self.given_row >= 0:
            centres[self.given_row] = self.given
        if not isnan(self.kept):
            odds, centres[:] = 1.0 * (np.arange(self.count) == self.row_of(self.kept)), self.kept
        return centres, odds, self.width if isnan(self.kept) else 0.0

    def snapshot(self) -> Any:
        return self.state.snapshot() | {
            "credit": self.credit.snapshot(),
            "stretches": self.stretches.values.tolist(),
            "kept": None if isnan(self.kept) else self.kept,
            "keep": self.keep,
        }

    def restore(self, saved: Any) -> None:
        self.state._restore(saved)
        self.credit, self.keep = Credit(saved["credit"]), saved["keep"]
        self.credit.make_room(self.count - 1)
        self.stretches.values[:] = saved["stretches"]
        self.kept = NAN if saved["kept"] is None else saved["kept"]
