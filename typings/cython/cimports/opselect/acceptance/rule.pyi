from typing import Any, TypeAlias

Memory: TypeAlias = Any
