"""A study as plain data: what was asked and what each run scored. Reports need nothing else."""

import hashlib
import itertools
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple, TypedDict

import numpy as np
from numpy.typing import NDArray


class Key(NamedTuple):
    """One run.

    Attributes:
        policy: Its contender's label.
        instance: Its instance's name; empty in a study without `instances`.
        without: The operator that was left out, if any.
        stage: "main", or "fresh" for the runs that measure a tuned winner or a fitted plan.
        run: Its number, from 0.
    """

    policy: str
    instance: str
    without: str
    stage: str
    run: int

    def seed(self, study_seed: int) -> int:
        """The same for every policy, whatever else the study holds; below 2**31."""
        start = hashlib.sha256(ascii((study_seed, self.instance)).encode()).digest()[:4]
        place = self.run if self.stage == "main" else -1 - self.run
        # An odd step visits every value once, so no two runs of an instance share a seed.
        return (int.from_bytes(start) + place * 1_327_217_885) % 2**31

    def __str__(self) -> str:
        where = f" on {self.instance!r}" if self.instance else ""
        where += f" without {self.without!r}" if self.without else ""
        return (
            f"{'fresh ' * (self.stage == 'fresh')}run {self.run} of policy {self.policy!r}{where}"
        )


class OperatorUse(TypedDict):
    """What one operator did in one run; `periods` counts its choices in equal parts of the run.

    `accepted_rate` and `net_gain` are None where it is not known what the search accepted.
    """

    selector: str
    name: str
    uses: int
    successes: int
    accepted_rate: float | None
    gain: float
    net_gain: float | None
    cost: float
    periods: list[float]


class ParameterUse(TypedDict):
    """One parameter over one run, in the `periods` of its operator, whose path is given.

    Each of the `means` is that of the values drawn in a period, or of their logs; NaN if there were
    none. A `Categorical` has an entry for each `label`, with the share of the draws that it had.
    `range` is the JSON of its description and of any plain values, or empty for a large category.
    """

    operator: str
    name: str
    label: str
    log: bool
    range: str
    means: list[float]


def joined(path: str, name: str) -> str:
    """The path of a selector's child or operator."""
    return f"{path}/{name}" if path else name


def operator_path(use: OperatorUse) -> str:
    """An operator's name in a study: "greedy", or "repair/greedy" in a spawned selector."""
    return joined(use["selector"], use["name"])


class Curve(TypedDict):
    """The `best` objective of a run once it had spent each of `costs`, the last being its total."""

    goal: str
    costs: list[float]
    best: list[list[float]]


@dataclass(slots=True)
class Run:
    """A finished run.

    Attributes:
        score: What the search returned.
        seconds: How long it took.
        figures: What else it returned, by name.
        operators: What each operator did, if the run was followed.
        curve: Its progress, if it was followed and used `Selector.report` or returned a curve.
        left_best: Whether its last reports were all worse than its curve's end.
        deltas: Whether it seems to have reported changes, so that its curve is no objective's.
        digest: Of what it was made with; see `digests.py`.
        parameters: Each parameter over time, if it was followed.
        added: The paths of the operators that the search added to its selectors, likewise.
        annealed: Whether it called `Selector.acceptance`, likewise.
        rounding: How far a spreadsheet may have moved the score of a version 1 study.
    """

    score: float
    seconds: float = field(compare=False)
    figures: dict[str, float | str] = field(default_factory=dict)
    operators: list[OperatorUse] = field(default_factory=list)
    curve: Curve | None = None
    left_best: bool = False
    deltas: bool = False
    digest: str = field(default="", compare=False)
    rounding: float = 0.0
    parameters: list[ParameterUse] = field(default_factory=list, compare=False)
    added: list[str] = field(default_factory=list)
    annealed: bool = False


def figure_names(runs: Iterable[Run]) -> list[str]:
    """The names of the figures that searches returned beside their scores."""
    return list(dict.fromkeys(name for run in runs for name in run.figures))


def setting_label(texts: dict[str, str]) -> str:
    """The label of one setting of a grid, whatever the order of its parameters."""
    return ", ".join(f"{name}={texts[name]}" for name in sorted(texts))


class About(TypedDict):
    """An instance, as a report describes it."""

    goal: str
    score: str
    search: str
    operators: list[str]


@dataclass
class Plan:
    """The question that a study asks.

    Attributes:
        kind: "compare", "tune" or "fit".
        seed: The study's seed.
        runs: For each policy and instance; of a fit, in all.
        policies: Label → the policy's `repr`.
        instances: Name → its description.
        software: Name → the versions that made the runs.
        baseline: The label that the others are tested against.
        leave_one_out: The label of the policy that also runs without each operator.
        grid: Parameter → its values as text. Its settings are among `policies`.
        searches: Label → the search that this contender brings.
        operators: Label → the names of the operators that it brings.
        code_version: The user's word for the state of their code and data.
        plans: In a fit, label → the JSON of the plan that this contender starts from.
        tests: Label → how many fresh runs it has on each of the instances that are `tested`.
    """

    kind: str
    seed: int
    runs: int
    policies: dict[str, str]
    instances: dict[str, About]
    software: dict[str, str]
    baseline: str
    leave_one_out: str | None = None
    grid: dict[str, list[str]] = field(default_factory=dict)
    searches: dict[str, str] = field(default_factory=dict)
    operators: dict[str, list[str]] = field(default_factory=dict)
    code_version: str | None = None
    plans: dict[str, str] = field(default_factory=dict)
    tests: dict[str, int] = field(default_factory=dict)
    tested: list[str] = field(default_factory=list)

    @property
    def settings(self) -> list[str]:
        """The labels of a grid's settings, with its last parameter changing fastest."""
        rows = itertools.product(*self.grid.values()) if self.grid else []
        return [setting_label(dict(zip(self.grid, row, strict=True))) for row in rows]

    def sign(self, instance: str) -> int:
        """The factor that makes higher scores better."""
        return 1 if self.instances[instance]["goal"] == "max" else -1


@dataclass
class Record:
    """A plan with its finished runs.

    Attributes:
        reused: How many of the runs came from disk.
        notes: What a reader must know before the verdict, such as that runs are missing.
    """

    plan: Plan
    runs: dict[Key, Run] = field(default_factory=dict)
    reused: int = 0
    notes: list[str] = field(default_factory=list)

    @property
    def scores(self) -> dict[Key, float]:
        """Run → its score."""
        return {key: run.score for key, run in self.runs.items()}

    def series(
        self, policy: str, instance: str, without: str = "", stage: str = "main"
    ) -> list[Run]:
        """The runs in order, up to the first that is missing.

        Those after a gap are left out, since the quick runs finish first and are no fair sample.
        """
        found: list[Run] = []
        while len(found) < self.plan.runs and (
            run := self.runs.get(Key(policy, instance, without, stage, len(found)))
        ):
            found.append(run)
        return found

    def sample(
        self, policy: str, instance: str, without: str = "", stage: str = "main"
    ) -> NDArray[np.float64]:
        """The scores of `series`."""
        return np.array([run.score for run in self.series(policy, instance, without, stage)])

    def rounds(self, policies: Iterable[str], stage: str = "main") -> int:
        """How many runs all these policies have finished on every instance."""
        names = self.plan.instances
        return min(len(self.series(label, n, "", stage)) for label in policies for n in names)

    def uses(self, policy: str, instance: str, stage: str = "main") -> list[list[OperatorUse]]:
        """For each run whose choices were followed, what each operator did."""
        return [run.operators for run in self.series(policy, instance, "", stage) if run.operators]
