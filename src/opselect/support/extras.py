"""Optional packages: which extra to install when one is missing, and our types for Numba."""

import sys
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from typing import Any


def require(extra: str, *modules: str) -> None:
    """Raise `ModuleNotFoundError`, with the install command, unless all `modules` are there."""
    missing = [module for module in modules if find_spec(module) is None]
    if missing:
        raise ModuleNotFoundError(
            f"this part of opselect needs {', '.join(missing)}: "
            f'run  pip install ".[{extra}]"  in a clone of opselect',
            name=missing[0],
        )


@cache
def numba_type(name: str) -> Any:
    """For `numba.typeof`, which may be called before Numba has loaded its extensions."""
    if "numba" not in sys.modules:
        raise AttributeError("_numba_type_")
    return getattr(import_module("opselect.numba_support"), name)
