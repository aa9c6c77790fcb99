"""Scenarios drawn at random, so that a policy meets cases that nobody picked for it."""

from typing import Any

import numpy as np

from opselect.core.stream import derive_key
from opselect.lab.simulation.table_scenario import Accident, TableScenario

CHANGES = (
    *("none", "epochs", "drift", "awakening", "bursts"),
    *("shrinking gains", "shrinking success", "exhaustion"),
)
ACCIDENTS = (
    "huge reward",
    "slow call",
    "coarse clock",
    "tiny sure gains",
    "cheap exhausted",
    "stall",
)
PERIODS = 60
RAREST = 0.001


class RandomWorld(TableScenario):
    """A scenario drawn at random from `seed`, so that a policy meets cases that nobody picked.

    Ranges are drawn evenly on a log scale:

    - 2 to 100 operators. In 40% of the scenarios, up to 80% of them never succeed.
    - A budget of 50 to 100,000 calls.
    - The highest rate of success is from 0.001 to 1, and the others are up to 100 times lower.
    - Sizes and costs are equal, or up to 1,000 times apart.
    - Answers come one by one in 70%; else in batches of up to 200, or with up to 32 pending.

    Attributes:
        change: How its operators change: "none" in 30%, or else "epochs", "drift", "awakening",
            "bursts", "shrinking gains", "shrinking success" or "exhaustion".
        accident: None in half, or else "huge reward" (10⁹ times too large), "slow call" (1,000
            times), "coarse clock", "tiny sure gains", "cheap exhausted" (only the dearest operator
            still succeeds) or "stall" (all successes become rare).

    Examples:
        >>> world = RandomWorld(1)
        >>> 2 <= world.operators <= 100, world.best_total >= world.uniform_total
        (True, True)
    """

    def __init__(self, seed: int) -> None:
        rng = np.random.default_rng(derive_key(seed, "world"))
        self.change = str(rng.choice(CHANGES, p=[0.3, *[0.1] * 7]))
        self.accident = str(rng.choice(ACCIDENTS)) if rng.random() < 0.5 else None
        rates, sizes, costs = _operators(rng)
        # A budget buys fewest calls when they are shared equally, and more when it is itself.
        usual_cost, cheap_cost = costs.mean(), 1 / (1 / costs).mean()
        budget = _log_uniform(rng, 50, 1e5) * np.sqrt(usual_cost * cheap_cost)
        budget = min(max(budget, 50 * usual_cost), 1e5 * cheap_cost)
        tables = _changing(rng, self.change, rates, sizes, costs)
        tables |= _accident(rng, self.accident, tables, costs, budget)
        super().__init__(
            **tables,
            **_delivery(rng, len(costs), budget / usual_cost),
            costs=costs,
            lengths=budget / PERIODS,
            noise=str(rng.choice(["none", "exponential", "lognormal"])),
            spread=rng.uniform(0.3, 2.0),
            name=f"world {seed}",
        )


def _log_uniform(rng: np.random.Generator, low: float, high: float) -> float:
    return float(low * (high / low) ** rng.random())


def _operators(rng: np.random.Generator) -> tuple[Any, Any, Any]:
    """Each operator's rate of success, size of a success, and cost."""
    count = round(_log_uniform(rng, 2, 100))

    def spread(most_decades: float, chance_of_none: float) -> Any:
        decades = rng.uniform(0, most_decades) * (rng.random() >= chance_of_none)
        return 10 ** (decades * rng.random(count))

    rates = 1 / spread(2, 0.1)
    rates = np.maximum(rates / rates.max() * _log_uniform(rng, RAREST, 1), RAREST)
    costs = spread(3, 0.35)
    # In some worlds an expensive operator gains more, and in some a rare success is larger.
    sizes = spread(3, 0.3) * costs ** rng.choice([0, 0.5, 1]) * rates ** -rng.choice([0, 0, 0.5, 1])
    if rng.random() < 0.4:
        dead = rng.random(count) < rng.uniform(0, 0.8)
        dead[rng.integers(count)] = False
        rates[dead] = 0.0
    return rates, sizes * _log_uniform(rng, 1e-6, 1e6), costs * _log_uniform(rng, 1e-3, 1e3)


