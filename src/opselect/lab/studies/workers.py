"""Carries out runs here, on this machine's cores or on a Dask cluster, and traces a crash."""

import itertools
import os
import sys
import threading
import time
import warnings
from collections.abc import Generator, Iterable, Iterator
from concurrent.futures import BrokenExecutor
from contextlib import closing
from typing import Any

import joblib

from opselect.lab.studies.fingerprint import is_users
from opselect.lab.studies.runs import Outcome, SearchError, Task, attempt

Finished = Generator[Outcome | SearchError, None, None]


def carry_out(tasks: Iterable[Task], workers: int | None) -> Iterator[Outcome]:
    """Yield outcomes as they come. After a failure, start nothing new, and raise it last."""
    failures: list[SearchError] = []
    pending = itertools.takewhile(lambda _: not failures, tasks)
    backend, configured = joblib.parallel.get_active_backend()
    count = workers or configured or -1
    if workers != 1 and hasattr(backend, "client"):
        finished = _on_cluster(backend.client, pending, workers)
    elif joblib.effective_n_jobs(count) == 1:
        finished = (attempt(task) for task in pending)
    else:
        finished = _in_processes(pending, count)
    with warnings.catch_warnings(), closing(finished):
        warnings.filterwarnings("ignore", ".*tasks .*(cancelled|not used)", UserWarning, "joblib")
        for result in finished:
            if isinstance(result, SearchError):
                failures.append(result)
            else:
                yield result
    if failures:
        raise min(failures, key=lambda failure: failure.key.run)


def _in_processes(tasks: Iterator[Task], count: int) -> Finished:
    started: dict[object, Task] = {}

    def run(batch: Iterable[Task]) -> Finished:
        def calls() -> Iterator[Any]:
            for task in batch:
                started[task.key] = task
                yield joblib.delayed(attempt)(task)

        # Runs share the global random generators and their modules' data, so threads won't do.
        # Idle workers are used again only while the arguments of their initializer are the same.
        for result in joblib.Parallel(
            count,
            backend="loky",
            return_as="generator_unordered",
            batch_size=1,
            initializer=_end_with_parent,
            initargs=(os.getpid(), state),
        )(calls()):
            del started[result.key]
            yield result

    state = _state()
    while True:
        try:
            yield from run(tasks)
            return
        except BrokenExecutor:
            # A dead worker takes the whole pool down, so any started run may be the cause.
            for task in list(started.values()):
                try:
                    yield from run([task])
                except BrokenExecutor as error:
                    yield _killed(task, error)
                    return
            warnings.warn("a worker died; its run succeeded when it was repeated", stacklevel=1)


def _on_cluster(client: Any, tasks: Iterator[Task], limit: int | None) -> Finished:
    # joblib's own Dask back end waits for ever on a task that kills its worker, and it counts the
    # workers only once, while those of a batch queue arrive one by one.
    from distributed import KilledWorker, as_completed

    queue: Any = as_completed(loop=client.loop)  # type: ignore[no-untyped-call]
    started: dict[Any, Task] = {}
    try:
        while True:
            room = limit or 2 * max(1, sum(client.nthreads().values()))
            for task in itertools.islice(tasks, max(0, room - len(started))):
                future = client.submit(_attempt_alone, task, pure=False)
                started[future] = task
                queue.add(future)
            if not started:
                return
            for future in queue.next_batch():
                task = started.pop(future)
                try:
                    yield future.result()
                except KilledWorker as error:
                    yield _killed(task, error)
    finally:
        client.cancel(list(started))


_turn = threading.Lock()


def _attempt_alone(task: Task) -> Outcome | SearchError:
    """The threads of one Dask worker take turns, since they share the global generators."""
    with _turn:
        return attempt(task)


def _killed(task: Task, error: Exception) -> SearchError:
    failure = task.failure("killed its worker (a crash, an exit, or too much memory)")
    failure.__cause__ = error
    return failure


def _state() -> object:
    """What a worker takes over when it starts, and would not see change afterwards."""
    files = [
        getattr(module, "__dict__", {}).get("__file__") for module in list(sys.modules.values())
    ]
    own = {file for file in files if isinstance(file, str) and is_users(file)}
    edited = sorted((file, os.stat(file).st_mtime_ns) for file in own if os.path.exists(file))
    return hash(repr((edited, sys.path, os.getcwd(), dict(os.environ))))


def _end_with_parent(parent: int, state: object) -> None:
    """A worker would otherwise outlive a study that was killed."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    if os.getppid() == parent:
        threading.Thread(target=watch, daemon=True).start()
