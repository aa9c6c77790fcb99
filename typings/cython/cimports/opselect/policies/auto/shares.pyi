from typing import Any, TypeAlias

from opselect.policies.auto.shares import *  # noqa: F403

Estimate: TypeAlias = Any
