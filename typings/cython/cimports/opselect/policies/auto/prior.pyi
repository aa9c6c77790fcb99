from typing import Any, TypeAlias

from opselect.policies.auto.prior import *  # noqa: F403

Expected: TypeAlias = Any
