"""The (1, λ) and (1 + λ) evolutionary algorithms, with a choice of mutations.

(1, λ) on OneMax is the motivating example of Da Costa, Fialho, Schoenauer and Sebag 2008:
flipping five bits is best near all zeros, and flipping each bit with probability 1/N near the end.
"""

from __future__ import annotations

import math
from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from operator import attrgetter
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from opselect import Choice, Integer, tunable
from opselect.problems.base import Problem
from opselect.problems.bits import theory
from opselect.problems.bits.parent import Parent
from opselect.problems.control import Budget, Run

if TYPE_CHECKING:
    from opselect.selector import Selector

MOST_BITS = 100_000
MOST_OFFSPRING = 10_000


@dataclass(frozen=True)
class BitProblem(Problem):
    """The search that OneMax and LeadingOnes share.

    Attributes:
        size: N, the number of bits.
        offspring: λ, the children in a generation.
        selection: "comma" (the best child always replaces the parent) or "plus" (if no worse).
        choice: Whether a mutation is chosen for each "offspring" or once a "generation".
        mutations: Numbers of bits to flip, and "1/n", joined by "+". By default "1/n+5" for comma
            and "1/n+1+3+5" for plus. A range such as "1..64" is one that learns how many.
    """

    size: int
    offspring: int
    selection: str
    choice: str
    mutations: str = ""

    goal = "max"
    leading: ClassVar[bool]

    def __post_init__(self) -> None:
        for option, value, least, most in [
            ("size", self.size, 5, MOST_BITS),
            ("offspring", self.offspring, 1, MOST_OFFSPRING),
        ]:
            if not least <= value <= most:
                raise ValueError(f"{option} must be from {least} to {most:,}, not {value:,}")
        if self.selection not in ("comma", "plus"):
            raise ValueError(f"selection must be comma or plus, not {self.selection!r}")
        if self.choice not in ("offspring", "generation"):
            raise ValueError(f"choice must be offspring or generation, not {self.choice!r}")
        _mutations(self.mutations, self.size)

    @property
    def name(self) -> str:
        sign = ", " if self.selection == "comma" else " + "
        return f"{type(self).__name__}, {self.size:,} bits, (1{sign}{self.offspring})"

    @property
    def operators(self) -> dict[str, Any]:
        """The number of bits that each mutation flips; 0 stands for each with probability 1/N.

        A range is `tunable`, with the parameter `flips`.
        """
        default = "1/n+5" if self.selection == "comma" else "1/n+1+3+5"
        return _mutations(self.mutations or default, self.size)

    @property
    def target(self) -> int:
        return self.size

    @property
    def budget(self) -> Budget:
        # Three times a generation for each bit, plus what the (1 + 1) EA needs spread over λ.
        waiting = self.size**2 if self.leading else math.e * self.size * math.log(self.size)
        generations = math.ceil(3 * (self.size + waiting / self.offspring))
        steps = generations * (self.offspring if self.choice == "offspring" else 1)
        return Budget(min(steps, 20_000_000))

    def search(self, selector: Selector, run: Run) -> None:
        parent = Parent(self.size, self.leading, run.seed)
        run.keep(parent.value, parent.copy())
        flips = _flips if ".." in self.mutations else attrgetter("operator")
        while run.continues():
            before = parent.value
            if self.choice == "generation":
                choice = selector.select()
                after = parent.breed(flips(choice), self.offspring)
                accepted = self._accepts(before, after)
                run.step([(selector, choice)], before, after, self.offspring, accepted)
            else:
                choices = selector.select_many(run.batch(self.offspring))
                values = [parent.breed(flips(choice)) for choice in choices]
                survives = [False] * len(values)
                survives[values.index(parent.best_child)] = self._accepts(before, parent.best_child)
                run.generation(selector, choices, [before] * len(values), [*values], survives)
            parent.settle(self._accepts(before, parent.best_child))
            run.current = parent.value
            if parent.value > run.best:
                run.keep(parent.value, parent.copy())

    def _accepts(self, before: int, after: int) -> bool:
        return after >= before or self.selection == "comma"

    def export(self, solution: bytes) -> list[int]:
        return list(solution)

    @abstractmethod
    def schedule(self) -> NDArray[np.intp]:
        """For each value below the optimum, the index of the best mutation for (1 + λ)."""

    def optimal_operators(self, objectives: Sequence[float]) -> list[str] | None:
        if ".." in self.mutations:
            return None
        names, schedule = list(self.operators), self.schedule()
        return [names[schedule[min(int(value), self.size - 1)]] for value in objectives]


@dataclass(frozen=True)
class OneMax(BitProblem):
    """Maximise the number of ones, starting from all zeros."""

    size: int = 10_000
    offspring: int = 50
    selection: str = "comma"
    choice: str = "offspring"

    objective_name = "ones"
    leading = False

    def schedule(self) -> NDArray[np.intp]:
        gains = theory.onemax_gains(self.size, list(self.operators.values()))
        return theory.optimal_schedule(theory.best_of(gains, self.offspring))[0]


@dataclass(frozen=True)
class LeadingOnes(BitProblem):
    """Maximise the number of ones before the first zero, starting from random bits."""

    size: int = 500
    offspring: int = 10
    selection: str = "plus"
    choice: str = "generation"

    objective_name = "leading ones"
    leading = True

    def schedule(self) -> NDArray[np.intp]:
        chances = theory.leadingones_chances(self.size, list(self.operators.values()))
        return np.asarray(chances.argmax(axis=0))


def _flips(choice: Choice) -> Any:
    return choice.params.get("flips", choice.operator)


def _mutations(text: str, size: int) -> dict[str, Any]:
    most = min(size, theory.MOST_FLIPS)
    mutations: dict[str, Any] = {}
    for part in text.lower().replace(" ", "").split("+") if text else []:
        low, _, high = (int(word) if word.isdecimal() else 0 for word in part.partition(".."))
        if part == "1/n":
            mutations["1/N"] = 0
        elif part.isdecimal() and 0 < low <= most:
            mutations[f"{low} bit{'s' * (low > 1)}"] = low
        elif 0 < low < high <= size:
            mutations[f"{low} to {high} bits"] = tunable(0, flips=Integer(low, high, log=True))
        else:
            raise ValueError(
                f"mutations must be 1/n or numbers from 1 to {most}, joined by + as in 1/n+1+3, "
                f"or a range within 1..{size}, not {text!r}"
            )
    return mutations
