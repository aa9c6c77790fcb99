"""Runs what a plan still lacks, in a fair order, and saves each run as it ends."""

import dataclasses
import hashlib
import os
import platform
import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import numpy as np

import opselect
from opselect.lab.progress import progress_bar
from opselect.lab.studies import store
from opselect.lab.studies.fingerprint import Fingerprint, own_code
from opselect.lab.studies.formats import Fingerprints
from opselect.lab.studies.inputs import Case, Entrant, check_search
from opselect.lab.studies.parcel import Parcel
from opselect.lab.studies.record import About, Key, Plan, Record
from opselect.lab.studies.runs import SearchError, Task
from opselect.lab.studies.workers import carry_out
from opselect.support.checks import whole

Out = str | os.PathLike[str] | None
Cell = tuple[str, str]  # a policy's label, and the operator that it runs without

FOLLOWED_RUNS = 30


class Study:
    """Policies and cases, with the record of their runs so far."""

    def __init__(
        self, entrants: dict[str, Entrant], cases: dict[str, Case], workers: int | None, **plan: Any
    ) -> None:
        self.entrants, self.cases = entrants, cases
        self.workers = None if workers in (None, -1) else whole("workers", workers)
        self._check_policies()
        instances = {name: _about(case) for name, case in cases.items()}
        policies = {label: _describe_entrant(entrant) for label, entrant in entrants.items()}
        software = {
            "opselect": f"{opselect.__version__} (sources {own_code()[:8]})",
            "Python": ".".join(platform.python_version_tuple()[:2]),
            "NumPy": np.__version__,
        }
        self.record = Record(
            Plan(policies=policies, instances=instances, software=software, **plan)
        )
        self._folder: Path | None = None
        self._parcels: dict[tuple[str, int], Parcel] = {}
        # The user's own policies travel with the search, since the two may share globals.
        self._own = {
            label: entrant.policy
            for label, entrant in entrants.items()
            if not _built_in(entrant.policy)
        }

    @contextmanager
    def stored_in(self, out: Out) -> Iterator[None]:
        """Take over the runs that `out` holds, and save new ones there."""
        with ExitStack() as stack:
            if out is not None:
                self._folder = Path(out).expanduser().absolute()
                claim = store.claim(self._folder, self.record.plan, self._fingerprints())
                self.record = stack.enter_context(claim)
            yield

    def complete(
        self, cells: dict[str, Sequence[Cell]], *, stage: str = "main", follow: bool = False
    ) -> None:
        """Finish the runs of each instance's cells."""
        record, seed = self.record, self.record.plan.seed

        def followed(key: Key) -> bool:
            return follow and key.run < FOLLOWED_RUNS

        keys = list(_interleaved(cells, stage, record.plan.runs))
        missing = [
            key
            for key in keys
            if key not in record.scores or (followed(key) and key not in record.usage)
        ]
        if reused := len(keys) - len(missing):
            record.reused += reused
            print(f"Reused {reused:,} of {len(keys):,} runs from {self._folder}.", file=sys.stderr)
        if not missing:
            return
        # Packed before any run starts: an error here is then the caller's, not a worker's.
        for label, instance in dict.fromkeys(key[:2] for key in missing):
            self._parcel(label, instance)
        tasks = (self._task(key, followed(key)) for key in missing)
        try:
            with progress_bar("Runs") as update:
                outcomes = carry_out(tasks, self.workers)
                for done, (key, score, seconds, usage) in enumerate(outcomes, reused + 1):
                    if self._folder:
                        store.append(self._folder, key, key.seed(seed), score, seconds, usage)
                    record.scores[key] = score
                    if usage is not None:
                        record.usage[key] = usage
                    update(done, len(keys), f"{done:,}/{len(keys):,}")
        except SearchError as error:
            error.finished = record.scores
            if self._folder and record.scores:
                error.args = (f"{error}. The finished runs are saved in {self._folder}",)
            raise

    def _task(self, key: Key, followed: bool) -> Task:
        policy = None if key.policy in self._own else self.entrants[key.policy].policy
        parcel = self._parcel(key.policy, key.instance)
        return Task(key, key.seed(self.record.plan.seed), parcel, policy, followed)

    def _parcel(self, label: str, instance: str) -> Parcel:
        case, brought = self.cases[instance], self.entrants[label].search
        search = case.search if brought is None or case.search is None else brought
        if (instance, id(search)) not in self._parcels:
            self._parcels[instance, id(search)] = Parcel(
                search=search, operators=case.operators, instance=case.instance, policies=self._own
            )
        return self._parcels[instance, id(search)]

    def _check_policies(self) -> None:
        """A parameter may be invalid only for some number of operators: find that out now."""
        counts = {len(case.operators) for case in self.cases.values()}
        for label, (policy, search) in self.entrants.items():
            if search is not None:
                check_search(search, "" not in self.cases)
            try:
                for count in counts:
                    opselect.Selector(count, policy, seed=0)
            except ValueError as error:
                raise ValueError(f"policy {label!r}: {error}") from None

    def _fingerprints(self) -> Fingerprints:
        return {
            "policy": {
                label: Fingerprint(policy=policy, search=search).digests
                for label, (policy, search) in self.entrants.items()
            },
            "instance": {
                name: Fingerprint(
                    search=case.search,
                    operators=case.operators,
                    instance=(case.instance, _file_digest(case.instance)),
                    goal=case.goal,
                ).digests
                for name, case in self.cases.items()
            },
        }


def _interleaved(cells: dict[str, Sequence[Cell]], stage: str, runs: int) -> Iterator[Key]:
    """Runs that are compared follow one another, and take turns at going first."""
    for run in range(runs):
        for instance, own in cells.items():
            for place in range(len(own)):
                label, without = own[(place + run) % len(own)]
                yield Key(label, instance, without, stage, run)


def _built_in(value: Any) -> bool:
    if dataclasses.is_dataclass(value):
        parts = (getattr(value, field.name) for field in dataclasses.fields(value))
        return type(value).__module__.partition(".")[0] == "opselect" and all(map(_built_in, parts))
    return value is None or type(value) in (bool, int, float, str)


def _file_digest(instance: object) -> str | None:
    """An instance that is a file's name stands for the file's content."""
    if not (isinstance(instance, str | os.PathLike) and os.path.isfile(instance)):
        return None
    with open(instance, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def describe(value: object) -> str:
    """A short text for a report, without the address that differs from process to process."""
    text = getattr(value, "__name__", None) or re.sub(r" at 0x\w+", "", repr(value))
    return text if len(text) <= 300 else text[:299] + "…"


def _describe_entrant(entrant: Entrant) -> str:
    brought = "" if entrant.search is None else f" with {describe(entrant.search)}"
    return describe(entrant.policy) + brought


def _about(case: Case) -> About:
    search = describe(case.instance if case.search is None else case.search)
    return About(goal=str(case.goal), score=case.score, search=search, operators=[*case.operators])
