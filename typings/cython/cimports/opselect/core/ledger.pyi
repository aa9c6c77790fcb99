from typing import Any

import cython

GONE: int
PENDING: int
DISCARDED: int

def extras(ticket: Any) -> cython.p_double: ...
def has_room(ledger: Any) -> bool: ...
