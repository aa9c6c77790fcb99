"""A mating for pymoo's genetic algorithms, and a variant for its differential evolution."""

# ruff: noqa: E402

from opselect.support.extras import require

require("pymoo", "pymoo")

from opselect.adapters.pymoo.mating import AdaptiveMating
from opselect.adapters.pymoo.variant import AdaptiveVariant, Strategy

__all__ = ["AdaptiveMating", "AdaptiveVariant", "Strategy"]

# Pickles then name the classes by this module, so that their files are free to move.
AdaptiveMating.__module__ = AdaptiveVariant.__module__ = Strategy.__module__ = __name__
