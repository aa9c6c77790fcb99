"""Turns the forms in which users name operators into indices, or says what is wrong with them."""

import difflib
import operator
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, SupportsIndex, TypeAlias

import numpy as np

Allowed: TypeAlias = Iterable[str | SupportsIndex | np.bool_] | str


def closest(word: str, options: Iterable[str]) -> str:
    """The option that is most like `word`."""
    folded = {option.lower(): option for option in options}
    return folded[difflib.get_close_matches(word.lower(), folded, n=1, cutoff=0.0)[0]]


def as_position(key: Any, positions: Mapping[str, int], argument: str) -> int:
    """The index of the operator that `key`, a name or an index, stands for."""
    if isinstance(key, str):
        if key not in positions:
            raise ValueError(
                f"{argument}: no operator is called {str(key)!r}; "
                f"did you mean {closest(key, positions)!r}?"
            )
        return positions[key]
    if isinstance(key, bool | np.bool_) or not hasattr(key, "__index__"):
        raise TypeError(f"{argument}: give an operator's name or index, not {key!r}")
    if not 0 <= operator.index(key) < len(positions):
        raise ValueError(f"{argument}: an index must be from 0 to {len(positions) - 1}, not {key}")
    return operator.index(key)


def as_mask(allowed: Any, positions: Mapping[str, int], live: Sequence[int]) -> bytes:
    """One byte for each of the `live` indices: 1 if that operator is allowed."""
    if isinstance(allowed, Mapping):
        raise TypeError(f"allowed must list names, indices or booleans, not map them: {allowed!r}")
    keys = as_batch([allowed] if isinstance(allowed, str) else allowed, "allowed", None)
    if keys and set(map(type, keys)) <= {bool, np.bool_}:
        if len(keys) != len(positions):
            raise ValueError(
                f"allowed is a mask of length {len(keys)}: give {len(positions)} booleans, "
                "one for each operator, removed ones included"
            )
        mask = bytes([1 if keys[index] else 0 for index in live])
    else:
        indices = {as_position(key, positions, "allowed") for key in keys}
        mask = bytes([index in indices for index in live])
    if not any(mask):
        raise ValueError(f"allowed={allowed!r} leaves no operator to choose: allow at least one")
    return mask


def as_batch(values: Any, argument: str, size: int | None) -> list[Any]:
    """`values` as a list, of length `size` if that is given."""
    try:
        iterator = iter(values)
    except TypeError:
        raise TypeError(f"{argument} must be a list or an array, not {values!r}") from None
    batch: list[Any] = values.tolist() if isinstance(values, np.ndarray) else list(iterator)
    if size is not None and len(batch) != size:
        raise ValueError(f"{argument} has {len(batch)} entries: give {size}, one for each choice")
    return batch
