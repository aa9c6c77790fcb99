"""A policy: the parameters of a selection rule, as a value."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar

from opselect.core.constants import Constants
from opselect.core.state import State


class Policy(ABC):
    """A way to choose operators. Subclasses are frozen dataclasses of parameters.

    A policy learns nothing itself, so one object can serve any number of selectors.

    Attributes:
        adapts: The policy claims to favour the better operators.
        follows_change: It also claims to find an operator that becomes the best in mid-run.
        learns_parameters: A `tunable` operator's values are learned, and not drawn evenly.
        state_version: Raise it when the state's columns, or what they mean, change.
    """

    adapts: ClassVar[bool] = True
    follows_change: ClassVar[bool] = True
    learns_parameters: ClassVar[bool] = True
    state_version: ClassVar[int] = 1
    _constants: ClassVar[Constants] = Constants()  # Those of `report`, and of `Auto`.

    @abstractmethod
    def start(self) -> State:
        """A new state, which does the learning for one selector."""

    def migrate_state(self, table: dict[str, Any], version: int) -> dict[str, Any]:
        """The saved columns, buffers and scalars of an earlier `version`, for the next version."""
        raise ValueError(
            f"{type(self).__name__} was saved with state_version {version}: "
            "give it a method migrate_state(table, version)"
        )
