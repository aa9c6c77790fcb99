"""Kinds of change that real searches have and the published scenarios lack."""

from typing import Any

import numpy as np

from opselect.core.stream import derive_key
from opselect.lab.simulation.table_scenario import TableScenario

RATES = np.array([0.5, 0.3, 0.2, 0.15, 0.1])


def shapes(seed: int = 0) -> dict[str, TableScenario]:
    """Named scenarios for testing a policy beyond the published ones, each with one kind of change.

    Five operators succeed 10% to 50% of the time, with exponential sizes, unless the name says
    otherwise: "2-operators", "20-operators", "100-operators", "no-change", "slow-drift",
    "uneven-epochs", "idle-becomes-best", "shrinking-gains" (a millionfold), "shrinking-success" (a
    hundredfold), "heavy-tails", "unequal-costs", "batches" (of 200) and "in-flight" (16 pending).
    The shrinking is divided out of the scores.

    Args:
        seed: Sets what a scenario keeps for all its runs, such as the times of change. Tune
            with one seed and report with another.

    Examples:
        >>> round(shapes()["shrinking-gains"].best_total)
        2000
    """
    rng = np.random.default_rng(derive_key(seed, "shapes"))
    time = np.linspace(0, 1, 200)[:, None]

    def dealt(values: Any, periods: int) -> Any:
        return rng.permuted(np.tile(values, (periods, 1)), axis=1)

    def epochs(count: int, length: int) -> dict[str, Any]:
        return {"lengths": [length] * count, "shuffle": True}

    def among(count: int) -> Any:
        """A few good operators among many poor ones."""
        return 0.02 + 0.48 * 0.7 ** np.arange(count)

    uneven = rng.permutation(np.geomspace(40, 1600, 10).round())
    drift = 0.3 + 0.25 * np.sin(2 * np.pi * (1.5 * time + rng.permutation(5) / 5 + rng.random()))
    # Nothing else changes when the idle operator wakes, so only trying it again finds it.
    awakening = rng.permutation([[0.0, 0.7], [0.3, 0.3], [0.2, 0.2], [0.1, 0.1], [0.05, 0.05]])
    asleep = int(rng.integers(1000, 2000))
    # Ranks change once while the common level falls: a policy must tell the two apart.
    halves = dealt(RATES, 2).repeat(100, axis=0)
    gains, successes = 1e-6**time, 1e-2**time
    prices = rng.permutation([0.2, 0.5, 1.0, 2.0, 5.0])

    settings: dict[str, dict[str, Any]] = {
        "2-operators": {"rates": [0.4, 0.2], **epochs(8, 500)},
        "20-operators": {"rates": among(20), **epochs(4, 1000)},
        "100-operators": {"rates": among(100), **epochs(2, 2500)},
        "no-change": {"rates": RATES, **epochs(1, 2000)},
        "slow-drift": {"rates": drift, "lengths": 20},
        "uneven-epochs": {"rates": RATES, "lengths": uneven, "shuffle": True},
        "idle-becomes-best": {"rates": awakening.T, "lengths": [asleep, 4000 - asleep]},
        "shrinking-gains": {"sizes": gains, "rates": halves, "level": gains[:, 0], "lengths": 20},
        "shrinking-success": {"rates": halves * successes, "level": successes[:, 0], "lengths": 40},
        "heavy-tails": {
            "sizes": 10 * RATES,
            "rates": 0.3,
            "noise": "lognormal",
            "spread": 2.0,
            **epochs(4, 1000),
        },
        # The dearest operator usually gains the most a step, whichever gains the most for its cost.
        "unequal-costs": {
            "sizes": prices,
            "rates": dealt(RATES, 4),
            "costs": prices,
            "lengths": 1000,
        },
        "batches": {"rates": RATES, "batch": 200, **epochs(3, 2000)},
        "in-flight": {
            "rates": RATES,
            "in_flight": 16,
            "delays": np.geomspace(1, 100, 5),
            **epochs(1, 300),
        },
    }
    return {
        name: TableScenario(**{"noise": "exponential", **setting}, name=name)
        for name, setting in settings.items()
    }
