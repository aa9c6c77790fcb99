from typing import Any, TypeAlias

from opselect.rewards.credit import *  # noqa: F403

Record: TypeAlias = Any
