from typing import Any

from opselect.compiled.handles import claim as claim
from opselect.compiled.handles import enter as enter
from opselect.compiled.handles import find as find
from opselect.compiled.handles import leave as leave
from opselect.compiled.handles import note as note
from opselect.compiled.handles import release as release

SLOTS: int
slots: Any

def seize(flag: object) -> bool: ...
def set_free(flag: object) -> None: ...
def this_thread() -> int: ...
