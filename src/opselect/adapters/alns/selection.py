"""The operator selection scheme."""

import warnings
from collections.abc import Callable, Mapping
from contextlib import suppress
from itertools import compress
from typing import Any, NamedTuple

import numpy as np
from alns import ALNS
from alns.Outcome import Outcome
from alns.select import OperatorSelectionScheme
from numpy.random import Generator
from numpy.typing import ArrayLike

from opselect import Choice, Policy, Selector
from opselect.adapters.adapter import Adapter, ContextOf
from opselect.core.context import MAX_FEATURES
from opselect.core.naming import Operators, name_as_before, name_operators, replace_operators
from opselect.parameters.tunable import drawn_for_calls, ranges_of, tunable
from opselect.selector import Prior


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
    """3 for a new best, 1 for beating the current solution, else 0, before any callback ran."""
    return {Outcome.BEST: 3.0, Outcome.BETTER: 1.0}.get(step.outcome, 0.0)


class AdaptiveSelection(Adapter, OperatorSelectionScheme):  # type: ignore[misc]
    """Chooses a destroy operator, then a repair operator that is coupled to it.

    Args:
        num_destroy: The `ALNS`, whose operators are then followed by name. Or else its
            `destroy_operators`, their number, or a `Selector` of them.
        num_repair: The `ALNS`, its `repair_operators`, or their number. Not needed after an `ALNS`.
        policy: How to choose. The default is `Auto()`.
        op_coupling: Entry (i, j) tells whether repair operator j may follow destroy operator i.
        seed: By default it is drawn from the generator that `ALNS` was given.
        prior: What to start from, as for `Selector`: such as the `selector` of an earlier run.
        context: A function of the current state that returns the features of an iteration. By
            default they are what the state's `get_context()` returns, if it has that method.

    Attributes:
        alns: The `ALNS` that is followed, or None. A copy or a pickle has None: assign it again.
        reward: None, so that each iteration's objectives go to `Selector.report`. Assign a
            function of a `Step`, such as `outcome_score`, to pay that instead.
        clock: If the budget is time, assign `time.perf_counter`: an iteration then costs what it
            took, not 1, and a seed no longer fixes the run.
    """

    def __init__(
        self,
        num_destroy: ALNS | Operators | Selector,
        num_repair: ALNS | Operators | None = None,
        policy: Policy | None = None,
        *,
        op_coupling: ArrayLike | None = None,
        seed: int | None = None,
        prior: "Prior | None" = None,
        context: ContextOf | None = None,
    ) -> None:
        self.alns = next((x for x in (num_destroy, num_repair) if isinstance(x, ALNS)), None)
        if (repairs := self.alns if num_repair is None else num_repair) is None:
            raise TypeError("the repair operators are missing: give the ALNS, or num_repair")
        kinds = {"destroy": _names("destroy", num_destroy), "repair": _names("repair", repairs)}
        Adapter.__init__(self, kinds, policy, seed, prior, context)
        self._aim(-1.0)
        # alns calls an operator by its place in this order, which a selector's need not be.
        self._order: dict[str, list[str]] = {"destroy": [], "repair": []}
        if isinstance(num_destroy, Selector):
            repair_names = self._selector_of("repair").names
            self._order["repair"] += name_as_before(kinds["repair"], repair_names, "odds")
        OperatorSelectionScheme.__init__(self, *self._follow(adding=False), op_coupling)
        self.reward: Callable[[Step], float] | None = None
        self.clock: Callable[[], float] | None = None
        self._open: dict[str, Choice] = {}
        self._best = self._current = self._began = 0.0
        self._source: Any = None
        self._outer: list[dict[str, Any]] = []  # the drawn values of a search that runs this one

    def __call__(self, rng: Generator, best: Any, curr: Any) -> tuple[int, int]:
        """The indices of the next destroy and repair operators."""
        self._seed_from(lambda: int(rng.integers(2**63)))
        # Any that are still open are from an iteration that an exception cut short.
        for kind, choice in self._open.items():
            self._selector_of(kind).discard(choice)
        self._outer, self._open = [] if self._open else drawn_for_calls.get([]), {}
        # Numbers, not states: operators and callbacks may change a state in place.
        self._current, self._source = curr.objective(), curr
        self._best = self._current if best is curr else best.objective()
        context = (self.context or _own_context)(curr) if self._root.uses_context else None
        allowed = self._repairable(self._follow(adding=True))
        destroy = self._open["destroy"] = self._root.select(allowed, context=context)
        row = self._order["destroy"].index(destroy.name)
        if allowed is not None:
            allowed = list(compress(self._order["repair"], self.op_coupling[row]))
        repair = self._open["repair"] = self._selector_of("repair").select(allowed, context=context)
        drawn_for_calls.set([choice.params for choice in (destroy, repair) if choice.params])
        self._began = self.clock() if self.clock else 0.0
        return row, self._order["repair"].index(repair.name)

    def update(self, candidate: Any, d_idx: int, r_idx: int, outcome: Outcome) -> None:
        """Credit both operators with what the iteration did."""
        pair = [self._order[kind].index(choice.name) for kind, choice in self._open.items()]
        if pair != [d_idx, r_idx]:
            raise ValueError(
                f"operators ({d_idx}, {r_idx}) are not the pair that awaits an outcome: "
                "call the scheme for a pair, then update it once with that pair"
            )
        if unused := drawn_for_calls.get([]):
            raise ValueError(
                f"no operator took the values {unused[0]} that were drawn for it: "
                "add the tunable operator itself to ALNS"
            )
        drawn_for_calls.set(self._outer)
        cost = self.clock() - self._began if self.clock else 1.0
        objective = candidate.objective()
        verdict = self._verdict(outcome, objective)
        if self.reward is None:
            # If alns found the candidate no better, any gain is the work of a callback.
            after = objective if verdict <= Outcome.BETTER else max(objective, self._current)
            kept = outcome != Outcome.REJECT or candidate is self._source
            for kind, choice in self._open.items():
                self._selector_of(kind).report(choice, self._current, after, cost, accepted=kept)
        else:
            reward = self.reward(Step(verdict, self._best, self._current, objective))
            for kind, choice in self._open.items():
                self._selector_of(kind).update(choice, reward, cost, fitness=objective)
        self._open, self._source = {}, None

    def _follow(self, adding: bool) -> tuple[int, ...]:
        """Take in the operators that were added to a selector or to the `ALNS`, and count all."""
        for kind, order in self._order.items():
            selector = self._selector_of(kind)
            order += selector.names[len(order) :]
            listed = None if self.alns is None else dict(getattr(self.alns, f"{kind}_operators"))
            if listed is None or list(listed) == order:
                continue
            # A selector with fewer operators may be meant to be so: only later ones are added.
            if set(order) - set(listed) or (len(order) < len(listed) and not adding):
                raise ValueError(
                    f"the selector has the {kind} operators {order}, and the ALNS has "
                    f"{list(listed)}: give both the same names, and remove() any to leave it out"
                )
            for name in (name for name in listed if name not in order):
                selector.add(tunable(name, **ranges_of(listed[name])), name)
            order[:] = listed
        return tuple(map(len, self._order.values()))

    def _repairable(self, counts: tuple[int, ...]) -> list[str] | None:
        """The destroy operators that a repair operator can follow, or None if any pair will do."""
        if self.op_coupling.all():
            if self.op_coupling.shape != counts:
                OperatorSelectionScheme.__init__(self, *counts)
            return None
        if self.op_coupling.shape != counts:
            raise ValueError(
                "op_coupling has no entries for the operator that was added: go on with "
                "AdaptiveSelection(select.selector, alns, op_coupling=larger)"
            )
        present = self._selector_of("repair").operators
        coupled = self.op_coupling[:, [name in present for name in self._order["repair"]]]
        return list(compress(self._order["destroy"], coupled.any(axis=1)))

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

    def __getstate__(self) -> dict[str, Any]:
        return super().__getstate__() | {"alns": None}  # Its operators need not pickle.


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
            stacklevel=4,  # the line that called `iterate`
        )
    first = enumerate(values[:MAX_FEATURES])
    return {f"context[{place}]": x for place, x in first if x is not None and x == x}


def _names(kind: str, operators: Any) -> Any:
    """The names and ranges alone: alns calls the operators, and they need not pickle."""
    if isinstance(operators, Selector):
        return operators
    if isinstance(operators, ALNS):
        operators = getattr(operators, f"{kind}_operators")
    if isinstance(operators, list) and all(isinstance(pair, tuple) for pair in operators):
        operators = dict(operators)
    named = name_operators(operators)
    return replace_operators(named, (tunable(name, **ranges_of(op)) for name, op in named.items()))
