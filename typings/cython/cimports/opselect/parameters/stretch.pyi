from typing import Any, TypeAlias

Stretch: TypeAlias = Any
