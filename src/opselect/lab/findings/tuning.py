"""The best setting of a grid, and how it did on fresh seeds."""

import ast
import contextlib
import math
from collections.abc import Mapping
from typing import Any

import numpy as np
from scipy import stats

import opselect
from opselect.lab.statistics import differences, factorial
from opselect.lab.statistics.differences import Floats
from opselect.lab.studies.record import Record
from opselect.storage.specs import parse_policy

UNTUNED = "untuned"


class TuningFindings:
    """The figures of a `Tuning`. Without `values` and `policy`, they are read from the plan."""

    def __init__(
        self,
        record: Record,
        values: Mapping[str, list[Any]] | None = None,
        policy: opselect.Policy | None = None,
    ) -> None:
        self.record, plan = record, record.plan
        values = values or {name: list(map(_read, own)) for name, own in plan.grid.items()}
        self.grid_scores, self.analysis, self.ranked = analyse(record, values)
        self.best, self.winner = self.analysis.best, best_label(record, self.analysis)
        self.policy = policy
        if policy is None:
            with contextlib.suppress(ValueError):
                self.policy = parse_policy(plan.policies[self.winner])
        self.labels = {"tuned": self.winner}
        self.labels |= {label: label for label in (UNTUNED, "uniform") if label in plan.policies}
        self.fresh_runs = count = record.rounds(self.labels.values(), "fresh")
        fresh = {
            role: np.array([record.sample(label, n, stage="fresh")[:count] for n in plan.instances])
            for role, label in self.labels.items()
        }
        self.scores = {role: rows.ravel() for role, rows in fresh.items()}
        self.score = differences.mean(self.scores["tuned"]) if count else math.nan
        signs = np.array([[plan.sign(name)] for name in plan.instances])
        self.differences = {
            role: differences.difference(signs * fresh["tuned"], signs * rows, len(fresh) - 1)
            for role, rows in fresh.items()
            if role != "tuned" and count
        }


def analyse(
    record: Record, values: Mapping[str, list[Any]]
) -> tuple[Floats, factorial.Analysis, bool]:
    """The grid's scores or ranks, their analysis, and whether they are ranks."""
    plan, shape = record.plan, tuple(map(len, values.values()))
    labels = plan.settings
    scores = np.array([[record.sample(label, name) for name in plan.instances] for label in labels])
    goal = next(iter(plan.instances.values()))["goal"]
    ranked = len(plan.instances) > 1 or not (np.abs(scores) < 1e150).all()
    if ranked:
        signs = np.array([[plan.sign(name)] for name in plan.instances])
        # By plain ranks, many narrow wins would make up for a failure.
        failed, worst = np.isneginf(signs * scores), scores.size
        scores, goal = np.where(failed, worst, stats.rankdata(-signs * scores, axis=0)), "min"
    scores = scores.reshape(*shape, -1)
    return scores, factorial.analyse(values, scores, goal=goal, paired=True), ranked


def best_label(record: Record, analysis: factorial.Analysis) -> str:
    """The label of the best setting."""
    shape = tuple(map(len, record.plan.grid.values()))
    return record.plan.settings[int(np.ravel_multi_index(analysis.index, shape))]


def _read(text: str) -> Any:
    """A stored value as the number or word that it was; anything else stays text."""
    try:
        return ast.literal_eval(text)
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return text
