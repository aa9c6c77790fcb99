"""Decides which runs are the same: those with the same digest.

No check can tell whether a user's code and data have changed, so their `version` stands for them.
What is made of our own code and plain data alone, such as a built-in problem, is hashed whole.
"""

import hashlib
import pickle
from types import SimpleNamespace
from typing import Any

import opselect
from opselect.lab.studies.copies import Setup
from opselect.lab.studies.inputs import describe

_OUR_PACKAGES = {"opselect", "numpy", "builtins", "copyreg", "functools"}


class Digests:
    """Hashes each part of a study's setups once."""

    def __init__(self) -> None:
        self._known: dict[int, str] = {}

    def is_ours(self, setup: Setup) -> bool:
        """Whether it holds no code of the user's."""
        return all(map(self._content, setup))

    def of(self, setup: Setup, version: str | None) -> str:
        """The digest of a run that is made today; empty if nothing vouches for the user's code."""
        if self.is_ours(setup):
            parts = list(map(self._content, setup))
        elif version:
            parts = [version, describe(setup.policy), self._content(setup.prior), *setup.operators]
        else:
            return ""
        return hashlib.sha256(ascii([opselect.__version__, *parts]).encode()).hexdigest()[:16]

    def _content(self, part: object) -> str:
        if id(part) not in self._known:
            total = hashlib.sha256()
            pickler = _OursOnly(SimpleNamespace(write=total.update), protocol=4)
            pickler.fast = True  # or it would note which equal strings are one object
            try:
                pickler.dump(part)
                self._known[id(part)] = total.hexdigest()
            except Exception:
                self._known[id(part)] = ""
        return self._known[id(part)]


class _OursOnly(pickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        if getattr(value, "__module__", type(value).__module__).split(".")[0] not in _OUR_PACKAGES:
            raise pickle.PicklingError
        return NotImplemented
