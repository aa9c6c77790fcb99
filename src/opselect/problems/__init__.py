"""Real searches on which to test and show operator selection.

Examples:
    >>> import opselect
    >>> from opselect import problems
    >>> problem = problems.load("onemax:size=100")
    >>> problem.solve(opselect.Selector(problem.operators, seed=1), seed=1).objective
    100
"""

from opselect.problems.base import Problem, Result
from opselect.problems.control import Budget, Run
from opselect.problems.loading import load, source_file
from opselect.rewards.by_name import MEASURES

__all__ = ["MEASURES", "Budget", "Problem", "Result", "Run", "load", "source_file"]
