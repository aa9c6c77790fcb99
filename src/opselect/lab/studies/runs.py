"""One run of a study: a new selector, seeded global generators, and a checked result."""

import math
import numbers
import random
import reprlib
import sys
import time
import traceback
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np

from opselect import Selector
from opselect.lab.studies.copies import unpacked
from opselect.lab.studies.curve import BestSoFar
from opselect.lab.studies.record import Key, Run
from opselect.lab.studies.usage import Usage
from opselect.selector import name_for_prior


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


class Task(NamedTuple):
    """A run to make. If it is `followed`, it brings back its curve and what each operator did."""

    key: Key
    seed: int
    followed: bool
    goal: str | None

    def failure(self, what: str) -> SearchError:
        """An error that says which run did `what`."""
        error = SearchError(f"{self.key}, with seed {self.seed}, {what}")
        error.key, error.seed = self.key, self.seed
        return error


Outcome = tuple[Key, Run | SearchError]


def selector_for(operators: Any, policy: Any, prior: Any, seed: int = 0) -> Selector:
    """It does not warn of a prior that goes unused: the study does, once."""
    selector = Selector(name_for_prior(operators, prior), policy, seed=seed)
    if prior is not None:
        selector._start_from(prior)
    return selector


def attempt(task: Task, setup: bytes) -> Outcome:
    """Carry out a run. A failure is returned, so that the runs under way can still finish."""
    try:
        with unpacked(setup) as given, _global_generators_seeded(task.seed):
            search, operators, instance, policy, prior = given
            selector = selector_for(operators, policy, prior, task.seed)
            # Followed or not, a run pays for the counting, so that timed searches compare fairly.
            usage = Usage(selector, task.key.without)
            start = time.perf_counter()
            if search is None:  # a scenario is its own search
                value = instance(selector, task.seed)
            else:
                value = search(selector, task.seed, *[instance] * bool(task.key.instance))
            seconds = round(time.perf_counter() - start, 4)
    except (Exception, SystemExit) as error:
        failure = task.failure(f"raised {type(error).__name__}: {error}")
        # Unlike a cause, a note survives the way back from a worker.
        failure.add_note("".join(traceback.format_exception(error)).rstrip())
        return task.key, failure
    figures, best = dict(value) if isinstance(value, Mapping) else {"score": value}, usage.best
    try:
        if isinstance(figures.get("curve"), Collection) and not isinstance(figures["curve"], str):
            best = BestSoFar.of(figures.pop("curve"), task.goal or best.goal or "min")
        run = _checked(figures, seconds)
    except ValueError as rule:
        return task.key, task.failure(f"returned {reprlib.repr(value)}: {rule}")
    if task.followed:
        run.operators, run.parameters = usage.usage(), usage.parameters()
        run.added, run.annealed = usage.additions(), usage.annealed()
        run.curve, run.left_best = best.curve(), best.left and best is usage.best
        run.deltas = best is usage.best and best.are_deltas(run.score)
    return task.key, run


def _checked(figures: dict[Any, Any], seconds: float) -> Run:
    score = _number(given := figures.pop("score", None))
    if score is None or math.isnan(score) or isinstance(given, bool | np.bool_):
        raise ValueError(
            "a search must return its score as one number (infinity for a run that found "
            'nothing), or a mapping that holds it under "score"'
        )
    run = Run(score, seconds)
    for name, figure in figures.items():
        if isinstance(figure, bool | np.bool_):
            run.figures[str(name)] = bool(figure)
        elif isinstance(figure, str):
            run.figures[str(name)] = str(figure)
        elif (number := _number(figure)) is not None:
            run.figures[str(name)] = number
        elif figure is not None:
            raise ValueError(f"{name!r} must be a number, a bool or text; save more to a file")
    return run


def _number(value: Any) -> float | None:
    if isinstance(value, complex | np.complexfloating | np.character):
        return None
    try:
        return float(value) if isinstance(value, numbers.Number) or value.shape == () else None
    except (AttributeError, TypeError, ValueError, OverflowError):
        return None


@contextmanager
def _global_generators_seeded(seed: int) -> Iterator[None]:
    """Many operators call `random.random()`; their results must depend on the seed alone, too."""
    python, numpy = random.getstate(), np.random.get_state(legacy=False)
    # Salted, so as not to repeat the numbers of the search's own Random(seed).
    random.seed(f"opselect {seed}")
    np.random.seed(random.getrandbits(32))
    compiled = {}
    if numba := sys.modules.get("numba._helperlib"):  # Numba has its own pair of generators.
        for pointer in (numba.rnd_get_py_state_ptr(), numba.rnd_get_np_state_ptr()):
            compiled[pointer] = numba.rnd_get_state(pointer)
            numba.rnd_seed(pointer, random.Random(f"{seed} {len(compiled)}").getrandbits(32))
    try:
        yield
    finally:
        random.setstate(python)
        np.random.set_state(numpy)
        for pointer, state in compiled.items():
            sys.modules["numba._helperlib"].rnd_set_state(pointer, state)
