"""`Acceptance` as a criterion for alns."""

from time import perf_counter
from typing import Any

from alns.stop import MaxIterations, MaxRuntime
from numpy.random import Generator

from opselect import Acceptance, Selector


class AdaptiveAcceptance:
    """Simulated annealing with no temperature to set. Past its limit, it starts anew.

    Args:
        stop: A `MaxIterations` or a `MaxRuntime`, by whose limit the search has cooled down. It is
            only read, so pass the same one to `iterate`.
        selector: If given, the rule comes from its `acceptance`, and so has the heat of a plan.
            Otherwise it is seeded from the generator that `ALNS` was given.

    Attributes:
        acceptance: The `Acceptance` that decides; without a selector, None until the first call.
    """

    def __init__(self, stop: MaxIterations | MaxRuntime, selector: Selector | None = None) -> None:
        if not isinstance(stop, MaxIterations | MaxRuntime):
            raise TypeError(
                f"stop must tell how long the search will take, and {stop!r} does not: "
                "give a MaxIterations or a MaxRuntime, even if another criterion may stop it sooner"
            )
        if not isinstance(selector, Selector | None):
            raise TypeError(f"selector is {selector!r}: of a scheme, pass its .selector")
        self.timed = isinstance(stop, MaxRuntime)
        self.budget = stop.max_runtime if self.timed else stop.max_iterations
        self.spent = 0.0
        self.acceptance = None if selector is None else selector.acceptance(goal="min")
        self._last_call: float | None = None

    def __call__(self, rng: Generator, best: Any, current: Any, candidate: Any) -> bool:
        """Whether the search goes on from the candidate."""
        if self.acceptance is None:
            self.acceptance = Acceptance(seed=int(rng.integers(2**63)))
        if self.spent >= self.budget:
            self.spent = 0.0
            self.acceptance.reset()
        now = perf_counter()
        self.spent += now - (self._last_call or now) if self.timed else 1
        self._last_call = now
        progress = self.spent / self.budget if self.spent < self.budget else 1.0
        return self.acceptance.accept(current.objective(), candidate.objective(), progress)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_last_call": None}  # The time until it is loaded is not spent.
