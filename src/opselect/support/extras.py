"""Tells the user which extra to install when an optional package is missing."""

from importlib.util import find_spec


def require(extra: str, *modules: str) -> None:
    """Raise `ModuleNotFoundError`, with the install command, unless all `modules` are there."""
    missing = [module for module in modules if find_spec(module) is None]
    if missing:
        raise ModuleNotFoundError(
            f"this part of opselect needs {', '.join(missing)}: "
            f'run  pip install ".[{extra}]"  in a clone of opselect',
            name=missing[0],
        )
