"""An NSGA-II sampler for Optuna that chooses its crossover."""

# ruff: noqa: E402

from opselect.support.extras import require

require("optuna", "optuna")

from opselect.adapters.optuna.crossovers import default_crossovers, stock_crossovers
from opselect.adapters.optuna.sampler import AdaptiveNSGAIISampler

__all__ = ["AdaptiveNSGAIISampler", "default_crossovers", "stock_crossovers"]

# Pickles then name the class by this module, so that its file is free to move.
AdaptiveNSGAIISampler.__module__ = __name__
