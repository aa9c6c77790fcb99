"""The permutation flow shop, searched by iterated greedy."""

from opselect.problems.flowshop.reader import read
from opselect.problems.flowshop.search import FlowShop

__all__ = ["FlowShop", "read"]
