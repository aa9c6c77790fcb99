"""The default with other constants, which the release that is compared with does not have."""

import pkgutil
from dataclasses import dataclass, field

from benchmarks.support.contenders import OfPolicy
from opselect import Auto
from opselect.core.constants import Constants


@dataclass(frozen=True)
class Variant(Auto):
    _constants: Constants = field(default_factory=Constants)


def variant(**changes):
    return Variant(Constants(**changes))


def from_text(text):
    """A policy's spec; constants of the default, as "floor=0.1,memory=9"; or "@module:make"."""
    if "=" in text.partition(":")[0]:
        pairs = (change.split("=") for change in text.split(","))
        return OfPolicy(variant(**{name: float(value) for name, value in pairs}))
    return pkgutil.resolve_name(text[1:]) if text.startswith("@") else OfPolicy(text)
