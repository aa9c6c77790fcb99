"""Checks the arguments of a study, and puts them in one form."""

import inspect
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from opselect import Auto, Policy
from opselect.core.naming import name_operators
from opselect.lab.simulation.table_scenario import TableScenario
from opselect.prior import Experience
from opselect.selector import Prior, read_prior
from opselect.storage.specs import parse_policy
from opselect.support.text import closest

Search = Callable[..., Any]
MAX_RUNS = 1_000_000
WITH_PRIOR = " with a prior"


@dataclass(frozen=True)
class Case:
    """An entry of `instances` that differs from the others in more than its data.

    Attributes:
        instance: What the search is given.
        operators: Its own operators, in place of the study's.
        goal: Its own goal, "min" or "max".
        search: Its own search. A contender that brings a search still uses that one.
        score: What the search returns, for the report: "tour length".
    """

    instance: Any
    operators: Any = None
    goal: str | None = None
    search: Search | None = None
    score: str = "score"


@dataclass(frozen=True, init=False)
class Contender:
    """An entry of `policies` that is a whole design. What is left out is the study's own.

    Args:
        policy: A policy or a spec; by default `Auto()`.
        search: Its own search, on every instance but a scenario. It need not use the selector,
            so your present way of choosing operators can take part as it is.
        operators: Its own operators, as for `Selector`, on every instance.
        prior: What each of its runs starts from, as for `Selector`. It is read once, here, so no
            run learns from another.
    """

    policy: Policy
    search: Search | None
    operators: dict[str, Any] | None
    prior: Experience | None

    def __init__(
        self,
        policy: Policy | str | None = None,
        *,
        search: Search | None = None,
        operators: Any = None,
        prior: "Prior | None" = None,
    ) -> None:
        policy = parse_policy(policy) if isinstance(policy, str) else policy
        if not (policy is None or isinstance(policy, Policy)):
            raise TypeError(
                f"a contender must be a policy such as Auto(), a spec, or "
                f"Contender(policy, search=..., operators=...), not {policy!r}"
            )
        named = None if operators is None else name_operators(operators)
        vars(self).update(policy=policy or Auto(), search=search, operators=named)
        vars(self).update(prior=None if prior is None else read_prior(prior))


def cases(search: Any, operators: Any, goal: str | None, instances: Any) -> dict[str, Case]:
    """Name → a case, filled in. Only a scenario has no search, and a goal may be `None`."""
    if isinstance(search, TableScenario):
        operators, goal = operators or search.operators, _scenario_goal(goal)
    if instances is None:
        named: dict[str, Any] = {"": None}
    elif isinstance(instances, Mapping) and instances:
        named = _labelled(instances.items(), "instances")
    else:
        raise ValueError("instances must be a dict with at least one entry, name → instance")
    _check_goal(goal)
    shared = None if operators is None else name_operators(operators)
    filled = {}
    for name, given in named.items():
        case = given if isinstance(given, Case) else Case(given)
        own = search if case.search is None else case.search
        if own is None and isinstance(case.instance, TableScenario):
            names = name_operators(case.instance.operators)
            filled[name] = Case(
                case.instance, names, _scenario_goal(case.goal), None, "total reward"
            )
            continue
        check_search(own, bool(name))
        named_operators = shared if case.operators is None else name_operators(case.operators)
        if named_operators is None:
            raise ValueError(f"operators is None: give them to the study, or to the Case {name!r}")
        filled[name] = replace(
            case, operators=named_operators, goal=_check_goal(case.goal or goal), search=own
        )
    return filled


def contenders(policies: Any) -> dict[str, Contender]:
    """Label → contender, from a mapping or from a list."""
    if isinstance(policies, str | Policy | Contender):
        policies = [policies]
    if isinstance(policies, Mapping):
        pairs = list(policies.items())
    else:
        pairs = [(_label(given), given) for given in policies]
    return {label: _contender(given) for label, given in _labelled(pairs, "policies").items()}


def describe(value: object) -> str:
    """A short text for a report, without the address that differs from process to process."""
    text = getattr(value, "__name__", None) or re.sub(r" at 0x\w+", "", repr(value))
    return text if len(text) <= 300 else text[:299] + "…"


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


def version_text(version: object) -> str | None:
    """The argument `version`, as it is stored."""
    if version is None or (type(version) in (str, int) and str(version).strip()):
        return None if version is None else str(version)
    raise ValueError(f'version must be a word or a whole number, such as "v2", not {version!r}')


def _scenario_goal(goal: str | None) -> str:
    if _check_goal(goal) == "min":
        raise ValueError('a scenario scores its total reward, so its goal is "max": leave goal out')
    return "max"


def _check_goal(goal: str | None) -> str | None:
    if goal not in ("min", "max", None):
        raise ValueError(f'goal must be "min" or "max", not {goal!r}')
    return goal


def _contender(given: Any) -> Contender:
    if isinstance(given, tuple) and len(given) == 2:
        return Contender(given[0], search=given[1])
    return given if isinstance(given, Contender) else Contender(given)


def _label(given: Any) -> str:
    if isinstance(given, Contender) and given.search is not None:
        return describe(given.search)
    text = given if isinstance(given, str) else repr(_contender(given).policy)
    short = {"Auto()": "auto", "Uniform()": "uniform", "EqualBudget()": "equal-budget"}
    return short.get(text, text) + WITH_PRIOR * (getattr(given, "prior", None) is not None)


def _labelled(pairs: Iterable[tuple[Any, Any]], argument: str) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for key, value in pairs:
        if not str(key) or str(key) in found:
            raise ValueError(
                f"{argument}: the name {key!r} is empty or given twice; name each in a dict"
            )
        found[str(key)] = value
    return found
