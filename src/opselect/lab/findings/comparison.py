"""Each policy of a comparison against the baseline, overall and on each instance."""

from dataclasses import replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from opselect.lab.findings import over_time
from opselect.lab.findings.convergence import Convergence, convergence
from opselect.lab.findings.dropping import droppable, dropped
from opselect.lab.statistics import differences
from opselect.lab.statistics.differences import Difference, Floats
from opselect.lab.studies import inputs
from opselect.lab.studies.record import Record, Run, figure_names


class ComparisonFindings:
    """The figures of a `Comparison`, on all instances or on `only` one."""

    def __init__(self, record: Record, only: str | None = None) -> None:
        self.record, plan = record, record.plan
        self.baseline, self.runs = plan.baseline, plan.runs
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
    def by_instance(self) -> dict[str, Self]:
        """Name → the comparison on that instance, with tests corrected for all instances."""
        return {name: type(self)(self.record, name) for name in self.instances if name}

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
        label, runs = self.record.plan.leave_one_out or "", self.leave_one_out_runs
        family = len(dropped(self.record, list(self.record.plan.instances)))
        if len(self.instances) < len(self.record.plan.instances):
            family = sum(len(droppable(self.record, name)) for name in self.record.plan.instances)
        return {
            shown: differences.difference(
                self._oriented(label, names, path, runs),
                self._oriented(label, names, "", runs),
                family,
            )
            for shown, (path, names) in dropped(self.record, self.instances).items()
            if runs
        }

    @cached_property
    def leave_one_out_runs(self) -> int:
        """How many runs there are without each operator: fewer than `runs` while unfinished."""
        record, label = self.record, self.record.plan.leave_one_out or ""
        cells = [(name, path) for name in record.plan.instances for path in droppable(record, name)]
        return min((len(record.series(label, *cell)) for cell in cells), default=self.runs)

    @cached_property
    def figures(self) -> dict[str, dict[str, list[Any]]]:
        """Label → the name of a figure that the search returned → its value in each run.

        The order is that of `scores`, with `None` for a run that did not return the figure.
        """
        return {
            label: _by_name([r for n in self.instances for r in self.record.series(label, n)])
            for label in self.scores
        }

    @cached_property
    def convergence(self) -> Convergence | None:
        """The best objective against cost, if the search reported its steps or returned them."""
        if len(self.instances) > 1:
            raise ValueError("curves belong to one instance: use by_instance[name].convergence")
        series = {label: self.record.series(label, self.instances[0]) for label in self.scores}
        return convergence(series, len(self.record.plan.instances))

    def against(self, baseline: str) -> Self:
        """The same runs, tested against another policy."""
        label = inputs.check_label("baseline", baseline, self.scores)
        record = replace(self.record, plan=replace(self.record.plan, baseline=label))
        return type(self)(record, self.instances[0] if len(self.instances) == 1 else None)

    def shares(self, label: str, selector: str = "") -> dict[str, Floats]:
        """Operator → its share in each of 40 parts of a run, for `plots.shares`.

        Args:
            label: A policy.
            selector: The name of a spawned selector; by default the root.
        """
        if len(self.instances) > 1:
            raise ValueError("shares belong to one instance: use by_instance[name].shares(...)")
        label = inputs.check_label("label", label, self.scores)
        return over_time.shares(self.record, label, self.instances[0], selector)

    def parameters(self, label: str) -> dict[str, dict[str, Floats]]:
        """Parameter → operator → its mean value in each of 40 parts of a run, for `plots.curves`.

        On a log scale the mean is geometric. A `Categorical` has the shares of its values instead.
        """
        if len(self.instances) > 1:
            raise ValueError("parameters belong to one instance: use by_instance[name].parameters")
        label = inputs.check_label("label", label, self.scores)
        found: dict[str, dict[str, Floats]] = {}
        for (name, _), series in over_time.parameters(
            self.record, label, self.instances[0]
        ).items():
            found.setdefault(name, {}).update(series)
        return found

    def _oriented(
        self, label: str, names: list[str], without: str = "", runs: int | None = None
    ) -> Floats:
        """A row an instance, with higher better."""
        sign, sample = self.record.plan.sign, self.record.sample
        return np.array([sign(name) * sample(label, name, without)[:runs] for name in names])


def _by_name(runs: list[Run]) -> dict[str, list[Any]]:
    return {name: [run.figures.get(name) for run in runs] for name in figure_names(runs)}
