"""What `minimize` returns."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from opselect.core.choice import or_absent
from opselect.selector import Selector

ROWS = 8
_ENDINGS = {
    "budget": "The budget was spent",
    "target": "The target was reached",
    "callback": "The callback stopped it",
    "interrupt": "It was interrupted",
    "error": "An error stopped it",
    "": "It is still running",
}


class Point(NamedTuple):
    """When a new best solution was found."""

    steps: int
    seconds: float
    objective: Any


@dataclass(frozen=True)
class Found:
    """The result of `minimize` or `maximize`.

    Attributes:
        solution: The best that the search saw, and `objective` is its objective.
        selector: Pass it as `prior=` to a later search. Its summary has a row for the chains.
        steps: How many operators were applied, in so many `seconds`.
        stopped_by: "budget", "target", "callback", "interrupt" or "error"; in a callback, "".
        history: The `steps`, `seconds` and `objective` of each new best. Of those within 1% of
            each other's steps, it may keep just the last.
    """

    solution: Any = field(repr=False)
    objective: Any
    selector: Selector = field(repr=False)
    steps: int
    seconds: float
    stopped_by: str
    history: list[Point] = field(repr=False)

    def summary(self) -> str:
        """How the best objective came down over the run, and what each operator did."""
        ending = f"{_ENDINGS[self.stopped_by]} after {self.steps:,} steps and {self.seconds:.3g} s."
        lines = [f"The best objective is {in_words(self.objective)}. {ending}", ""]
        lines.append(f"{'steps':>12}  best")
        limits = [0, *(self.steps >> halvings for halvings in reversed(range(ROWS)))]
        points = ([point for point in self.history if point.steps <= it][-1] for it in limits)
        for steps, best in {point.steps: point.objective for point in points}.items():
            lines.append(f"{steps:12,}  {in_words(best)}")
        return "\n".join([*lines, "", str(self.selector.summary())])


class FoundBeforeError(Found):
    """It must not keep its exception from coming back from another process."""

    def __reduce__(self) -> tuple[Any, ...]:
        fields = (or_absent(own, f"{name} does not pickle") for name, own in vars(self).items())
        return Found, tuple(fields)


def in_words(objective: Any) -> str:
    """A number or a tuple, to eight digits."""
    if isinstance(objective, tuple):
        return f"({', '.join(map(in_words, objective))})"
    return f"{float(objective):.8g}"
