"""The experiments of the two founding papers, run again and set beside the published figures.

The two CSV files hold those figures, from the authors' slides for:

- D. Thierens, "An Adaptive Pursuit Strategy for Allocating Operator Probabilities", GECCO 2005.
- L. Da Costa, Á. Fialho, M. Schoenauer and M. Sebag, "Adaptive Operator Selection with Dynamic
  Multi-Armed Bandits", GECCO 2008.
"""

from opselect.lab.reproduce import dacosta, thierens
from opselect.lab.reproduce.result import Reproduction

__all__ = ["Reproduction", "dacosta", "thierens"]
