"""The numbers in `Auto`'s model. None has a unit of reward or cost; time counts successes."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Constants:
    """One setting serves every problem. Only the ablation in `benchmarks/` varies it."""

    # What is typical of any operator
    rate_memory: float = 150.0
    size_memory: float = 8.0
    spread_memory: float = 10.0
    noise_memory: float = 40.0
    prior_successes: float = 1.6
    size_floor: float = 0.25
    least_spread: float = 0.17
    cost_priors: bool = True

    # Change of all operators at once
    hypotheses: int = 10
    hazard: float = 0.03
    prior_changes: float = 1.3

    # Change of the common level alone
    drift_weight: float = 0.13
    drift_onset: float = 0.00015
    rate_drift: float = 0.055
    size_drift: float = 0.25

    # Change of one operator
    fading: float = 0.0035
    drought_size: float = 0.35
    drought_value: float = 0.065
    drought_decay: float = 0.006

    # Choice
    optimism: float = 0.3
    jitter: float = 0.35
    pending: bool = True
    wandering: float = 0.1
