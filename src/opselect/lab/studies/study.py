"""Runs what a plan still lacks, in a fair order, and saves each run as it ends."""

import contextlib
import itertools
import os
import platform
import warnings
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal, get_args

import numpy as np

import opselect
from opselect.core.selector_base import warn_of_unused
from opselect.lab.progress import progress_bar, say
from opselect.lab.studies import replay
from opselect.lab.studies.copies import Setup, packed
from opselect.lab.studies.digests import Digests
from opselect.lab.studies.inputs import WITH_PRIOR, Case, Contender, check_search, describe
from opselect.lab.studies.record import About, Key, Plan, Record, Run
from opselect.lab.studies.runs import SearchError, Task, selector_for
from opselect.lab.studies.store import REUSE, Store
from opselect.lab.studies.workers import Workers

Out = str | os.PathLike[str] | None
Resume = Literal["check", "reuse", "rerun"]
Cell = tuple[str, str]  # a contender's label, and the operator that it runs without
Runs = Iterator[tuple[Key, Run]]

# So many runs of a cell keep their operators' totals: for the report, or else only for replay.
FOLLOWED_RUNS, REPLAYABLE_RUNS = 30, 3
_LARGE = 50_000_000  # bytes, which take some tenths of a second to copy
_STALE = "Stored runs are reused only under the same version= (--version), inputs and opselect"
_CALLER = 4  # the stack level, from `add` and `conducted`, of the call of `compare` or `tune`


