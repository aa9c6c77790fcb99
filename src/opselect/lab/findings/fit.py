"""A fitted plan, how it did on fresh seeds, and the rounds of the search for it."""

import json
from collections import defaultdict
from collections.abc import Mapping
from typing import Any

import numpy as np
from scipy import stats

from opselect import Categorical
from opselect.lab.findings.plans import Plan, Selectors, odds_of, values_of
from opselect.lab.statistics import differences
from opselect.lab.statistics.differences import BETTER, WORSE
from opselect.lab.studies.record import Record, joined
from opselect.parameters.tunable import ranges_of

# The contenders' labels, or how they begin.
DEFAULT, UNIFORM, OWN, FITTED, ROUND = "default", "uniform", "own odds", "plan", "round"


class FitFindings:
    """The figures of a `Fit`. Without `operators`, a value that is no plain data has its label."""

    def __init__(self, record: Record, operators: Mapping[str, Any] | None = None) -> None:
        self.record, about = record, record.plan
        self.labels = {label.partition(" (")[0]: label for label in about.tests}
        self.labels = {FITTED: self.labels.pop(FITTED)} | self.labels
        self.fitted: Plan = json.loads(about.plans[self.labels[FITTED]])
        pilots = [
            run
            for key, run in record.runs.items()
            if key.policy == self.labels[DEFAULT] and key.stage == "main"
        ]
        selectors = Selectors(pilots)
        self.added, self.ranges = selectors.added, selectors.ranges
        self.had = selectors.completed(json.loads(about.plans[self.labels[DEFAULT]]))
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
        self.heat: float | None = self.plan.get("heat")
        for drawn in selectors.ranges:
            own = self.values.get(joined(drawn.path, drawn.operator), {})
            given = ranges_of((operators or {}).get(drawn.operator)).get(drawn.name)
            if isinstance(given, Categorical) and not drawn.path:
                drawn.plain = list(given.values)
            if drawn.name in own:
                own[drawn.name] = drawn.value(own[drawn.name])

    @property
    def unseen(self) -> bool:
        """Whether the plan was tested on other instances than it was fitted on."""
        seen = {
            key.instance
            for key in self.record.runs
            if key.stage == "main" and key.policy in self.record.plan.plans
        }
        return seen.isdisjoint(self.record.plan.tested)

    def shares(self, role: str) -> dict[str, float]:
        """Each operator's part of its selector's calls, in a contender's fresh runs."""
        label, about = self.labels[role], self.record.plan
        series = (self.record.series(label, name, "", "fresh") for name in about.tested)
        runs = [run for own in series for run in own[: about.tests[label]]]
        return {
            joined(path, name): count / (sum(calls.values()) or 1)
            for path, calls in Selectors(runs).calls.items()
            for name, count in calls.items()
        }

    @property
    def droppable(self) -> list[str]:
        """Your operators to which the plan gives odds of 0, and which its runs never called."""
        if not self.ahead:
            return []
        used = {path.rpartition("/")[2] for path, share in self.shares(FITTED).items() if share}
        found = []
        for path, odds in self.odds.items():
            name = path.rpartition("/")[2]
            # An operator that a spawned selector shares with the root is the root's to drop.
            is_own = path not in self.added and (path == name or name not in self.odds)
            if is_own and not odds and name not in used:
                found.append(path)
        return found

    def by_round(self) -> tuple[list[float], dict[str, list[float]]]:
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
