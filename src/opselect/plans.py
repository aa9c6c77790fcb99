"""Reads a plan, which `lab.fit` makes: odds and values that were fitted to how whole runs end.

    format, version   "opselect-plan" and `VERSION`
    odds              an operator's name → its share of the calls
    values            an operator's name → a parameter's name → its value, or a category's label
    children          the `odds`, `values` and `children` of each spawned selector, by its name
    added             if any, the names in `odds` of operators that the search itself adds
    heat              if any, that of `Selector.acceptance`
    lean              from 0, for just these odds and values, to 1, for the default's whole lean

A `lean` of None says that nothing better was found: the odds are then as if given by hand, even
ones as if none were, and values are learned as ever.
"""

import json
import re
from collections.abc import Mapping, Sequence
from typing import Any

from opselect import prior as priors
from opselect.acceptance.saving import checked_heat
from opselect.core.parameter import Parameter
from opselect.storage.migrations import versions

FORMAT, VERSION = "opselect-plan", 1
_MARK = rf'"format"\s*:\s*"{FORMAT}"'


def as_plan(given: object) -> Mapping[str, Any] | None:
    """The plan that a `prior` is, or is the JSON of; otherwise None."""
    if isinstance(given, str | bytes) and re.search(_MARK, str(given)):
        try:
            given = json.loads(given.removeprefix("\ufeff") if isinstance(given, str) else given)
        except ValueError as error:
            raise ValueError(f"the plan is damaged: {error}. Mend that, or fit it again") from None
    if not isinstance(given, Mapping):
        return None
    return (
        given if given.get("format") == FORMAT or isinstance(given.get("odds"), Mapping) else None
    )


def read(plan: Mapping[str, Any]) -> priors.Experience:
    """All that a run takes from a plan."""
    if plan.get("format") != FORMAT or not isinstance(plan.get("version"), int | float):
        raise ValueError(
            f'the plan is damaged: it needs "format": "{FORMAT}" and a "version" number'
        )
    versions.check(plan["version"], [VERSION], "plan")
    try:
        lean = plan["lean"]
        if not (lean is None or 0 <= lean <= 1):
            raise ValueError(f"its lean is {lean}, and must be from 0 to 1")
        heat = {"heat": checked_heat(plan["heat"])} if "heat" in plan else {}
        return priors.Experience(_content(plan, lean, heat, []))
    except (ValueError, TypeError, LookupError, AttributeError, RecursionError) as error:
        reason = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise ValueError(f"the plan is damaged: {reason}. Mend that, or fit it again") from None


def _content(
    part: Mapping[str, Any], lean: float | None, heat: dict[str, float], dropped: list[str]
) -> dict[str, Any]:
    """`dropped` has the operators that a parent leaves out. Its children may lack them too."""
    content = priors.from_odds(part["odds"]).content
    operators = content["operators"]
    if lean is not None:
        operators["lean"] = lean
    elif len(set(operators["odds"])) == 1:  # Such odds say no more than an empty earlier run.
        nothing = [0.0] * len(operators.pop("odds"))
        operators |= {"gains": nothing, "due": nothing, "features": []}
    if (optional := [*map(str, part.get("added", ())), *dropped]) and "odds" in operators:
        operators["optional"] = optional
    dropped = dropped + [name for name, odds in part["odds"].items() if not odds]
    for name, values in part["values"].items() if lean is not None else ():
        content["parameters"][name] = {key: {"planned": [values[key], lean]} for key in values}
    content["children"] = {
        name: _content(own, lean, heat, dropped) for name, own in part["children"].items()
    }
    return content | heat


def check_values(prior: priors.Experience, parameters: Mapping[str, Sequence[Parameter]]) -> None:
    """Raise unless these operators' parameters can take the values of a plan."""
    optional = prior.content["operators"].get("optional", ())
    for operator, planned in prior.content["parameters"].items():
        if operator not in parameters and operator in optional:
            continue
        members = {member.name: member for member in parameters.get(operator, ())}
        for name, own in planned.items():
            if "range" in own:  # It is an earlier run's, which is used as far as it fits.
                continue
            try:
                members[name].position(own["planned"][0], None)
            except (KeyError, TypeError, ValueError):
                has = members[name].range if name in members else "no such range"
                raise ValueError(
                    f"prior: the plan gives {operator!r} the value {name}={own['planned'][0]!r}, "
                    f"and it has {has}: give it the range that it had, or fit the plan again"
                ) from None
