# cython: nonecheck=True, infer_types=True
"""`report` and `report_many`: the part of `Selector` that turns outcomes into rewards."""

from __future__ import annotations

import warnings
from collections.abc import Iterable
from typing import Any, SupportsFloat, SupportsIndex, TypeAlias

import cython
import numpy as np
from cython.cimports.libc.math import INFINITY, log, sqrt
from cython.cimports.opselect.core.arguments import as_amount
from cython.cimports.opselect.core.state import Answer
from cython.cimports.opselect.core.table import Column
from cython.cimports.opselect.rewards.course import SLOTS, Course, slot_of
from cython.cimports.opselect.rewards.outcome import Outcome, read

from opselect.core.arguments import as_batch, as_costs
from opselect.core.choice import Choice
from opselect.core.selector_base import SelectorBase
from opselect.rewards.population import Solutions, advance, ranking
from opselect.rewards.single import goal_sign

Objective: TypeAlias = SupportsFloat | tuple[SupportsFloat, ...]
# An operator's gains and accepted losses fade by this with each of its gains.
KEEP = cython.declare(cython.double, 0.98)
# Sizes are raised to the power that leaves the logs of one operator's this standard deviation.
WIDEST = cython.declare(cython.double, 1.0)
LEAST_POWER = cython.declare(cython.double, 0.5)


