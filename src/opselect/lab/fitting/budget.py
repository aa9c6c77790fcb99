"""How a fit divides its runs, and its instances."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

# The parts of the runs that show what the default does, and that test the plan.
PILOT, TEST = 0.03, 0.33
# The search has about so many rounds, of at least so many plans.
ROUNDS, LEAST_PLANS = 12, 6
LEAST_RUNS, RUNS_FOR_EACH_NUMBER = 30, 3
# With so many instances, a third of them are kept for the test.
ENOUGH_INSTANCES = 6


@dataclass(frozen=True)
class Budget:
    """All its counts together are at most the runs that it was given.

    Attributes:
        seen: The instances that are fitted on, and `tested` those that are tested on.
        pilots: Runs of the default.
        rounds: Of the search, each of `plans` runs. As many more try the result without its
            least used operators.
        tests: On each tested instance, for the plan and for the default. Others get `checks`.
    """

    seen: Sequence[str]
    tested: Sequence[str]
    pilots: int
    rounds: int
    plans: int
    tests: int
    checks: int

    @classmethod
    def of(cls, runs: int, numbers: int, instances: Sequence[str], baselines: int) -> Self:
        """For fitting so many `numbers`, and a test against the default and other `baselines`."""
        check_enough(runs, numbers)
        pairs = int(TEST * runs / (2 + 0.4 * baselines))
        most = max(pairs // 3, 1)  # An instance's scores need a spread of their own.
        seen, tested = list(instances), list(instances)[:most]
        if len(instances) >= ENOUGH_INSTANCES:
            tested = seen[2::3][:: max(len(seen) // 3 // most, 1)][:most]
            seen = [name for name in seen if name not in tested]
        tests = pairs // len(tested)
        checks, pilots = max(round(0.4 * tests), 2), max(round(PILOT * runs), 2)
        left = runs - pilots - len(tested) * (2 * tests + baselines * checks)
        plans = max(2 * (left // (2 * ROUNDS)), LEAST_PLANS)
        return cls(seen, tested, pilots, left // plans - 1, plans, tests, checks)


def check_enough(runs: int, numbers: int) -> None:
    """Raise if `runs` are too few for fitting so many odds and values."""
    if runs < (needed := LEAST_RUNS + RUNS_FOR_EACH_NUMBER * numbers):
        raise ValueError(
            f"runs is {runs}, too few to learn anything of these operators: "
            f"give at least {needed}, and {max(200, 4 * needed)} if you can"
        )