class Study:
    """Contenders and cases, with the record of their runs so far."""

    def __init__(
        self, contenders: dict[str, Contender], cases: dict[str, Case], pool: Workers, **plan: Any
    ) -> None:
        software = {
            "opselect": opselect.__version__,
            "Python": platform.python_version(),
            "NumPy": np.__version__,
        }
        instances = {name: _about(case) for name, case in cases.items()}
        self.record = Record(Plan(policies={}, instances=instances, software=software, **plan))
        self._cases, self._contenders, self._workers = cases, dict[str, Contender](), pool
        self._store: Store | None = None
        self._resume, self._digests = "check", Digests()
        self._found: set[Key] = set()  # the runs that the folder held
        self._tried: set[int] = set()  # the searches that were made both here and on a worker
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
            sets = (contender.operators or case.operators for case in self._cases.values())
            for operators in {id(each): each for each in sets}.values():
                try:
                    selector = selector_for(operators, contender.policy, contender.prior)
                except ValueError as error:
                    raise ValueError(f"policy {label!r}: {error}") from None
            if contender.prior is not None and not selector.uses_context:
                warn_of_unused(contender.policy, "prior", _CALLER)
        if self._store:
            self._store.write(self.record, _STALE * self._sift(contenders))

    @contextlib.contextmanager
    def conducted(self, out: Out, resume: Resume) -> Iterator[None]:
        """Take over the runs that `out` holds, and save new ones there.

        Enter it in the function that the user called, so that warnings point at their line.
        """
        if resume not in get_args(Resume):
            raise ValueError(f'resume must be "check", "reuse" or "rerun", not {resume!r}')
        setups = list(self._distinct_setups())
        if max(len(packed(setup)) for setup in setups) > _LARGE:
            warnings.warn(
                f"each run copies over {_LARGE // 10**6} MB, which is slow. If the search names a "
                "large global, give each run only its own part of that, through instances",
                stacklevel=_CALLER,
            )
        store = None if out is None else Store(Path(out).expanduser().absolute())
        self._store, self._resume = store, resume
        vouched = store and all(self._digests.of(s, self.record.plan.code_version) for s in setups)
        how = " without rerun" * (resume == "rerun") if vouched else f" with {REUSE}"
        saved = store and f"Runs are saved in {store.folder}. To go on, repeat the call{how}"
        try:
            with store.locked() if store else contextlib.nullcontext():
                if store:
                    if resume == "rerun":
                        store.write(self.record, "Starting again")
                    else:
                        stored = store.read(self.record.plan)
                        stale = bool(stored and stored.runs and self._take_over(stored))
                        store.write(self.record, _STALE * stale)
                    if not vouched:
                        say(f"{saved}. Under a version= (--version), the same call is enough.")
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
            if saved and error.finished:
                error.args = (f"{error}. {saved}, unless your fix changes their results",)
            raise
        except KeyboardInterrupt:
            if saved:
                say(f"{saved}.")
            raise
        if self._workers.died:
            warnings.warn("a worker died; its run succeeded when repeated", stacklevel=_CALLER)

    def complete(
        self, cells: dict[str, Sequence[Cell]], *, stage: str = "main", follow: bool = False
    ) -> None:
        """Finish the runs of each instance's cells."""
        keys = list(_interleaved(cells, stage, self.record.plan.runs))
        if self._store and (reused := len(self._found.intersection(keys))):
            self.record.reused += reused
            say(f"Reused {reused:,} of {len(keys):,} runs from {self._store.folder}.")
        self._make(keys, FOLLOWED_RUNS if follow else REPLAYABLE_RUNS, "Runs")

    def finish(self, keys: list[Key], title: str, *, follow: bool = False) -> None:
        """Finish just these runs."""
        self.record.reused += len(self._found.intersection(keys))
        self._make(keys, FOLLOWED_RUNS if follow else 0, title)

    def begin(self, cells: dict[str, Sequence[Cell]]) -> None:
        """Make only the first run of each cell, to see what the search is like."""
        self._make(list(_interleaved(cells, "main", 1)), FOLLOWED_RUNS, "First runs")

    def _make(self, keys: list[Key], followed: int, title: str) -> None:
        record, store = self.record, self._store
        missing = [key for key in keys if key not in record.runs]
        # Taken before any run, which might change what they describe.
        digests = self._today(missing if store else [])
        first = self._try_workers(missing, followed) if self._workers.checked else {}
        others = self._run([key for key in missing if key not in first], followed, title)
        for key, run in itertools.chain(first.items(), others):
            self._check_goal(key, run)
            if store:
                run.digest = digests[key[:2]]
                store.append(record, key, run)
            else:
                record.runs[key] = run

    def _run(self, keys: list[Key], followed: int, title: str, here: bool = False) -> Runs:
        if keys:
            seed, cases = self.record.plan.seed, self._cases
            tasks = (Task(k, k.seed(seed), k.run < followed, cases[k.instance].goal) for k in keys)
            outcomes = self._workers.carry_out(tasks, lambda key: self._setup(*key[:2]), here)
            with progress_bar(title) as update:
                for done, outcome in enumerate(outcomes, 1):
                    yield outcome
                    update(done, len(keys), f"{done:,}/{len(keys):,}")

    def _try_workers(self, keys: list[Key], followed: int) -> dict[Key, Run]:
        """Make the first run of each of the user's searches on a worker, and then here too."""
        setups = ((key, self._setup(*key[:2])) for key in reversed(keys))  # so that the first stays
        trials = {id(s.search): key for key, s in setups if not self._digests.is_ours(s)}
        untried = [key for search, key in trials.items() if search not in self._tried]
        made = dict(self._run(untried, followed, "First runs"))
        self._tried.update(trials)
        try:  # Figures may be about the process, such as its memory.
            plain = {key: replace(run, figures={}) for key, run in made.items()}
            doubt = replay.check(plain, lambda keys: self._run(keys, followed, "Check", here=True))
        except (replay.Mismatch, SearchError) as reason:
            raise ValueError(
                f"the result depends on workers. Made by a worker, and now by this process: "
                f"{reason}. A worker imports your modules afresh, so pass in instances what your "
                "script sets in them, or use workers=1. If it does no harm: check_workers=False"
            ) from None
        if doubt:
            say(f"Cannot tell whether workers give the same results as this process: {doubt}.")
        return made

    def _check_goal(self, key: Key, run: Run) -> None:
        if not run.curve or self._cases[key.instance].goal:
            return
        if (run.curve["goal"] == "max") != (run.score == -run.curve["best"][-1][-1] != 0):
            raise ValueError(
                f"in {key}, the reports show that the search maximises, but the study has no goal: "
                'pass goal="max" (--goal max) if a higher score is better, or else goal="min"'
            )

    def _take_over(self, stored: Record) -> bool:
        """Keep the stored runs that may be reused. Says whether any others were dropped."""
        old, plan = stored.plan, self.record.plan
        if old.kind != plan.kind:
            raise replay.Mismatch(f"it was made by {old.kind}, not {plan.kind}")
        if old.seed != plan.seed:
            raise replay.Mismatch(f"its seed is {old.seed}, not {plan.seed}")
        if all(key.instance not in plan.instances for key in stored.runs):
            raise replay.Mismatch("it has none of these instances")
        if self._resume == "reuse":
            plan.code_version = plan.code_version or old.code_version
        # Runs that this call does not ask for stay, as long as a later one might reuse them.
        same = old.code_version == plan.code_version
        self.record.runs = {
            key: run
            for key, run in stored.runs.items()
            if self._resume == "reuse" or (same and run.digest) or self._asks(key, plan.policies)
        }
        self._sift(plan.policies)
        for name, version in plan.software.items() if self.record.runs else ():
            versions = [*old.software.get(name, version).split(", "), version]
            plan.software[name] = ", ".join(dict.fromkeys(versions))
        return len(self.record.runs) < len(stored.runs)

    def _sift(self, labels: Iterable[str]) -> bool:
        """Drop these contenders' stale runs, and replay a few others. Says if any were stale."""
        record, wanted = self.record, set(labels)
        stored = {key: run for key, run in record.runs.items() if self._asks(key, wanted)}
        today = self._today(stored)
        for key, run in stored.items():
            if self._resume == "reuse":
                run.digest = today[key[:2]]
            elif not run.digest or run.digest != today[key[:2]]:
                del record.runs[key]
        kept = {k: stored[k] for k in stored if k in record.runs and k.run < record.plan.runs}
        for key, run in kept.items():
            self._check_goal(key, run)
        if kept and self._resume == "check":
            sample = dict(replay.covering(kept, lambda key: self._setup(*key[:2]).search))
            if doubt := replay.check(sample, lambda ks: self._run(ks, FOLLOWED_RUNS, "Replay")):
                say(f"Replay cannot check the stored runs: {doubt}.")
        self._found.update(kept)
        return not stored.keys() <= record.runs.keys()

    def _distinct_setups(self) -> Iterator[Setup]:
        """A few that hold every search, set of operators, instance and policy."""
        seen: set[int] = set()
        for setup in itertools.starmap(
            self._setup, itertools.product(self._contenders, self._cases)
        ):
            if not seen.issuperset(map(id, setup)):
                seen.update(map(id, setup))
                yield setup

    def _asks(self, key: Key, labels: Iterable[str]) -> bool:
        return key.policy in labels and key.instance in self._cases

    def _setup(self, label: str, instance: str) -> Setup:
        case, own = self._cases[instance], self._contenders[label]
        search = case.search if own.search is None or case.search is None else own.search
        return Setup(search, own.operators or case.operators, case.instance, own.policy, own.prior)

    def _today(self, keys: Iterable[Key]) -> dict[tuple[str, str], str]:
        """A label and an instance → the digest of their runs."""
        cells, version = {key[:2] for key in keys}, self.record.plan.code_version
        return {cell: self._digests.of(self._setup(*cell), version) for cell in cells}


def _interleaved(cells: dict[str, Sequence[Cell]], stage: str, runs: int) -> Iterator[Key]:
    """Runs that are compared follow one another, and take turns at going first."""
    for run in range(runs):
        for instance, own in cells.items():
            for place in range(len(own)):
                label, without = own[(place + run) % len(own)]
                yield Key(label, instance, without, stage, run)


def _about(case: Case) -> About:
    search, goal = describe(case.instance if case.search is None else case.search), case.goal
    return About(goal=goal or "min", score=case.score, search=search, operators=[*case.operators])
