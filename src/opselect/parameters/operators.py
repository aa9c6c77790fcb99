"""Sets up an operator's parameters, and passes between them and what users give and see."""

import math
from collections.abc import Mapping, Sequence
from itertools import zip_longest
from typing import Any

import numpy as np
from numpy.typing import NDArray

from opselect.core.kernel import Kernel
from opselect.core.parameter import Parameter, Parameters
from opselect.core.policy import Policy
from opselect.parameters.learner import Learner
from opselect.parameters.ranges import Categorical, Range, describe, rebuild
from opselect.parameters.tunable import ranges_of


def start(operator: Any, policy: Policy) -> Parameters | None:
    """New parameters for an operator, or None if it has no ranges."""
    return with_ranges(_plain_ranges(operator), policy) if ranges_of(operator) else None


def with_ranges(ranges: Mapping[str, Range], policy: Policy) -> Parameters:
    if not policy.learns_parameters:
        return Parameters(Parameter(name, given) for name, given in ranges.items())
    return Parameters(Learner(name, given, policy, len(ranges)) for name, given in ranges.items())


def _plain_ranges(operator: Any) -> dict[str, Range]:
    """With labels in the place of the user's objects."""
    return {name: rebuild(describe(given)) for name, given in ranges_of(operator).items()}


def check_same(name: str, operator: Any, members: Sequence[Parameter]) -> None:
    """Raise unless an operator's ranges are those with which its name was used before."""
    before = {member.name: member.range for member in members}
    now = _plain_ranges(operator)
    differences = [
        _difference(argument, before.get(argument), now.get(argument))
        for argument in before | now
        if before.get(argument) != now.get(argument)
    ]
    if differences:
        raise ValueError(
            f"operator {name!r} has other ranges than before: {'; '.join(differences)}. "
            "Give it the old ranges, add() it under a new name, or pass the old selector as prior="
        )


def _difference(argument: str, before: Range | None, now: Range | None) -> str:
    if isinstance(before, Categorical) and isinstance(now, Categorical):
        pairs = enumerate(zip_longest(before.labels, now.labels, fillvalue="missing"), 1)
        place, (old, new) = next((place, pair) for place, pair in pairs if pair[0] != pair[1])
        return f"value {place} of {argument} was {old}, and is now {new}"
    return f"{argument} was {before or 'no range'}, and is now {now or 'no range'}"


def outlook(
    kernel: Kernel, index: int, operator: Any, context: Any = None
) -> dict[str, dict[str, Any]]:
    """What a summary says of each of an operator's parameters."""
    found = {}
    for member, own in zip(
        kernel.parameters_of(index), kernel.outlooks(index, context), strict=True
    ):
        odds = own.pop("odds", None)
        found[member.name] = {key: member.value(at, operator) for key, at in own.items()}
        if odds:
            found[member.name]["probabilities"] = dict(zip(member.range.labels, odds, strict=True))
    return found


def history_columns(
    kernel: Kernel, operators: Sequence[Any], indices: NDArray[Any], positions: Sequence[float]
) -> dict[str, NDArray[Any]]:
    """A column for each parameter's name. `positions` has those of each outcome in turn."""
    members = [kernel.parameters_of(index) for index in range(len(operators))]
    columns = {
        member.name: np.full(len(indices), None, object) for own in members for member in own
    }
    remaining = iter(positions)
    for row, index in enumerate(indices.tolist() if columns else ()):
        for member in members[index]:
            if not math.isnan(position := next(remaining)):
                columns[member.name][row] = member.value(position, operators[index])
    labelled = {m.name for own in members for m in own if isinstance(m.range, Categorical)}
    return {
        f"params_{name}": column if name in labelled else column.astype(float)
        for name, column in columns.items()
    }
