"""A mating for pymoo's genetic algorithms, and a variant for its differential evolution."""

# ruff: noqa: E402

from opselect.support.extras import require

require("pymoo", "pymoo")

from opselect.adapters.pymoo.mating import AdaptiveMating
from opselect.adapters.pymoo.variant import AdaptiveVariant, Strategy

__all__ = ["AdaptiveMating", "AdaptiveVariant", "Strategy"]
