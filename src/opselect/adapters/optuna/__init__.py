"""An NSGA-II sampler for Optuna that chooses its crossover."""

# ruff: noqa: E402

from opselect.support.extras import require

require("optuna", "optuna")

from opselect.adapters.optuna.crossover import stock_crossovers
from opselect.adapters.optuna.sampler import AdaptiveNSGAIISampler

__all__ = ["AdaptiveNSGAIISampler", "stock_crossovers"]
