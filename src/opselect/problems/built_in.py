"""A built-in problem's search, in the form that the lab calls."""

from dataclasses import dataclass

from opselect.problems.base import Problem
from opselect.problems.control import Budget
from opselect.selector import Selector


@dataclass(frozen=True)
class BuiltIn:
    """A built-in problem's own search. `None` leaves a setting to the problem."""

    budget: Budget | None = None
    measure: str | None = None

    def __call__(self, selector: Selector, seed: int, problem: Problem) -> float:
        return problem.score(
            problem.solve(selector, seed, budget=self.budget, measure=self.measure)
        )

    def __repr__(self) -> str:
        budget = f"{self.budget.amount:,.12g} {self.budget.unit}" if self.budget else "its own"
        return f"built in; budget {budget}; measure {self.measure or 'its own'}"
