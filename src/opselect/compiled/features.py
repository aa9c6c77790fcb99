# cython: infer_types=True
"""Reads a context that compiled code has `Given`: see `core/context.py` for what comes of it.

One whose names and labels are all known is recognised without the interpreter. Any other becomes a
dict and goes the way of Python's, which alone admits what is new and refuses what is wrong.
"""

from typing import Any

import cython
from cython.cimports.libc.math import NAN
from cython.cimports.libc.string import memcmp, strcmp
from cython.cimports.opselect.compiled.features import (
    Spelling,
    count_letters,
    from_letters,
    letter_at,
    letters_of,
    width_of,
)
from cython.cimports.opselect.core.table import item, length, text_of

from opselect.core.context import Feature, Features


def is_complete(given: Any) -> cython.bint:
    """Whether no pointer that it needs is NULL."""
    for entry in range(given.count):  # noqa: SIM110 (a generator needs the interpreter)
        if not (given.features and given.features[entry].name):
            return False
    return True


def recognise(known: Features, given: Any, readings: cython.p_double) -> cython.bint:
    """Fill in the readings, unless anything is new or wrong. This changes nothing else."""
    known.clear(readings)
    place: cython.Py_ssize_t = -1
    for entry in range(given.count):
        place = place_of(known, given, entry, place + 1)
        if place < 0:
            return False
        readings[place] = reading_of(cython.cast(Feature, item(known.members, place)), given, entry)
        if readings[place] != readings[place]:
            return False
    return True


def as_dict(given: Any) -> dict[str, Any]:
    context = {}
    for entry in range(given.count):
        feature = given.features[entry]
        name = as_text(feature.name, spelling_of(given, entry, False))
        if feature.label:
            context[name] = as_text(feature.label, spelling_of(given, entry, True))
        else:
            context[name] = feature.quantity
    return context


def spelling_of(given: Any, entry: cython.size_t, of_label: cython.bint) -> Any:
    return given.spellings[2 * entry + of_label] if given.spellings else Spelling(0, 0)


def as_text(letters: Any, spelling: Any) -> str:
    if spelling.width:
        return from_letters(spelling.width, letters, spelling.length)
    return letters.decode("utf-8")  # type: ignore[no-any-return]


def place_of(
    known: Features, given: Any, entry: cython.size_t, first: cython.Py_ssize_t
) -> cython.Py_ssize_t:
    """-1 for a new name. Features mostly come in one order, so the caller knows where to look."""
    name, spelling = given.features[entry].name, spelling_of(given, entry, False)
    count = length(known.members)
    for turn in range(first, first + count):
        place = turn if turn < count else turn - count
        feature = item(known.members, place)
        text = cython.cast(cython.p_void, cython.cast(Feature, feature).name)
        if spells(name, spelling, text, cython.cast(Feature, feature).key):
            return place
    return -1


def reading_of(feature: Feature, given: Any, entry: cython.size_t) -> float:
    """NaN for a new label, and for a value of the other kind."""
    label, spelling = given.features[entry].label, spelling_of(given, entry, True)
    if not label:
        return given.features[entry].quantity if feature.labels is None else NAN
    for group in range(length(feature.keys)):
        key = item(feature.keys, group)
        if spells(label, spelling, item(feature.labels, group), cython.cast(bytes, key)):
            return feature.codes.data[group]
    return NAN


def spells(letters: Any, spelling: Any, text: Any, key: bytes) -> cython.bint:
    """Whether the letters are those of a `text` of Python, whose string of C is `key`."""
    if not spelling.width:
        return not strcmp(letters, text_of(key))
    if spelling.length != count_letters(text):
        return False
    own, width = letters_of(text), width_of(text)
    if width == spelling.width:
        return not memcmp(letters, own, spelling.length * width)
    for place in range(spelling.length):  # A slice is as wide as the text that it came from.
        if letter_at(spelling.width, letters, place) != letter_at(width, own, place):
            return False
    return True
