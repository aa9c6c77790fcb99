"""An operator selection scheme for the `alns` package."""

# ruff: noqa: E402

import inspect
import warnings
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from opselect import Choice, Policy, Selector
from opselect.adapters.adapter import Adapter, ContextOf
from opselect.core.context import MAX_FEATURES
from opselect.core.naming import Operators, name_operators
from opselect.parameters.tunable import drawn_for_calls, ranges_of, tunable
from opselect.selector import Prior
from opselect.support.extras import require

require("alns", "alns")

from alns import ALNS
from alns.Outcome import Outcome
from alns.select import OperatorSelectionScheme

__all__ = ["AdaptiveSelection", "Step", "outcome_score"]


class Step(NamedTuple):
    """One iteration, as a reward sees it.

    Attributes:
        outcome: The verdict of alns, reached before any callback ran. It is `BEST` or `BETTER`
            only if `candidate < current`. Where operators changed the current solution in place,
            it is the verdict that the numbers give.
        best: The best objective before the iteration.
        current: The objective of the solution that was destroyed.
        candidate: The objective of the repaired solution, after callbacks such as `on_best`.
    """

    outcome: Outcome
    best: float
    current: float
    candidate: float


def outcome_score(step: Step) -> float:
    """3 for a new best, 1 for beating the current solution, else 0.

    The outcome is fixed before callbacks run, so what `on_best` gains is not the operators'.
    """
    return {Outcome.BEST: 3.0, Outcome.BETTER: 1.0}.get(step.outcome, 0.0)


