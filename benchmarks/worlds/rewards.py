"""The artificial searches on which `Auto` is fitted and judged, and how a world is scored."""

from dataclasses import dataclass

import numpy as np

from opselect import EqualBudget, Policy, Uniform, lab
from opselect.policies.auto.constants import Constants
from opselect.policies.auto.policy import AutoState

# Seeds below this are for fitting, and those from it on for reporting.
FIRST_REPORTING_SEED = 1_000_000
BASELINES = {"Uniform": Uniform(), "EqualBudget": EqualBudget()}


@dataclass(frozen=True)
class Variant(Policy):
    """`Auto` with other constants."""

    constants: Constants

    def start(self):
        return AutoState(self, self.constants)


def score(policy, world, runs, seed=0):
    """The expected total reward, in which accidents do not count."""
    return lab.simulate(policy, world, runs, seed, points=1).expected_reward.mean()


def sampled(policy, world, steps, seed=0, least=1, most=50):
    """The score over as many runs as take about so many steps."""
    return score(policy, world, int(np.clip(steps / calls(world), least, most)), seed)


def calls(world):
    """About the most calls that a sensible policy makes in a run."""
    return world.budget * (1 / world.costs).mean()


def long_enough(world):
    """The baselines that would see the best operator succeed ten times or more."""
    periods = np.arange(len(world.lengths))
    best = (world.rates * world.sizes / world.costs).argmax(1)
    shares = {
        "Uniform": world.costs / world.costs.sum(1, keepdims=True),
        "EqualBudget": 1 / world.operators,
    }
    return [
        name
        for name, share in shares.items()
        if (world.rates * share / world.costs)[periods, best] @ world.lengths >= 10
    ]


def bar(world, baseline_scores):
    """What a policy must match: each baseline that sees enough, or else the worse of the two."""
    counted = [baseline_scores[name] for name in long_enough(world)]
    return max(counted, default=min(baseline_scores.values()))


def describe(world):
    delivery = f"batches of {world.batch}" if world.batch > 1 else ""
    delivery += f"{world.in_flight} in flight" if world.in_flight > 1 else ""
    apart = world.costs.max() / world.costs.min()
    parts = [f"{world.operators} operators", f"costs {apart:,.0f} times apart" if apart > 1 else ""]
    parts += [world.change * (world.change != "none"), world.accident, delivery]
    return ", ".join(filter(None, parts))


def traps():
    """Small worlds with one accident each. A policy must match the better baseline in each."""
    table, rates = lab.TableScenario, (0.05, 0.3, 0.05, 0.05, 0.05)
    return [
        table(rates=rates, lengths=1000, accidents=[lab.Accident(0, 0, reward=1e9)]),
        table(rates=rates, lengths=3000, accidents=[lab.Accident(0, 1, cost=1000)]),
        table([1e-6, 1, 1, 1], rates=[1, 0.02, 0, 0], lengths=3000),
        table(rates=[0, 0, 0, 0.3], costs=[1, 1, 1, 20], lengths=4000),
        # Gains all but stop. The good start is left out of the score.
        table(rates=[[0.3], [0.001]], costs=[1, 1, 1, 1, 80], lengths=[400, 4e4], level=[1e9, 1]),
    ]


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
