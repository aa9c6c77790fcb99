"""Gives each run its own operators and instance: by `deepcopy` here, by cloudpickle elsewhere."""

import copy
import functools
import inspect
import io
import marshal
import random
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from types import CodeType
from typing import Any, NamedTuple

import cloudpickle
import numpy as np

from opselect import Policy
from opselect.prior import Experience

# Each run seeds these two. After `from random import choice`, a plain copy of the search would
# hold a copy of the generator instead, and draw the same numbers in every run.
GLOBAL_GENERATORS = (random._inst, np.random.mtrand._rand)
_LARGE = 50_000_000  # bytes, which take some tenths of a second to reach a worker
_CACHED: Any = type(functools.cache(len))


class Setup(NamedTuple):
    """What a run is made with. It is copied as one, so that what its parts share stays shared."""

    search: Any
    operators: dict[str, Any]
    instance: Any
    policy: Policy
    prior: Experience | None = None


def copied(setup: Setup) -> Setup:
    """A copy for a run in this process. Functions stay the user's own, with their globals."""
    # An operator may be a method of an object that the search names, and must act on that one.
    shared = [*GLOBAL_GENERATORS]
    with suppress(TypeError, ValueError):  # it is no function, or names an unassigned variable
        named = inspect.getclosurevars(getattr(setup.search, "func", setup.search))
        shared += [*named.globals.values(), *named.nonlocals.values()]
    with _explained():
        return copy.deepcopy(setup, {id(one): one for one in shared if one is not setup.instance})


def pickled(setup: Setup) -> bytes:
    """For a worker, which finds the setup first in the list that these bytes hold."""
    # DEAP adds a script's classes to its own module, which a worker imports without them.
    # Unpickling such a class adds it there again.
    members = vars(sys.modules["deap.creator"]) if "deap.creator" in sys.modules else {}
    classes = [one for one in members.values() if type(one) is members.get("MetaCreator")]
    buffer = io.BytesIO()
    with _explained():
        _Pickler(buffer).dump([setup, *classes])
    if buffer.tell() > _LARGE:
        warnings.warn(
            f"each run takes over {_LARGE // 10**6} MB to its worker, which is slow. If the search "
            "names a large global, give each run only its own part of that, through instances",
            stacklevel=1,
        )
    return buffer.getvalue()


class Outgoing(NamedTuple):
    """Arrives as `pickled(setup)`, which is made only on sending.

    Several runs wait for each worker. As bytes, each would hold a copy of the script's globals.
    """

    setup: Setup

    def __reduce__(self) -> tuple[Any, ...]:
        return bytes, (pickled(self.setup),)


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    def reducer_override(self, value: Any) -> Any:
        for number, generator in enumerate(GLOBAL_GENERATORS):
            if value is generator:
                return _global_generator, (number,)
        if isinstance(value, CodeType):  # cloudpickle drops the file name that tracebacks need
            return marshal.loads, (marshal.dumps(value),)
        if isinstance(value, _CACHED) and (
            value.__module__ in {"__main__", *cloudpickle.list_registry_pickle_by_value()}
        ):  # it would be pickled by its name, which a worker cannot look up in a script
            return _cached, (value.__wrapped__, value.cache_parameters())
        return super().reducer_override(value)


def _global_generator(number: int) -> object:
    return GLOBAL_GENERATORS[number]


def _cached(function: Any, parameters: dict[str, Any]) -> object:
    return functools.lru_cache(**parameters)(function)


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        raise ValueError(
            f"the search, its operators, its instance or a policy cannot be copied ({error}). "
            "Each run needs its own copy: create that object inside the search"
        ) from error
