"""Worlds for `lab.simulate`, in which an operator earns a reward, and how they are scored."""

import numpy as np

from opselect import lab
from opselect.lab.reproduce.result import published


def published_cells():
    """Name → a scenario of Da Costa et al. (2008), and their best total of any method on it."""
    best = {}
    for row in published("dacosta-2008"):
        cell = row["scenario"], int(row["epoch"])
        best[cell] = max(best.get(cell, 0), int(row["total_reward"]))
    return {
        f"{kind}, ΔT = {epoch}": (lab.Scenario(kind, epoch), total)
        for (kind, epoch), total in best.items()
    }


def shapes(seed):
    """The lab's shapes of change, and four more."""
    rates = np.array([0.6, 0.3, 0.1, 0.04, 0.02])
    calm, burst = [0.3, 0.2, 0.15, 0.1, 0.05], [0.3, 0.2, 0.15, 0.1, 0.8]
    more = {
        "rare-jackpots": {"rates": rates, "sizes": [1, 2, 3, 6, 4] / rates, "lengths": 5000},
        "bursts": {"rates": [calm, burst] * 4, "lengths": [700, 300] * 4},
        "close-race": {"rates": [0.5, 0.45, 0.4, 0.35, 0.3], "lengths": 10_000},
        "sparse-epochs": {"rates": rates / 20, "lengths": [5000] * 4, "shuffle": True},
    }
    return lab.shapes(seed) | {
        name: lab.TableScenario(noise="exponential", **setting) for name, setting in more.items()
    }


def short_run(seed):
    """50 to 200 calls of 4 to 12 operators, whose prices are up to 25 times apart."""
    rng = np.random.default_rng(seed)
    count = rng.integers(4, 13)
    prices = rng.uniform(2, 25) ** rng.random(count) if seed % 2 else rng.choice([1, 5, 25], count)
    # The price buys nothing, a little or all that it should.
    sizes = prices ** rng.choice([0, 0.5, 1]) * rng.lognormal(0, rng.uniform(0, 1), count)
    return lab.TableScenario(
        sizes,
        rates=rng.uniform(0.02, rng.uniform(0.2, 0.9), count),
        costs=prices,
        lengths=rng.integers(50, 201) * prices.mean(),
        noise="exponential",
    )


def share_of_oracle(policy, world, steps):
    """The expected reward over an oracle's, in the 2 to 50 runs that take about so many steps."""
    calls = world.budget * (1 / world.costs).mean()
    runs = int(np.clip(steps / calls, 2, 50))
    return lab.simulate(policy, world, runs, 0, points=1).expected_reward.mean() / world.best_total


def share_to_match(world, uniform, equal_budget):
    """The better share of the baselines that would see the best operator succeed ten times.

    If neither would, the world is too short to learn from, and the worse share will do.
    """
    periods = np.arange(len(world.lengths))
    best = (world.rates * world.sizes / world.costs).argmax(1)
    spending = world.costs / world.costs.sum(1, keepdims=True), 1 / world.operators
    counted = [
        share
        for share, spent in zip((uniform, equal_budget), spending, strict=True)
        if (world.rates * spent / world.costs)[periods, best] @ world.lengths >= 10
    ]
    return max(counted, default=min(uniform, equal_budget))


def describe(world):
    """A `lab.RandomWorld` in a few words."""
    delivery = f"batches of {world.batch}" if world.batch > 1 else ""
    delivery += f"{world.in_flight} in flight" if world.in_flight > 1 else ""
    apart = world.costs.max() / world.costs.min()
    parts = [f"{world.operators} operators", f"costs {apart:,.0f} times apart" if apart > 1 else ""]
    parts += [world.change * (world.change != "none"), world.accident, delivery]
    return ", ".join(filter(None, parts))


def tuning_worlds(seed, effort):
    first = 1000 * (seed % 1000)
    return [lab.RandomWorld(number) for number in range(first, first + effort // 1000)]


def tuning_scores(policy, seed, effort):
    """For choosing constants: how a policy does through `update`, for about `effort` steps a cell.

    Returns its total on each published cell as a share of the best published, and its share of the
    oracle in each of some random worlds, on which nothing is reported.
    """
    cells = [
        lab.simulate(
            policy, cell, effort // int(cell.budget), seed, points=1
        ).expected_reward.mean()
        / best
        for cell, best in published_cells().values()
    ]
    worlds = tuning_worlds(seed, effort)
    return np.array(cells), np.array([share_of_oracle(policy, world, 5000) for world in worlds])
