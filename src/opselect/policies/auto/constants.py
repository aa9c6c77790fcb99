"""All the constants of `Auto`. None has a unit of reward or of cost.

docs/auto-model.md says how they were fitted. The C struct in constants.pxd has the fields
of both classes.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class Constants:
    """One setting serves every problem. Only the benchmarks and the tests vary it."""

    # The rule of choice

    floor: float = 0.025  # The part of its starting share that an operator always keeps.
    calls_weight: float = 0.3  # The starting shares are this much equal calls; else equal budget.
    patience: float = 3.0  # After this many successes in all, half of the budget may have moved.
    evidence: float = 1.0  # Standard errors that it takes to move a whole budget.
    unseen: float = 0.5  # How seriously to take an operator whose gains have not been seen.
    optimism: float = 0.73  # Standard errors added to each value, for giving out the freed budget.
    softness: float = 0.13  # Within about so many of the leader's standard errors, it is split.

    # What an operator is expected to be like before it is tried

    prior_successes: float = 0.66  # How many successes the usual rate of success counts for.
    size_variance: float = 0.15  # How much the log of the mean size differs between operators.
    cost_exponent: float = 0.34  # At c times the cost, both odds and size are c^this times as high.
    # The degrees of freedom of the Student's t that sizes follow, and so also how many outcomes
    # an extreme one is remembered for.
    tails: float = 4.0

    # Single outcomes

    outlier: float = 11.0  # A gain or a cost counts at most this many times what was expected.
    jackpot: float = 4.0  # A gain of this many times its operator's usual one is a jackpot.
    least_noise: float = 0.003  # The squared relative spread of sizes is taken to be at least this.
    memory: float = 50.0  # How many outcomes levels, spreads and costs are averaged over.
    prior_ticks: float = 0.08  # How many ticks of a coarse clock the usual cost counts for.

    # Change. Time is counted in the successes that the best operator would have had.

    hazard: float = 0.016  # The chance of a change in a unit of time, before any has been seen.
    prior_changes: float = 1.8  # How many changes that guess counts for.
    fading: float = 5.0  # Between two changes, evidence fades by exp(−this / K).

    # Speed

    news: float = 0.09  # The odds are worked out again after this many successes, times √K.


@dataclass(frozen=True)
class Pooling:
    """Those that only a context or a prior brings into play. docs/context-model.md has them."""

    # Context. Each variance is that of the log of one operator's rate, size or cost.

    switching: float = 0.0013  # The chance, with each success, that another account holds.
    group_variance: float = 1.0  # Of rates and costs, between the groups of a feature.
    group_size_variance: float = 0.1  # Of sizes, between those groups.
    step_variance: float = 0.3  # Between neighbouring groups of a quantity.
    elsewhere: float = 1.5  # Between a group and all the others together.
    group_memory: float = 150.0  # A feature's evidence fades over this many successes, times K.

    # Earlier runs

    trust: float = 0.9  # The share of choices that follow them, at first and at most.
    run_variance: float = 0.1  # Of one operator, between similar runs.
    run_level_variance: float = 0.25  # Of all operators together, between those runs.
    shortfall: float = (
        0.6  # The trust is at most half where the log of all rates is this much lower.
    )
    phase_variance: float = 0.08  # Of one operator, from one phase of a run to the next.
    run_memory: float = 0.85  # What a run counts for, as a part of what the one after it does.
    belief: float = 10.0  # A user's own odds have lost half their weight after so many successes.
