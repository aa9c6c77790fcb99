from typing import Any, TypeAlias

from opselect.policies.auto.context import *  # noqa: F403

Cell: TypeAlias = Any
Group: TypeAlias = Any
