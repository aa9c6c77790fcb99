"""Gives every run its own copy of the user's code and data, in this process or in another.

Whatever a search changes (an operator, the instance, a list in a closure or in its module) is
gone when the run ends, so no result depends on which runs shared a worker. A list that it
only appends to can change no result, so in the study's own process it stays the user's list.
"""

import contextlib
import functools
import importlib
import io
import marshal
import pickle
import random
import sys
import uuid
from argparse import Namespace
from collections.abc import Container, Iterator
from enum import Enum
from importlib.machinery import PathFinder
from operator import attrgetter
from types import CodeType, FunctionType, ModuleType, SimpleNamespace
from typing import Any

import cloudpickle
import numpy as np

from opselect.lab.studies.fingerprint import GLOBAL_GENERATORS, Fingerprint, is_users

_DATA = (int, float, complex, str, bytes, list, tuple, dict, set, np.ndarray, np.generic)
_GENERATORS = (random.Random, np.random.Generator, np.random.RandomState)
_CACHED: Any = type(functools.cache(len))
_checked: set[str] = set()


class Parcel:
    """Some values, pickled once and unpacked for each run.

    Attributes:
        code: The digests of the user's functions in it.
    """

    def __init__(self, **values: object) -> None:
        found = Fingerprint(**values)
        self.code, self._id = found.code, uuid.uuid4().hex
        self._logs = found.logs
        # A worker imports a module afresh, and would miss what was assigned in it since.
        data = {
            (module, name): value
            for (module, name), value in found.globals.items()
            if _is_data(value)
            and _importable(module)
            and _holds(module, name, value)
            and _pickles(value)
        }
        try:
            self._bytes = _dumps((values, data), found.logs)
        except Exception as error:
            raise ValueError(
                f"the search, its operators, its instance or a policy cannot be copied ({error}). "
                "Each run needs its own copy: create that object inside the search"
            ) from error

    def __getstate__(self) -> dict[str, object]:
        return vars(self) | {"_logs": {}}

    @contextlib.contextmanager
    def opened(self) -> Iterator[dict[str, Any]]:
        """Fresh copies of the values, with fresh copies of their modules' data in place."""
        values, data = _Unpickler(self._bytes, self._logs).load()
        with contextlib.ExitStack() as stack:
            for (module, path), value in data.items():
                *classes, name = path.split(".")
                holder = functools.reduce(getattr, classes, importlib.import_module(module))
                stack.callback(setattr, holder, name, getattr(holder, name, None))
                setattr(holder, name, value)
            if self._id not in _checked:
                self._check(Fingerprint(**values).code)
            yield values

    def _check(self, code: dict[str, str]) -> None:
        for name, digest in code.items():
            if self.code.get(name, digest) != digest:
                raise ImportError(
                    f"the worker has another version of {name} than the study. If its file was "
                    "edited, reload the module or restart Python; on a cluster, restart the workers"
                )
        _checked.add(self._id)


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    logs: Container[int] = ()

    def persistent_id(self, value: object) -> int | None:
        return id(value) if id(value) in self.logs else None

    def reducer_override(self, value: Any) -> Any:
        for number, generator in enumerate(GLOBAL_GENERATORS):
            if value is generator:  # as after `from random import random`
                return _global_generator, (number,)
        if isinstance(value, CodeType):  # cloudpickle drops the file name that tracebacks need
            return marshal.loads, (marshal.dumps(value),)
        if isinstance(value, _CACHED) and not _importable(value.__module__):
            return _cached, (value.__wrapped__, value.cache_parameters())
        owner = _owner(value)
        by_value = owner is not None and not _importable(owner.__name__)
        with _by_value(owner) if owner and by_value else contextlib.nullcontext():
            reduced = super().reducer_override(value)
        if isinstance(value, type) and reduced is not NotImplemented:
            make, arguments, *rest = reduced
            if make.__name__.startswith("_make_skeleton"):
                # With its tracking id, unpickling here would overwrite the user's own class.
                return make, (*arguments[:-2], None, arguments[-1]), *rest
        return reduced


class _Unpickler(pickle.Unpickler):
    def __init__(self, content: bytes, logs: dict[int, object]) -> None:
        super().__init__(io.BytesIO(content))
        self.logs = logs

    def persistent_load(self, at: int) -> object:
        return self.logs.get(at, [])


def _global_generator(number: int) -> object:
    return GLOBAL_GENERATORS[number]


def _cached(function: Any, parameters: dict[str, Any]) -> object:
    return functools.lru_cache(**parameters)(function)


def _dumps(value: object, logs: Container[int] = ()) -> bytes:
    buffer = io.BytesIO()
    pickler = _Pickler(buffer)
    pickler.logs = logs
    pickler.dump(value)
    return buffer.getvalue()


def _owner(value: object) -> ModuleType | None:
    """The module that defines a function or a class."""
    return sys.modules.get(value.__module__) if isinstance(value, type | FunctionType) else None


@contextlib.contextmanager
def _by_value(module: ModuleType) -> Iterator[None]:
    if module.__name__ in cloudpickle.list_registry_pickle_by_value():
        yield
        return
    cloudpickle.register_pickle_by_value(module)
    try:
        yield
    finally:
        cloudpickle.unregister_pickle_by_value(module)


def _importable(name: str) -> bool:
    """Whether a new process would find the module, unlike a script or a file loaded by its path."""
    module = sys.modules.get(name)
    if module is None or name == "__main__":
        return False
    file = getattr(module, "__file__", None)
    if not file or not file.endswith(".py") or not is_users(file):
        return True
    top, *inner = name.split(".")
    spec = next(filter(None, (finder.find_spec(top, None) for finder in sys.meta_path)), None)
    for part in inner:
        folders = spec and spec.submodule_search_locations
        spec = PathFinder.find_spec(f"{spec.name}.{part}", folders) if spec and folders else None
    return spec is not None and spec.origin == file


def _is_data(value: object) -> bool:
    """Not code, and not an object that is known by its identity, such as a sentinel."""
    if isinstance(value, Enum):
        return False
    if value is None or isinstance(value, _DATA + _GENERATORS):
        return True
    file = getattr(sys.modules.get(type(value).__module__), "__file__", None)
    ours = isinstance(value, SimpleNamespace | Namespace) or bool(file and is_users(file))
    return ours and not isinstance(value, type) and bool(getattr(value, "__dict__", None))


def _holds(module: str, path: str, value: object) -> bool:
    """False for a class that a factory made under another name, or a copy of a module's globals."""
    try:
        return attrgetter(path)(sys.modules[module]) is value
    except AttributeError:
        return False


def _pickles(value: object) -> bool:
    try:
        _dumps(value)
    except Exception:
        return False
    return True
