"""Opens a stored study."""

import os
from pathlib import Path

from opselect.lab.comparison import Comparison
from opselect.lab.studies import formats
from opselect.lab.tuning import Tuning


def load(folder: str | os.PathLike[str]) -> Comparison | Tuning:
    """The result of the last `compare` or `tune` with `out=folder`. Nothing is run or imported."""
    path = Path(folder).expanduser()
    record, _ = formats.read(path.parent if path.name == formats.MANIFEST else path)
    return Tuning(record) if record.plan.kind == "tune" else Comparison(record)
