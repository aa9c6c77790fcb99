"""What the adapters share: their selectors, their seed and their pickles."""

import copy
from collections.abc import Callable, Mapping
from typing import Any, TypeAlias

from opselect import Policy, Selector, Summary
from opselect.adapters.building import build, extremes
from opselect.core.choice import AbsentOperator
from opselect.core.context import Context
from opselect.core.naming import Operators, name_as_before, name_operators
from opselect.core.selector_base import warn_of_unused
from opselect.plans import as_plan
from opselect.selector import Prior, name_for_prior, read_prior
from opselect.storage.migrations.adapters import VERSION, upgrade
from opselect.support.text import closest

ContextOf: TypeAlias = Callable[..., Context | None]  # takes what the framework knows of a step


class Adapter:
    """Has a selector for each kind of operator: one for the first, and the others spawned from it.

    A pickle holds the attributes as they are, so they must be plain data or public classes. A
    change to them needs a new version in `storage/migrations/adapters.py`.
    """

    _weights: tuple[float, ...] = (-1.0,)  # of the objectives, as in DEAP: above 0 to maximise
    _caller = 3  # the stack level, seen from `__init__`, of the line that makes the adapter

    def __init__(
        self,
        kinds: Mapping[str, Operators | Selector],
        policy: Policy | None,
        seed: int | None,
        prior: "Prior | None" = None,
        context: ContextOf | None = None,
    ) -> None:
        if not (context is None or callable(context)):
            raise TypeError(f"context must be a function that returns features, not {context!r}")
        self.context = context
        (_, operators), *others = kinds.items()
        if any(isinstance(more, Selector) for _, more in others):
            raise TypeError("only the first operators may be a Selector: give the others as a list")
        spawned = {kind: name_operators(more) for kind, more in others}  # type: ignore[arg-type]
        odds: dict[str, dict[str, float]] = {}
        if not isinstance(operators, Selector):
            operators = name_operators(operators)
            if isinstance(prior, Mapping) and not as_plan(prior) and (rest := dict(prior)):
                operators = name_as_before(operators, list(map(str, rest)), "odds")
                for kind, own in spawned.items():
                    keys = [str(key).removeprefix(f"{kind}/") for key in rest]
                    spawned[kind] = name_as_before(own, keys, "odds")
                odds = {kind: _take(rest, kind, own, operators) for kind, own in spawned.items()}
                prior = rest or None
                if spawned and (typos := [str(name) for name in rest if name not in operators]):
                    near = closest(typos[0], [n for x in (operators, *spawned.values()) for n in x])
                    raise ValueError(f"prior: no operator is called {typos[0]!r}: is it {near!r}?")
            experience = None if prior is None else read_prior(prior)
            operators = name_for_prior(operators, experience)
            self._root = Selector(operators, policy, seed=0 if seed is None else seed)
            if experience is not None:
                self._root._start_from(experience)
        elif policy is None and seed is None and prior is None:
            self._root = operators
        else:
            raise ValueError("a Selector has its own policy and seed, and its own prior: omit them")
        for kind, more in spawned.items():
            child = self._root.children.get(kind)
            # One that was loaded from JSON gets its operators back by the same call.
            if child is None or AbsentOperator in map(type, child.operators.values()):
                child = self._root.spawn(more, kind)
            # It keeps its own operators, so nothing here goes by the order of these.
            elif set(name_as_before(more, child.names, "odds")) not in (
                set(child.operators),
                set(child.names),
            ):
                raise ValueError(
                    f"this Selector already chooses among the {kind} operators "
                    f"{list(child.operators)}: give the same ones, or a new Selector"
                )
            if odds.get(kind):
                child._start_from(read_prior(odds[kind]))
        if (prior is not None or any(odds.values())) and not self._root.uses_context:
            warn_of_unused(self._root.policy, "prior", self._caller)
        self._kinds = tuple(kinds)
        # None once the selectors have their seed.
        seeded = seed is not None or isinstance(operators, Selector)
        self._initial_totals = None if seeded else self._totals()

    @property
    def selector(self) -> Selector:
        """The selector of the first kind of operator. That of a second is among its `children`."""
        self._settle()
        return self._root

    def summary(self) -> Summary:
        """What each operator did. It prints as a table."""
        return self.selector.summary()

    def _aim(self, *weights: float) -> None:
        self._weights, goal = tuple(map(float, weights)), "max" if weights[0] > 0 else "min"
        if self._root.goal not in (None, goal):
            raise ValueError(f"the problem's goal is {goal!r}, unlike the Selector's: omit goal=")

    def _settle(self) -> None:
        """Answer the choices whose outcomes are known by now."""

    def _copy_of_root(self) -> Selector:
        """It shares the operators, which may be large, or impossible to copy."""
        operators = (each for kind in self._kinds for each in self._selector_of(kind)._operators)
        return copy.deepcopy(self._root, {id(each): each for each in operators})

    def _context(self, *known: Any) -> Context | None:
        """It is not even worked out for a policy that makes no use of it."""
        return self.context(*known) if self.context and self._root.uses_context else None

    def _selector_of(self, kind: str) -> Selector:
        return self._root if kind == self._kinds[0] else self._root.children[kind]

    def _check_objects(self, kind: str, base: type, wanted: str) -> list[Any]:
        """Each operator as the framework will get it; a `tunable` one at the ends of its ranges."""
        operators = self._selector_of(kind).operators.values()
        objects = [build(each, params) for each in operators for params in extremes(each)]
        for made in objects:
            if not isinstance(made, base):
                raise TypeError(f"{kind} takes {wanted}, not {made!r}")
        return objects

    def _seed_from(self, draw: Callable[[], int]) -> None:
        """Without a seed of their own, the selectors take one from the framework, once."""
        # A selector that the user has taught or changed is kept as it is, with its fixed seed.
        if self._initial_totals and self._initial_totals == self._totals():
            self._root.reseed(draw())
        self._initial_totals = None

    def _totals(self) -> list[tuple[object, ...]]:
        keys = ("selector", "name", "uses", "discards", "pending", "removed")
        return [tuple(row[key] for key in keys) for row in self._root._rows()]

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_version": VERSION}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(upgrade(state))


def _take(odds: dict[str, float], kind: str, names: Any, first: Any) -> dict[str, float]:
    """Remove the odds of a second kind. A name that the first kind has too is "kind/name"."""
    keys = {name: name for name in names if name not in first} | {f"{kind}/{n}": n for n in names}
    return {name: odds.pop(key) for key, name in keys.items() if key in odds}


def given_kinds(**kinds: Operators | Selector | None) -> dict[str, Operators | Selector]:
    """Those that are not left out, with a lone operator as a list of one."""
    given = {kind: each for kind, each in kinds.items() if each is not None}
    if not given:
        lists = " or ".join(f"{kind}=[...]" for kind in kinds)
        raise ValueError(f"there is nothing to choose from: give {lists}")
    return {kind: [each] if callable(each) else each for kind, each in given.items()}
