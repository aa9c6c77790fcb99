"""Many runs of a policy on a scenario, with the selector's own policy code in a compiled loop."""

import math
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from opselect.core.kernel import Kernel
from opselect.core.policy import Policy
from opselect.core.stream import derive_key
from opselect.lab.simulation.table_scenario import TableScenario
from opselect.lab.simulation.world import World
from opselect.selector import Selector
from opselect.support.checks import whole

Floats = NDArray[np.float64]

MAX_RUNS = 10_000_000


@dataclass(frozen=True, eq=False)
class Simulation:
    """The runs of one policy on one scenario. Any `level` of the scenario is divided out.

    Attributes:
        seeds: Each run's seed. `scenario(Selector(scenario.operators, policy, seed=s), s)`
            repeats the run of seed `s`.
        total_reward: For each run, the sum of its rewards.
        expected_reward: For each run, the sum of the expected rewards of the operators that it
            applied. It has the same mean as `total_reward`, and less noise.
        p_best: For each run, the share of its steps that applied a best operator.
        time: The middle of each span of time that the curves average over.
        p_best_curve: Over all runs, the share of the steps in each span that applied a best one.
        reward_curve: Over all runs, the mean reward of a step in each span.
    """

    seeds: range
    total_reward: Floats
    expected_reward: Floats
    p_best: Floats
    time: Floats = field(repr=False)
    p_best_curve: Floats = field(repr=False)
    reward_curve: Floats = field(repr=False)


def simulate(
    policy: Policy, scenario: TableScenario, runs: int = 100, seed: int = 0, *, points: int = 2000
) -> Simulation:
    """Run a policy on a scenario many times, on one core.

    Args:
        policy: Any policy, a plain-Python one too.
        scenario: A `Scenario` or a `TableScenario`.
        runs: How many runs. More runs extend the results of fewer.
        seed: Determines all runs. Two policies with one seed meet the same luck, run by run.
        points: The most points that a curve may have.

    Examples:
        >>> from opselect import Uniform
        >>> from opselect.lab import Scenario
        >>> result = simulate(Uniform(), Scenario("uniform"), runs=50)
        >>> print(f"{result.p_best.mean():.2f}")
        0.20
    """
    if not isinstance(scenario, TableScenario):
        raise TypeError(f"scenario must be one such as Scenario('uniform'), not {scenario!r}")
    if whole("runs", runs) > MAX_RUNS:
        raise ValueError(f"runs must be at most {MAX_RUNS:,}, not {runs:,}")
    points = min(whole("points", points), math.ceil(scenario.budget))
    first = derive_key(seed, "runs") >> 12
    seeds = range(first, first + runs)
    world = World(scenario, points)
    figures = np.empty((3, runs))

    selector = Selector(scenario.operators, policy, seed=first)  # It checks the policy.
    kernel = Kernel(selector.policy, selector.names, first)
    for run, run_seed in enumerate(seeds):
        world.drive(kernel, run_seed)
        figures[:, run] = world.total, world.expected, world.hits / world.steps

    total, expected, p_best = figures
    steps, hits, rewards = world.curves
    seen = steps > 0  # a dear step can pass over a whole span
    time = (np.flatnonzero(seen) + 0.5) * scenario.budget / points
    return Simulation(
        seeds, total, expected, p_best, time, hits[seen] / steps[seen], rewards[seen] / steps[seen]
    )
