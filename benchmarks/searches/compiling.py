"""How the searches are compiled, and the random numbers of compiled code.

Numba's cache notices a change only in a function's own file. After editing this one, delete each
`__pycache__` under this folder.
"""

import functools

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
