# cython: nonecheck=True, infer_types=True
"""`report` and `report_many`: the part of `Selector` that turns outcomes into rewards."""

from __future__ import annotations

import warnings
from collections.abc import Iterable, Mapping
from typing import Any, SupportsFloat, SupportsIndex, TypeAlias

import cython
import numpy as np
from cython.cimports.libc.math import INFINITY, NAN, isfinite
from cython.cimports.opselect.core.arguments import as_amount, as_answer
from cython.cimports.opselect.core.state import Answer, plain_answer
from cython.cimports.opselect.core.table import Column
from cython.cimports.opselect.rewards.credit import Credit
from cython.cimports.opselect.rewards.outcome import UNKNOWN, Outcome, as_verdict, read
from cython.cimports.opselect.rewards.profile import Profile, digest_of

from opselect.core.arguments import as_batch, as_costs
from opselect.core.choice import Choice
from opselect.core.context import Context
from opselect.core.selector_base import LENT, SelectorBase
from opselect.rewards.population import Solutions, advance, in_order, ranking
from opselect.rewards.single import goal_sign

Objective: TypeAlias = SupportsFloat | tuple[SupportsFloat, ...]
Verdict: TypeAlias = bool | np.bool_


class ReportingSelector(SelectorBase):
    """The profile is shared with spawned selectors. What each operator did in it is kept here.

    Attributes:
        sign: That of its own goal: 1 to minimise, -1 to maximise, or 0 if it was given none.
        step: The latest step that was reported here.
        open_index: The operator of that step if its verdict is yet to be inferred, or else -1.
        open_gain: That step's gain.
    """

    profile: Profile
    credit: Credit
    spawned: cython.bint
    sign: float
    step: float
    open_index: cython.Py_ssize_t
    open_gain: float

    @property
    def goal(self) -> str | None:
        """The goal that it was given: "min", "max" or None."""
        return name_of(self.sign) if self.sign else None

    def report(
        self,
        choice: Choice | SupportsIndex,
        before: Objective,
        after: Objective,
        cost: SupportsFloat = 1.0,
        *,
        accepted: Verdict | None = None,
        goal: str | None = None,
    ) -> None:
        """Answer a choice with the objectives before and after it, whether or not it is accepted.

        The selector derives the reward. To give one of your own, call `update` instead.

        Args:
            choice: A `Choice`, a copy of one, or its id.
            before: The objective of the parent; of the better one, if there are two. It is a
                number, or a tuple that is compared in order, such as (hard, soft).
            after: The objective of the child. Any infinity is infeasible, and NaN a failure.
            cost: What the step used of whatever the budget is counted in.
            accepted: Whether the search goes on from the child. With it, only the difference of the
                objectives matters. Without it, the next `before` must be this parent or child.
            goal: "min" or "max", for a selector that was given none. The default is "min".

        Raises:
            UnknownChoice: The choice was answered already, or is another selector's.
            TypeError: An objective is not a number. As after any error, the choice stays pending.
        """
        outcome, sign = cython.declare(Outcome), self._sign_of(goal)
        read(cython.address(outcome), before, after, sign, accepted)
        spent: float = as_amount(cost, "cost")
        new: cython.int = 0
        if self._guard.depth or self._kernel.state.interpreted or type(choice) is not Choice:
            with self._guard:
                id = self._id_of(choice)
                self._check_profile(outcome.levels)
                new = self._report_one(id, cython.address(outcome), spent)
        else:
            id = self._id_of(choice)
            self._check_profile(outcome.levels)
            new = self._report_one(id, cython.address(outcome), spent)
        if new and self._watcher is not None:
            self._watcher.reported(after if outcome.gain > 0.0 else before, spent, name_of(sign))
        self._advise(sign)

    def report_many(
        self,
        choices: Iterable[Choice | SupportsIndex],
        before: Iterable[Objective] | Solutions,
        after: Iterable[Objective] | Solutions,
        costs: Iterable[SupportsFloat] | None = None,
        *,
        accepted: Iterable[Verdict] | None = None,
        goal: str | None = None,
    ) -> None:
        """As `report`, for one generation. If any part of it is invalid, none of it is taken.

        `before` and `after` have an objective for each choice, and `accepted` says whether each
        child survives. With constraints or several objectives, both are `Solutions`, which have
        their own goal. For rewards of your own, call `update_many` instead.
        """
        batch = as_batch(choices, "choices", None)
        count: cython.Py_ssize_t = len(batch)
        sign = meant = self._sign_of(goal)
        spent = as_costs(costs, count)
        verdicts = [None] * count if accepted is None else as_batch(accepted, "accepted", count)
        if isinstance(before, Solutions) or isinstance(after, Solutions):
            parents = as_solutions(before, "before", count, goal or self.goal)
            children = as_solutions(after, "after", count, goal or self.goal)
            if max(parents.objectives.shape[1], children.objectives.shape[1]) > 1:
                self._report_fronts(batch, parents, children, spent, verdicts)
                return
            before, after, sign = in_order(parents), in_order(children), 1.0
            meant = -1.0 if children.maximised else 1.0
        olds, news = as_batch(before, "before", count), as_batch(after, "after", count)
        room: Column = Column(count * cython.sizeof(Outcome) // cython.sizeof(cython.double) + 1)
        outcomes = cython.cast(cython.pointer[Outcome], room.data)
        levels: cython.int = 1
        for item in range(count):
            read(outcomes + item, olds[item], news[item], sign, verdicts[item])
            levels = max(levels, outcomes[item].levels)
        for item in range(count):
            if not widen(outcomes + item, levels):
                raise ValueError(f"before holds {olds[item]!r}: give tuples of one length")
        with self._guard:
            ids = self._ids_of(batch)
            self._check_profile(levels)
            newest: cython.longlong = max(ids, default=-1)
            new: cython.bint = newest >= self._kernel.ledger.restarted
            new = new and self._follow(outcomes, count)
            for item in range(count):
                self._settle_outcome(ids[item], outcomes + item, spent[item], False)
            if newest >= 0:
                self._kernel.conclude()
        for item in range(count if new and self._watcher is not None else 0):
            better = news[item] if outcomes[item].gain > 0.0 else olds[item]
            if meant != sign:  # The watcher hears the user's own objective, under their own goal.
                better = (0.0 - better[0], -better[1])
            self._watcher.reported(better, spent[item], name_of(meant))
        self._advise(meant)

    def observe(
        self,
        name: str | SupportsIndex,
        reward: SupportsFloat | None = None,
        cost: SupportsFloat = 1.0,
        *,
        before: Objective | None = None,
        after: Objective | None = None,
        accepted: Verdict | None = None,
        goal: str | None = None,
        fitness: SupportsFloat | None = None,
        params: Mapping[str, Any] | None = None,
        context: Context | None = None,
    ) -> None:
        """Learn from an outcome that was not chosen here, such as one from a log or a pilot run.

        Give what you would in a run: a `reward` and any `fitness`, as to `update`; or `before`,
        `after` and any `accepted` and `goal`, as to `report`. `params` has the values that a
        `tunable` operator was given, as far as they are known. `context` is as for `select`.
        """
        outcome, sign = cython.declare(Outcome), self._sign_of(goal)
        reported = any([each is not None for each in (before, after, accepted, goal)])  # noqa: C419
        if reported == (reward is not None or fitness is not None):
            raise TypeError(
                "observe takes either a reward, like update, or before= and after=, like report"
            )
        if reported:
            read(cython.address(outcome), before, after, sign, accepted)
            answer = answer_of(cython.address(outcome), as_amount(cost, "cost"))
        else:
            answer = as_answer(reward, cost, fitness, self._kernel.state.needs_fitness)
        with self._guard:
            if reported:
                self._check_profile(outcome.levels)
            index, positions, codes = self._read_observed(name, params, context)
            if reported:
                self._follow(cython.address(outcome), 1)
                self._pay(index, cython.address(outcome), cython.address(answer))
            self._observe(index, cython.address(answer), positions, codes)
        if reported:
            self._advise(sign)

    def _report_fronts(
        self, batch: Any, parents: Any, children: Any, costs: Any, verdicts: Any
    ) -> cython.void:
        """With several objectives there is no better parent, so a child earns its `advance`."""
        rewards = advance(children, parents) if batch else np.empty(0)
        fitness, known = ranking(children, rewards), [as_verdict(each) for each in verdicts]
        with self._guard:
            ids = self._ids_of(batch)
            for item in range(len(ids)):
                answer = plain_answer(rewards[item], costs[item], fitness[item])
                index = self._kernel.operator_of(ids[item])
                self._settle(ids[item], cython.address(answer), False)
                if index >= 0 and known[item] != UNKNOWN:
                    self._kernel.judge(index, known[item] == 1, NAN)
            if max(ids, default=-1) >= 0:
                self._kernel.conclude()

    def _goal_of(self, goal: str | None) -> str:
        """The one that holds for a call."""
        return name_of(self._sign_of(goal))

    def _sign_of(self, goal: Any) -> float:
        """That of a call's goal."""
        if goal is None:
            return self.sign or 1.0
        sign: float = 1.0 if goal == "min" else goal_sign(goal)
        if sign == -self.sign:
            raise ValueError(
                f"goal is {goal!r}, but the selector was made with goal={self.goal!r}: "
                "give the goal in one place"
            )
        return sign

    def _report_one(self, id: cython.longlong, outcome: Any, cost: float) -> cython.int:
        """Returns whether the step was new."""
        # A choice that has expired, or is from the search before a reset, teaches nothing.
        new: cython.bint = id >= self._kernel.ledger.restarted and self._follow(outcome, 1)
        self._settle_outcome(id, outcome, cost, True)
        return new

    def _fits(self, levels: cython.int) -> cython.bint:
        """Whether objectives with so many levels can go with the earlier ones."""
        return levels == self.profile.levels or min(levels, self.profile.levels) <= 1.0

    def _check_profile(self, levels: cython.int) -> cython.void:
        self._kernel.check_idle()
        if self.profile.loans:
            self._check_not_lent()
        if not self._fits(levels):
            raise ValueError(
                f"these are tuples of {levels}, and earlier ones of {self.profile.levels:.0f}: "
                "give tuples of one length, or call reset() before a new kind of search"
            )

    def _follow(self, outcomes: Any, count: cython.Py_ssize_t) -> cython.bint:
        """Show the profile a step, unless a related selector just has. Says whether it was new."""
        digest: float = digest_of(outcomes, count)
        new: cython.bint = self.step == self.profile.step or digest != self.profile.digest
        if new:
            self.profile.advance(outcomes, count)
            self.profile.digest = digest
        if self.open_index >= 0:
            verdict = self.profile.verdict_on(self.step)
            if verdict != UNKNOWN:
                self._kernel.judge(self.open_index, verdict == 1, self.open_gain)
        self.step, self.open_index = self.profile.step, -1
        return new

    def _settle_outcome(
        self, id: cython.longlong, outcome: Any, cost: float, alone: cython.bint
    ) -> cython.int:
        index, answer = self._kernel.operator_of(id), answer_of(outcome, cost)
        if index >= 0 and id >= self._kernel.ledger.restarted:
            self._pay(index, outcome, cython.address(answer))
        return self._settle(id, cython.address(answer), alone)

    def _pay(self, index: cython.Py_ssize_t, outcome: Any, answer: Any) -> cython.int:
        """Give an operator its credit. Its verdict is counted now, or once it can be inferred."""
        self.credit.pay(index, outcome, self.profile, answer)
        answer.outcome, answer.profile = outcome, cython.cast(cython.p_void, self.profile)
        if outcome.accepted != UNKNOWN:
            self._kernel.judge(index, outcome.accepted, counted_gain(outcome))
        elif (
            self.profile.is_open and self.open_index < 0 and outcome.gain == self.profile.open_gain
        ):
            self.open_index, self.open_gain = index, counted_gain(outcome)
        elif self.profile.is_open and self.profile.unclear < 0.5:  # A sibling was at least as good.
            self._kernel.judge(index, False, 0.0)
        return 0

    def _advise(self, sign: float) -> cython.void:
        """Say once if the reports look wrong."""
        if self.profile.warned:
            return
        if self.profile.looks_reversed():
            message = (
                f"the goal is {name_of(sign)!r}, but this search keeps the children that are worse "
                f"by it and drops the better ones: pass goal={name_of(-sign)!r}, "
                "or check the order of before and after, and the goal of any Acceptance"
            )
        elif self.profile.is_in_the_dark() and self._kernel.policy.adapts:
            message = (
                "the selector cannot tell which children this search keeps, and so learns little: "
                "pass accepted=, which says whether the search goes on from each child"
            )
        else:
            return
        self.profile.warned = 1.0
        warnings.warn(message, RuntimeWarning, stacklevel=1)

    def _check_not_lent(self) -> None:
        """Raise if compiled code has this selector, or one that shares its profile."""
        if self.profile.loans:
            raise RuntimeError(LENT)

    def _join(self, parent: ReportingSelector) -> None:
        """Share the profile of `parent`."""
        self.profile, self.spawned = parent.profile, True

    def _forget_reports(self) -> None:
        """A spawned selector forgets its operators' part, and leaves the profile to its root."""
        if not self.spawned:
            self.profile._clear()
        self._restore_reports(None, self.goal)

    def _restore_reports(self, saved: Any, goal: str | None) -> None:
        """Go on from a `_reports`, or from none. A profile that was joined already stays."""
        self.sign = 0.0 if goal is None else goal_sign(goal)
        if not self.profile:
            self.profile = Profile(vars(self._kernel.policy._constants))
            self.profile._allocate(1)
            if saved is not None:
                self.profile._restore(saved["course"])
        self.credit = Credit(saved["credit"] if saved else None)
        self.step = saved["step"] if saved else self.profile.step
        index, self.open_gain = saved["open"] if saved else (-1, 0.0)
        if not -1 <= index < len(self._kernel.names):
            raise ValueError(f"there is no operator {index}")
        self.open_index = index

    def _reports(self) -> dict[str, Any] | None:
        """What `report` has learned, as plain data."""
        if not self.profile.step:
            return None
        return {
            "course": self.profile.snapshot(),  # Its name in the released formats.
            "credit": self.credit.snapshot(),
            "step": self.step,
            "open": [self.open_index, self.open_gain],
        }


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def answer_of(outcome: cython.pointer[Outcome], cost: float) -> Answer:
    """All but its reward and its advice."""
    fitness: float = 0.0
    for level in range(outcome.levels):  # One number in the order of the tuples, or nearly.
        fitness = 1e9 * fitness + outcome.after[level]
    answer = plain_answer(0.0, cost, fitness if fitness == fitness else INFINITY)
    answer.gain = max(counted_gain(outcome), 0.0)
    return answer


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def counted_gain(outcome: cython.pointer[Outcome]) -> float:
    """As the totals count it: a change from or to an infeasible solution is 1 or -1."""
    return outcome.gain if isfinite(outcome.gain) else 1.0 if outcome.gain > 0.0 else -1.0


@cython.cfunc
def widen(outcome: cython.pointer[Outcome], levels: cython.int) -> cython.bint:
    """Whether it has so many levels, or can be given them since both its objectives failed."""
    if outcome.levels == 1 and outcome.before[0] == outcome.after[0] == INFINITY:
        for level in range(levels):
            outcome.before[level] = outcome.after[level] = INFINITY
        outcome.levels = levels
    fits: cython.bint = outcome.levels == levels
    return fits


def name_of(sign: float) -> str:
    return "min" if sign > 0.0 else "max"


def as_solutions(given: Any, name: str, count: int, goal: str | None) -> Solutions:
    if not isinstance(given, Solutions):
        raise TypeError(f"{name} must be Solutions, as the other of before and after is")
    if len(given) != count:
        raise ValueError(f"{name} has {len(given)} solutions: give {count}, one for each choice")
    if goal is not None and given.maximised != (goal == "max"):
        raise ValueError(
            f"the goal is {goal!r}, but {name} has another: give Solutions(..., goal={goal!r})"
        )
    return given
