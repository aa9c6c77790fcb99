from typing import Any, TypeAlias

from opselect.policies.auto.constants import *  # noqa: F403

Numbers: TypeAlias = Any