@cython.cclass
class ReportingSelector(SelectorBase):
    """The course is shared with spawned selectors. What each operator did in it is kept here.

    Attributes:
        balances: For each operator, its recent gains and accepted losses, and the sum of the logs
            of those gains with their number.
        variance: Of the log of a gain about its operator's mean.
        makers: For each of the course's slots, a step and the operator that made its child then.
        step: The latest step that was reported here.
        acceptances: How many of the course's accepted losses have been charged here.
    """

    course: Course
    balances: Column
    makers: Column
    variance: float
    spawned: cython.bint
    step: float
    acceptances: float

    def report(
        self,
        choice: Choice | SupportsIndex,
        before: Objective,
        after: Objective,
        cost: SupportsFloat = 1.0,
        *,
        goal: str = "min",
    ) -> None:
        """Say what a choice did, whether or not its child is accepted. The selector does the rest.

        Args:
            choice: A `Choice`, a copy of one, or its id.
            before: The objective of the parent; of the better one, if there are two. It is a
                number, or a tuple that is compared in order, such as (hard, soft).
            after: The objective of the child. NaN stands for a failed evaluation.
            cost: What the step used of whatever the budget is counted in.
            goal: "min" or "max".

        Raises:
            UnknownChoice: The choice was answered already, or is another selector's.
            TypeError: An objective is not a number. As after any error, the choice stays pending.
        """
        outcome = cython.declare(Outcome)
        read(cython.address(outcome), before, after, 1.0 if goal == "min" else goal_sign(goal))
        spent: float = as_amount(cost, "cost")
        if self._guard.depth or self._kernel.state.interpreted or type(choice) is not Choice:
            with self._guard:
                new = self._report_one(self._id_of(choice), cython.address(outcome), spent)
        else:
            new = self._report_one(self._id_of(choice), cython.address(outcome), spent)
        if new and self._watcher is not None:
            self._watcher.reported(after if outcome.gain > 0.0 else before, spent, goal)
        self._check_goal(goal)

    def report_many(
        self,
        choices: Iterable[Choice | SupportsIndex],
        before: Iterable[Objective] | Solutions,
        after: Iterable[Objective] | Solutions,
        costs: Iterable[SupportsFloat] | None = None,
        *,
        goal: str = "min",
    ) -> None:
        """Report one generation. If any part of it is invalid, none of it is taken.

        `before` and `after` have an objective for each choice. With constraints or several
        objectives, both are `Solutions`, whose own goal then applies.
        """
        batch = as_batch(choices, "choices", None)
        count: cython.Py_ssize_t = len(batch)
        sign: float = goal_sign(goal)
        spent = as_costs(costs, count)
        if isinstance(before, Solutions) or isinstance(after, Solutions):
            parents, children = (
                as_solutions(before, "before", count),
                as_solutions(after, "after", count),
            )
            if max(parents.objectives.shape[1], children.objectives.shape[1]) > 1:
                rewards = advance(children, parents) if count else np.empty(0)
                self.update_many(batch, rewards, spent, fitness=ranking(children, rewards))
                return
            before, after, sign = in_order(parents), in_order(children), 1.0
        olds, news = as_batch(before, "before", count), as_batch(after, "after", count)
        room: Column = Column(count * cython.sizeof(Outcome) // cython.sizeof(cython.double) + 1)
        outcomes = cython.cast(cython.pointer[Outcome], room.data)
        for item in range(count):
            read(outcomes + item, olds[item], news[item], sign)
            if outcomes[item].levels != outcomes[0].levels:
                raise ValueError(
                    f"before holds {olds[0]!r} and {olds[item]!r}: give tuples of one length"
                )
        with self._guard:
            ids = self._ids_of(batch)
            new = count > 0 and self._follow(outcomes, count, max(ids))
            for item in range(count):
                self._settle_outcome(ids[item], outcomes + item, spent[item], new, False)
            if max(ids, default=-1) >= 0:
                self._kernel.conclude()
        for item in range(count if new and self._watcher is not None else 0):
            better = news[item] if outcomes[item].gain > 0.0 else olds[item]
            self._watcher.reported(better, spent[item], "min" if sign > 0.0 else "max")
        self._check_goal(goal)

    @cython.cfunc
    def _report_one(
        self, id: cython.longlong, outcome: cython.pointer[Outcome], cost: float
    ) -> cython.bint:
        new = self._follow(outcome, 1, id)
        self._settle_outcome(id, outcome, cost, new, True)
        return new

    @cython.cfunc
    def _follow(
        self, outcomes: cython.pointer[Outcome], count: cython.Py_ssize_t, newest: cython.longlong
    ) -> cython.bint:
        """Show the course a step, unless a related selector just has. Says whether it was new."""
        course: Course = self.course
        self._kernel.check_idle()
        levels: cython.int = outcomes[0].levels
        if levels != course.levels and min(levels, course.levels) > 1.0:
            raise ValueError(
                f"these are tuples of {levels}, and earlier ones of {course.levels:.0f}: "
                "give tuples of one length, or call reset() before a new kind of search"
            )
        if newest < self._kernel.ledger.restarted:  # Expired, or from the search before a reset.
            return False
        new: cython.bint = self.step == course.step or not course.is_repeat(outcomes, count)
        if new:
            course.advance(outcomes, count)
        self.step = course.step
        self._charge(course.step)
        return new

    @cython.cfunc
    def _charge(self, before: float) -> cython.void:
        """Charge accepted losses to their makers, in order, up to the step `before`."""
        course: Course = self.course
        self.acceptances = max(self.acceptances, course.acceptances - SLOTS)
        for _ in range(SLOTS):
            entry = course.accepted.data + 3 * (
                cython.cast(cython.size_t, self.acceptances) % SLOTS
            )
            if not (self.acceptances < course.acceptances and entry[1] < before):
                break
            maker = self.makers.data + 2 * (cython.cast(cython.size_t, entry[0]) % SLOTS)
            if maker[0] == entry[1] and 0.0 <= maker[1] < self.balances.length // 4:
                self.balances.data[4 * cython.cast(cython.size_t, maker[1]) + 1] += entry[2]
            self.acceptances += 1.0

    @cython.cfunc
    def _settle_outcome(
        self,
        id: cython.longlong,
        outcome: cython.pointer[Outcome],
        cost: float,
        new: cython.bint,
        alone: cython.bint,
    ) -> cython.void:
        index = self._kernel.operator_of(id)
        reward: float = 0.0
        if index >= 0 and outcome.gain and id >= self._kernel.ledger.restarted:
            if 4 * index >= self.balances.length:
                self.balances = holding(np.append(self.balances.values, np.zeros(8 * index + 4)))
            maker = self.makers.data + 2 * slot_of(outcome.after_key)
            maker[0], maker[1] = self.step, index
            if outcome.gain > 0.0:
                reward = self._reward(self.balances.data + 4 * index, outcome, new)
        fitness: float = 0.0
        for level in range(outcome.levels):  # One number in the order of the tuples, or nearly.
            fitness = 1e9 * fitness + outcome.after[level]
        gain: float = max(outcome.gain, 0.0) if outcome.gain < INFINITY else 1.0
        fitness = fitness if fitness == fitness else INFINITY
        self._settle(id, Answer(reward, cost, fitness, gain, self.course.spread()), alone)

    @cython.cfunc
    def _reward(
        self, balance: cython.p_double, outcome: cython.pointer[Outcome], new: cython.bint
    ) -> float:
        """For a gain. It also brings `balance`, its operator's row of `balances`, up to date."""
        size: float = max(self.course.size_of(outcome, 1.0), 1e-200)
        if balance[3]:
            error: float = min((log(size) - balance[2] / balance[3]) ** 2, 25.0)
            self.variance = max(KEEP * self.variance + (1.0 - KEEP) * error, 1e-9)
        power: float = min(max(WIDEST / sqrt(self.variance + 1e-9), LEAST_POWER), 1.0)
        reward: float = self.course.reward(outcome, balance[1] / (balance[0] + size), power, new)
        balance[0] = KEEP * (balance[0] + size)
        balance[1] = KEEP * balance[1] if balance[1] > 1e-12 * balance[0] else 0.0
        balance[2] = KEEP * (balance[2] + log(size))
        balance[3] = KEEP * (balance[3] + 1.0)
        return reward

    @cython.cfunc
    def _check_goal(self, goal: Any) -> cython.void:
        if not self.course.warned and self.course.looks_reversed():
            self.course.warned = 1.0
            warnings.warn(
                f"the goal is {goal!r}, but this search keeps the children that are worse by it "
                f"and drops the better ones: pass goal={'max' if goal == 'min' else 'min'!r}, "
                "or check the order of before and after",
                RuntimeWarning,
                stacklevel=1,
            )

    def _join(self, parent: ReportingSelector) -> None:
        """Share the course of `parent`."""
        self.course, self.spawned = parent.course, True

    def _forget_reports(self) -> None:
        """A spawned selector forgets its own operators' part, and leaves the course to its root."""
        if not self.spawned:
            self.course._clear()
        self._restore_reports(None)
        self.step, self.acceptances = self.course.step, self.course.acceptances

    def _restore_reports(self, saved: Any) -> None:
        """Go on from a `_reports`, or from none. A course that was joined already stays."""
        self.balances = holding([0.0] * 4 if saved is None else saved["balances"])
        makers = np.zeros(2 * SLOTS) if saved is None else np.reshape(saved["makers"], 2 * SLOTS)
        self.makers = holding(makers)
        self.step, self.acceptances, self.variance = (0, 0, 0) if saved is None else saved["own"]
        if not self.course:
            self.course = Course()
            self.course._allocate(1)
            if saved is not None:
                self.course._restore(saved["course"])

    def _reports(self) -> dict[str, Any] | None:
        """What `report` has learned, as plain data."""
        if not self.course.step:
            return None
        return {
            "course": self.course.snapshot(),
            "balances": self.balances.values.tolist(),
            "makers": self.makers.values.tolist(),
            "own": [self.step, self.acceptances, self.variance],
        }


@cython.cfunc
def holding(values: Any) -> Column:
    """A column of these floats, which come in fours."""
    rows = np.array(values, dtype=float).reshape(-1, 4)
    column: Column = Column(rows.size)
    column.values[:] = rows.ravel()
    return column


def as_solutions(given: Any, name: str, count: int) -> Solutions:
    if not isinstance(given, Solutions):
        raise TypeError(f"{name} must be Solutions, as the other of before and after is")
    if len(given) != count:
        raise ValueError(f"{name} has {len(given)} solutions: give {count}, one for each choice")
    return given


def in_order(solutions: Solutions) -> list[tuple[float, float]]:
    """Solutions with one objective are compared by their violation first."""
    return list(
        zip(solutions.violations.tolist(), solutions.objectives[:, 0].tolist(), strict=True)
    )