class AdaptiveSelection(Adapter, OperatorSelectionScheme):  # type: ignore[misc]
    """Chooses a destroy operator, then a repair operator that is coupled to it.

    Args:
        num_destroy: How many destroy operators there are; or `alns.destroy_operators`, so that
            the summary shows their names and `tunable` ones get their values; or a `Selector` of
            them, in the same order.
        num_repair: How many repair operators there are, or `alns.repair_operators`.
        policy: How to choose. The default is `Auto()`.
        op_coupling: Entry (i, j) tells whether repair operator j may follow destroy operator i.
        seed: By default it is drawn from the generator that `ALNS` was given.
        prior: What to start from, as for `Selector`: such as the `selector` of an earlier run.
        context: A function of the current state that returns the features of an iteration. By
            default they are what the state's `get_context()` returns, if it has that method.

    Attributes:
        reward: None, so that each iteration's objectives go to `Selector.report`; a search with
            callbacks is paid `outcome_score` instead. Assign a function of a `Step` to pay that.
        clock: If the budget is time, assign `time.perf_counter`: an iteration then costs what it
            took, not 1, and a seed no longer fixes the run.
    """

    def __init__(
        self,
        num_destroy: Operators | Selector,
        num_repair: Operators,
        policy: Policy | None = None,
        *,
        op_coupling: ArrayLike | None = None,
        seed: int | None = None,
        prior: "Prior | None" = None,
        context: ContextOf | None = None,
    ) -> None:
        kinds = {"destroy": _names(num_destroy), "repair": _names(num_repair)}
        Adapter.__init__(self, kinds, policy, seed, prior, context)
        OperatorSelectionScheme.__init__(self, *self._counts(), op_coupling)
        self.reward: Callable[[Step], float] | None = None
        self.clock: Callable[[], float] | None = None
        self._open: dict[str, Choice] = {}
        self._best = self._current = self._began = 0.0
        self._source: Any = None

    def __call__(self, rng: Generator, best: Any, curr: Any) -> tuple[int, int]:
        """The indices of the next destroy and repair operators."""
        self._seed_from(lambda: int(rng.integers(2**63)))
        # Any that are still open are from an iteration that an exception cut short.
        for kind, choice in self._open.items():
            self._selector_of(kind).discard(choice)
        self._open = {}
        # Numbers, not states: operators and callbacks may change a state in place.
        self._current, self._source = curr.objective(), curr
        self._best = self._current if best is curr else best.objective()
        context = (self.context or _own_context)(curr) if self._root.uses_context else None
        destroy = self._open["destroy"] = self._root.select(self._repairable(), context=context)
        coupled = self.op_coupling[destroy.index]
        repair = self._selector_of("repair").select(
            None if coupled.all() else coupled, context=context
        )
        self._open["repair"] = repair
        drawn_for_calls.set([choice.params for choice in (destroy, repair) if choice.params])
        self._began = self.clock() if self.clock else 0.0
        return destroy.index, repair.index

    def update(self, candidate: Any, d_idx: int, r_idx: int, outcome: Outcome) -> None:
        """Credit both operators with what the iteration did."""
        if [choice.index for choice in self._open.values()] != [d_idx, r_idx]:
            raise ValueError(
                f"operators ({d_idx}, {r_idx}) are not the pair that awaits an outcome: "
                "call the scheme for a pair, then update it once with that pair"
            )
        if unused := drawn_for_calls.get([]):
            raise ValueError(
                f"no operator took the values {unused[0]} that were drawn for it: "
                "add the tunable operator itself to ALNS"
            )
        cost = self.clock() - self._began if self.clock else 1.0
        objective = candidate.objective()
        # After a callback, the objective that the operators reached is lost. The outcome is not.
        measure = outcome_score if self.reward is None and _has_callbacks() else self.reward
        if measure is None:
            for kind, choice in self._open.items():
                self._selector_of(kind).report(choice, self._current, objective, cost)
        else:
            verdict = self._verdict(outcome, objective)
            reward = measure(Step(verdict, self._best, self._current, objective))
            for kind, choice in self._open.items():
                self._selector_of(kind).update(choice, reward, cost, fitness=objective)
        self._open, self._source = {}, None

    def _counts(self) -> tuple[int, ...]:
        return tuple(len(self._selector_of(kind).names) for kind in self._kinds)

    def _repairable(self) -> Any:
        """A mask of the destroy operators that a repair operator can follow, or None for all.

        Operators may have been added to the selectors, or removed, since the last iteration.
        """
        if self.op_coupling.all():
            if self.op_coupling.shape != self._counts():
                OperatorSelectionScheme.__init__(self, *self._counts())
            return None
        if self.op_coupling.shape != self._counts():
            raise ValueError(
                "op_coupling has no entries for the operator that was added: go on with "
                "AdaptiveSelection(select.selector, alns.repair_operators, op_coupling=larger)"
            )
        repairs = self._selector_of("repair")
        present = repairs.operators
        return np.any(self.op_coupling[:, [name in present for name in repairs.names]], axis=1)

    def _verdict(self, outcome: Outcome, objective: float) -> Outcome:
        """alns compares with states as they are now: one changed in place never beats itself."""
        if not objective < self._current:
            # Even a new best: it inherits that from what a callback did to the current solution.
            return Outcome.REJECT if outcome == Outcome.REJECT else Outcome.ACCEPT
        measured = Outcome.BEST if objective < self._best else Outcome.BETTER
        # If the source is unchanged, a difference is the work of a callback or of the criterion.
        if measured == outcome or self._source.objective() == self._current:
            return outcome
        return measured


def _own_context(state: Any) -> Any:
    """In alns a context is an array. Its features are named by place, and NaN means missing."""
    given = None
    with suppress(NotImplementedError):
        given = state.get_context() if hasattr(state, "get_context") else None
    if given is None or isinstance(given, Mapping):
        return given
    values = np.ravel(given).tolist()
    if len(values) > MAX_FEATURES:
        warnings.warn(
            f"get_context() gives {len(values)} features, and only the first {MAX_FEATURES} are "
            "used: pass context=, a function of the state that returns the few that may matter",
            RuntimeWarning,
            stacklevel=1,
        )
    return {
        f"context[{place}]": x
        for place, x in enumerate(values[:MAX_FEATURES])
        if x is not None and x == x
    }


def _has_callbacks() -> bool:
    """Whether the `ALNS` that is running has any. It tells a scheme nothing, so we look for it."""
    frame = inspect.currentframe()
    while frame and frame.f_code is not ALNS.iterate.__code__:
        frame = frame.f_back
    return bool(frame and frame.f_locals["self"]._on_outcome)


def _names(operators: Operators | Selector) -> Operators | Selector:
    """The names and ranges alone: alns calls the operators, and they need not pickle."""
    if isinstance(operators, Selector):
        return operators
    if isinstance(operators, list) and all(isinstance(pair, tuple) for pair in operators):
        operators = dict(operators)
    return {
        name: tunable(name, **ranges_of(item)) for name, item in name_operators(operators).items()
    }
