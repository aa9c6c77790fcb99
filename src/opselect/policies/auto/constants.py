"""The numbers in `Auto`'s model. None has a unit of reward or cost; time counts successes."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Constants:
    """One setting serves every problem. Only the ablation in `benchmarks/` varies it."""

    # What is typical of any operator
    rate_memory: float = 120.0
    size_memory: float = 9.0
    spread_memory: float = 10.0
    noise_memory: float = 40.0
    prior_successes: float = 1.4
    size_floor: float = 0.22
    least_spread: float = 0.25
    heavy_tails: float = 0.65
    cost_priors: bool = True

    # Change of all operators at once
    hypotheses: int = 10
    hazard: float = 0.03
    prior_changes: float = 1.3

    # Change of the common level alone
    drift_weight: float = 0.13
    drift_onset: float = 0.00015
    rate_drift: float = 0.07
    size_drift: float = 0.3

    # Change of one operator
    fading: float = 0.004
    drought_size: float = 0.25
    drought_value: float = 0.06
    drought_decay: float = 0.005

    # Choice
    optimism: float = 0.28
    jitter: float = 0.3
    caution: float = 0.13
    crowding: float = 0.35
    curiosity: float = 6.0
