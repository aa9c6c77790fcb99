"""The plans that a fit searches, as points around the plan that the default's runs suggest.

A point has a number for each operator's log odds, for each range's position, for each value of a
category, and for the lean. Each is scaled so that a change of 1 is worth trying.
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from scipy.special import softmax

from opselect import Integer, Real, plans
from opselect.core.parameter import Parameter
from opselect.lab.statistics.differences import Floats
from opselect.lab.studies.record import ParameterUse, Run, operator_path
from opselect.lab.studies.usage import OTHERS

Plan = dict[str, Any]

# What a change of 1 does to log odds, to a position in a range, and to the lean.
ODDS, POSITION, LEAN = 1.0, 0.2, 0.4
FIRST_LEAN = 0.2
# The search starts with at least this part of an even share for each operator and each value.
LEAST_SHARE = 0.1


class Space:
    """It knows the selectors, operators and ranges that were used in some followed runs."""

    def __init__(self, runs: Sequence[Run]) -> None:
        # A selector's path → an operator's name → its mean share of the calls.
        self._shares: defaultdict[str, defaultdict[str, float]] = defaultdict(
            lambda: defaultdict(float)
        )
        self._owners: dict[str, tuple[str, str]] = {}
        for run in runs:
            calls: defaultdict[str, float] = defaultdict(float)
            for use in run.operators:
                calls[use["selector"]] += use["uses"]
                self._owners[operator_path(use)] = use["selector"], use["name"]
            for use in run.operators:
                self._shares[use["selector"]][use["name"]] += use["uses"] / (
                    calls[use["selector"]] or 1
                )
        self._drawn: defaultdict[tuple[str, str], list[ParameterUse]] = defaultdict(list)
        for drawn in (each for run in runs for each in run.parameters):
            self._drawn[drawn["operator"], drawn["name"]].append(drawn)
        # Those of a large category are not all told apart, so it is left to be learned in each run.
        for key in [key for key, own in self._drawn.items() if OTHERS in _labels(own)]:
            del self._drawn[key]
        self.size = 1 + sum(map(len, self._shares.values()))
        self.size += sum(len(_labels(own)) for own in self._drawn.values())

    def plan(self, point: Floats) -> Plan:
        """The plan at a point, rounded for people to read."""
        numbers = iter(point.tolist())
        plan = new_plan({}, round(min(max(FIRST_LEAN + LEAN * next(numbers), 0.0), 1.0), 2))
        for path, shares in self._shares.items():
            odds = _moved(list(shares.values()), numbers)
            part_of(plan, path)["odds"] = dict(zip(shares, map(_rounded, odds), strict=True))
        for (operator, name), drawn in self._drawn.items():
            path, operator = self._owners[operator]
            values = part_of(plan, path)["values"].setdefault(operator, {})
            values[name] = (
                _number(drawn, next(numbers)) if drawn[0]["bounds"] else _label(drawn, numbers)
            )
        return plan


def new_plan(odds: dict[str, float], lean: float | None) -> Plan:
    """One with no values and no children."""
    header = {"format": plans.FORMAT, "version": plans.VERSION, "lean": lean}
    return header | {"odds": odds, "values": {}, "children": {}}


def part_of(plan: Plan, path: str) -> Plan:
    """That of a selector, which is added if need be."""
    for name in filter(None, path.split("/")):
        plan = plan["children"].setdefault(name, {"odds": {}, "values": {}, "children": {}})
    return plan


def _moved(shares: Sequence[float], numbers: Iterator[float]) -> list[float]:
    start = np.divide(shares, sum(shares) or 1.0) + LEAST_SHARE / len(shares)
    return list(softmax([math.log(share) + ODDS * next(numbers) for share in start]).tolist())


def _labels(drawn: Sequence[ParameterUse]) -> list[str]:
    return list(dict.fromkeys(each["label"] for each in drawn))


def _label(drawn: Sequence[ParameterUse], numbers: Iterator[float]) -> str:
    labels = _labels(drawn)
    shares = [
        sum(np.nansum(each["means"]) for each in drawn if each["label"] == it) for it in labels
    ]
    return labels[int(np.argmax(_moved(shares, numbers)))]


def _number(drawn: Sequence[ParameterUse], change: float) -> float:
    (low, high), log, whole = drawn[0]["bounds"], drawn[0]["log"], drawn[0]["whole"]
    given = Integer(int(low), int(high), log) if whole else Real(low, high, log)
    usual = float(np.nanmean([each["means"] for each in drawn]))
    usual = min(max(math.exp(usual) if log else usual, low), high)
    parameter = Parameter("", given)
    position = parameter.position(round(usual) if whole else usual, None) + POSITION * change
    value: float = parameter.value(position, None)
    # To a thousandth of the range, or of the value on a log scale.
    digits = 3 - math.floor(math.log10(value if log else 0.5 * high - 0.5 * low or 1))
    return value if whole else min(max(round(value, digits), low), high)


def _rounded(share: float) -> float:
    return float(f"{share:.3g}")
