from typing import Any, TypeAlias

Numbers: TypeAlias = Any
