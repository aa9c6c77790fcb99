"""Turns the argument `prior` into plain data: all that a run starts from, and no more.

    features     those of the context, as `core/context.py` saves them
    operators    starting odds by name, or the experience of `policies/auto/experience.py`
    parameters   an operator's name → a parameter's name → that of `parameters/experience.py`
    trials       an operator's name → what is left of the trial of its parameters
    children     the same for each spawned selector, by its name
    heat         if a plan has one, that of `Selector.acceptance`
    idle         for a child, how many runs in a row have not spawned it

A selector saves this with its state, for `reset`, for `spawn`, and to add its own run to it.
"""

import numbers
import reprlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from opselect.parameters import experience as of_parameters
from opselect.policies.auto import experience as of_operators
from opselect.support.text import closest

Saved = dict[str, Any]

# The next run counts this part of a feature's values so far. It drops a feature, or a spawned
# selector, that so many runs lacked.
CARRIED, MOST_IDLE_RUNS = 0.9, 5


@dataclass(frozen=True)
class Experience:
    """A prior that has been read, so that many selectors can start from it."""

    content: Saved

    def __deepcopy__(self, memo: object) -> Self:
        return self  # Nothing changes it.


def from_odds(given: Mapping[Any, Any]) -> Experience:
    for name, odds in given.items():
        if not isinstance(name, str):
            raise TypeError(
                f"prior: give odds by the operators' names, which are text, not {name!r}"
            )
        if not issubclass(type(odds), numbers.Real):
            raise TypeError(
                f"prior: the odds of {name!r} must be a number, not {reprlib.repr(odds)}. "
                "For a saved selector, pass the text of its JSON"
            )
        if not 0 <= odds <= 1e300:
            raise ValueError(f"prior: the odds of {name!r} must be finite and at least 0: {odds}")
    operators = {"names": [str(name) for name in given], "odds": [float(x) for x in given.values()]}
    return Experience(_content(operators))


def from_run(tree: Saved) -> Experience:
    """From a selector's snapshot, with those of its children."""
    live, table = tree["live"], tree["state"]["rule"]
    names = [tree["names"][index] for index in live]
    earlier = tree["prior"] or _content(None)
    if "gains" in (earlier["operators"] or ()) and "evidence" not in table:
        return Experience(earlier)  # The policy made no use of it, and passes it on.
    features = _for_next_run(tree["features"]) if "evidence" in table else {}
    totals = np.array([tree["totals"][key] for key in ("successes", "reward", "cost")], float)
    groups = of_operators.features_of(table, features)
    operators = of_operators.gather(names, totals[:, live], earlier["operators"], groups)
    content: Saved = _content(operators) | {"features": list(features.values())}
    content |= {"heat": earlier["heat"]} if "heat" in earlier else {}
    for entry in tree["parameters"]:
        name = tree["names"][entry["index"]]
        before = earlier["parameters"].get(name, {})
        learned = {
            member["name"]: of_parameters.gather(member, before.get(member["name"]), list(features))
            for member in entry["members"]
            if member["state"] is not None
        }
        if learned and entry["index"] in live:
            content["parameters"][name], content["trials"][name] = learned, entry["trial"]
    for name, child in earlier["children"].items():
        if child["idle"] + 1 < MOST_IDLE_RUNS:
            content["children"][name] = child | {"idle": child["idle"] + 1}
    content["children"] |= {name: from_run(child).content for name, child in tree["children"]}
    return Experience(content)


def _for_next_run(saved: list[Saved]) -> dict[int, Saved]:
    """The features that the next run starts with, by their old places."""
    carried = {}
    for place, feature in enumerate(saved):
        idle = 0 if any(feature["uses"]) else feature["idle"] + 1
        seen = max(round(CARRIED * feature["seen"]), len(feature["sample"]))
        if idle < MOST_IDLE_RUNS:
            uses = [0.0] * len(feature["uses"])
            recent = [count / (1 + max(feature["recent"])) for count in feature["recent"]]
            carried[place] = feature | {"idle": idle, "seen": seen, "uses": uses, "recent": recent}
    return carried


def check_names(prior: Experience, names: Sequence[str]) -> None:
    """Raise unless the prior says something of these operators."""
    operators = prior.content["operators"]
    known, present = operators["names"], set(names)
    if present.isdisjoint(known):
        raise ValueError(
            f"prior: none of its operators, {reprlib.repr(known)}, has a name among these, "
            f"{reprlib.repr(list(names))}: give them the names that they had, or leave prior= out"
        )
    if "gains" in operators:
        return
    # An operator that a plan leaves out may be gone, and one that the search adds is yet to come.
    optional = set(operators.get("optional", ()))
    needed = [
        n
        for n, odds in zip(known, operators["odds"], strict=True)
        if (odds or "lean" not in operators) and n not in optional
    ]
    if unknown := [name for name in needed if name not in present]:
        raise ValueError(
            f"prior: no operator is called {unknown[0]!r}; "
            f"did you mean {closest(unknown[0], names)!r}? Leave out any that the selector lacks"
        )
    if not any(operators["odds"]):
        raise ValueError("prior: its odds are 0 for all of these operators: give one above 0")
    if len(set(operators["odds"])) == 1 and len(known) < len(names):
        missing = sorted(present.difference(known))
        raise ValueError(
            f"prior: these odds favour no operator, since {reprlib.repr(missing)} would get the "
            "mean of the others: give odds for those too"
        )


def _content(operators: Saved | None) -> Saved:
    return {
        "features": [],
        "operators": operators,
        "parameters": {},
        "trials": {},
        "children": {},
        "idle": 0,
    }
