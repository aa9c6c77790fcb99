# cython: nonecheck=True, infer_types=True
"""`report` and `report_many`: the part of `Selector` that turns outcomes into rewards."""

from __future__ import annotations

import warnings
from collections.abc import Iterable
from typing import Any, SupportsFloat, SupportsIndex, TypeAlias

import cython
import numpy as np
from cython.cimports.libc.math import INFINITY
from cython.cimports.opselect.core.arguments import as_amount
from cython.cimports.opselect.core.state import plain_answer
from cython.cimports.opselect.core.table import Column
from cython.cimports.opselect.rewards.accounts import Accounts
from cython.cimports.opselect.rewards.course import Course
from cython.cimports.opselect.rewards.outcome import Outcome, read

from opselect.core.arguments import as_batch, as_costs
from opselect.core.choice import Choice
from opselect.core.selector_base import LENT, SelectorBase
from opselect.rewards.population import Solutions, advance, in_order, ranking
from opselect.rewards.single import goal_sign

Objective: TypeAlias = SupportsFloat | tuple[SupportsFloat, ...]


class ReportingSelector(SelectorBase):
    """The course is shared with spawned selectors. What each operator did in it is kept here.

    Attributes:
        step: The latest step that was reported here.
    """

    course: Course
    accounts: Accounts
    spawned: cython.bint
    step: float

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
                id = self._id_of(choice)
                self._check_course(outcome.levels)
                new = self._report_one(id, cython.address(outcome), spent)
        else:
            id = self._id_of(choice)
            self._check_course(outcome.levels)
            new = self._report_one(id, cython.address(outcome), spent)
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
        spent, negated = as_costs(costs, count), False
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
            negated = children.maximised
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
            self._check_course(outcomes[0].levels if count else 1)
            new = count > 0 and self._follow(outcomes, count, max(ids))
            for item in range(count):
                self._settle_outcome(ids[item], outcomes + item, spent[item], False)
            if max(ids, default=-1) >= 0:
                self._kernel.conclude()
        for item in range(count if new and self._watcher is not None else 0):
            better = news[item] if outcomes[item].gain > 0.0 else olds[item]
            if negated:  # The watcher hears the user's own objective, under their own goal.
                better = (0.0 - better[0], -better[1])
            self._watcher.reported(better, spent[item], "max" if negated or sign < 0.0 else "min")
        self._check_goal(goal)

    def _report_one(self, id: cython.longlong, outcome: Any, cost: float) -> cython.int:
        """Returns whether the step was new."""
        new = self._follow(outcome, 1, id)
        self._settle_outcome(id, outcome, cost, True)
        return new

    def _fits(self, levels: cython.int) -> cython.bint:
        """Whether objectives with so many levels can go with the earlier ones."""
        return levels == self.course.levels or min(levels, self.course.levels) <= 1.0

    def _check_course(self, levels: cython.int) -> cython.void:
        self._kernel.check_idle()
        if self.course.loans:
            self._check_not_lent()
        if not self._fits(levels):
            raise ValueError(
                f"these are tuples of {levels}, and earlier ones of {self.course.levels:.0f}: "
                "give tuples of one length, or call reset() before a new kind of search"
            )

    def _follow(
        self, outcomes: Any, count: cython.Py_ssize_t, newest: cython.longlong
    ) -> cython.bint:
        """Show the course a step, unless a related selector just has. Says whether it was new."""
        if newest < self._kernel.ledger.restarted:  # Expired, or from the search before a reset.
            return False
        new: cython.bint = self.step == self.course.step or not self.course.is_repeat(
            outcomes, count
        )
        if new:
            self.course.advance(outcomes, count)
        self.step = self.course.step
        self.accounts.charge(self.course)
        return new

    def _settle_outcome(
        self, id: cython.longlong, outcome: Any, cost: float, alone: cython.bint
    ) -> cython.int:
        index = self._kernel.operator_of(id)
        fitness: float = 0.0
        for level in range(outcome.levels):  # One number in the order of the tuples, or nearly.
            fitness = 1e9 * fitness + outcome.after[level]
        answer = plain_answer(0.0, cost, fitness if fitness == fitness else INFINITY)
        answer.gain = max(outcome.gain, 0.0) if outcome.gain < INFINITY else 1.0
        answer.advice.spread, answer.advice.stall = self.course.spread(), self.course.stall()
        if index >= 0 and id >= self._kernel.ledger.restarted:
            self.accounts.enter(index, outcome, self.course, cython.address(answer))
        return self._settle(id, cython.address(answer), alone)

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

    def _check_not_lent(self) -> None:
        """Raise if compiled code has this selector, or one that shares its course."""
        if self.course.loans:
            raise RuntimeError(LENT)

    def _join(self, parent: ReportingSelector) -> None:
        """Share the course of `parent`."""
        self.course, self.spawned = parent.course, True

    def _forget_reports(self) -> None:
        """A spawned selector forgets its own operators' part, and leaves the course to its root."""
        if not self.spawned:
            self.course._clear()
        self._restore_reports(None)

    def _restore_reports(self, saved: Any) -> None:
        """Go on from a `_reports`, or from none. A course that was joined already stays."""
        if not self.course:
            self.course = Course()
            self.course._allocate(1)
            if saved is not None:
                self.course._restore(saved["course"])
        self.accounts = Accounts(self.course, saved and saved["accounts"])
        self.step = self.course.step if saved is None else saved["step"]

    def _reports(self) -> dict[str, Any] | None:
        """What `report` has learned, as plain data."""
        if not self.course.step:
            return None
        course, accounts = self.course.snapshot(), self.accounts.snapshot()
        return {"course": course, "accounts": accounts, "step": self.step}


def as_solutions(given: Any, name: str, count: int) -> Solutions:
    if not isinstance(given, Solutions):
        raise TypeError(f"{name} must be Solutions, as the other of before and after is")
    if len(given) != count:
        raise ValueError(f"{name} has {len(given)} solutions: give {count}, one for each choice")
    return given
