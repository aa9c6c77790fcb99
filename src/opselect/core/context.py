# cython: nonecheck=True, infer_types=True
"""Sorts the values of a context into groups, so that what learns from them deals in numbers alone.

A label is a group. A quantity falls into one of eight by its rank among the values so far, which
makes its scale of no account. A choice's context is then a *code* for each feature, kept on its
ticket: 0 if the feature is missing, and otherwise 1 + its group. When labels outnumber the groups,
a new one takes the group of a rare one, with a code that is `LABELS` higher. So the evidence on the
old label, and a late answer for it, can be told from the new one's.

Python and compiled code each look up names and labels in their own way. That gives a *reading* for
each feature: a quantity, a label's code, or NaN if it is missing. `Features.enter` does the rest.
"""

import numbers
import reprlib
from collections.abc import Mapping
from enum import Enum
from typing import Any, SupportsFloat, TypeAlias

import cython
import numpy as np
from cython.cimports.libc.math import INFINITY, NAN, isnan
from cython.cimports.opselect.core.groups import BINS, LABELS, MOST_FEATURES, group_of
from cython.cimports.opselect.core.sample import SAMPLE, insert, rank, remove, values_of
from cython.cimports.opselect.core.table import flushed, item, length

from opselect.core.table import Column

Context: TypeAlias = Mapping[str, SupportsFloat | str | Enum]

MAX_FEATURES, LABEL_GROUPS, QUANTITY_GROUPS = MOST_FEATURES, LABELS, BINS
NUMPY_NUMBERS = cython.declare(frozenset, frozenset({np.float64, np.int64}))
# A label is rare by its uses in about so many choices: a power of 2.
RECENT = cython.declare(cython.longlong, 4096)


