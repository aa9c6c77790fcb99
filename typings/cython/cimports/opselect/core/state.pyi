from typing import Any, TypeAlias

from opselect.core.state import *  # noqa: F403

Answer: TypeAlias = Any
LEARN: int
CONCLUDE: int
WEIGHTS: int
SCORES: int
NEITHER: int

def plain_answer(reward: float, cost: float, fitness: float) -> Answer: ...
