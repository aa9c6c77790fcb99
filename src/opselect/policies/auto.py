"""The default policy."""

from dataclasses import dataclass

from opselect.core.policy import Policy
from opselect.core.state import State
from opselect.policies.adaptive_pursuit import AdaptivePursuit


@dataclass(frozen=True)
class Auto(Policy):
    """The default: Adaptive Pursuit with its scale-free defaults."""

    def start(self) -> State:
        return AdaptivePursuit().start()
