"""What a parameter hands on to the next run, as plain data. It is made from its saved state."""

from collections.abc import Sequence
from typing import Any

from opselect.parameters.number import FIRST_MARK, MARKS
from opselect.policies.auto import experience as of_operators

Saved = dict[str, Any]

# What a run's marks count for, beside those of all runs before it.
LATEST = 0.5


def gather(member: Saved, earlier: Saved | None, features: Sequence[int]) -> Saved:
    """The experience of a saved parameter, in a run whose prior had the `earlier` one."""
    state, described = member["state"], member["range"]
    if "rule" in state:
        earlier = earlier if earlier and "names" in earlier else None
        return of_operators.from_state(state["rule"], described["values"], earlier, features)
    marks, shifts = [list(mark) for mark in state["marks"]], state["shifts"]
    weights = [LATEST] * len(marks)
    # The end of the run stands in for the mark that it did not reach, as far as it got.
    reached = state["successes"] / (FIRST_MARK * 2 ** len(marks))
    if reached and len(marks) < MARKS:
        marks.append([state["centre"], state["width"], state["step"], state["usual"]["rate"]])
        weights.append(LATEST * reached)
    older = state["earlier"]
    for mark, weight, old in zip(marks, weights, older, strict=False):
        mark[:] = [then + weight * (now - then) for now, then in zip(mark, old, strict=True)]
    groups = [shifts["groups"][place] for place in features]
    return {
        "range": described,
        "marks": marks + older[len(marks) :],
        "shifts": {"groups": groups, "pull": 0.0, "weight": 0.0},
    }
