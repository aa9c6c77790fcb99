"""The constants of the default: of `Auto`, and of the credit that `report` pays.

None has a unit of reward or of cost. The equations are those of docs/default.md, K is the number
of operators, and time is counted in expected successes. `python -m benchmarks constants` fits them.
The C struct in constants.pxd has the fields that a step needs.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class Constants:
    """One setting serves every problem. Only the benchmarks and the tests vary it."""

    # Credit
    size_memory: float = 10.0  # (1) The usual size is that of about so many gains.
    largest_size: float = 20.0  # (1) A change counts as at most so many usual sizes.
    level_size: float = 4.0  # (1) A change from infinity, or earlier in a tuple, counts as so many.
    move_memory: float = 40.0  # (2, 3) An operator is judged by about so many of its moves.
    least_worth: float = 0.005  # (2) What a gain is worth if its operator makes no headway.
    boldness: float = 1.3  # (3) The power of the size of an operator's moves, under full caution.
    few_ties: float = 0.125  # (4) An operator helps in full if this share of its calls are ties,
    few_gains: float = 0.33  # (4) and not at all with this part of the search's gains for each tie.
    drying: float = 0.2  # (4) Help is needed in full once gains are rarer by this part.

    # What kind of search it is
    search_memory: float = 300.0  # (5 to 7) It is judged by about so many changes, or outcomes.
    few_losses: float = 0.016  # (5) At so many accepted losses for each gain, it half wanders.
    trend_memory: float = 80.0  # (6) The usual size is compared with that so many gains ago.
    shrinking: float = 1.5  # (6) Gains are real progress if its log has fallen by this much.
    frequent: float = 0.05  # (6) If it has not, this share of gains is more than progress explains.
    blind: float = 0.85  # (7) At this share of ties and infeasible children, each keeps all it has.
    untold: float = 0.9  # (7) What each keeps if nothing tells what the search accepts.

    # Evidence
    prior_successes: float = 4.0  # (8) What the usual value counts for, in each operator's.
    noise_memory: float = 7.0  # (9) The dispersion is measured over this time.
    outlier: float = 500.0  # A reward counts as at most so many times what a success would bring.
    cost_outlier: float = 20.0  # A cost counts as at most so many times its operator's largest.
    cost_memory: float = 30.0  # An operator's cost is the mean of about so many.
    warm_calls: float = 10.0  # Within so many, a far lower cost shows that it was warming up.

    # Change
    hazard: float = 0.04  # (10) The chance of a change in a unit of time, before any is found.
    prior_changes: float = 3.7  # (10) How many changes that guess counts for.
    wary_hazard: float = 0.5  # (11) Under full caution, the alarm takes this part of the hazard.
    alarm_weight: float = 0.7  # (11) The power of an outcome's likelihood ratio.
    survives: float = 0.1  # (11) The part of the evidence that outlasts a change.

    # The odds. A constant that is "wary" takes the place of its namesake under full caution.
    optimism: float = 1.5  # (13) The standard errors that are added to the log of each value.
    wary_optimism: float = 0.35
    sharpness: float = 50.0  # (13) The power of the value.
    wary_sharpness: float = 1.8
    refuted: float = 0.3  # (13) Given odds are trusted while they earn this part of the best value.
    floor: float = 0.01  # (14) The part of its starting share that each operator always keeps.
    block: float = 0.2  # The odds are worked out again after so many successes, times √K.

    # Parameters
    stretches: float = 9.0  # A number's range is cut into so many.
    width: float = 0.33  # (15) The widest, as a part of a stretch.
    widest_share: float = 0.2  # (15) So many draws have that width, and the rest the narrowed one.
    width_memory: float = 10.0  # (16) That is measured on about so many successes,
    widening: float = 1.1  # (16) and is so many times their distance from the centre.
    centre_memory: float = 4.0  # (16) A centre is the mean of about so many successes.
    near_optimism: float = 0.5  # For stretches, in the place of `optimism`,
    near_prior: float = 1.0  # and of `prior_successes`: draws that stray test the next ones.
    start_share: float = 0.95  # The starting odds of a draw in which every value is its `start`.

    # Context and earlier runs
    unit_memory: float = 4.0  # (9) A group measures its dispersion over so many successes.
    group_hazard: float = 0.005  # (11) For the alarm of a group, in the place of `hazard`.
    least_evidence: float = 0.01  # (17) A feature matters if each success brings more than this.
    surest: float = 12.0  # (17) The log of a feature's odds stays this near 0, and so can return.
    head_start: float = 10.0  # Earlier runs have lost half their weight after this time.
