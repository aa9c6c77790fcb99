"""The symmetric travelling salesman problem, from TSPLIB files."""

from opselect.problems.tsp.files import read, read_tour
from opselect.problems.tsp.search import TSP

__all__ = ["TSP", "read", "read_tour"]
