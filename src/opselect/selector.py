"""The selector: named operators, a policy, and the totals of what each operator did."""

import array
import copyreg
import secrets
from collections.abc import Mapping
from itertools import count
from typing import Any, Self, SupportsIndex

import numpy as np
from numpy.typing import NDArray

from opselect.core.arguments import as_position
from opselect.core.choice import AbsentOperator, Choice, make_choice
from opselect.core.engine import Engine, Totals
from opselect.core.naming import (
    Operators,
    check_count,
    check_name,
    derive_name,
    name_operators,
    unused_name,
)
from opselect.core.policy import Policy
from opselect.core.stream import derive_key
from opselect.policies import Auto
from opselect.storage import json_text, snapshots
from opselect.summary import Summary, operator_rows


def _check_policy(policy: object) -> None:
    if not (policy is None or isinstance(policy, Policy)):
        raise TypeError(f"policy must be a policy object, such as Uniform(), not {policy!r}")


class Selector(Engine):
    """Chooses among operators, and learns from the rewards which to choose.

    Args:
        operators: A mapping from names to anything; a sequence, whose names are derived and made
            unique; or a count K, for the names "0" to "K-1".
        policy: How to choose. The default is `Auto()`.
        seed: Fixes all choices. It is salted, so your own generator can take the same one.
        record: Keep every outcome in `history`, at 32 bytes each.

    Examples:
        >>> selector = Selector(["swap", "insert"], seed=1)
        >>> for _ in range(200):
        ...     choice = selector.select()
        ...     selector.update(choice, 1.0 if choice.name == "insert" else 0.0)
        >>> selector.probabilities()["insert"] > 0.8
        True
    """

    def __init__(
        self,
        operators: Operators,
        policy: Policy | None = None,
        *,
        seed: SupportsIndex | None = None,
        record: bool = False,
    ) -> None:
        _check_policy(policy)
        named = name_operators(operators)
        seed = secrets.randbits(64) if seed is None else seed
        super().__init__(named, Auto() if policy is None else policy, seed)
        self._children: dict[str, Selector] = {}
        self._token = secrets.randbits(64)
        self._record = array.array("d") if record else None
        state = self._open(self._names, range(len(named)))
        state.restart()
        self._install(state, Totals(len(named)))

    def __repr__(self) -> str:
        return f"<Selector of {self._state.size} operators, {self._policy!r}>"

    @property
    def policy(self) -> Policy:
        """The policy in use."""
        return self._policy

    @property
    def names(self) -> tuple[str, ...]:
        """The operators' names by index, removed ones included."""
        return tuple(self._names)

    @property
    def operators(self) -> dict[str, Any]:
        """The operators that can be chosen, by name."""
        with self._guard:
            live = sorted(self._state.indices)
            return {self._names[index]: self._operators[index] for index in live}

    @property
    def children(self) -> dict[str, "Selector"]:
        """The selectors made by `spawn`, by name."""
        return dict(self._children)

    @property
    def pending(self) -> int:
        """How many choices await an answer."""
        return self._ledger.pending

    def pending_choices(self) -> list[Choice]:
        """The choices that await an answer, oldest first."""
        with self._guard:
            return [
                make_choice(self._operators[index], self._names[index], index, id, self._token)
                for id, index in self._ledger.listing()
            ]

    def add(self, operator: Any, name: str | None = None) -> str:
        """Add an operator and return its name. A removed name comes back with its old index."""
        with self._guard:
            live = self._state.indices
            if name is None:
                name = derive_name(operator)
                index = self._positions.get(name)
                if index is not None and (index in live or self._operators[index] is not operator):
                    name = unused_name(name, self._positions, count(2))
            name = check_name(name)
            index = self._positions.get(name, len(self._names))
            if index in live:
                raise ValueError(f"name {name!r} is in use: give another, or remove that operator")
            names = [*self._names[:index], name, *self._names[index + 1 :]]
            check_count(len(names))
            state = self._open(names, [*live, index])
            state.inherit(self._state, range(len(live)))
            totals = Totals(len(names))
            totals.inherit(self._totals, range(len(self._names)))
            # First, so that an interrupt leaves no index past the end of the compiled tables.
            self._install(state, totals)
            self._operators[index : index + 1] = [operator]
            self._names, self._positions[name] = names, index
            return name

    def remove(self, name: str | int) -> None:
        """Stop choosing an operator. Its totals stay, and late rewards for it are accepted."""
        with self._guard:
            index = as_position(name, self._positions, "name")
            live = self._state.indices
            if index not in live:
                raise ValueError(f"name: operator {name!r} was removed already")
            if len(live) == 1:
                raise ValueError(f"name: {name!r} is the last operator; add another first")
            kept = [row for row, other in enumerate(live) if other != index]
            state = self._open(self._names, [live[row] for row in kept])
            state.inherit(self._state, kept)
            self._install(state, self._totals)

    def reset(self) -> None:
        """The search restarts: forget what was learned, in spawned selectors too.

        The totals stay. Choices that are pending can still be answered, but teach nothing.
        """
        with self._guard:
            state = self._open(self._names, self._state.indices)
            state.restart()
            self._ledger.restart()
            self._install(state, self._totals)
            for child in self._children.values():
                child.reset()

    def spawn(self, operators: Operators, name: str) -> "Selector":
        """A selector for a second decision, such as the repair that follows a removal.

        It has the same policy and a seed derived from `name`, and is summarised and saved with
        this one. After `from_json`, the same call gives the saved selector its operators back.
        """
        name = check_name(name)
        with self._guard:
            child = self._children.get(name)
            if child is None and name:
                seed = derive_key(self._seed, f"spawn/{name}")
                child = Selector(
                    operators, self._policy, seed=seed, record=self._record is not None
                )
                self._children[name] = child
            elif child is not None and isinstance(child._operators[0], AbsentOperator):
                live = child._state.indices
                child._operators = json_text.match_operators(child._names, live, operators)
            else:
                raise ValueError(
                    f"name {name!r} is empty or in use: give another, or use selector.children"
                )
            return child

    def probabilities(self) -> dict[str, float]:
        """Each live operator's probability of being chosen next. Asking changes no later choice.

        Exact for rules that sample or maximise; estimated for those that maximise random scores.
        """
        with self._guard:
            by_index = zip(self._state.indices, self._state.probabilities().tolist(), strict=True)
            return {self._names[index]: probability for index, probability in sorted(by_index)}

    def summary(self) -> Summary:
        """What each operator did, here and in spawned selectors. It prints as a table."""
        with self._guard:
            rows = operator_rows(self._state, self._totals, self._ledger)
            for name, child in self._children.items():
                for row in child.summary().rows():
                    rows.append(row | {"selector": f"{name}/{row['selector']}".removesuffix("/")})
            return Summary(rows)

    @property
    def history(self) -> dict[str, NDArray[Any]]:
        """Every outcome in order: the columns `id`, `index`, `name`, `reward` and `cost`.

        An outcome given to `observe` has the id -1.
        """
        if self._record is None:
            raise ValueError("this selector keeps no history: make it with record=True")
        with self._guard:
            ids, indices, rewards, costs = np.array(self._record).reshape(-1, 4).T
            index = indices.astype(np.int64)
            name = np.array(self._names, dtype=object)[index]
        return {
            "id": ids.astype(np.int64),
            "index": index,
            "name": name,
            "reward": rewards,
            "cost": costs,
        }

    def to_json(self) -> str:
        """All that `from_json` needs to go on exactly from here, but the operators themselves."""
        return json_text.write(self._tree(), self._policy)

    @classmethod
    def from_json(
        cls, text: str | bytes, operators: Operators, policy: Policy | None = None
    ) -> Self:
        """The selector that `to_json` saved. Nothing that the text names is imported or run.

        Args:
            text: What `to_json` returned.
            operators: As for a new selector. They are matched by name, so their order is free.
            policy: The saved selector's policy, if it is of a class of your own.
        """
        _check_policy(policy)
        tree, policy = json_text.read(text, policy)
        with json_text.damage_as_value_error():
            selector = cls._grow(tree, policy)
        live = selector._state.indices
        selector._operators = json_text.match_operators(selector._names, live, operators)
        return selector

    def _tree(self) -> dict[str, Any]:
        with self._guard:
            children = [[name, child._tree()] for name, child in self._children.items()]
            return snapshots.take(self) | {"children": children}

    @classmethod
    def _grow(cls, tree: Mapping[str, Any], policy: Policy) -> Self:
        absent = AbsentOperator("this selector was loaded from JSON: call spawn() for it again")
        selector = cls.__new__(cls)
        snapshots.restore(selector, tree, [absent] * len(tree["names"]), policy)
        selector._children = {
            check_name(name): Selector._grow(branch, policy) for name, branch in tree["children"]
        }
        return selector

    def __reduce__(self) -> tuple[Any, ...]:
        # Operators come as state, after the empty selector, so they may refer back to it.
        with self._guard:
            attributes = vars(self) | {"_children": dict(self._children)}
            objects = (list(self._operators), self._policy, attributes)
            saved = (json_text.VERSION, snapshots.take(self), *objects)
        return copyreg.__newobj__, (type(self),), saved  # type: ignore[attr-defined]

    def __setstate__(self, saved: tuple[Any, ...]) -> None:
        json_text.check_version(saved[0])
        _, snapshot, operators, policy, attributes = saved
        snapshots.restore(self, snapshot, operators, policy)
        vars(self).update(attributes)
