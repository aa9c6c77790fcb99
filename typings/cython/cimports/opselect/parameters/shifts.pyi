from typing import Any, TypeAlias

from opselect.parameters.shifts import *  # noqa: F403

Group: TypeAlias = Any
