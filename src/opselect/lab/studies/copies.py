"""Gives each run its own copy of its setup, by cloudpickle, in this process as in any other."""

import functools
import inspect
import io
import marshal
import pickle
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pkgutil import resolve_name
from types import CodeType
from typing import Any, NamedTuple

import cloudpickle

from opselect import Policy
from opselect.prior import Experience

# Each run seeds these two. After `from random import choice`, a plain copy of the search would
# hold a copy of the generator instead, and draw the same numbers in every run.
_GLOBAL_GENERATORS = {id(resolve_name(n)): n for n in ("random:_inst", "numpy.random.mtrand:_rand")}
_CACHED: Any = type(functools.cache(len))
_ONE_AT_A_TIME = threading.RLock()  # Runs in one process share its classes and generators.


class Setup(NamedTuple):
    """What a run is made with. It is copied as one, so that what its parts share stays shared."""

    search: Any
    operators: dict[str, Any]
    instance: Any
    policy: Policy
    prior: Experience | None = None


def packed(setup: Setup, touched: list[Any] | None = None) -> bytes:
    """For `unpacked`. `touched` receives the classes and modules that unpacking would change."""
    buffer = io.BytesIO()
    pickler = _Pickler(buffer)
    pickler.touched = [] if touched is None else touched
    classes = []
    if creator := sys.modules.get("deap.creator"):
        # DEAP adds a script's classes to its own module, which a worker imports without them.
        # Unpickling such a class adds it there again.
        classes = [one for one in vars(creator).values() if type(one) is creator.MetaCreator]
        pickler.touched.append(creator)
    try:
        pickler.dump([setup, *classes])
    except Exception as error:
        raise ValueError(
            f"the search, its operators, its instance or a policy cannot be copied ({error}). "
            "Each run needs its own copy: create that object inside the search"
        ) from error
    # An imported module is not copied, but an operator may act on one of its globals.
    home = _globals(setup.search)
    copied = pickler.memo.copy() if home else {}
    pickler.dump({n: x for n, x in home.items() if id(x) in copied and not inspect.isroutine(x)})
    return buffer.getvalue()


@contextmanager
def unpacked(data: bytes) -> Iterator[Setup]:
    """A new copy. Meanwhile, a global of the search's module that was copied names the copy."""
    unpickler = pickle.Unpickler(io.BytesIO(data))
    setup, copies = unpickler.load()[0], unpickler.load()
    home = _globals(setup.search)
    originals = {name: home[name] for name in copies.keys() & home.keys()}
    home.update(copies)
    try:
        yield setup
    finally:
        home.update(originals)


@contextmanager
def packed_for_here(setup: Setup) -> Iterator[bytes]:
    """Unpacking gives a script's classes the copy's members, so theirs are put back afterwards."""
    with _ONE_AT_A_TIME:
        touched: list[Any] = []
        data = packed(setup, touched)
        saved = [(owner, dict(vars(owner))) for owner in touched]
        try:
            yield data
        finally:
            for owner, members in saved:
                for name, value in members.items():
                    if vars(owner).get(name) is not value:
                        setattr(owner, name, value)


class Outgoing(NamedTuple):
    """Arrives as `packed(setup)`, which is made only on sending.

    Several runs wait for each worker. As bytes, each would hold a copy of the script's globals.
    """

    setup: Setup

    def __reduce__(self) -> tuple[Any, ...]:
        return bytes, (packed(self.setup),)


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    def reducer_override(self, value: Any) -> Any:
        if id(value) in _GLOBAL_GENERATORS:
            return resolve_name, (_GLOBAL_GENERATORS[id(value)],)
        if isinstance(value, CodeType):  # cloudpickle drops the file name that tracebacks need
            return marshal.loads, (marshal.dumps(value),)
        if isinstance(value, _CACHED) and ("<locals>" in value.__qualname__ or not _globals(value)):
            # It would be pickled by its name, which cannot be looked up in a script.
            return _cached, (value.__wrapped__, value.cache_parameters())
        recipe = super().reducer_override(value)
        if isinstance(value, type) and recipe is not NotImplemented:
            self.touched.append(value)
        return recipe


def _globals(function: Any) -> dict[str, Any]:
    """Those of the imported module that defines it. A script has none: it is copied."""
    name = getattr(getattr(function, "func", function), "__module__", "")
    by_value = {"__main__", *cloudpickle.list_registry_pickle_by_value()}
    return vars(sys.modules[name]) if name in sys.modules and name not in by_value else {}


def _cached(function: Any, parameters: dict[str, Any]) -> object:
    return functools.lru_cache(**parameters)(function)