def _changing(rng: np.random.Generator, change: str, rates: Any, sizes: Any, costs: Any) -> Any:
    """The tables of rates and sizes over the periods, and the level that scores are divided by."""
    count, time = len(rates), np.linspace(0, 1, PERIODS)[:, None]
    best = np.argmax(rates * sizes / costs)
    rates, sizes = np.tile(rates, (PERIODS, 1)), np.tile(sizes, (PERIODS, 1))
    level = np.ones(PERIODS)
    if change == "epochs":  # The operators trade their rates and sizes, and keep their costs.
        for start in rng.integers(1, PERIODS, rng.integers(1, 10)):
            order = rng.permutation(count)
            rates[start:], sizes[start:] = rates[start:, order], sizes[start:, order]
    elif change == "drift":
        waves = np.sin(2 * np.pi * (rng.uniform(0.5, 3) * time + rng.random(count)))
        rates *= 10 ** (rng.uniform(0.2, 1) * (waves - 1) / 2)
    elif change == "awakening":
        rates[: rng.integers(6, 48), best] = 0.0
    elif change == "bursts":
        rates[np.arange(PERIODS) // rng.integers(3, 15) % 3 != 1, best] *= 0.1
    elif change == "shrinking gains":
        level = 10 ** (-rng.uniform(1, 12) * time[:, 0])
        sizes *= level[:, None]
    elif change == "shrinking success":
        rates *= 10 ** (-rng.uniform(0.5, 2) * time)
    elif change == "exhaustion":  # Each runs dry at its own pace.
        rates *= 10 ** (-rng.uniform(0, 3, count) * time)
    return {"rates": rates, "sizes": sizes, "level": level}


def _accident(
    rng: np.random.Generator, accident: str | None, tables: Any, costs: Any, budget: float
) -> dict[str, Any]:
    """The arguments of the scenario that the accident adds or replaces."""
    rates, sizes = tables["rates"].copy(), tables["sizes"].copy()
    start = 0 if rng.random() < 0.4 else int(rng.integers(PERIODS))
    time, victim = budget * start / PERIODS, int(rng.integers(len(costs)))
    if accident == "huge reward":
        return {"accidents": [Accident(time, victim, reward=1e9 * sizes[start].mean())]}
    if accident == "slow call":  # It misleads most when it hits the best operator.
        victim = int(np.argmax((rates * sizes).sum(0) / costs)) if rng.random() < 0.5 else victim
        return {"accidents": [Accident(time, victim, cost=1000 * costs[victim])]}
    if accident == "coarse clock":
        return {"tick": _log_uniform(rng, 1, 1000) * costs.mean()}
    if accident == "tiny sure gains":
        rates[start:, victim], sizes[start:, victim] = 1.0, 1e-6 * sizes[start:].min(1)
    elif accident == "cheap exhausted":
        expensive = np.argmax(costs * rates.any(0))
        rates[start:, np.arange(len(costs)) != expensive] = 0.0
    elif accident == "stall":
        rates[start:] = np.minimum(rates[start:], RAREST)
    return {"rates": rates, "sizes": sizes}


def _delivery(rng: np.random.Generator, count: int, calls: float) -> dict[str, Any]:
    """How the rewards come: one by one, in batches, or late."""
    kind, most = rng.random(), calls / 10
    if kind < 0.15:
        return {"batch": round(_log_uniform(rng, 2, min(200, most)))}
    if kind < 0.3:
        workers = round(_log_uniform(rng, 2, min(32, most)))
        return {"in_flight": workers, "delays": 100 ** rng.random(count)}
    return {}
