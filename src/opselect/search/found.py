"""What `minimize` returns."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from opselect.core.choice import or_absent
from opselect.selector import Selector
from opselect.summary import Summary
from opselect.summary.operators import Rows
from opselect.support.text import printable, text_table

# The operator that stands for a chain, and the selectors of its two parts.
CHAIN, CHAIN_PARTS = "(chain)", ("perturbation", "descent")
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
        """How the best objective came down over the run, and what each operator did.

        It is text. `selector.summary()` has more, also as rows, with each part of the chains apart.
        """
        ending = f"{_ENDINGS[self.stopped_by]} after {self.steps:,} steps and {self.seconds:.3g} s."
        lines = [f"The best objective is {in_words(self.objective)}. {ending}", ""]
        lines.append(f"{'steps':>12}  best")
        limits = [0, *(self.steps >> halvings for halvings in reversed(range(ROWS)))]
        points = ([point for point in self.history if point.steps <= it][-1] for it in limits)
        for steps, best in {point.steps: point.objective for point in points}.items():
            lines.append(f"{steps:12,}  {in_words(best)}")
        return "\n\n".join(filter(None, ["\n".join(lines), *_operators(self.selector._rows())]))


def _operators(rows: Rows) -> list[str]:
    """A table with a line for each operator, a sentence on the chains, and the learned values."""
    own = [row for row in rows if not row["selector"] and row["name"] != CHAIN]
    chained: Counter[str] = Counter()
    for row in rows:
        chained[row["name"]] += row["uses"] if row["selector"] in CHAIN_PARTS else 0
    cells = [["operator", "calls alone", "improved", "calls in chains"]]
    for row in own:
        counts = row["uses"], row["successes"], chained[row["name"]]
        cells.append([printable(row["name"]), *(f"{count:,}" for count in counts)])
    chains = [
        f"Of {row['uses']:,} chains, {row['successes']:,} improved the solution."
        for row in rows
        if row["name"] == CHAIN
    ]
    return [text_table(cells), *chains, Summary(own).parameter_table()]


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
