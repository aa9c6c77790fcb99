# cython: nonecheck=True, infer_types=True
"""Sorts the values of a context into groups, so that what learns from them deals in numbers alone.

A label is a group. A quantity falls into one of eight by its rank among the values so far, which
makes its scale of no account. A choice's context is then a *code* for each feature, kept on its
ticket: 0 if the feature is missing, and otherwise 1 + its group. When labels outnumber the groups,
a new one takes the group of a rare one, with a code that is `LABELS` higher. So the evidence on the
old label, and a late answer for it, can be told from the new one's.
"""

import numbers
import reprlib
from collections.abc import Mapping
from enum import Enum
from typing import Any, SupportsFloat, TypeAlias

import cython
import numpy as np
from cython.cimports.libc.math import INFINITY, floor
from cython.cimports.libc.string import memmove
from cython.cimports.opselect.core.groups import BINS, LABELS, MOST_FEATURES, group_of
from cython.cimports.opselect.core.table import flushed

from opselect.core.table import Column

Context: TypeAlias = Mapping[str, SupportsFloat | str | Enum]

MAX_FEATURES = MOST_FEATURES
# How many values of a quantity are kept, to rank others by.
SAMPLE = cython.declare(cython.Py_ssize_t, 255)
# A label is rare by its uses in about so many choices.
RECENT = cython.declare(cython.double, 4096.0)
# The next run counts this part of the values so far, and drops a feature that so many runs lacked.
CARRIED, MOST_IDLE_RUNS = 0.9, 5


