"""A study as plain data: what was asked and what each run scored. Reports need nothing else."""

import hashlib
from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple, TypedDict

import numpy as np
from numpy.typing import NDArray


class Key(NamedTuple):
    """One run.

    Attributes:
        policy: Its policy's label.
        instance: Its instance's name; empty in a study without `instances`.
        without: The operator that was left out, if any.
        stage: "main", or "fresh" for the runs that measure a tuned winner.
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


class OperatorUse(TypedDict):
    """What one operator did in one run; `periods` counts its uses in equal parts of the run."""

    selector: str
    name: str
    uses: int
    successes: int
    gain: float
    cost: float
    periods: list[float]


def operator_path(use: OperatorUse) -> str:
    """An operator's name in a study: "greedy", or "repair/greedy" in a spawned selector."""
    return f"{use['selector']}/{use['name']}" if use["selector"] else use["name"]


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
        kind: "compare" or "tune".
        seed: The study's seed.
        runs: For each policy and instance.
        policies: Label → the policy's `repr`.
        instances: Name → its description.
        software: Name → version.
        baseline: The label that the others are tested against.
        leave_one_out: The label of the policy that also runs without each operator.
        grid: Parameter → its values as text. Its settings are the first of `policies`.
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

    def sign(self, instance: str) -> int:
        """The factor that makes higher scores better."""
        return 1 if self.instances[instance]["goal"] == "max" else -1


@dataclass
class Record:
    """A plan with its finished runs.

    Attributes:
        reused: How many of the runs came from disk.
    """

    plan: Plan
    scores: dict[Key, float] = field(default_factory=dict)
    usage: dict[Key, list[OperatorUse]] = field(default_factory=dict)
    reused: int = 0

    def sample(
        self, policy: str, instance: str, without: str = "", stage: str = "main"
    ) -> NDArray[np.float64]:
        """One score a run. A missing run is an error, never a gap."""
        keys = (Key(policy, instance, without, stage, run) for run in range(self.plan.runs))
        try:
            return np.array([self.scores[key] for key in keys])
        except KeyError as error:
            key = error.args[0]
            raise ValueError(
                f"the study is unfinished: run {key.run} of {key.policy!r} is missing. Repeat "
                "the call that started it to finish it, or with fewer runs to see those so far"
            ) from None

    def uses(self, policy: str, instance: str, stage: str = "main") -> list[list[OperatorUse]]:
        """For each run whose choices were followed, what each operator did."""
        keys = (Key(policy, instance, "", stage, run) for run in range(self.plan.runs))
        return [self.usage[key] for key in keys if key in self.usage]

    def droppable(self, instance: str) -> list[str]:
        """The operators to leave out in turn: those that are not alone in their selector."""
        if self.plan.leave_one_out is None:
            return []
        found: dict[str, None] = {}
        for run in self.uses(self.plan.leave_one_out, instance):
            sizes = Counter(use["selector"] for use in run)
            found |= {operator_path(use): None for use in run if sizes[use["selector"]] > 1}
        return list(found)

    def dropped(self, instances: list[str]) -> dict[str, tuple[str, list[str]]]:
        """The name to show → an operator's path, and the instances that ran without it."""
        groups: dict[frozenset[str], list[str]] = {}
        for name in instances:
            groups.setdefault(frozenset(self.droppable(name)), []).append(name)
        found: dict[str, tuple[str, list[str]]] = {}
        for names in groups.values():
            prefix = f"{names[0]}{' etc.' * (len(names) > 1)}: " if len(groups) > 1 else ""
            found |= {prefix + path: (path, names) for path in self.droppable(names[0])}
        return found

    def shares(
        self, policy: str, instance: str, selector: str = "", stage: str = "main"
    ) -> dict[str, NDArray[np.float64]]:
        """Operator → its share of one selector's choices in each period, over the followed runs."""
        sums: dict[str, NDArray[np.float64]] = {}
        for run in self.uses(policy, instance, stage):
            own = {use["name"]: use["periods"] for use in run if use["selector"] == selector}
            steps = sum(map(sum, own.values())) or 1  # a long run counts no more than a short one
            for name, counts in own.items():
                sums[name] = sums.get(name, 0) + np.array(counts) / steps
        total = np.sum(list(sums.values()), axis=0)
        return {name: counts / np.where(total > 0, total, 1) for name, counts in sums.items()}
