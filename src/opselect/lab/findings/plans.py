"""Builds plans and takes them apart, and finds what they are about in a search's followed runs.

A selector's *path* is "" for the root, and "repair" or "repair/order" for a spawned one.
"""

import json
import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from opselect import Categorical, plans
from opselect.lab.studies.record import ParameterUse, Run, joined, operator_path
from opselect.parameters.ranges import Range, rebuild

Plan = dict[str, Any]


def new_plan(odds: dict[str, float], lean: float | None) -> Plan:
    """One with no values and no children."""
    return {"format": plans.FORMAT, "version": plans.VERSION, "lean": lean} | new_part(odds)


def new_part(odds: dict[str, float]) -> Plan:
    """What a plan has for one selector."""
    return {"odds": odds, "values": {}, "children": {}}


def parts(plan: Plan, path: str = "") -> Iterator[tuple[str, Plan]]:
    """Each selector's path and its part."""
    yield path, plan
    for name, child in plan["children"].items():
        yield from parts(child, joined(path, name))


def odds_of(plan: Plan) -> dict[str, float]:
    """By each operator's path. Those of each selector add up to 1."""
    return {
        joined(path, name): odds / math.fsum(part["odds"].values())
        for path, part in parts(plan)
        for name, odds in part["odds"].items()
    }


def values_of(plan: Plan) -> dict[str, dict[str, Any]]:
    """By each operator's path."""
    return {
        joined(path, name): dict(own)
        for path, part in parts(plan)
        for name, own in part["values"].items()
    }


@dataclass
class Drawn:
    """A range that was drawn from. A category has labels for values, and any `plain` ones apart."""

    path: str
    operator: str
    name: str
    range: Range
    plain: list[Any] | None
    uses: list[ParameterUse] = field(default_factory=list)

    @property
    def start(self) -> Any:
        """A number or a label, or None if it has none."""
        return None if self.range.start is ... else self.range.start

    def value(self, planned: Any) -> Any:
        """What a plan's number or label stands for, as far as that was recorded."""
        if isinstance(self.range, Categorical) and self.plain and planned in self.range.labels:
            return self.plain[self.range.labels.index(planned)]
        return planned


class Selectors:
    """What some runs' selectors had.

    Attributes:
        calls: A path → the name of each operator that it had in every run → its calls.
        prices: Likewise, the mean cost of a call.
        ranges: Of those operators, but for large categories.
        added: The paths of the operators that the search added.
    """

    def __init__(self, runs: Sequence[Run]) -> None:
        uses = [use for run in runs for use in run.operators]
        spawned = Counter(
            path for run in runs for path in {use["selector"] for use in run.operators}
        )
        met = Counter((use["selector"], use["name"]) for use in uses)
        self.calls: defaultdict[str, defaultdict[str, float]] = defaultdict(
            lambda: defaultdict(float)
        )
        self.prices: defaultdict[str, defaultdict[str, float]] = defaultdict(
            lambda: defaultdict(float)
        )
        self.added = {path for run in runs for path in run.added}
        owners = {}
        for use in uses:
            path, name = use["selector"], use["name"]
            if met[path, name] == spawned[path]:
                self.calls[path][name] += sum(use["periods"])
                self.prices[path][name] += use["cost"] / max(use["uses"], 1) / spawned[path]
                owners[operator_path(use)] = path, name
        found: dict[tuple[str, str], Drawn] = {}
        for drawn in (each for run in runs for each in run.parameters):
            operator, name = key = drawn["operator"], drawn["name"]
            if not (drawn["range"] and operator in owners):
                continue
            if key not in found:
                described, plain = json.loads(drawn["range"])
                found[key] = Drawn(*owners[operator], name, rebuild(described), plain)
            found[key].uses.append(drawn)
        self.ranges = list(found.values())

    def odds_part(self, path: str, odds: Sequence[float]) -> Plan:
        """The entries of a plan that give these odds to a selector's operators."""
        added = [name for name in self.calls[path] if joined(path, name) in self.added]
        return {"odds": dict(zip(self.calls[path], odds, strict=True))} | (
            {"added": added} if added else {}
        )

    def part_of(self, plan: Plan, path: str) -> Plan:
        """A selector's, which is added with even odds if need be. A name may hold a "/" itself."""
        if not path:
            return plan
        parent = max((it for it in self.calls if path.startswith(f"{it}/")), key=len, default="")
        even = new_part({}) | self.odds_part(path, [1.0] * len(self.calls[path]))
        name = path.removeprefix(joined(parent, ""))
        part: Plan = self.part_of(plan, parent)["children"].setdefault(name, even)
        return part

    def completed(self, plan: Plan) -> Plan:
        """A copy of a plan, with even odds and the ranges' starts where it has none."""
        whole: Plan = json.loads(json.dumps(plan))
        for path in list(self.calls):
            self.part_of(whole, path)
        for drawn in self.ranges:
            if drawn.start is not None:
                values = self.part_of(whole, drawn.path)["values"].setdefault(drawn.operator, {})
                values.setdefault(drawn.name, drawn.start)
        return whole
