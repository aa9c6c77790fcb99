"""Turns what format 5 had learned of parameters into today's stretches.

A category was an `Auto` already. A number had one centre, which each group of a feature shifted,
and handed on to the next run some *marks* of where that centre had been.
"""

from typing import Any

import numpy as np

from opselect.storage.migrations import auto

Saved = dict[str, Any]

STRETCHES, WIDEST = 9, 0.33 / 9
# A centre counts as so many successes, of so many calls at each stretch.
SUCCESSES, CALLS = 10.0, 30.0
SCALARS = (  # of the table of scales
    *("unit", "mean_cost", "outcomes"),
    *("count", "total", "peak", "old_count", "old_total", "old_peak"),
)


def member_5(old: Saved, features: list[Saved]) -> Saved:
    """One parameter of a snapshot."""
    state, count = old["state"], _count(old["range"])
    stretches = np.zeros((count, 6))  # Rows of the struct `Stretch`.
    stretches[:, 0], stretches[:, 1] = (np.arange(count) + 0.5) / count, 1.0
    if state is None:
        return old | {"value": _value(old["range"], 0.5)}
    if "rule" in state:
        rule, scale = auto.from_state_5(old | {"features": features}), state["scale"]
        gains, calls = rule["evidence"]["gain"], rule["evidence"]["calls"]
        position = stretches[np.argmax(gains / (calls + 1)), 0]
    else:
        position = state["centre"]
        gains, calls = _at([position], count) * (state["successes"] > 0), np.full(count, CALLS)
        rule = auto.expecting((gains + 1) / (gains + 1).mean())
        for place, groups in enumerate(_shifted(state["shifts"], position, features, count)):
            rule[str(place)] = groups
        scale = dict.fromkeys(SCALARS, 0.0) | dict.fromkeys(("costs", "priced"), [0.0] * count)
        if count < _values(old["range"]):
            narrowing = min(state["width"] / WIDEST, 1.0) ** 2
            stretches[_at([position], count).argmax(), :2] = position, narrowing
    stretches[:, 3:] = np.transpose([gains, gains, calls])
    learner = {"credit": None, "stretches": stretches, "kept": None, "keep": 0.01}
    state = learner | {
        "names": _names(old["range"]),
        "rule": rule | {"has_odds": 1},
        "scale": scale,
    }
    return old | {"state": state, "value": _value(old["range"], position)}


def prior_5(prior: Saved) -> Saved:
    """A selector's prior, with those of its children."""
    parameters = {
        operator: {name: _experience(each, prior["features"]) for name, each in own.items()}
        for operator, own in prior["parameters"].items()
    }
    children = {name: prior_5(child) for name, child in prior["children"].items()}
    changed = {"operators": auto.experience_5(prior["operators"]), "children": children}
    return prior | changed | {"parameters": parameters}


def _experience(old: Saved, features: list[Saved]) -> Saved:
    if "names" in old:
        new = auto.experience_5(old)
        best = np.argmax(np.divide(new["gains"], np.add(new["due"], 1)))
        described = {"kind": "Categorical", "values": old["names"]}
        return new | {"range": described, "shapes": [], "value": old["names"][best]}
    centres, count = [mark[0] for mark in old["marks"]], _count(old["range"])
    gains, position = _at(centres, count), centres[-1] if centres else 0.5
    return {
        "names": _names(old["range"]),
        "gains": gains.tolist(),
        "due": [float(gains.mean())] * count,
        "features": _shifted(old["shifts"], position, features, count),
        "range": old["range"],
        "shapes": [[_at_or_near(position, row, count), 1.0] for row in range(count)],
        "value": _value(old["range"], position),
    }


def _shifted(shifts: Saved, centre: float, features: list[Saved], count: int) -> list[Saved]:
    """A table for each feature. Each saved group begins with its code and its shift."""
    tables = []
    for groups, feature in zip(shifts["groups"], features, strict=False):
        size = len(feature["uses"])
        codes, gains, calls = np.zeros(size), np.zeros((count, size)), np.zeros((count, size))
        for code, shift, *_ in groups:
            place = (int(code) - 1) % size
            codes[place], gains[:, place], calls[:, place] = (
                code,
                _at([centre + shift], count),
                CALLS,
            )
        matters = any(shift for _, shift, *_ in groups)
        tables.append(
            auto.as_groups(gains * matters, calls * matters, codes, 4.0 if matters else -2.0)
        )
    return tables


def _at(positions: list[float], count: int) -> Any:
    """The successes of each stretch, if there was a centre at each of these positions."""
    return SUCCESSES * np.histogram(np.clip(positions, 0, 1), count, (0, 1))[0]


def _at_or_near(position: float, row: int, count: int) -> float:
    """The centre of a stretch: the position if it lies there, or else its middle."""
    return position if row <= position * count <= row + 1 else (row + 0.5) / count


def _names(described: Saved) -> list[str]:
    return list(described.get("values") or map(str, range(_count(described))))


def _value(described: Saved, position: float) -> Any:
    """The number or the label at a position."""
    if "values" in described:
        return described["values"][int(position * len(described["values"]))]
    low, high, whole = described["low"], described["high"], described["kind"] == "Integer"
    ends = np.array([low - 0.5 * whole, high + 0.5 * whole])
    weights = np.array([1 - position, position])
    number = float(np.exp(np.log(ends) @ weights) if described["log"] else ends @ weights)
    return min(max(round(number) if whole else number, low), high)


def _values(described: Saved) -> float:
    """How many a range has, if each can be a stretch."""
    if described["kind"] == "Categorical":
        return len(described["values"])
    evenly_whole = described["kind"] == "Integer" and not described["log"]
    return float(described["high"] - described["low"] + 1) if evenly_whole else np.inf


def _count(described: Saved) -> int:
    values = _values(described)
    return int(values if described["kind"] == "Categorical" else min(values, STRETCHES))
