"""Capacitated vehicle routing, searched by adaptive large neighbourhood search."""

from opselect.problems.cvrp.reader import read, read_solution
from opselect.problems.cvrp.search import CVRP

__all__ = ["CVRP", "read", "read_solution"]
