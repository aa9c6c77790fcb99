"""The noiseless BBOB functions, searched by differential evolution."""

from opselect.problems.bbob.search import BBOB

__all__ = ["BBOB"]