class Feature:
    """One feature's groups.

    Attributes:
        uses: How often each group came in this run, and `recent` how often of late.
        labels: The label of each group so far, with its `codes`. A quantity has None for both.
        sample: A quantity's values in rising order: a fair sample of the `seen` so far.
        distinct: The same without repeats. It has so many `different` ones.
        replaced: How many labels have had to give up their groups.
        idle: How many earlier runs in a row did not give this feature.
    """

    name: str
    groups: int
    uses: Column
    recent: Column
    sample: Column
    labels: Any
    codes: Any
    seen: float
    idle: float
    replaced: float
    distinct: Column
    different: int

    def __init__(self, name: str, labelled: bool) -> None:
        if self.groups:
            raise RuntimeError("a feature is set up once: make a new one")
        self.name, self.groups = name, LABELS if labelled else BINS
        self.uses, self.recent = Column(self.groups), Column(self.groups)
        self.sample, self.distinct = Column(0 if labelled else SAMPLE), Column(SAMPLE)
        self.labels, self.codes = ([], {}) if labelled else (None, None)

    def find(self, value: Any) -> float:
        """The code of a value; 0 for a label that has no group."""
        if self.labels is not None:
            return self.codes.get(value, 0.0)  # type: ignore[no-any-return]
        size = cython.cast(cython.Py_ssize_t, min(self.seen, SAMPLE))
        # Its rank among the distinct values counts too, or all rare ones would share a group.
        place = rank(self.sample.data, size, value) + rank(
            self.distinct.data, self.different, value
        )
        return 1.0 + floor(0.5 * place * BINS)

    def enter(self, value: Any) -> float:
        """Count a value, and return its code."""
        code: float = self.find(value)
        if self.labels is None:
            self.draw_into_sample(value)
        elif not code:
            code = self.admit(value)
        self.seen += 1.0
        self.uses.data[group_of(code)] += 1.0
        self.recent.data[group_of(code)] += 1.0
        if self.seen % RECENT == 0.0:
            for group in range(self.groups):
                self.recent.data[group] = flushed(0.5 * self.recent.data[group])
        return code

    def admit(self, label: str) -> float:
        """Give a new label a free group, or else that of a rare one."""
        group: cython.Py_ssize_t = len(self.labels)
        code: float = group + 1.0
        if group < LABELS:
            self.labels.append(label)
        else:
            # An eighth of the groups is looked at in turn, so that a newcomer has time to recur.
            first = group = cython.cast(cython.Py_ssize_t, self.replaced % 8.0) * (LABELS // 8)
            for other in range(first, first + LABELS // 8):
                group = other if self.recent.data[other] < self.recent.data[group] else group
            for other in range(LABELS):  # The more new labels come, the sooner old ones give way.
                self.recent.data[other] = flushed(self.recent.data[other] * (1.0 - 0.5 / LABELS))
            self.replaced += 1.0
            code = self.codes.pop(self.labels[group]) + LABELS
            self.labels[group] = label
            self.uses.data[group] = self.recent.data[group] = 0.0
        self.codes[label] = code
        return code

    def draw_into_sample(self, value: float) -> cython.void:
        """Reservoir sampling. Its luck is a hash of the count, and leaves the choices' alone."""
        sample, width = self.sample.data, cython.sizeof(cython.double)
        size = cython.cast(cython.Py_ssize_t, min(self.seen, SAMPLE))
        if size == SAMPLE:
            count = cython.cast(cython.ulonglong, self.seen) + 1
            mixed: cython.ulonglong = count * 1327217885
            mixed = (mixed ^ (mixed >> 15)) * 2146121005
            mixed = (mixed ^ (mixed >> 29)) * 1540483477
            leaving: cython.ulonglong = (mixed >> 11) % count
            if leaving >= cython.cast(cython.ulonglong, SAMPLE):
                return
            size -= 1
            memmove(sample + leaving, sample + leaving + 1, (size - leaving) * width)
        place = count_below(sample, size, value, True)
        memmove(sample + place + 1, sample + place, (size - place) * width)
        sample[place] = value
        self.find_distinct(size + 1)

    def find_distinct(self, size: cython.Py_ssize_t) -> cython.void:
        self.different = 0
        for place in range(size):
            if not place or self.sample.data[place] != self.sample.data[place - 1]:
                self.distinct.data[self.different] = self.sample.data[place]
                self.different += 1

    def describe(self) -> list[dict[str, Any]]:
        """Each group that a value can have now: its code and uses, and its label or its range."""
        uses = [int(count) for count in self.uses.values]
        if self.labels is not None:
            return [
                {"code": self.codes[label], "uses": count, "label": label}
                for label, count in zip(self.labels, uses, strict=False)
            ]
        members: dict[float, list[float]] = {}
        for value in self.sample.values[: int(self.seen)].tolist():
            members.setdefault(self.find(value), []).append(value)
        # Uses of a group that no value has now belong to the nearest that one has.
        counts = dict.fromkeys(members, 0)
        for group, count in enumerate(uses if members else ()):
            counts[min([(abs(code - 1 - group), code) for code in members])[1]] += count
        return [
            {"code": code, "uses": counts[code], "low": own[0], "high": own[-1]}
            for code, own in members.items()
        ]

    def snapshot(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "labels": self.labels and [[label, self.codes[label]] for label in self.labels],
            "uses": self.uses.values.tolist(),
            "recent": self.recent.values.tolist(),
            "sample": self.sample.values[: int(self.seen)].tolist(),
            "seen": self.seen,
            "idle": self.idle,
            "replaced": self.replaced,
        }


class Features:
    """The features that a selector has met, in the order of the codes on its tickets."""

    members: list[Any]
    places: dict[str, int]

    def __init__(self, saved: Any = ()) -> None:
        if self.members is not None:
            raise RuntimeError("features are set up once: make new ones")
        self.members = [restored(each) for each in saved]
        self.places = {feature.name: place for place, feature in enumerate(self.members)}
        if not len(self.members) == len(self.places) <= MOST_FEATURES:
            raise ValueError("the features of the context are not distinct, or too many")

    def read(self, context: Any, newcomers: dict[str, Any]) -> list[Any]:
        """A context as pairs of a name and a float or a text. This changes nothing here.

        `newcomers` gains the features that are not known yet, and whether each has labels.
        """
        if type(context) is not dict and not isinstance(context, Mapping):
            raise TypeError(
                "context must map the names of features to values, such as {'feasible': True}, "
                f"not {reprlib.repr(context)}"
            )
        pairs = []
        for name, given in context.items():
            value = given if type(given) is str else plain_value(name, given)
            labelled: cython.bint = type(value) is str
            place = self.places.get(name)
            if place is not None:
                was_labelled = cython.cast(Feature, self.members[place]).labels is not None
            elif not isinstance(name, str):
                raise TypeError(f"context: the name of a feature must be text, not {name!r}")
            else:
                was_labelled = newcomers.setdefault(name, labelled)
                if len(self.members) + len(newcomers) > MOST_FEATURES:
                    raise ValueError(
                        f"context: {name!r} is one feature more than the limit of {MOST_FEATURES}: "
                        "give the few that may matter, and alternatives as labels of one feature"
                    )
            if labelled != was_labelled:
                kinds = ("a quantity", "a label")
                raise TypeError(
                    f"context: {name!r} was {kinds[was_labelled]} before, here or in the prior, "
                    f"and {reprlib.repr(given)} is {kinds[labelled]}: keep to one kind, or give "
                    "it a new name. Numbers are quantities; text, bools and enums are labels"
                )
            pairs.append((name, value))
        return pairs

    def add(self, newcomers: dict[str, Any]) -> cython.void:
        for name, labelled in newcomers.items():
            feature = Feature(str.__str__(name), labelled)
            self.places[feature.name] = len(self.members)
            self.members.append(feature)

    def encode(self, pairs: list[Any], codes: cython.p_double, counted: cython.bint) -> cython.void:
        """Fill in a code for each feature. Unless `counted`, nothing here changes."""
        for missing in range(len(self.members)):
            codes[missing] = 0.0
        for name, value in pairs:
            place: cython.Py_ssize_t = self.places.get(name, -1)
            if place >= 0:
                feature: Feature = self.members[place]
                codes[place] = feature.enter(value) if counted else feature.find(value)

    def alone(self, place: int, code: float) -> Column:
        """The codes of a context that has one feature."""
        codes: Column = Column(len(self.members))
        codes.values[place] = code
        return codes

    def snapshot(self) -> list[dict[str, Any]]:
        return [feature.snapshot() for feature in self.members]


def for_next_run(saved: list[dict[str, Any]]) -> dict[int, dict[str, Any]]:
    """From a `snapshot`, the features that the next run starts with, by their old places."""
    carried = {}
    for place, feature in enumerate(saved):
        idle = 0 if any(feature["uses"]) else feature["idle"] + 1
        seen = max(round(CARRIED * feature["seen"]), len(feature["sample"]))
        if idle < MOST_IDLE_RUNS:
            uses = [0.0] * len(feature["uses"])
            recent = [count / (1 + max(feature["recent"])) for count in feature["recent"]]
            carried[place] = feature | {"idle": idle, "seen": seen, "uses": uses, "recent": recent}
    return carried


@cython.cfunc
def restored(saved: Any) -> Feature:
    feature: Feature = Feature(saved["name"], saved["labels"] is not None)
    feature.seen, feature.idle, feature.replaced = saved["seen"], saved["idle"], saved["replaced"]
    feature.uses.values[:], feature.recent.values[:] = saved["uses"], saved["recent"]
    sound = 0.0 <= feature.seen < 2.0**53 and 0.0 <= feature.replaced < 2.0**53
    sound = sound and np.isfinite(feature.uses.values).all()
    if sound:
        feature.sample.values[: int(feature.seen)] = np.array(saved["sample"], float)
        feature.find_distinct(min(int(feature.seen), feature.sample.length))
    for group, (label, code) in enumerate(saved["labels"] or ()):
        sound = sound and 1 <= code < 2**53 and group_of(code) == group
        sound = sound and type(label) is str and label not in feature.codes
        feature.labels.append(label)
        feature.codes[label] = float(code)
    if not sound:
        raise ValueError(f"the feature {saved['name']!r} of the context cannot be")
    return feature


@cython.cfunc
def plain_value(name: object, value: Any) -> object:
    """The text of a label, or the float of a quantity."""
    number: float
    if type(value) is float:
        number = value
    elif value is True or value is False:
        return "True" if value else "False"
    elif type(value) is not int and (label := as_label(name, value)) is not None:
        return label
    else:
        try:
            number = float(value)
        except OverflowError:
            number = INFINITY if value > 0 else -INFINITY
    if number != number:
        raise ValueError(f"context: {name!r} is NaN: leave out a feature that has no value")
    return number


@cython.cfunc
def as_label(name: object, value: Any) -> object:
    """The text of a value, or None if it is a number."""
    if isinstance(value, str):
        return str.__str__(value)
    if isinstance(value, Enum):
        return str(value.name or value.value)
    if isinstance(value, np.bool_):
        return str(value)
    if isinstance(value, numbers.Number) and not isinstance(
        value, complex | np.complexfloating | np.timedelta64
    ):
        return None
    cure = "leave out a feature that has no value" if value is None else "give a feature for each"
    raise TypeError(
        f"context: {name!r} must be one number, text, bool or enum, not {reprlib.repr(value)}: "
        + cure
    )


@cython.cfunc
@cython.exceptval(check=False)
def rank(rising: cython.p_double, size: cython.Py_ssize_t, value: float) -> float:
    """The share of these values that lie below, between 0 and 1. Equal ones count half."""
    below = count_below(rising, size, value, False) + count_below(rising, size, value, True)
    return (below + 1.0) / (2.0 * size + 2.0)


@cython.cfunc
@cython.exceptval(check=False)
def count_below(
    rising: cython.p_double, size: cython.Py_ssize_t, value: float, or_equal: cython.bint
) -> cython.Py_ssize_t:
    low: cython.Py_ssize_t = 0
    while low < size:
        middle = (low + size) // 2
        if rising[middle] < value or (or_equal and rising[middle] == value):
            low = middle + 1
        else:
            size = middle
    return low
