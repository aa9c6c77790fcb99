"""`compare`: several policies on the same search and the same seeds."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

import opselect
from opselect.lab.reports import comparison_report
from opselect.lab.reports.page import Page
from opselect.lab.reports.tables import Table
from opselect.lab.result import Result
from opselect.lab.statistics import differences
from opselect.lab.statistics.differences import Difference, Floats
from opselect.lab.studies import inputs
from opselect.lab.studies.inputs import Entrant, Search
from opselect.lab.studies.record import Record
from opselect.lab.studies.study import Out, Study

DEFAULT_POLICIES = ("auto", "adaptive-pursuit", "probability-matching", "dmab")


def compare(
    search: Search | None,
    operators: Any,
    policies: Mapping[str, Any] | Iterable[Any] | None = None,
    *,
    runs: int = 30,
    goal: str = "min",
    seed: int = 0,
    workers: int | None = None,
    out: Out = None,
    instances: Mapping[str, Any] | None = None,
    baseline: str | opselect.Policy | None = None,
    leave_one_out: bool | str = False,
) -> "Comparison":
    """Run a search under several policies, and test each against a baseline.

    Args:
        search: `search(selector, seed) -> float`, or with `instances`,
            `search(selector, seed, instance)`. Each run works on its own copy of the search, the
            operators and the instance. A scenario is a search too, with the goal "max".
        operators: As for `Selector`. `None` if each instance brings its own.
        policies: Label → a policy, a spec or `(policy, search)`; or a list of these. By default
            Auto, Adaptive Pursuit, Probability Matching and D-MAB. Uniform choice is added.
        runs: For each policy and instance. Run r of every policy has the same seed.
        goal: Whether the best score is the "min" or the "max".
        seed: Fixes every run.
        workers: How many processes; by default one a core. With 1, runs stay in this process.
        out: A folder that receives each run as it ends. The same call resumes from it.
        instances: Name → anything, or → a `Case` with its own operators, goal or search. If
            `search` is `None`, a scenario among them is its own search.
        baseline: The label of the policy to test against; by default uniform choice.
        leave_one_out: Also run without each operator in turn: under the policy with this label
            or, if `True`, under the first one.

    Raises:
        SearchError: A run raised, killed its worker, or did not return a number.
        ValueError: `out` holds a different study, or another process is writing to it.
    """
    runs, seed = inputs.check_whole("runs", runs, 1), inputs.check_whole("seed", seed)
    cases = inputs.cases(search, operators, goal, instances)
    entrants = inputs.entrants(DEFAULT_POLICIES if policies is None else policies)
    first = next(iter(entrants), "uniform")
    uniform = include(entrants, opselect.Uniform())
    if isinstance(baseline, opselect.Policy):
        baseline = include(entrants, baseline)
    baseline = inputs.check_label("baseline", uniform if baseline is None else baseline, entrants)
    dropping = None
    if isinstance(leave_one_out, str):
        dropping = inputs.check_label("leave_one_out", leave_one_out, entrants)
    elif leave_one_out:
        dropping = next((label for label in entrants if label != uniform), first)
    inputs.check_size(len(entrants), "policies", len(cases), runs)

    study = Study(
        entrants,
        cases,
        workers,
        kind="compare",
        seed=seed,
        runs=runs,
        baseline=baseline,
        leave_one_out=dropping,
    )
    with study.stored_in(out):
        study.complete({name: [(label, "") for label in entrants] for name in cases}, follow=True)
        if dropping:
            # Only a finished run shows which selectors the search spawns.
            paths = {name: study.record.droppable(name) for name in cases}
            inputs.check_size(max(map(len, paths.values())), "operators", len(cases), runs)
            study.complete({name: [(dropping, path) for path in paths[name]] for name in cases})
    return Comparison(study.record)


def include(entrants: dict[str, Entrant], policy: opselect.Policy) -> str:
    """The label of `policy` among the entrants, to which it is added if need be."""
    ((label, entrant),) = inputs.entrants([policy]).items()
    if label in entrants and entrants[label].policy == policy:
        return label
    if same := [other for other in entrants if entrants[other] == entrant]:
        return same[0]
    if label in entrants:
        raise ValueError(f"policies: the label {label!r} is kept for {policy!r}; choose another")
    entrants[label] = entrant
    return label


class Comparison(Result):
    """What `compare` found. It prints as its verdict and tables.

    Attributes:
        baseline: The label that the others are tested against.
        scores: Label → one score a run; with several instances, one instance after another.
    """

    def __init__(self, record: Record, only: str | None = None) -> None:
        super().__init__(record)
        plan = record.plan
        self.baseline = plan.baseline
        self.instances = list(plan.instances) if only is None else [only]
        self.scores = {
            label: np.concatenate([record.sample(label, name) for name in self.instances])
            for label in plan.policies
        }

    @cached_property
    def differences(self) -> dict[str, Difference]:
        """Label → its advantage over the baseline, with an interval."""
        labels = [label for label in self.scores if label != self.baseline]
        family, count = len(labels), len(self.record.plan.instances)
        if count > 1:  # half the level is for all instances together, half for the single ones
            family *= 2 if len(self.instances) > 1 else 2 * count
        baseline = self._oriented(self.baseline, self.instances)
        return {
            label: differences.difference(self._oriented(label, self.instances), baseline, family)
            for label in labels
        }

    @property
    def verdicts(self) -> dict[str, str]:
        """Label → "better", "worse" or "no difference found", for all but the baseline."""
        return {label: found.verdict for label, found in self.differences.items()}

    @cached_property
    def by_instance(self) -> dict[str, "Comparison"]:
        """Name → the comparison on that instance, with tests corrected for all instances."""
        return {name: Comparison(self.record, name) for name in self.instances if name}

    @cached_property
    def ranks(self) -> dict[str, float]:
        """Label → its rank by mean score (1 is best), averaged over the instances."""
        rows = [
            differences.ranks([self._oriented(label, [name])[0] for label in self.scores])
            for name in self.instances
        ]
        return dict(zip(self.scores, np.mean(rows, axis=0).tolist(), strict=True))

    @cached_property
    def leave_one_out(self) -> dict[str, Difference]:
        """Operator → the advantage of running without it: "worse" means that it is needed.

        Instances are pooled only if they have the same operators; where some do not, a key starts
        with its group's first instance.
        """
        label = self.record.plan.leave_one_out or ""
        family = len(self.record.dropped(list(self.record.plan.instances)))
        if len(self.instances) < len(self.record.plan.instances):
            family = sum(len(self.record.droppable(name)) for name in self.record.plan.instances)
        return {
            shown: differences.difference(
                self._oriented(label, names, path), self._oriented(label, names), family
            )
            for shown, (path, names) in self.record.dropped(self.instances).items()
        }

    def against(self, baseline: str) -> "Comparison":
        """The same runs, tested against another policy."""
        label = inputs.check_label("baseline", baseline, self.scores)
        record = replace(self.record, plan=replace(self.record.plan, baseline=label))
        return Comparison(record, self.instances[0] if len(self.instances) == 1 else None)

    def shares(self, label: str, selector: str = "") -> dict[str, Floats]:
        """Operator → its share in each of 40 parts of a run, for `plots.shares`.

        Args:
            label: A policy.
            selector: The name of a spawned selector; by default the root.
        """
        if len(self.instances) > 1:
            raise ValueError("shares belong to one instance: use by_instance[name].shares(...)")
        label = inputs.check_label("label", label, self.scores)
        return self.record.shares(label, self.instances[0], selector)

    def _oriented(self, label: str, names: list[str], without: str = "") -> Floats:
        """A row an instance, with higher better."""
        record = self.record
        return np.array([record.plan.sign(n) * record.sample(label, n, without) for n in names])

    @property
    def verdict(self) -> str:
        return comparison_report.verdict(self)

    def tables(self) -> list[Table]:
        return comparison_report.tables(self)

    def page(self) -> Page:
        return comparison_report.page(self)
