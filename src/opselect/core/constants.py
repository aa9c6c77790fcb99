"""Every constant of the default: of `Auto`, and of the credit that `report` pays.

None has a unit of reward or of cost. The equations are those of docs/auto-model.md, K is the number
of operators, and time is counted in expected successes. `python -m benchmarks constants` fits them.
The C struct in constants.pxd has the same fields.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class Constants:
    """One setting serves every problem. Only the benchmarks and the tests vary it."""

    # Credit
    size_memory: float = 16.0  # (1) The usual size is that of about so many gains.
    largest_size: float = 14.0  # (1) A change counts as at most so many usual sizes.
    net_memory: float = 8.0  # (2) An operator's net gain is over about so many accepted changes.
    least_worth: float = 0.03  # (2) What a gain earns if its operator loses all that it gains.
    boldness: float = (
        0.8  # (3) The power of the size of an operator's moves, where losses are taken.
    )

    # What kind of search it is
    search_memory: float = 300.0  # (4, 6) It is judged by about so many changes, or steps.
    few_losses: float = 0.06  # (4) At so many accepted losses for each gain, it half wanders.
    population: float = 0.1  # (4) How far a population wanders, at least.
    least_caution: float = 0.35  # (5) The caution in a descent. Through `update` it is 0.
    blindness: float = 2.0  # (6) The power of the share of steps that are ties or infeasible.
    plateau: float = 0.4  # (6) What an operator keeps in a stall, if all its steps are ties.
    untold: float = 0.9  # (6) What each keeps if it cannot be told what the search accepts.

    # Evidence
    prior_successes: float = 3.5  # (7) What the usual value counts for, in each operator's.
    memory: float = 23.0  # (8) Evidence fades by e in this time, times K, at the first hazard.
    noise_memory: float = 10.0  # (9) The dispersion is measured over this time.
    outlier: float = 200.0  # A reward counts as at most so many times what a success would bring.
    cost_outlier: float = 20.0  # A cost counts as at most so many times its operator's largest.
    cost_memory: float = 30.0  # An operator's cost is the mean of about so many.

    # Change
    hazard: float = 0.025  # (10) The chance of a change in a unit of time, before any is found.
    prior_changes: float = 3.7  # (10) How many changes that guess counts for.
    wary_hazard: float = 0.1  # (11) Under full caution, the alarm takes this part of the hazard.
    alarm_weight: float = 0.7  # (11) The power of an outcome's likelihood ratio.
    survives: float = 0.1  # (11) The part of the evidence that outlasts a change.

    # The odds
    calls_weight: float = 0.45  # (12) The starting shares are this much equal calls.
    optimism: float = 1.6  # (13) Standard errors added to the log of each value, with no caution.
    wary_optimism: float = 0.3  # (13) The same under full caution.
    sharpness: float = 40.0  # (13) The power of the value, with no caution.
    wary_sharpness: float = 1.5  # (13) The same under full caution.
    given_sharpness: float = 1.0  # (13) The same around odds that the user gave.
    floor: float = 0.015  # (14) The part of its starting share that each keeps, with no caution.
    wary_floor: float = 0.05  # (14) The same under full caution.
    block: float = 0.2  # The odds are worked out again after so many successes, times √K.

    # Context and earlier runs
    group_memory: float = 50.0  # A group's evidence fades by e in so many successes, times K.
    head_start: float = 10.0  # Earlier runs have lost half their weight after this time.
