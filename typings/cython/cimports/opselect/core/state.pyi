from typing import Any, TypeAlias

from opselect.core.state import *  # noqa: F403

Answer: TypeAlias = Any
