"""The selector: named operators, a policy, and the totals of what each operator did."""

import array
import copyreg
import operator
import secrets
from collections.abc import Callable, Iterable, Mapping
from itertools import count
from typing import Any, Self, SupportsIndex, TypeAlias

import numpy as np
from numpy.typing import NDArray

from opselect import plans
from opselect import prior as priors
from opselect.acceptance.saving import Acceptance
from opselect.compiled.api import ADDRESS
from opselect.compiled.loan import Loan
from opselect.core.choice import AbsentOperator
from opselect.core.context import Context
from opselect.core.kernel import Kernel
from opselect.core.naming import (
    Operators,
    check_count,
    check_name,
    match_operators,
    name_among,
    name_as_before,
    name_operators,
    names_of,
    numbered_stems,
    told_only_by_order,
    unused_name,
)
from opselect.core.policy import Policy
from opselect.core.selector_base import warn_of_unused
from opselect.core.stream import derive_key
from opselect.core.watcher import Watcher
from opselect.parameters import operators as parameters
from opselect.parameters.tunable import refuse_numbered_values
from opselect.policies import Auto
from opselect.rewards.reporting import ReportingSelector
from opselect.storage import json_text, snapshots
from opselect.storage.migrations import formats
from opselect.storage.specs import parse_policy
from opselect.summary import Summary
from opselect.summary.features import feature_rows
from opselect.summary.operators import Rows, operator_rows
from opselect.support.extras import numba_type

Prior: TypeAlias = "Selector | str | bytes | Mapping[str, Any] | priors.Experience"


def read_prior(prior: Prior) -> priors.Experience:
    """All that a new run takes from the argument `prior`. An earlier selector is left as it is."""
    if isinstance(prior, priors.Experience):
        return prior
    if isinstance(prior, Selector):
        return priors.from_run(prior._tree())
    if plan := plans.as_plan(prior):
        return plans.read(plan)
    if isinstance(prior, Mapping):
        return priors.from_odds(prior)
    if not isinstance(prior, str | bytes):
        raise TypeError(
            "prior must be an earlier Selector, the text of its to_json(), a plan, or odds by "
            f"name, not {prior!r}: read a file first, and of an adapter pass its .selector"
        )
    if isinstance(prior, str) and "{" not in prior:
        raise ValueError(f"prior: {prior[:80]!r} is no JSON: read the file, and pass its text")
    try:
        tree = json_text.read_tree(prior)
        with json_text.damage_as_value_error():
            return priors.from_run(tree)
    except ValueError as error:
        raise ValueError(f"prior: {error}") from error


def name_for_prior(operators: Operators, prior: priors.Experience | None) -> dict[str, Any]:
    """Name → operator, by the names that the prior knows them by."""
    named = name_operators(operators)
    if prior is None:
        return named
    known = prior.content["operators"]
    named = name_as_before(
        named, known["names"], "prior" if known.keys() & {"gains", "lean"} else "odds"
    )
    refuse_numbered_values(named, prior.content["parameters"])
    return named


def read_policy(policy: Policy | str | None) -> Policy | None:
    """The policy that an argument is, or is the spec of."""
    if isinstance(policy, str):
        return parse_policy(policy)
    if not (policy is None or isinstance(policy, Policy)):
        raise TypeError(f"policy must be a policy object, such as Uniform(), not {policy!r}")
    return policy


