"""A policy: the parameters of a selection rule, as a value."""

import math
import numbers
from abc import ABC, abstractmethod
from typing import Any, ClassVar

from opselect.core.state import State


class Policy(ABC):
    """A way to choose operators. Subclasses are frozen dataclasses of parameters.

    A policy learns nothing itself, so one object can serve any number of selectors.

    Attributes:
        adapts: The policy claims to favour the better operators.
        follows_change: It also claims to find an operator that becomes the best in mid-run.
        state_version: Raise it when the state's columns, or what they mean, change.
    """

    adapts: ClassVar[bool] = True
    follows_change: ClassVar[bool] = True
    state_version: ClassVar[int] = 1

    @abstractmethod
    def start(self) -> State:
        """A new state, which does the learning for one selector."""

    def migrate_state(self, table: dict[str, Any], version: int) -> dict[str, Any]:
        """The saved columns, buffers and scalars of an earlier `version`, for the next version."""
        raise ValueError(
            f"{type(self).__name__} was saved with state_version {version}: "
            "give it a method migrate_state(table, version)"
        )


def check_number(
    owner: object,
    name: str,
    *,
    above: float | None = None,
    least: float | None = None,
    most: float | None = None,
    whole: bool = False,
    optional: bool = False,
) -> None:
    """Check the range of a parameter of a frozen dataclass, and make it a plain Python number."""
    value = getattr(owner, name)
    if value is None and optional:
        return
    limits = {"above": above, "at least": least, "at most": most}
    wanted = "a whole number" if whole else "a finite number"
    bounds = " and ".join(
        f"{word} {limit:g}" for word, limit in limits.items() if limit is not None
    )
    message = f"{type(owner).__name__}: {name} must be {wanted} {bounds}".strip()
    if isinstance(value, bool) or not isinstance(value, numbers.Real):
        raise TypeError(f"{message}, not {value!r}")
    number = float(value)
    if (
        not math.isfinite(number)
        or (whole and not number.is_integer())
        or (above is not None and number <= above)
        or (least is not None and number < least)
        or (most is not None and number > most)
    ):
        raise ValueError(f"{message}, not {value}")
    object.__setattr__(owner, name, int(number) if whole else number)


def check_option(owner: object, name: str, *options: str) -> None:
    """Check that a parameter is one of a few words."""
    value = getattr(owner, name)
    if value not in options:
        wanted = " or ".join(map(repr, options))
        raise ValueError(f"{type(owner).__name__}: {name} must be {wanted}, not {value!r}")
    object.__setattr__(owner, name, options[options.index(value)])
