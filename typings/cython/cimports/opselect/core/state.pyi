from typing import Any, TypeAlias

from opselect.core.state import *  # noqa: F403

Answer: TypeAlias = Any

def plain_answer(reward: float, cost: float, fitness: float) -> Answer: ...
