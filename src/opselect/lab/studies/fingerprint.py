"""Digests of everything that a result depends on, so that a study never mixes two versions.

A function counts by its bytecode, not its source: a notebook has no source file, and a file on
disk need not be what is running. With it go its constants, defaults and closure, and the globals
that it names, followed through the user's own modules. An installed library counts by its
version. Nothing here depends on addresses, line numbers or the order of a set.
"""

import contextlib
import copyreg
import dis
import functools
import hashlib
import importlib.util
import itertools
import logging
import random
import site
import sys
import sysconfig
from abc import ABCMeta
from collections.abc import Iterator
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

# Every run seeds these two, so their state is no part of a study.
GLOBAL_GENERATORS = (random._inst, np.random.mtrand._rand)

_SCALARS = frozenset({type(None), bool, int, float, complex, str, bytes})
_PACKAGE = Path(__file__).parents[2]
_INSTALLED = [
    Path(folder).resolve()
    for folder in (
        sysconfig.get_path("stdlib"),
        site.getusersitepackages(),
        *site.getsitepackages(),
    )
]


@functools.cache
def own_code() -> str:
    """A digest of opselect's sources: between releases, its version number stands still."""
    files = sorted(_PACKAGE.rglob("*.py"))
    kept = [file for file in files if file.parent.name not in ("cli", "adapters", "testing")]
    return _hash(*(file.read_text(encoding="utf-8") for file in kept))


@functools.cache
def is_users(file: str) -> bool:
    """Whether a file belongs neither to Python, nor to an installed package, nor to opselect."""
    path = Path(file).resolve()
    return not any(path.is_relative_to(folder) for folder in [_PACKAGE.resolve(), *_INSTALLED])


def _hash(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode(errors="backslashreplace")).hexdigest()[:16]


