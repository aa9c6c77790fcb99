"""An operator selection scheme and an acceptance criterion for the `alns` package."""

# ruff: noqa: E402

from opselect.support.extras import require

require("alns", "alns")

from opselect.adapters.alns.criterion import AdaptiveAcceptance
from opselect.adapters.alns.selection import AdaptiveSelection, Step, outcome_score

__all__ = ["AdaptiveAcceptance", "AdaptiveSelection", "Step", "outcome_score"]

# Pickles then name these by this module, so that their files are free to move.
for _name in __all__:
    globals()[_name].__module__ = __name__
