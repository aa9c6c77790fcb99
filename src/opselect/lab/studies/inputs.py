"""Checks the arguments of `compare` and `tune`, and puts them in one form."""

import inspect
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from opselect import Policy, Selector
from opselect.lab.simulation.table_scenario import TableScenario
from opselect.storage.specs import parse_policy
from opselect.support.text import closest

Search = Callable[..., Any]
MAX_RUNS = 1_000_000


@dataclass(frozen=True)
class Case:
    """An entry of `instances` that differs from the others in more than its data.

    Attributes:
        instance: What the search is given.
        operators: Its own operators, in place of the study's.
        goal: Its own goal, "min" or "max".
        search: Its own search. A policy that brings a search still uses that one.
        score: What the search returns, for the report: "tour length".
    """

    instance: Any
    operators: Any = None
    goal: str | None = None
    search: Search | None = None
    score: str = "score"


class Entrant(NamedTuple):
    """A policy, with the search that it brings, if any."""

    policy: Policy
    search: Search | None = None


def cases(search: Any, operators: Any, goal: str, instances: Any) -> dict[str, Case]:
    """Name → a case with every field filled in. Only a scenario has no search."""
    if isinstance(search, TableScenario):
        operators, goal = operators or search.operators, search.goal
    if instances is None:
        named: dict[str, Any] = {"": None}
    elif isinstance(instances, Mapping) and instances:
        named = _labelled(instances.items(), "instances")
    else:
        raise ValueError("instances must be a dict with at least one entry, name → instance")
    _check_goal(goal)
    shared = None if operators is None else Selector(operators).operators
    filled = {}
    for name, given in named.items():
        case = given if isinstance(given, Case) else Case(given)
        own = search if case.search is None else case.search
        if own is None and isinstance(case.instance, TableScenario):
            names = Selector(case.instance.operators).operators
            filled[name] = Case(case.instance, names, case.instance.goal, None, "total reward")
            continue
        check_search(own, bool(name))
        named_operators = shared if case.operators is None else Selector(case.operators).operators
        if named_operators is None:
            raise ValueError(f"operators is None: give them to the study, or to the Case {name!r}")
        filled[name] = replace(
            case, operators=named_operators, goal=_check_goal(case.goal or goal), search=own
        )
    return filled


def entrants(policies: Any) -> dict[str, Entrant]:
    """Label → entrant, from a mapping or from a list of policies and specs."""
    if isinstance(policies, str | Policy):
        policies = [policies]
    if isinstance(policies, Mapping):
        pairs = list(policies.items())
    else:
        pairs = [(given if isinstance(given, str) else _label(given), given) for given in policies]
    found = {}
    for label, given in _labelled(pairs, "policies").items():
        policy, search = given if isinstance(given, tuple) and len(given) == 2 else (given, None)
        policy = parse_policy(policy) if isinstance(policy, str) else policy
        if not isinstance(policy, Policy):
            raise TypeError(
                f"policies[{label!r}] must be a policy such as Auto(), a spec, "
                f"or (policy, search), not {given!r}"
            )
        found[label] = Entrant(policy, search)
    return found


def check_search(search: Any, with_instance: bool) -> None:
    """Refuse a search that cannot be called as the study will call it."""
    arguments = ["selector", "seed", "instance"][: 2 + with_instance]
    try:
        inspect.signature(search).bind(*arguments)
    except ValueError:
        pass  # compiled, with no signature to check
    except TypeError as error:
        raise TypeError(
            f"the search is called as search({', '.join(arguments)}): {error}"
        ) from None


def check_size(count: int, noun: str, instances: int, runs: int) -> None:
    """Refuse a study that is too large to hold, before any of it is built."""
    if count * instances * runs > MAX_RUNS:
        raise ValueError(
            f"{count:,} {noun} × {instances:,} instance{'s' * (instances > 1)} × {runs:,} runs is "
            f"{count * instances * runs:,} runs, and the limit is {MAX_RUNS:,}: take fewer"
        )


def check_label(name: str, value: object, labels: Iterable[str]) -> str:
    """`value`, if it is one of `labels`."""
    labels = list(labels)
    if value not in labels:
        raise ValueError(
            f"{name}: no policy is labelled {value!r}; "
            f"did you mean {closest(str(value), labels)!r}?"
        )
    return str(value)


def _check_goal(goal: str) -> str:
    if goal not in ("min", "max"):
        raise ValueError(f'goal must be "min" or "max", not {goal!r}')
    return goal


def _label(given: Any) -> str:
    policy = given[0] if isinstance(given, tuple) else given
    return {"Auto()": "auto", "Uniform()": "uniform"}.get(repr(policy), repr(policy))


def _labelled(pairs: Iterable[tuple[Any, Any]], argument: str) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for key, value in pairs:
        if not str(key) or str(key) in found:
            raise ValueError(f"{argument}: the name {key!r} is empty or given twice")
        found[str(key)] = value
    return found
