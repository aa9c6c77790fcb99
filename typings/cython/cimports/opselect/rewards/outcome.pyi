from typing import Any, TypeAlias

from opselect.rewards.outcome import *  # noqa: F403

Outcome: TypeAlias = Any
UNKNOWN: int

def is_kept(outcome: Outcome) -> bool: ...
def is_sideways(outcome: Outcome) -> bool: ...
