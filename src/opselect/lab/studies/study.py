"""Runs what a plan still lacks, in a fair order, and saves each run as it ends."""

import contextlib
import os
import platform
import sys
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, Literal, get_args

import numpy as np

import opselect
from opselect.lab.progress import progress_bar
from opselect.lab.studies import replay, sources
from opselect.lab.studies.copies import Setup
from opselect.lab.studies.inputs import WITH_PRIOR, Case, Contender, check_search, describe
from opselect.lab.studies.record import About, Key, Plan, Record, Run
from opselect.lab.studies.runs import SearchError, Task
from opselect.lab.studies.store import Store
from opselect.lab.studies.workers import Workers
from opselect.storage.specs import parse_policy
from opselect.support.checks import whole
from opselect.support.text import printable

Out = str | os.PathLike[str] | None
Resume = Literal["check", "reuse", "rerun"]
Cell = tuple[str, str]  # a contender's label, and the operator that it runs without

# So many runs of a cell keep their operators' totals: for the report, or else only for replay.
FOLLOWED_RUNS, REPLAYABLE_RUNS = 30, 3


class Study:
    """Contenders and cases, with the record of their runs so far."""

    def __init__(
        self, contenders: dict[str, Contender], cases: dict[str, Case], workers: Any, **plan: Any
    ) -> None:
        software = {
            "opselect": opselect.__version__,
            "Python": platform.python_version(),
            "NumPy": np.__version__,
        }
        instances = {name: _about(case) for name, case in cases.items()}
        self.record = Record(Plan(policies={}, instances=instances, software=software, **plan))
        self._cases, self._contenders = cases, dict[str, Contender]()
        count = None if workers in (None, -1) else whole("workers", workers)
        self._workers = Workers(count, self._setup)
        self._store: Store | None = None
        self._found: set[Key] = set()  # the runs that the folder held
        self._replaying = False
        self._digests: dict[int, str] = {}
        self.add(contenders)

    def add(self, contenders: dict[str, Contender]) -> None:
        """Enter more contenders, at any time. `complete` makes their runs."""
        plan = self.record.plan
        for label, contender in contenders.items():
            self._contenders[label], plan.policies[label] = contender, describe(contender.policy)
            plan.policies[label] += WITH_PRIOR * (contender.prior is not None)
            if contender.search is not None:
                check_search(contender.search, "" not in self._cases)
                plan.searches[label] = describe(contender.search)
            if contender.operators is not None:
                plan.operators[label] = list(contender.operators)
            # A parameter may be invalid only for some operators: find that out now.
            for names in {tuple(contender.operators or c.operators) for c in self._cases.values()}:
                try:
                    opselect.Selector(dict.fromkeys(names), contender.policy, prior=contender.prior)
                except ValueError as error:
                    raise ValueError(f"policy {label!r}: {error}") from None
        if self._store:
            self._check(contenders)
            self._store.write(self.record)

    @contextlib.contextmanager
    def stored_in(self, out: Out, resume: Resume) -> Iterator[None]:
        """Take over the runs that `out` holds, and save new ones there."""
        if resume not in get_args(Resume):
            raise ValueError(f'resume must be "check", "reuse" or "rerun", not {resume!r}')
        store = None if out is None else Store(Path(out).expanduser().absolute())
        self._store, self._replaying = store, resume == "check"
        try:
            with store.locked() if store else contextlib.nullcontext():
                if store:
                    if resume != "rerun" and (stored := store.read()) and stored.runs:
                        self._take_over(stored)
                    store.write(self.record, afresh=resume == "rerun")
                yield
        except replay.Mismatch as reason:
            raise ValueError(
                f"{out} holds a different study: {reason}. No run was changed. Choose another "
                'folder, or resume with "rerun" to start again (the old runs go to a subfolder)'
                + ', or with "reuse" if they are still valid'
                * bool(self.record.runs)
            ) from None
        except SearchError as error:
            error.finished = self.record.scores
            if store and error.finished:
                error.args = (f"{error}. The finished runs are saved in {store.folder}",)
            raise

    def complete(
        self, cells: dict[str, Sequence[Cell]], *, stage: str = "main", follow: bool = False
    ) -> None:
        """Finish the runs of each instance's cells."""
        keys = list(_interleaved(cells, stage, self.record.plan.runs))
        if self._store and (reused := len(self._found.intersection(keys))):
            self.record.reused += reused
            _say(f"Reused {reused:,} of {len(keys):,} runs from {self._store.folder}.")
        self._make(keys, FOLLOWED_RUNS if follow else REPLAYABLE_RUNS, "Runs")

    def begin(self, cells: dict[str, Sequence[Cell]]) -> None:
        """Make only the first run of each cell, to see what the search is like."""
        self._make(list(_interleaved(cells, "main", 1)), FOLLOWED_RUNS, "First runs")

    def _make(self, keys: list[Key], followed: int, title: str) -> None:
        record, store = self.record, self._store
        missing = [key for key in keys if key not in record.runs]
        # Taken before any run, which might change what they describe.
        made = {key[:2]: self._sources(key) for key in missing} if store else {}
        for key, run in self._run(missing, followed, title):
            if store:
                run.sources = made[key[:2]]
                store.append(record, key, run)
            else:
                record.runs[key] = run

    def _run(self, keys: list[Key], followed: int, title: str) -> Iterator[tuple[Key, Run]]:
        if keys:
            tasks = (Task(key, key.seed(self.record.plan.seed), key.run < followed) for key in keys)
            with progress_bar(title) as update:
                for done, outcome in enumerate(self._workers.carry_out(tasks), 1):
                    yield outcome
                    update(done, len(keys), f"{done:,}/{len(keys):,}")

    def _take_over(self, stored: Record) -> None:
        old, plan = stored.plan, self.record.plan
        if old.kind != plan.kind:
            raise replay.Mismatch(f"it was made by {old.kind}, not {plan.kind}")
        if old.seed != plan.seed:
            raise replay.Mismatch(f"its seed is {old.seed}, not {plan.seed}")
        if all(key.instance not in plan.instances for key in stored.runs):
            raise replay.Mismatch("it has none of these instances")
        self.record.runs, self._found = stored.runs, set(stored.runs)
        # A parameter that seldom matters could pass a replay, and here it is plain to see.
        used = {key.policy for key in stored.runs} if self._replaying else set()
        for label in sorted(used & old.policies.keys() & plan.policies.keys()):
            if len({_spelled(one.policies[label]) for one in (old, plan)} - {None}) > 1:
                raise replay.Mismatch(f"its policy {label!r} is {old.policies[label]}")
        self._check(plan.policies)
        for name, version in plan.software.items():
            versions = [*old.software.get(name, version).split(", "), version]
            plan.software[name] = ", ".join(dict.fromkeys(versions))

    def _check(self, labels: Iterable[str]) -> None:
        """Replay some of the stored runs that these contenders would reuse."""
        wanted, runs = set(labels), self.record.plan.runs
        stored = {
            key: run
            for key, run in self.record.runs.items()
            if key.policy in wanted and key.instance in self._cases and key.run < runs
        }
        if stored and self._replaying:
            for key in stored:  # before any replay, which might change what they describe
                self._sources(key)
            _say(replay.check(stored, lambda keys: self._run(keys, runs, "Replay"), self._sources))

    def _setup(self, key: Key) -> Setup:
        case, own = self._cases[key.instance], self._contenders[key.policy]
        search = case.search if own.search is None or case.search is None else own.search
        return Setup(search, own.operators or case.operators, case.instance, own.policy, own.prior)

    def _sources(self, key: Key) -> dict[str, str]:
        parts = self._setup(key)._asdict()
        if parts["prior"] is None:
            del parts["prior"]
        for part in parts.values():
            if id(part) not in self._digests:
                self._digests[id(part)] = sources.digest(part)
        return {name: self._digests[id(part)] for name, part in parts.items()}


def _interleaved(cells: dict[str, Sequence[Cell]], stage: str, runs: int) -> Iterator[Key]:
    """Runs that are compared follow one another, and take turns at going first."""
    for run in range(runs):
        for instance, own in cells.items():
            for place in range(len(own)):
                label, without = own[(place + run) % len(own)]
                yield Key(label, instance, without, stage, run)


def _spelled(policy: str) -> str | None:
    """One of our policies as this release writes it, or `None` for a user's own."""
    try:
        return repr(parse_policy(policy.removesuffix(WITH_PRIOR)))
    except ValueError:
        return None


def _say(text: str) -> None:
    print(printable(text), file=sys.stderr)


def _about(case: Case) -> About:
    search = describe(case.instance if case.search is None else case.search)
    return About(goal=str(case.goal), score=case.score, search=search, operators=[*case.operators])
