"""The plans that a fit searches, as points around the plan that the default's runs suggest.

A point has a number for each operator's log odds, for each range's position, for each value of a
category, for the lean, and for the log of any heat. Each is scaled so that a change of 1 is worth
trying.
"""

import math
from collections.abc import Iterator, Sequence

import numpy as np
from scipy.special import softmax

from opselect import Categorical
from opselect.core.parameter import Parameter
from opselect.lab.findings.plans import Plan, Selectors, new_plan, parts
from opselect.lab.statistics.differences import Floats
from opselect.lab.studies.record import ParameterUse, Run
from opselect.parameters.ranges import Integer, Real

# What a change of 1 does to log odds, to a position in a range, to the lean, and to log heat.
ODDS, POSITION, LEAN, HEAT = 1.7, 0.22, 0.4, 0.8
FIRST_LEAN = 0.2
# This part of an even share is negligible. The search starts with at least that for each operator.
NEGLIGIBLE = 0.1


class Space:
    """It has the selectors and ranges of some followed runs."""

    def __init__(self, runs: Sequence[Run]) -> None:
        self.selectors, self.annealed = Selectors(runs), any(run.annealed for run in runs)
        ranges = [drawn.range for drawn in self.selectors.ranges]
        self.numbers = (
            1 + self.annealed + sum(map(len, self.selectors.calls.values())) + len(ranges)
        )
        self.size = self.numbers + sum(
            len(it.labels) - 1 for it in ranges if isinstance(it, Categorical)
        )

    def plan(self, point: Floats) -> Plan:
        """The plan at a point, rounded for people to read."""
        numbers = iter(point.tolist())
        plan = new_plan({}, round(min(max(FIRST_LEAN + LEAN * next(numbers), 0.0), 1.0), 2))
        if self.annealed:
            plan["heat"] = float(f"{math.exp(min(HEAT * next(numbers), 50)):.3g}")
        for path, calls in self.selectors.calls.items():
            odds = [float(f"{share:.3g}") for share in _moved(list(calls.values()), numbers)]
            self.selectors.part_of(plan, path).update(self.selectors.odds_part(path, odds))
        for drawn in self.selectors.ranges:
            values = self.selectors.part_of(plan, drawn.path)["values"].setdefault(
                drawn.operator, {}
            )
            if isinstance(drawn.range, Categorical):
                values[drawn.name] = _label(drawn.range.labels, drawn.uses, numbers)
            else:
                values[drawn.name] = _number(drawn.range, drawn.uses, next(numbers))
        return plan

    def pruned(self, point: Floats) -> Plan:
        """That plan without the operators that have a negligible part of its calls and cost."""
        plan = self.plan(point)
        for path, part in parts(plan):
            calls = np.array(list(part["odds"].values()))
            costs = calls * list(self.selectors.prices[path].values())
            shares = np.maximum(calls, costs / (costs.sum() or 1.0))
            for name in np.array(list(part["odds"]))[shares < NEGLIGIBLE / len(calls)].tolist():
                part["odds"][name] = 0.0
                part["values"].pop(name, None)
        return plan


def _moved(shares: Sequence[float], numbers: Iterator[float]) -> list[float]:
    start = np.divide(shares, sum(shares) or 1.0) + NEGLIGIBLE / len(shares)
    return list(softmax([math.log(share) + ODDS * next(numbers) for share in start]).tolist())


def _label(labels: Sequence[str], uses: Sequence[ParameterUse], numbers: Iterator[float]) -> str:
    shares = [sum(np.nansum(use["means"]) for use in uses if use["label"] == it) for it in labels]
    # Every value must have its chance, however seldom it was drawn.
    return labels[int(np.argmax(_moved(np.sqrt(shares).tolist(), numbers)))]


def _number(given: Real | Integer, uses: Sequence[ParameterUse], change: float) -> float:
    low, high, whole = given.low, given.high, isinstance(given, Integer)
    means = [mean for use in uses for mean in use["means"] if math.isfinite(mean)]
    usual = sum(mean / len(means) for mean in means)
    usual = min(max(math.exp(min(usual, 700)) if given.log else usual, low), high)
    parameter = Parameter("", given)
    position = parameter.position(round(usual) if whole else usual, None) + POSITION * change
    value: float = parameter.value(position, None)
    if whole:
        return value
    # To a thousandth of the range, or of the value on a log scale.
    digits = 3 - math.floor(math.log10(value if given.log else 0.5 * high - 0.5 * low or 1))
    return min(max(round(value, max(digits, -300)), low), high)