class Feature:
    """One feature's groups.

    Attributes:
        uses: How often each group came in this run, and `recent` how often of late.
        labels: The label of each group so far; `places` is the reverse. A quantity has None.
        codes: The code of each label.
        key: The name as a string of C, and `keys` the labels.
        sample: A fair sample of the values of a quantity that were `seen` so far.
        replaced: How many labels have had to give up their groups.
        idle: How many earlier runs in a row did not give this feature.
    """

    name: str
    groups: int
    uses: Column
    recent: Column
    sample: Any
    labels: Any
    places: Any
    codes: Column
    key: bytes
    keys: list[bytes]
    seen: float
    idle: float
    replaced: float

    def __init__(self, name: str, labelled: bool) -> None:
        if self.groups:
            raise RuntimeError("a feature is set up once: make a new one")
        self.name, self.groups = name, LABELS if labelled else BINS
        self.uses, self.recent = Column(self.groups), Column(self.groups)
        self.labels, self.places = ([], {}) if labelled else (None, None)
        self.codes, self.key, self.keys = Column(self.groups), key_of(name), []

    def reading(self, value: Any, admits: cython.bint) -> float:
        """Of a float or a text. A new label gets a group if it `admits`, or else is missing."""
        if self.labels is None:
            return value  # type: ignore[no-any-return]
        group: cython.Py_ssize_t = self.places.get(value, -1)
        if group >= 0:
            return self.codes.data[group]
        return self.admit(value) if admits else NAN

    def find(self, reading: float) -> float:
        """The code of a reading."""
        if self.labels is not None:
            return reading
        return 1.0 + cython.cast(cython.int, rank(cython.address(self.sample), reading) * BINS)

    def enter(self, reading: float) -> float:
        """Count a reading, and return its code."""
        code: float = self.find(reading)
        if self.labels is None:
            self.draw_into_sample(reading)
        uses, recent = self.uses.data, self.recent.data
        self.seen = self.seen + 1.0
        uses[group_of(code)] += 1.0
        recent[group_of(code)] += 1.0
        if not cython.cast(cython.longlong, self.seen) & (RECENT - 1):
            for group in range(self.groups):
                recent[group] = flushed(0.5 * recent[group])
        return code

    def admit(self, label: str) -> float:
        """Give a new label a free group, or else that of a rare one."""
        group: cython.Py_ssize_t = len(self.labels)
        code: float = group + 1.0
        if group == LABELS:
            # An eighth of the groups is looked at in turn, so that a newcomer has time to recur.
            first = group = cython.cast(cython.Py_ssize_t, self.replaced % 8.0) * (LABELS // 8)
            for other in range(first, first + LABELS // 8):
                group = other if self.recent.data[other] < self.recent.data[group] else group
            for other in range(LABELS):  # The more new labels come, the sooner old ones give way.
                self.recent.data[other] = flushed(self.recent.data[other] * (1.0 - 0.5 / LABELS))
            self.replaced += 1.0
            code = self.codes.data[group] + LABELS
            del self.places[self.labels[group]]
            self.uses.data[group] = self.recent.data[group] = 0.0
        self.assign(group, label, code)
        return code

    def assign(self, group: cython.Py_ssize_t, label: str, code: float) -> cython.void:
        self.labels[group : group + 1], self.keys[group : group + 1] = [label], [key_of(label)]
        self.places[label], self.codes.data[group] = group, code

    def draw_into_sample(self, value: float) -> cython.void:
        """Reservoir sampling. Its luck is a hash of the count, and leaves the choices' alone."""
        if self.seen >= SAMPLE:
            count = cython.cast(cython.ulonglong, self.seen) + 1
            mixed: cython.ulonglong = count * 1327217885
            mixed = (mixed ^ (mixed >> 15)) * 2146121005
            mixed = (mixed ^ (mixed >> 29)) * 1540483477
            leaving: cython.ulonglong = (mixed >> 11) % count
            if leaving >= cython.cast(cython.ulonglong, SAMPLE):
                return
            remove(cython.address(self.sample), leaving)
        insert(cython.address(self.sample), value)

    def describe(self) -> list[dict[str, Any]]:
        """Each group that a value can have now: its code and uses, and its label or its range."""
        uses = [int(count) for count in self.uses.values]
        if self.labels is not None:
            return [
                {"code": self.codes.data[group], "uses": uses[group], "label": label}
                for group, label in enumerate(self.labels)
            ]
        members: dict[float, list[float]] = {}
        for value in values_of(cython.address(self.sample)):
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
        labels = zip(self.labels or (), self.codes.values.tolist(), strict=False)
        return {
            "name": self.name,
            "labels": None if self.labels is None else [list(pair) for pair in labels],
            "uses": self.uses.values.tolist(),
            "recent": self.recent.values.tolist(),
            "sample": values_of(cython.address(self.sample)),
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
            if not is_namedtuple(context):
                raise TypeError(
                    "context must map the names of features to values, such as {'feasible': True}, "
                    f"not {reprlib.repr(context)}"
                )
            context = context._asdict()
        pairs = []
        for name, given in context.items():
            value = plain_value(name, given)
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
                        f"context: {name!r} is one feature more than the limit of {MOST_FEATURES}"
                        + self.cure_for_limit({*context, *newcomers})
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

    def recognise(self, context: Any, readings: cython.p_double) -> cython.bint:
        """Fill in the readings, if all is plain and known. This runs no Python code."""
        if type(context) is not dict:
            return False
        self.clear(readings)
        for name, value in cython.cast(dict, context).items():
            place: cython.Py_ssize_t = self.places.get(name, -1) if type(name) is str else -1
            labelled: cython.bint = type(value) is str or type(value) is bool
            if place < 0 or not (labelled or is_number(value)):
                return False
            feature: Feature = self.members[place]
            if labelled != (feature.labels is not None):
                return False
            readings[place] = feature.reading(plain_value(name, value), False)
            if readings[place] != readings[place]:
                return False
        return True

    def cure_for_limit(self, given: Any) -> str:
        """A feature that is neither `given` now nor was used in this run is the prior's alone."""
        feature: Feature
        inherited = []
        for feature in self.members:
            if feature.name not in given and not feature.uses.values.any():
                inherited.append(feature.name)
        if len(given.union(self.places)) - len(inherited) > MOST_FEATURES:
            return ": give the few that may matter, and alternatives as labels of one feature"
        return (
            f", of which the prior takes {len(inherited)} that this run has not given, such as "
            f"{inherited[0]!r}: use the prior's names for the same features, or leave prior= out"
        )

    def add(self, newcomers: dict[str, Any]) -> cython.void:
        for name, labelled in newcomers.items():
            feature = Feature(str.__str__(name), labelled)
            self.places[feature.name] = len(self.members)
            self.members.append(feature)

    def encode(self, pairs: list[Any], codes: cython.p_double, counted: cython.bint) -> cython.void:
        """Fill in a code for each feature. Unless `counted`, nothing here changes."""
        self.clear(codes)
        for name, value in pairs:
            place: cython.Py_ssize_t = self.places.get(name, -1)
            if place >= 0:
                codes[place] = cython.cast(Feature, self.members[place]).reading(value, counted)
        self.enter(codes, counted)

    def clear(self, readings: cython.p_double) -> cython.void:
        for place in range(length(self.members)):
            readings[place] = NAN

    def enter(self, readings: cython.p_double, counted: cython.bint) -> cython.void:
        """Turn each feature's reading into its code."""
        for place in range(length(self.members)):
            feature, reading = item(self.members, place), readings[place]
            if reading != reading:
                readings[place] = 0.0
            elif counted:
                readings[place] = cython.cast(Feature, feature).enter(reading)
            else:
                readings[place] = cython.cast(Feature, feature).find(reading)

    def alone(self, place: int, code: float) -> Column:
        """The codes of a context that has one feature."""
        codes: Column = Column(len(self.members))
        codes.values[place] = code
        return codes

    def snapshot(self) -> list[dict[str, Any]]:
        return [feature.snapshot() for feature in self.members]


def is_namedtuple(context: object) -> bool:
    """Under Numba, that is the kind of context which can be handed from function to function."""
    return isinstance(context, tuple) and hasattr(context, "_asdict")


def key_of(text: str) -> bytes:
    """UTF-8 with no byte of 0, at which C would stop."""
    return text.encode("utf-8", "surrogatepass").replace(b"\0", b"\xc0\x80")


@cython.cfunc
def restored(saved: Any) -> Feature:
    feature: Feature = Feature(saved["name"], saved["labels"] is not None)
    feature.seen, feature.idle, feature.replaced = saved["seen"], saved["idle"], saved["replaced"]
    feature.uses.values[:], feature.recent.values[:] = saved["uses"], saved["recent"]
    sound = 0.0 <= feature.seen < 2.0**53 and 0.0 <= feature.replaced < 2.0**53
    sound = sound and np.isfinite(feature.uses.values).all()
    size = min(int(feature.seen), SAMPLE) if sound and feature.labels is None else 0
    sample = np.array(saved["sample"], float)
    sound = sound and sample.shape == (size,) and not np.isnan(sample).any()
    for value in sample if sound else ():
        insert(cython.address(feature.sample), value)
    for group, (label, code) in enumerate(saved["labels"] or ()):
        sound = sound and 1 <= code < 2**53 and group_of(code) == group
        sound = sound and type(label) is str and label not in feature.places
        if sound:
            feature.assign(group, label, code)
    if not sound:
        raise ValueError(f"the feature {saved['name']!r} of the context cannot be")
    return feature


@cython.cfunc
@cython.inline
def is_number(value: object) -> cython.bint:
    """Whether it has one of the usual types, which are quick to tell."""
    return type(value) is float or type(value) is int or type(value) in NUMPY_NUMBERS


@cython.cfunc
def plain_value(name: object, value: Any) -> object:
    """The text of a label, or the float of a quantity."""
    number: float
    if type(value) is str or (type(value) is float and not isnan(value)):
        return value
    if value is True or value is False:
        return "True" if value else "False"
    if not is_number(value) and (label := as_label(name, value)) is not None:
        return label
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
