"""Carries out runs here, on this machine's cores or on a Dask cluster, and traces a crash."""

import itertools
import multiprocessing
import os
import threading
import time
import warnings
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import BrokenExecutor
from contextlib import closing, suppress
from typing import Any

import joblib
import psutil
from joblib.externals.loky import ProcessPoolExecutor

from opselect.lab.studies.copies import Outgoing, Setup, packed, packed_for_here
from opselect.lab.studies.record import Key, Run
from opselect.lab.studies.runs import Outcome, SearchError, Task, attempt
from opselect.support.checks import whole

Outcomes = Generator[Outcome, None, None]
Setups = Callable[[Key], Setup]
_KILLED = "killed its worker (a crash, an exit, or too much memory)"


class Workers:
    """At most `count` processes, or one a core.

    Attributes:
        checked: Whether they are other processes, whose results are to be checked against this one.
        died: Whether one died in a run that then succeeded.
    """

    def __init__(self, count: Any, check: bool) -> None:
        self._count = None if count in (None, -1) else whole("workers", count)
        backend, configured = joblib.parallel.get_active_backend()
        self._client = None if self._count == 1 else getattr(backend, "client", None)
        with warnings.catch_warnings():  # Below its own threads, joblib starts no processes.
            warnings.filterwarnings("ignore", ".*setting n_jobs=1")
            wanted = 1 if self._client else joblib.effective_n_jobs(self._count or configured or -1)
            with joblib.parallel_config(backend="loky"):
                self._processes = joblib.effective_n_jobs(wanted)
        self.checked, self.died = check and bool(self._client or self._processes > 1), False
        # A process that served another study may hold an older version of the user's modules.
        self._study = os.urandom(8)

    def carry_out(self, tasks: Iterable[Task], of: Setups, here: bool) -> Iterator[tuple[Key, Run]]:
        """Yield runs as they end. After a failure, start nothing new, and raise it last."""
        failures: list[SearchError] = []
        pending = itertools.takewhile(lambda _: not failures, tasks)
        if self._client and not here:
            outcomes = self._on_cluster(self._client, pending, of)
        elif self._processes > 1 and not here:
            outcomes = self._in_processes(pending, of)
        else:
            outcomes = (_attempt_here(task, of(task.key)) for task in pending)
        with warnings.catch_warnings(), closing(outcomes):
            warnings.filterwarnings("ignore", ".*tasks .*(cancelled|not used)", module="joblib")
            for key, result in outcomes:
                if isinstance(result, SearchError):
                    failures.append(result)
                else:
                    yield key, result
        if failures:
            raise min(failures, key=lambda failure: failure.key.run)

    def _in_processes(self, tasks: Iterator[Task], of: Setups) -> Outcomes:
        started: dict[Key, Task] = {}

        def call(task: Task) -> Any:
            started[task.key] = task
            return joblib.delayed(attempt)(task, Outgoing(of(task.key)))

        def run(batch: Iterable[Task]) -> Outcomes:
            # Runs share the global random generators, so threads won't do. Idle processes are
            # used again only while the arguments of their initializer are the same.
            for key, result in joblib.Parallel(
                self._processes,
                backend="loky",
                return_as="generator_unordered",
                batch_size=1,
                initializer=_end_with_parent,
                initargs=(os.getpid(), self._study),
            )(map(call, batch)):
                del started[key]
                yield key, result

        while True:
            try:
                yield from run(tasks)
                return
            except BrokenExecutor:
                # A dead worker takes the whole pool down, so any started run may be the cause.
                for task in list(started.values()):
                    try:
                        yield from run([task])
                    except BrokenExecutor:
                        yield task.key, task.failure(_KILLED)
                        return
                self.died = True

    def _on_cluster(self, client: Any, tasks: Iterator[Task], of: Setups) -> Outcomes:
        # joblib's own Dask back end counts the workers only once, while those of a batch queue
        # arrive one by one.
        from distributed import KilledWorker, as_completed

        queue: Any = as_completed(loop=client.loop)  # type: ignore[no-untyped-call]
        started: dict[Any, Task] = {}
        try:
            while True:
                room = self._count or 2 * max(1, sum(client.nthreads().values()))
                for task in itertools.islice(tasks, max(0, room - len(started))):
                    setup = packed(of(task.key))
                    future = client.submit(_attempt_apart, task, setup, self._study, pure=False)
                    started[future] = task
                    queue.add(future)
                if not started:
                    return
                for future in queue.next_batch():
                    task = started.pop(future)
                    try:
                        yield future.result()
                    except (KilledWorker, BrokenExecutor):
                        yield task.key, task.failure(_KILLED)
        finally:
            client.cancel(list(started))


def _attempt_here(task: Task, setup: Setup) -> Outcome:
    with packed_for_here(setup) as data:
        return attempt(task, data)


_thread = threading.local()


def _attempt_apart(task: Task, setup: bytes, study: bytes) -> Any:
    """On a Dask worker, run in a child process, of which each thread keeps one.

    The worker's other threads draw from the global `random` (`dask.sizeof` samples every result),
    and so would take numbers out of the sequence of a run in the same process.
    """
    if vars(_thread).pop("study", None) != study:
        multiprocessing.current_process().daemon = False  # or it may have no children
        _thread.pool = ProcessPoolExecutor(
            1, timeout=60, initializer=_end_with_parent, initargs=(os.getpid(), study)
        )
    outcome = _thread.pool.submit(attempt, task, setup).result()
    _thread.study = study  # only now, so that a child that died is replaced
    return outcome


def _end_with_parent(parent: int, study: bytes) -> None:
    """A worker would otherwise outlive a study that was killed."""

    def watch() -> None:
        with suppress(psutil.NoSuchProcess):  # On Windows, `os.getppid` outlives the parent.
            process = psutil.Process(parent)
            while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.5)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
