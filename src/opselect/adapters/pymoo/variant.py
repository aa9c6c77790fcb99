"""A `variant=` for differential evolution that chooses a strategy for each trial vector."""

import re
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from pymoo.algorithms.soo.nonconvex.de import DE, Variant
from pymoo.operators.control import NoParameterControl

from opselect import Auto, Policy, Real, Selector, Tunable, tunable
from opselect.adapters.adapter import ContextOf
from opselect.adapters.building import extremes
from opselect.adapters.outcomes import PopulationReward, standings
from opselect.adapters.pymoo.generations import OffspringAdapter, solutions
from opselect.core.naming import Operators
from opselect.selector import Prior, read_policy

_FORM = re.compile(r"DE/(rand|best|target-to-best)/([1-9])/(bin|exp|line|hypercube)")


@dataclass(frozen=True)
class Strategy:
    """A way to make a trial vector. The defaults are pymoo's.

    Attributes:
        variant: As pymoo writes it, such as "DE/rand/1/bin".
        F: The weight of a difference.
        CR: The crossover rate.
    """

    variant: str = "DE/best/1/bin"
    F: float = 0.5
    CR: float = 0.2

    def __post_init__(self) -> None:
        if not (isinstance(self.variant, str) and _FORM.fullmatch(self.variant)):
            raise ValueError(
                f"{self.variant!r} is no strategy: write DE/<rand, best or target-to-best>/"
                "<number of differences>/<bin, exp, line or hypercube>"
            )
        if not (0 <= self.F < np.inf and 0 <= self.CR <= 1):
            raise ValueError(f"F must be at least 0 and CR from 0 to 1, not {self.F} and {self.CR}")

    @property
    def name(self) -> str:
        """What the summary calls it."""
        return f"{self.variant} F={self.F:g} CR={self.CR:g}"


# The default starts from pymoo's own strategy and values, and leaves them only on strong evidence:
# what gains most in a step makes a small population collapse.
ODDS = {"DE/rand/1/bin": 1.0, "DE/best/1/bin": 98.0, "DE/target-to-best/2/bin": 1.0}
STRATEGIES = tuple(
    tunable(name, F=Real(0.4, 0.9, start=Strategy.F), CR=Real(0, 1, start=Strategy.CR))
    for name in ODDS
)


class AdaptiveVariant(OffspringAdapter):
    """Chooses a strategy for each trial vector: `DE(variant=AdaptiveVariant())`.

    Args:
        strategies: Each a `Strategy` or a string such as "DE/rand/1/bin"; as a list, by name, or
            as a `Selector`. Either may be `tunable` in F and CR. The default is rand/1, best/1
            and target-to-best/2 with binomial crossover, each of which learns both. `Auto` then
            starts from pymoo's own choice among these.
        policy: How to choose. The default is `Auto()`.
        seed: By default it is drawn from the algorithm's `random_state`.
        reward: A function of the trials and the population that bred them, both `Solutions`.
            By default each trial is reported beside its target.
        jitter: As for `DE`, which ignores its own when it is given a variant.
        prob_mut: Likewise.
        prior: What to start from, as for `Selector`: such as the `selector` of an earlier run.
        context: A function of the algorithm that returns the features of a generation.
    """

    def __init__(
        self,
        strategies: Operators | Selector = STRATEGIES,
        policy: Policy | None = None,
        *,
        seed: int | None = None,
        reward: PopulationReward | None = None,
        jitter: bool = False,
        prob_mut: float = 0.1,
        prior: "Prior | None" = None,
        context: ContextOf | None = None,
    ) -> None:
        if strategies is STRATEGIES and prior is None and read_policy(policy) in (None, Auto()):
            prior = ODDS
        super().__init__(reward, {"strategy": strategies}, policy, seed, prior, context)
        self._jitter, self._prob_mut = jitter, prob_mut
        for operator in self._root.operators.values():
            for params in extremes(operator):
                _strategy(operator, params)

    def do(
        self, problem: Any, pop: Any, n_offsprings: int, algorithm: Any = None, **kwargs: Any
    ) -> Any:
        """Make a trial vector for each of the first `n_offsprings` members."""
        if algorithm is not None and not isinstance(algorithm, DE):
            raise TypeError("AdaptiveVariant is for DE(variant=...): others take AdaptiveMating")
        self._begin(algorithm)
        chosen = self._choose(n_offsprings)
        try:
            usual = {name: vars(_strategy(each, {})) for name, each in self._root.operators.items()}
            rows = [usual[each["strategy"].name] | each["strategy"].params for each in chosen]
            # pymoo's own variant takes a value of each parameter for each trial.
            _, bases, counts, crossovers = np.array([row["variant"].split("/") for row in rows]).T
            F, CR = np.array([(row["F"], row["CR"]) for row in rows], dtype=float).T
            given = bases, counts.astype(int), F, crossovers, CR, self._jitter, self._prob_mut
            variant = Variant(*given, NoParameterControl, repair=self._algorithms[0].repair)
            trials = variant.do(problem, pop, n_offsprings, algorithm=algorithm, **kwargs)
        except BaseException:
            self._discard(chosen)
            raise
        targets = standings(members := solutions(pop))[:n_offsprings]
        self._follow(zip(trials, chosen, targets, strict=True), trials, members)
        return trials


def _strategy(operator: Any, params: dict[str, Any]) -> Strategy:
    if isinstance(operator, Tunable):
        source = Strategy() if operator.operator is Strategy else _strategy(operator.operator, {})
        return replace(source, **operator.fixed, **params)
    return operator if isinstance(operator, Strategy) else Strategy(operator)
