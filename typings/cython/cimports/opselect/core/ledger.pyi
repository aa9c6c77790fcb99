from typing import Any

GONE: int
PENDING: int
DISCARDED: int

def extras(ticket: Any) -> Any: ...
def has_room(ledger: Any) -> bool: ...
