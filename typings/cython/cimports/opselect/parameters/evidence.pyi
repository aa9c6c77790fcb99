from typing import Any, TypeAlias

from opselect.parameters.evidence import *  # noqa: F403

Sums: TypeAlias = Any
Usual: TypeAlias = Any