class Fingerprint:
    """What some values are made of.

    Attributes:
        digests: For each value given, its digest; and for each global reached, a digest that
            lets a message say what changed.
        code: The digest of each named function of the user's, without its data.
        globals: (module, name) → value, for the globals reached and the attributes of classes.
        logs: By id, the lists that the code only adds to. Nothing reads them, so no result
            can depend on them.
    """

    def __init__(self, **values: object) -> None:
        self.digests: dict[str, str] = {}
        self.code: dict[str, str] = {}
        self.globals: dict[tuple[str, str], object] = {}
        self._added_to: dict[int, object] = {}
        self._seen: dict[int, tuple[object, str]] = {}
        # A search or a policy counts in full even if it comes from an installed package.
        self._followed = {
            str(getattr(getattr(value, "func", value), "__module__", "")).partition(".")[0]
            for name, value in values.items()
            if name in ("search", "policy")
        } - {"opselect", *sys.stdlib_module_names}
        limit = sys.getrecursionlimit()
        sys.setrecursionlimit(4 * limit)  # to reach as deep as pickle, which needs fewer frames
        try:
            for name, value in values.items():
                self.digests[f"the {name}"] = self._digest(value)
        except RecursionError:
            raise ValueError(
                f"the {name} holds objects linked too deeply to copy: keep them in a list and "
                "link them by index, or create them inside the search"
            ) from None
        finally:
            sys.setrecursionlimit(limit)
        self.logs = {at: log for at, log in self._added_to.items() if at not in self._seen}

    def _follows(self, name: str | None) -> bool:
        module = sys.modules.get(name or "")
        if module is None or name == "__main__" or str(name).partition(".")[0] in self._followed:
            return True
        file = vars(module).get("__file__") or next(iter(vars(module).get("__path__", ())), None)
        if file is None:
            return module.__spec__ is None and "." not in str(name)
        return is_users(file)

    def _digest(self, value: Any) -> str:
        if type(value) in _SCALARS:
            return _hash(hex(value) if type(value) is int else value)
        if id(value) not in self._seen:
            self._seen[id(value)] = value, "cycle"  # holding the value keeps its id its own
            self._seen[id(value)] = value, _hash(*self._parts(value))
        return self._seen[id(value)][1]

    def _parts(self, value: Any) -> list[object]:
        kind, digest = type(value), self._digest
        if kind in (list, tuple):
            return [kind, *(item if type(item) is float else digest(item) for item in value)]
        if kind is dict:
            return [kind, *map(digest, value), *map(digest, value.values())]
        if isinstance(value, set | frozenset):
            return ["set", *sorted(map(digest, value))]
        if kind in (np.ndarray, np.memmap) and not value.dtype.hasobject:
            return [str(value.dtype), value.shape, hashlib.sha256(value.tobytes()).hexdigest()]
        if kind is CodeType:
            shape = value.co_argcount, value.co_kwonlyargcount, value.co_varnames, value.co_names
            return [value.co_code, value.co_exceptiontable, shape, digest(value.co_consts)]
        if kind is FunctionType:
            return self._function(value)
        if isinstance(value, type):
            return self._class(value)
        if isinstance(value, ModuleType):
            return self._module(value, {name for name in vars(value) if name[:2] != "__"})
        if isinstance(value, logging.Logger) or any(value is one for one in GLOBAL_GENERATORS):
            return [kind.__name__]
        if isinstance(value, property):
            return [digest((value.fget, value.fset))]
        if isinstance(value, functools.cached_property):
            return [digest(value.func)]
        if isinstance(value, staticmethod | classmethod):
            return [digest(value.__func__)]
        if callable(value) and "__wrapped__" in getattr(value, "__dict__", ()):
            return [digest(kind), digest(value.__wrapped__)]  # a cache or a compiler's wrapper
        return [digest(kind), *self._reduced(value)]

    def _reduced(self, value: Any) -> list[object]:
        """An object's state, as pickle would take it."""
        try:
            reducer = copyreg.dispatch_table.get(type(value))
            reduced = reducer(value) if reducer else value.__reduce_ex__(4)
        except RecursionError:
            raise
        except Exception:
            # A lock or a handle has no state to compare; a compiled object may show its own.
            with contextlib.suppress(Exception):
                return [self._digest(dict(value))]
            return [self._digest(getattr(value, "__dict__", None))]
        if isinstance(reduced, str):
            return [reduced, *self._library(getattr(value, "__module__", None))]
        return [self._digest(list(p) if isinstance(p, Iterator) else p) for p in reduced]

    def _library(self, module: str | None) -> list[object]:
        package = sys.modules.get(str(module).partition(".")[0])
        file = getattr(sys.modules.get(str(module)), "__file__", None)
        if file and file.endswith((".so", ".pyd")) and is_users(file):
            return [hashlib.sha256(Path(file).read_bytes()).hexdigest()]
        return [module, str(vars(package).get("__version__")) if package else None]

    def _class(self, kind: type) -> list[object]:
        if not self._follows(kind.__module__):
            return [kind.__qualname__, *self._library(kind.__module__)]
        members = {
            name: member
            for name, member in sorted(vars(kind).items())
            if isinstance(member, FunctionType) or not name.startswith(("__", "_abc_"))
        }
        if "<" not in kind.__qualname__ and type(kind) in (type, ABCMeta):
            for name, member in members.items():
                self.globals[kind.__module__, f"{kind.__qualname__}.{name}"] = member
        return [kind.__qualname__, self._digest(kind.__bases__), self._digest(members)]

    def _function(self, function: FunctionType) -> list[object]:
        module, code = function.__globals__.get("__name__"), function.__code__
        followed = self._follows(module)
        steps = list(_instructions(code)) if followed else []
        added_to = _only_added_to(steps)

        def is_log(name: str, value: object) -> bool:
            if found := name in added_to and type(value) is list:
                self._added_to[id(value)] = value
            return found

        cells = []
        for name, cell in zip(code.co_freevars, function.__closure__ or (), strict=True):
            with contextlib.suppress(ValueError):  # a variable that is not assigned yet
                cells.append(None if is_log(name, cell.cell_contents) else cell.cell_contents)
        bound = (cells, function.__defaults__, function.__kwdefaults__, vars(function))
        if not followed:
            # What a library's decorator or factory made holds the user's function or numbers.
            made = self._digest(bound) if "<locals>" in code.co_qualname else None
            return [code.co_qualname, made, *self._library(module)]

        if "<" not in code.co_qualname:
            self.code[f"{module}.{code.co_qualname}"] = self._digest(code)
        words = {step.argval for step in steps if type(step.argval) is str}
        used = {step.argval for step in steps if step.opname in ("LOAD_GLOBAL", "LOAD_NAME")}
        parts: list[object] = [self._digest(code), self._digest(bound)]
        for name in sorted(used & function.__globals__.keys()):
            if not is_log(name, function.__globals__[name]):
                parts.append(self._global(str(module), name, function.__globals__[name], words))
        for imported in _imports(steps, function.__globals__.get("__package__")):
            parts.append(self._module(imported, words))
        return parts

    def _global(self, module: str, name: str, value: object, words: set[str]) -> str:
        if isinstance(value, ModuleType):
            return _hash(*self._module(value, words))
        self.globals[module, name] = value
        self.digests[name] = digest = self._digest(value)
        return digest

    def _module(self, module: ModuleType, words: set[str]) -> list[object]:
        """The attributes of a module that a function with these `words` could be reading."""
        if not self._follows(module.__name__):
            return self._library(module.__name__)
        members = vars(module)
        return [
            self._global(module.__name__, name, members[name], words - {name})
            for name in sorted(words & members.keys())
        ]


def _instructions(code: CodeType) -> Iterator[dis.Instruction]:
    yield from (step for step in dis.get_instructions(code) if step.opname != "EXTENDED_ARG")
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _instructions(constant)


def _only_added_to(steps: list[dis.Instruction]) -> set[str]:
    """The outer variables that occur only as `name.append` or `name.extend`."""
    added_to, others = set[str](), set[str]()
    for step, following in itertools.pairwise(steps):
        if step.opname.endswith(("_GLOBAL", "_GLOBALS", "_NAME", "DEREF")):
            is_method = following.opname in ("LOAD_METHOD", "LOAD_ATTR")
            adds = is_method and following.argval in ("append", "extend")
            (added_to if adds else others).add(step.argval)
    return added_to - others


def _imports(steps: list[dis.Instruction], package: str | None) -> Iterator[ModuleType]:
    """The user's modules that a function imports when it runs."""
    for level, names, step in zip(steps, steps[1:], steps[2:], strict=False):
        if step.opname == "IMPORT_NAME":
            with contextlib.suppress(ImportError, ValueError):
                name = importlib.util.resolve_name("." * level.argval + step.argval, package)
                spec = importlib.util.find_spec(name.partition(".")[0])
                if spec and (spec.origin is None or (spec.has_location and is_users(spec.origin))):
                    yield __import__(name, fromlist=names.argval or ["__name__"])
