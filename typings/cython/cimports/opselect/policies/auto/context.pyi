from typing import Any, TypeAlias

from opselect.policies.auto.context import *  # noqa: F403

Call: TypeAlias = Any
Verdict: TypeAlias = Any
