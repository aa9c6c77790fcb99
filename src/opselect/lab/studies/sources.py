"""Digests of a run's source text and inputs, for a search that replay cannot recognise.

A function counts by its source without comments and docstrings, its defaults, and the data and
helpers that it names. The name of a file counts by the file's content. An installed library
counts by its name alone. In doubt a thing counts: a needless refusal has a way round, while runs
of two different searches would be mixed unseen.
"""

import ast
import hashlib
import inspect
import os
import pickle
import random
import site
import sys
import sysconfig
import textwrap
from collections.abc import Iterator
from types import CodeType, FunctionType, ModuleType, SimpleNamespace
from typing import Any

import numpy as np

from opselect.lab.studies.copies import GLOBAL_GENERATORS

_INSTALLED = (site.getusersitepackages(), *site.getsitepackages())
_LIBRARIES = ("<frozen", sysconfig.get_path("stdlib"), *_INSTALLED)
# A global of these kinds is in another state in every process.
_NO_SETTING = (Iterator, random.Random, np.random.Generator, np.random.RandomState, os._Environ)


def digest(value: object, seen: set[int] | None = None) -> str:
    """The same text in every process, for as long as `value` is made the same way."""
    total = hashlib.sha256()
    pickler = _Describer(SimpleNamespace(write=total.update), protocol=5)
    pickler.seen = set() if seen is None else seen
    try:
        pickler.dump(value)
    except Exception:  # such as data that is linked too deeply: nothing shows that it is unchanged
        total.update(os.urandom(8))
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
        if id(value) in map(id, GLOBAL_GENERATORS):  # behind `random.choice`; each run seeds them
            return "generator"
        if isinstance(value, CodeType):
            return digest((value.co_code, value.co_consts, value.co_names))
        if isinstance(value, FunctionType | type):
            return " ".join(digest(part, self.seen) for part in self._parts(value))
        return self.persistent_id(function) if (function := _function_of(value)) else None

    def reducer_override(self, value: Any) -> Any:
        try:
            return value.__reduce_ex__(5)
        except Exception:  # a lock or a handle has nothing to compare
            return str, (type(value).__name__,)

    def _parts(self, value: FunctionType | type) -> list[object]:
        if id(value) in self.seen or str(value.__module__).partition(".")[0] == "opselect":
            return [value.__name__]
        self.seen.add(id(value))
        if isinstance(value, type):
            bases = [base for base in value.__mro__ if _is_own(sys.modules.get(base.__module__))]
            members = [item for base in bases for item in vars(base).items()]
            counted = (one for name, one in members if name[0] != "_" or _function_of(one))
            return [value.__name__, *counted]
        if value.__code__.co_filename.startswith(_LIBRARIES):
            return [value.__name__, vars(value).get("__wrapped__")]
        text = _source(value) or value.__code__
        return [text, value.__defaults__, value.__kwdefaults__, *_inputs(value)]


def _inputs(function: FunctionType) -> Iterator[object]:
    """The globals, files and environment variables that a function names."""
    codes = list(_nested(function.__code__))
    names = {name for code in codes for name in code.co_names} - {"__file__"}
    texts = sorted({one for code in codes for one in code.co_consts if isinstance(one, str)})
    yield from filter(os.path.isfile, texts)
    if names & {"environ", "getenv"}:
        yield from ((text, os.environ[text]) for text in texts if text in os.environ)
    named = [*inspect.getclosurevars(function).nonlocals.values()]
    named += [function.__globals__[name] for name in sorted(names & function.__globals__.keys())]
    for value in named:  # it grows by what is named through a module, as in `moves.swap`
        if isinstance(value, ModuleType) and _is_own(value):
            members = [vars(value)[name] for name in sorted(names & vars(value).keys())]
            named += [one for one in members if not any(one is other for other in named)]
        elif not isinstance(value, _NO_SETTING):
            yield value


def _nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _nested(inner)


def _is_own(module: ModuleType | None) -> bool:
    """Whether a module holds the user's code, as DEAP's `creator` holds a script's classes."""
    name, file = getattr(module, "__name__", ""), getattr(module, "__file__", None) or ""
    library = name in sys.builtin_module_names or file.startswith(_LIBRARIES)
    return name == "deap.creator" or not library


def _function_of(value: object) -> object:
    """The function itself, or that behind a property, a cache or a compiler; otherwise `None`."""
    if isinstance(value, property):
        return value.fget
    if isinstance(value, staticmethod | classmethod):
        return value.__func__
    if isinstance(value, FunctionType):
        return value
    return getattr(value, "__dict__", {}).get("__wrapped__") if callable(value) else None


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
