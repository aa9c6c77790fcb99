"""Digests of a run's source text and inputs, for a search that replay cannot recognise.

A function counts by its source without comments and docstrings, its defaults, and the settings
and helpers that it names. The name of a file counts by the file's content. An installed library
counts by its name alone.
"""

import ast
import contextlib
import hashlib
import inspect
import os
import pickle
import random
import re
import site
import sysconfig
import textwrap
from collections.abc import Iterator
from types import CodeType, FunctionType, ModuleType, SimpleNamespace
from typing import Any

import numpy as np

_LIBRARIES = (sysconfig.get_path("stdlib"), site.getusersitepackages(), *site.getsitepackages())
# A global of these kinds is a log or a stream that runs change, and no setting.
_CHANGING = (list, Iterator, random.Random, np.random.Generator, np.random.RandomState)


def digest(value: object, seen: set[int] | None = None) -> str:
    """The same text in every process, for as long as `value` is made the same way."""
    total = hashlib.sha256()
    pickler = _Describer(SimpleNamespace(write=total.update), protocol=5)
    pickler.seen = set() if seen is None else seen
    with contextlib.suppress(Exception):  # such as data that is linked too deeply
        pickler.dump(value)
    return total.hexdigest()[:10]


class _Describer(pickle.Pickler):
    """Pickles a description in the place of code, and of what has no fixed order."""

    seen: set[int]

    def persistent_id(self, value: Any) -> str | None:
        if type(value) in (int, float):
            return None
        if isinstance(value, str | os.PathLike) and os.path.isfile(value):
            with open(value, "rb") as file:
                return hashlib.file_digest(file, "sha256").hexdigest()
        if type(value) is str:  # pickle would note which equal strings are one object
            return value
        if isinstance(value, set | frozenset):
            return str(sorted(digest(item, set(self.seen)) for item in value))
        if isinstance(value, ModuleType):
            return value.__name__
        if isinstance(value, CodeType):
            return digest((value.co_code, value.co_consts, value.co_names))
        if isinstance(value, FunctionType | type):
            return " ".join(digest(part, self.seen) for part in self._parts(value))
        return self.persistent_id(value.__wrapped__) if _is_wrapper(value) else None

    def reducer_override(self, value: Any) -> Any:
        try:
            return value.__reduce_ex__(5)
        except Exception:  # a lock or a handle has nothing to compare
            return str, (type(value).__name__,)

    def _parts(self, value: FunctionType | type) -> list[object]:
        if id(value) in self.seen or value.__module__.partition(".")[0] == "opselect":
            return [value.__name__]
        self.seen.add(id(value))
        if isinstance(value, type):
            members = [member for base in value.__mro__ for member in vars(base).values()]
            return [value.__name__, *filter(inspect.isfunction, members)]
        if value.__code__.co_filename.startswith((*_LIBRARIES, "<frozen")):
            return [value.__name__, vars(value).get("__wrapped__")]
        text = _source(value)
        scope = {**value.__globals__, **inspect.getclosurevars(value).nonlocals}
        words = set(re.findall(r"\w+", text) or _names(value.__code__))
        named = [scope[word] for word in sorted(words & scope.keys())]
        settings = [one for one in named if not isinstance(one, _CHANGING)]
        return [text or value.__code__, value.__defaults__, value.__kwdefaults__, *settings]


def _names(code: CodeType) -> list[str]:
    inner = (name for one in code.co_consts if isinstance(one, CodeType) for name in _names(one))
    return [*code.co_names, *code.co_freevars, *inner]


def _is_wrapper(value: object) -> bool:
    """A cached or compiled function."""
    return callable(value) and "__wrapped__" in getattr(value, "__dict__", ())


def _source(function: FunctionType) -> str:
    """Its text in one spelling; empty if it has none of its own, as at Python's prompt."""
    try:
        tree = ast.parse(textwrap.dedent(inspect.getsource(function.__code__)))
    except (OSError, SyntaxError):
        return ""
    if function.__name__ == "<lambda>":  # the rest of its line is no part of it
        return " ".join(ast.unparse(n) for n in ast.walk(tree) if isinstance(n, ast.Lambda))
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef) and ast.get_docstring(node) is not None:
            del node.body[0]
    return ast.unparse(tree)
