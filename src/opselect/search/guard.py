"""Notices an operator that changes its argument in place, which would spoil the kept solutions."""

import hashlib
import math
import pickle
from collections.abc import Callable
from time import perf_counter
from typing import Any

import numpy as np

# These calls of each operator are checked, while that takes at most this part of the time.
CHECKED_CALLS = frozenset(4**power for power in range(30))
TIME_SHARE, FREE_SECONDS = 0.02, 0.02
# For a solution that does not pickle: an objective that has one new value so often is not noisy.
REPEATS = 6


class ChangedInPlace(ValueError):
    """A solution is no longer what it was."""


class Guard:
    """Knows a solution by the digest of its pickle. `rank` is that of `Observer`."""

    def __init__(self, objective: Callable[[Any], Any], rank: Callable[[Any], Any]) -> None:
        self.objective, self.rank = objective, rank
        self.started, self.spent = perf_counter(), 0.0

    def has_time(self) -> bool:
        return self.spent < FREE_SECONDS + TIME_SHARE * (perf_counter() - self.started)

    def digest(self, solution: Any) -> bytes | None:
        """None if it does not pickle."""
        began = perf_counter()
        try:
            return hashlib.blake2b(pickle.dumps(solution)).digest()
        except Exception:
            return None
        finally:
            self.spent += perf_counter() - began

    def call(self, operator: Any, name: str, parent: Any, value: Any, rng: Any) -> Any:
        """Apply an operator, and raise if it changes the parent, whose objective is `value`."""
        before = self.digest(parent)
        child = operator(parent, rng)
        after, culprit = self.digest(parent), f"the operator {name!r}"
        if before is not None and after == before:
            return child
        self.check_objective(parent, value, before is not None, culprit)
        # The objective may be read from a cache. Filling one changes a solution too, but only once.
        if before is not None:
            operator(parent, np.random.default_rng(0))
            if self.digest(parent) != after:
                raise _error(culprit)
        return child

    def check(self, solution: Any, value: Any, digest: bytes | None, culprit: str) -> None:
        """Raise if a solution has lost both its digest and its objective."""
        if digest is None or self.digest(solution) != digest:
            self.check_objective(solution, value, digest is not None, culprit)

    def check_objective(self, solution: Any, value: Any, changed: bool, culprit: str) -> None:
        """Raise if it is no longer `value`. Unless the pickle has `changed`, that may be noise."""
        now = self.rank(self.objective(solution))
        if _agree(now, self.rank(value)):
            return
        if changed or all(self.rank(self.objective(solution)) == now for _ in range(REPEATS)):
            raise _error(culprit)


def _error(culprit: str) -> ChangedInPlace:
    return ChangedInPlace(
        f"{culprit} seems to change its argument in place: have it change a copy, and return that. "
        "A solution with lists or arrays inside it needs a deep copy. If the change is harmless, "
        "as to a counter, pass check=False"
    )


def _agree(one: tuple[Any, ...], other: tuple[Any, ...]) -> bool:
    """But for rounding."""
    pairs = zip(one, other, strict=False)
    return one == other or all(isinstance(a, float) and math.isclose(a, b) for a, b in pairs)