class Selector(ReportingSelector):
    """Chooses among operators, and learns from their outcomes which to choose.

    Args:
        operators: A mapping from names to anything; a sequence, whose names are derived and made
            unique; or a count K, for the names "0" to "K-1".
        policy: How to choose: a policy, or a spec such as "ap:alpha=0.3". The default is `Auto()`.
        goal: "min" or "max", for all that is reported. Left out, each call may give its own, and
            is otherwise minimised.
        seed: Fixes all choices, on one kind of machine. Your own generator can take the same one,
            and will draw other numbers.
        record: Keep every outcome in `history`, at 32 bytes each and 8 for each parameter.
        prior: What to start from: a selector from a similar run, or the text of its `to_json()`;
            a plan from `lab.fit`, or its JSON; or your own odds of the operators, by name. Odds and
            plans do not fade: the choices lean away from them, and come back to them.

    Examples:
        >>> selector = Selector(["swap", "insert"], seed=1)
        >>> length = 1000
        >>> for _ in range(200):
        ...     choice = selector.select()
        ...     child = length - 1 if choice.name == "insert" else length + 5
        ...     selector.report(choice, length, child, accepted=child < length)
        ...     length = min(length, child)
        >>> selector.probabilities()["insert"] > 0.8
        True
    """

    _prior: dict[str, Any] | None

    def __init__(
        self,
        operators: Operators,
        policy: Policy | str | None = None,
        *,
        goal: str | None = None,
        seed: SupportsIndex | None = None,
        record: bool = False,
        prior: "Prior | None" = None,
    ) -> None:
        policy = read_policy(policy)
        experience = None if prior is None else read_prior(prior)
        named = name_for_prior(operators, experience)
        seed = secrets.randbits(64) if seed is None else seed
        policy = Auto() if policy is None else policy
        tuned = [parameters.start(item, policy) for item in named.values()]
        kernel = Kernel(policy, named, seed, parameters=tuned)
        self._set_up(kernel, list(named.values()), operator.index(seed), goal)
        self._token = secrets.randbits(64)
        self._record = array.array("d") if record else None
        if experience is not None:
            self._start_from(experience)
            if not self.uses_context:
                warn_of_unused(policy, "prior", stacklevel=2)

    def _start_from(self, experience: priors.Experience) -> None:
        priors.check_names(experience, self.names)
        members = map(self._kernel.parameters_of, range(len(self.names)))
        plans.check_values(experience, dict(zip(self.names, members, strict=True)))
        self._prior = experience.content
        with json_text.damage_as_value_error():
            self._kernel.reset(self._prior)

    def _set_up(
        self, kernel: Kernel, operators: list[Any], seed: int, goal: Any, reports: Any = None
    ) -> None:
        ReportingSelector.__init__(self, kernel, operators)
        self._restore_reports(reports, goal)
        self._seed = seed
        self._prior = None
        self._children: dict[str, Selector] = {}
        # For each name that `add` found in use, the numbers that it has not yet tried after it.
        self._numbering: dict[str, Iterable[int]] = {}

    def __repr__(self) -> str:
        return f"<Selector of {self._kernel.state.size} operators, {self.policy!r}>"

    @property
    def policy(self) -> Policy:
        """The policy in use."""
        return self._kernel.policy

    @property
    def seed(self) -> int:
        """The one that it was given, or else the one that it drew."""
        return self._seed

    @property
    def operators(self) -> dict[str, Any]:
        """The operators that can be chosen, by name."""
        with self._guard:
            names = self.names
            return {names[index]: self._operators[index] for index in sorted(self._kernel.live())}

    @property
    def children(self) -> dict[str, "Selector"]:
        """The selectors made by `spawn`, by name."""
        return dict(self._children)

    def add(self, operator: Any, name: str | None = None) -> str:
        """Add an operator and return its name. A removed name comes back with its old index."""
        with self._guard:
            wanted = self._name_for(operator) if name is None else check_name(name)
            index = self._positions.get(wanted)
            live = index is not None and self._kernel.is_live(index)
            returning = index is not None and not live and self._operators[index] is operator
            if name is None and index is not None and not returning:
                numbering = self._numbering.setdefault(wanted, count(2))
                wanted, index = unused_name(wanted, self._positions, numbering), None
            elif live:
                raise ValueError(f"name {name!r} is in use: give another, or remove that operator")
            try:
                check_count(len(self._positions) + (index is None))
                if index is not None:
                    parameters.check_same(wanted, operator, self._kernel.parameters_of(index))
                self._add(operator, wanted, parameters.start(operator, self.policy))
            except BaseException:
                self._numbering.clear()  # The number was not used after all.
                raise
            if self._prior and index is None:
                self._kernel.recall(self._positions[wanted], self._prior)
            if self._watcher is not None:
                self._watcher.added(self, wanted)
            return wanted

    def _name_for(self, item: Any) -> str:
        """The name of an operator that is added, before any number."""
        places = {own: self._positions[own] for own in names_of(item) if own in self._positions}
        for own, index in places.items():
            if self._operators[index] is item:
                return own
        others = (self._operators[index] for index in {*self._kernel.live(), *places.values()})
        name = name_among(item, others)
        known = self._prior["operators"] if self._prior else {"names": ()}
        by_order = "gains" in known and name in numbered_stems(known["names"])
        if by_order and not isinstance(item, str):
            raise told_only_by_order(name, known["names"], "prior")
        return name

    def reset(self) -> None:
        """The search restarts: forget what was learned, in spawned selectors too.

        It starts from its prior again, if it has one. The totals stay. Choices that are pending
        can still be answered, but teach nothing.
        """
        with self._guard:
            self._check_not_lent()
            self._kernel.reset(self._prior)
            self._forget_reports()
            for child in self._children.values():
                child.reset()

    def _share_profile(self) -> None:
        for child in self._children.values():
            child._join(self)
            # While a cycle is being unpickled, a child may be empty yet. It then shares later.
            if "_children" in vars(child):
                child._share_profile()

    def reseed(self, seed: SupportsIndex) -> None:
        """Draw from `seed` from now on, in spawned selectors too. What was learned stays.

        A selector that has made no choice yet goes on as if it had been made with that seed.
        """
        with self._guard:
            self._check_not_lent()
            self._seed = operator.index(seed)
            self._kernel.reseed(seed)
            for name, child in self._children.items():
                child.reseed(derive_key(seed, f"spawn/{name}"))

    def watch(self, watcher: Watcher | None) -> None:
        """Tell `watcher` of all that this selector does from now on. Copies have no watcher."""
        self._watcher = watcher

    def spawn(self, operators: Operators, name: str) -> "Selector":
        """A selector for a second decision, such as the repair that follows a removal.

        It has the same policy and goal, and a seed derived from `name`, and is summarised and saved
        with this one. After `from_json`, the same call gives the saved selector its operators back.
        """
        name = check_name(name)
        with self._guard:
            child = self._children.get(name)
            if child is None and name:
                seed = derive_key(self._seed, f"spawn/{name}")
                record = self._record is not None
                earlier = self._prior["children"].get(name) if self._prior else None
                prior = None if earlier is None else priors.Experience(earlier)
                named = name_for_prior(operators, prior)
                child = Selector(named, self.policy, goal=self.goal, seed=seed, record=record)
                if prior is not None:
                    child._start_from(prior)
                self._children[name] = child
                child._join(self)
                if self._watcher is not None:
                    self._watcher.spawned(child, name)
            elif child is not None and isinstance(child._operators[0], AbsentOperator):
                child._attach(operators)
            else:
                raise ValueError(
                    f"name {name!r} is empty or in use: give another, or use selector.children"
                )
            return child

    def acceptance(self, *, goal: str | None = None) -> Acceptance:
        """A new `Acceptance` with this selector's goal and seed, and the heat of its plan, if any.

        `lab.fit` fits the heat of a search that calls this. `goal` is for a selector without one.
        """
        heat = self._prior.get("heat", 1.0) if self._prior else 1.0
        made = Acceptance(goal=self._goal_of(goal), seed=self._seed, heat=heat)
        if self._watcher is not None:
            self._watcher.made_acceptance(made)
        return made

    def probabilities(self, *, context: Context | None = None) -> dict[str, float]:
        """Each live operator's probability of being chosen next. Asking changes no later choice.

        Exact for rules that sample or maximise; estimated for those that maximise random scores.
        """
        with self._guard:
            odds = self._kernel.probabilities(context).tolist()
            by_index = zip(self._kernel.live(), odds, strict=True)
            names = self.names
            return {names[index]: probability for index, probability in sorted(by_index)}

    def summary(self) -> Summary:
        """What each operator did, here and in spawned selectors. It prints as a table."""
        with self._guard:
            return Summary(self._rows(), self._rows(feature_rows))

    def _rows(self, rows_of: Callable[..., Rows] = operator_rows) -> Rows:
        """One table of the summary, with the rows of spawned selectors after its own."""
        with self._guard:
            rows = rows_of(self._kernel, self.names, self._operators)
            for name, child in self._children.items():
                for row in child._rows(rows_of):
                    rows.append(row | {"selector": f"{name}/{row['selector']}".removesuffix("/")})
            return rows

    @property
    def history(self) -> dict[str, NDArray[Any]]:
        """Every outcome in order: the columns `id`, `index`, `name`, `reward` and `cost`.

        An outcome given to `observe` has the id -1. Each name of a parameter adds a column, such as
        `params_size`, in which an outcome without it has NaN, or None for a `Categorical`.
        """
        if self._record is None:
            raise ValueError("this selector keeps no history: make it with record=True")
        with self._guard:
            ids, indices, rewards, costs = np.array(self._record).reshape(-1, 4).T
            index = indices.astype(np.int64)
            name = np.array(self.names, dtype=object)[index]
            params = parameters.history_columns(self._kernel, self._operators, index, self._drawn)
        return {
            "id": ids.astype(np.int64),
            "index": index,
            "name": name,
            "reward": rewards,
            "cost": costs,
            **params,
        }

    def to_json(self) -> str:
        """All that `from_json` needs to go on exactly from here, but the operators themselves."""
        return json_text.write(self._tree(), self.policy)

    @classmethod
    def from_json(
        cls, text: str | bytes, operators: Operators, policy: Policy | str | None = None
    ) -> Self:
        """The selector that `to_json` saved. Nothing that the text names is imported or run.

        Args:
            text: What `to_json` returned.
            operators: As for a new selector. They are matched by name, so their order is free.
                Those that were numbered, as "<lambda>#2" is, need a dict with the saved names.
            policy: The saved selector's policy or its spec. It is needed if its class is your own.
        """
        tree, policy, version = json_text.read(text, read_policy(policy))
        with json_text.damage_as_value_error():
            selector = cls._from_tree(tree, policy, version)
        selector._attach(operators)
        return selector

    def _attach(self, operators: Operators) -> None:
        named = name_as_before(name_operators(operators), self.names, "saved selector")
        matched = match_operators(self.names, self._kernel.live(), named)
        refuse_numbered_values(named, self._positions)
        for index, (name, item) in enumerate(zip(self.names, matched, strict=True)):
            if item is not None or self._kernel.is_live(index):
                parameters.check_same(name, item, self._kernel.parameters_of(index))
        self._operators[:] = matched

    def _lend(self, earlier: Loan | None = None) -> tuple[Loan, int, int, int]:
        """For Numba: an open loan, its handle, where the C functions are, and a mask's length."""
        loan = Loan(self, earlier)
        return loan, loan.handle, ADDRESS, len(self._operators)

    @property
    def _numba_type_(self) -> Any:
        return numba_type("SELECTOR")

    def _tree(self) -> dict[str, Any]:
        with self._guard:
            children = [[name, child._tree()] for name, child in self._children.items()]
            return snapshots.take(self) | {"children": children}

    @classmethod
    def _from_tree(cls, tree: Any, policy: Policy, version: int) -> Self:
        absent = AbsentOperator("this selector was loaded from JSON: call spawn() for it again")
        selector = cls.__new__(cls)
        snapshots.restore(selector, tree, version, [absent] * len(tree["names"]), policy)
        for name, branch in tree["children"]:
            selector._children[check_name(name)] = Selector._from_tree(branch, policy, version)
        selector._share_profile()
        return selector

    def __reduce__(self) -> tuple[Any, ...]:
        # Operators come as state, after the empty selector, so they may refer back to it.
        with self._guard:
            attributes = vars(self) | {"_children": dict(self._children), "_numbering": {}}
            del attributes["_prior"]  # It is in the snapshot, which migrations see to.
            objects = (list(self._operators), self.policy, attributes)
            saved = (formats.VERSION, snapshots.take(self), *objects)
        return copyreg.__newobj__, (type(self),), saved  # type: ignore[attr-defined]

    def __setstate__(self, saved: tuple[Any, ...]) -> None:
        formats.check_version(saved[0])
        version, snapshot, operators, policy, attributes = saved
        snapshots.restore(self, snapshot, version, operators, policy)
        vars(self).update(attributes)
        self._share_profile()
