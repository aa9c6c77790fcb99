"""What a problem gives the search, and how its code is compiled.

An instance and its current solution live together in a *state*: a NumPy array of one record,
whose fields have a fixed greatest size. One argument keeps a call from Python cheap, and compiled
code still reads the fields by name, from the record `s = state[0]`.

An operator changes the state in place, notes its changes in a journal, and returns the new
objective and the work that it counted. `undo` takes back the last operator's changes.
"""

import functools
from collections.abc import Callable
from dataclasses import dataclass

import numba
import numpy as np

# For functions that only compiled code calls.
compiled = numba.njit(cache=True)


class EntryPoint(functools.partial):
    """Decorates a compiled function that Python calls, so that it is pickled by name.

    Numba's own functions are pickled by value and lose their cache on the way, so each of a
    study's workers would compile them again.
    """

    def __new__(cls, function):
        self = super().__new__(cls, compiled(function))
        self.__module__, self.__name__ = function.__module__, function.__name__
        self.__doc__ = function.__doc__
        return self

    def __reduce__(self):
        return self.__name__


@dataclass(frozen=True)
class Problem:
    """A problem to minimise.

    Attributes:
        generate: Makes a state from an instance's sizes and seed. It is cached: copy the result.
        start: Puts a new random solution into a state, and returns its objective.
        undo: Takes back the last operator.
        operators: Those of every search.
        perturbations: Large random changes, which only iterated search adds to the operators.
        overhead: What any step costs besides its operator's work, in the same unit.
        score: What the objective measures.
    """

    generate: Callable
    start: Callable
    undo: Callable
    operators: tuple
    perturbations: tuple
    overhead: int
    score: str


@EntryPoint
def seed_operators(seed):
    """Seed the generator of compiled code, which is separate from NumPy's global one."""
    np.random.seed(seed)


@compiled
def below(limit):
    """A random integer from 0 to `limit` - 1."""
    return int(np.random.random() * limit)


@compiled
def other_than(value, limit):
    """A random integer from 0 to `limit` - 1 that is not `value`."""
    other = below(limit - 1)
    return other + (other >= value)


@compiled
def begin(state):
    """Empty the journal and the count of work for a new step, and return the record."""
    s = state[0]
    s.changes = 0
    s.work = 0
    return s


def state_type(**fields):
    """The record of a problem: `name=shape` gives 32-bit integers, and the shape () just one."""
    fields |= {"changes": (), "work": ()}
    return np.dtype([(name, np.int32, shape) for name, shape in fields.items()], align=True)
