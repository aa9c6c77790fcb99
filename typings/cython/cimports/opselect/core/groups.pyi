MOST_FEATURES: int
LABELS: int
BINS: int

def group_of(code: float) -> int: ...
