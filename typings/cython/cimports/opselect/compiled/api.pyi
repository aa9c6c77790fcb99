from typing import Any

opselect_selector: Any
table: Any
