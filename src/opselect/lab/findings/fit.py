"""A fitted plan, how it did on fresh seeds, and the course of the search for it."""

import json
import math
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from scipy import stats

from opselect import Categorical
from opselect.lab.statistics import differences
from opselect.lab.statistics.differences import BETTER, WORSE
from opselect.lab.studies.record import Record
from opselect.parameters.tunable import ranges_of

# The contenders' labels, or how they begin.
DEFAULT, UNIFORM, OWN, FITTED, ROUND = "default", "uniform", "own odds", "plan", "round"
# An operator can go if it has less than this part of an even share, of both calls and cost.
NEGLIGIBLE = 0.1

Plan = dict[str, Any]


class FitFindings:
    """The figures of a `Fit`. Without `operators`, a category's value is given by its label."""

    def __init__(self, record: Record, operators: Mapping[str, Any] | None = None) -> None:
        self.record, about = record, record.plan
        self.labels = {label.partition(" (")[0]: label for label in about.tests}
        self.labels = {FITTED: self.labels.pop(FITTED)} | self.labels
        self.had: Plan = json.loads(about.plans[DEFAULT])
        self.fitted: Plan = json.loads(about.plans[self.labels[FITTED]])
        fresh = {
            role: np.array(
                [
                    record.sample(label, name, stage="fresh")[: about.tests[label]]
                    for name in about.tested
                ]
            )
            for role, label in self.labels.items()
        }
        self.scores = {role: rows.ravel() for role, rows in fresh.items()}
        signs = np.array([[about.sign(name)] for name in about.tested])
        # Only a gain would be claimed, so each test has its whole level on that side.
        self.differences = {
            role: differences.difference(
                signs * fresh[FITTED][:, : rows.shape[1]], signs * rows, 0.5
            )
            for role, rows in fresh.items()
            if role != FITTED
        }
        verdicts = {role: found.verdict for role, found in self.differences.items()}
        self.ahead = verdicts[DEFAULT] == BETTER and WORSE not in verdicts.values()
        self.plan = self.fitted if self.ahead else self.had
        self.odds, self.values = odds_of(self.plan), values_of(self.plan)
        for name, operator in (operators or {}).items():
            for key, given in ranges_of(operator).items():
                if key not in self.values.get(name, ()):
                    if given.start is not (... if isinstance(given, Categorical) else None):
                        self.values.setdefault(name, {})[key] = given.start
                elif isinstance(given, Categorical):
                    place = given.labels.index(self.values[name][key])
                    self.values[name][key] = list(given.values)[place]

    @property
    def unseen(self) -> bool:
        """Whether the plan was tested on other instances than it was fitted on."""
        seen = {
            key.instance
            for key in self.record.runs
            if key.stage == "main" and key.policy in self.record.plan.plans
        }
        return seen.isdisjoint(self.record.plan.tested)

    def shares(self, role: str, of: str = "uses") -> dict[str, float]:
        """Each operator's part of its selector's "uses" or "cost", in a contender's fresh runs."""
        totals: defaultdict[str, defaultdict[str, float]] = defaultdict(lambda: defaultdict(float))
        for name in self.record.plan.tested:
            for use in (
                use for run in self.record.uses(self.labels[role], name, "fresh") for use in run
            ):
                totals[use["selector"]][use["name"]] += use["cost"] if of == "cost" else use["uses"]
        return {
            f"{path}/{name}".removeprefix("/" * (not path)): amount / (sum(own.values()) or 1)
            for path, own in totals.items()
            for name, amount in own.items()
        }

    @property
    def droppable(self) -> list[str]:
        if not self.ahead:
            return []
        calls, costs = self.shares(FITTED), self.shares(FITTED, "cost")
        return [
            prefix + name
            for prefix, part in _parts(self.plan)
            for name in part["odds"]
            if max(calls.get(prefix + name, 1), costs.get(prefix + name, 1))
            < NEGLIGIBLE / len(part["odds"])
        ]

    def course(self) -> tuple[list[float], dict[str, list[float]]]:
        """For each round, its plans' mean rank among all on their instance, and their mean odds.

        A rank is from 0, the worst, to 1.
        """
        about, ranks = self.record.plan, defaultdict(list)
        odds: defaultdict[int, list[dict[str, float]]] = defaultdict(list)
        keys = [
            key
            for key in self.record.runs
            if key.policy in about.plans and key.policy.startswith(ROUND)
        ]
        for name in about.instances:
            own = [key for key in keys if key.instance == name]
            places = stats.rankdata([about.sign(name) * self.record.runs[key].score for key in own])
            for key, place in zip(own, places, strict=True):
                number = int(key.policy.removeprefix(ROUND).partition(".")[0])
                ranks[number].append(place / (len(own) + 1))
                odds[number].append(json.loads(about.plans[key.policy])["odds"])
        rounds = sorted(ranks)
        means = {
            name: [float(np.mean([each[name] for each in odds[number]])) for number in rounds]
            for name in self.fitted["odds"]
        }
        return [float(np.mean(ranks[number])) for number in rounds], means


def odds_of(plan: Plan) -> dict[str, float]:
    """By each operator's path. Those of each selector add up to 1."""
    return {
        prefix + name: odds / math.fsum(part["odds"].values())
        for prefix, part in _parts(plan)
        for name, odds in part["odds"].items()
    }


def values_of(plan: Plan) -> dict[str, dict[str, Any]]:
    """By each operator's path."""
    return {
        prefix + name: dict(own)
        for prefix, part in _parts(plan)
        for name, own in part["values"].items()
    }


def _parts(plan: Plan, prefix: str = "") -> Iterator[tuple[str, Plan]]:
    yield prefix, plan
    for name, child in plan["children"].items():
        yield from _parts(child, f"{prefix}{name}/")
