from typing import Any, TypeAlias

from opselect.policies.auto.rule import *  # noqa: F403

Estimate: TypeAlias = Any
