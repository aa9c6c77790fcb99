"""Discrete problems whose operators change the solution in place, at very unequal costs."""

from benchmarks.searches.discrete.colouring import COLOURING
from benchmarks.searches.discrete.loop import local_search
from benchmarks.searches.discrete.maxsat import MAXSAT
from benchmarks.searches.discrete.packing import PACKING
from benchmarks.searches.discrete.rostering import ROSTERING
from benchmarks.searches.discrete.tours import TOURS

__all__ = ["COLOURING", "MAXSAT", "PACKING", "ROSTERING", "TOURS", "local_search"]
