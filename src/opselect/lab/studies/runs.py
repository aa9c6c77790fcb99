"""One run of a study: a new selector, fresh copies of everything else, and a checked score."""

import math
import numbers
import random
import reprlib
import time
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from opselect import Policy, Selector
from opselect.lab.studies.parcel import Parcel
from opselect.lab.studies.record import Key, OperatorUse
from opselect.lab.studies.usage import Usage


class SearchError(RuntimeError):
    """A run gave no score, so the study stopped: no run is ever left out of its statistics.

    Attributes:
        key: The run: its `policy`, `instance`, number and so on.
        seed: What the search and its selector were given.
        finished: Run → score, for the runs that did finish.
    """

    key: Key
    seed: int
    finished: dict[Key, float]


class Outcome(NamedTuple):
    """A finished run."""

    key: Key
    score: float
    seconds: float
    usage: list[OperatorUse] | None


@dataclass(frozen=True)
class Task:
    """All that a worker needs for one run.

    Attributes:
        parcel: The search, operators and instance, and the policies that hold code of the user's.
        policy: The policy, if it is not in the parcel.
        followed: Whether to bring back what each operator did.
    """

    key: Key
    seed: int
    parcel: Parcel
    policy: Policy | None
    followed: bool

    def failure(self, what: str) -> SearchError:
        """An error that says which run did `what`."""
        key = self.key
        where = f" on {key.instance!r}" if key.instance else ""
        where += f" without {key.without!r}" if key.without else ""
        error = SearchError(
            f"run {key.run} of policy {key.policy!r}{where}, with seed {self.seed}, {what}"
        )
        error.key, error.seed = key, self.seed
        return error


def attempt(task: Task) -> Outcome | SearchError:
    """Carry out a run. A failure is returned, so that the runs under way can still finish."""
    try:
        with task.parcel.opened() as given, _global_generators_seeded(task.seed):
            policy = task.policy or given["policies"][task.key.policy]
            start = time.perf_counter()
            value, usage = _search(task, given, policy)
            seconds = time.perf_counter() - start
    except (Exception, SystemExit) as error:
        failure = task.failure(f"raised {type(error).__name__}: {error}")
        # Unlike a cause, a note survives the way back from a worker.
        failure.add_note("".join(traceback.format_exception(error)).rstrip())
        return failure
    score = _number(value)
    if math.isnan(score):
        return task.failure(
            f"returned {reprlib.repr(value)}: a search must return its score as one number "
            "(infinity for a run that found nothing)"
        )
    return Outcome(task.key, score, seconds, usage)


def _search(task: Task, given: dict[str, Any], policy: Policy) -> tuple[object, Any]:
    # Followed or not, a run pays for the counting, so that timed searches compare fairly.
    selector = Selector(given["operators"], policy, seed=task.seed)
    usage = Usage(selector, task.key.without)
    search, instance = given["search"], given["instance"]
    if search is None:  # a scenario is its own search
        value = instance(selector, task.seed)
    else:
        value = search(selector, task.seed, *[instance] * bool(task.key.instance))
    return value, usage.usage() if task.followed else None


def _number(value: Any) -> float:
    if isinstance(value, bool | np.bool_ | complex | np.complexfloating | np.character):
        return math.nan
    try:
        scalar = isinstance(value, numbers.Number) or value.shape == ()
        return float(value) if scalar else math.nan
    except (AttributeError, TypeError, ValueError, OverflowError):
        return math.nan


@contextmanager
def _global_generators_seeded(seed: int) -> Iterator[None]:
    """Many operators call `random.random()`; their results must depend on the seed alone, too."""
    python, numpy = random.getstate(), np.random.get_state(legacy=False)
    # Salted, so as not to repeat the numbers of the search's own Random(seed).
    random.seed(f"opselect {seed}")
    np.random.seed(random.getrandbits(32))
    try:
        yield
    finally:
        random.setstate(python)
        np.random.set_state(numpy)
