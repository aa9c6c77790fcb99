"""The selector for compiled callers: C, C++ and Cython through api.py, and Numba on top of that."""

from pathlib import Path


def get_include() -> str:
    """The folder that holds `opselect.h`, for the include path of a C compiler."""
    return str(Path(__file__).parents[1] / "include")
