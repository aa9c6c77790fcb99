"""Credit schemes: each turns an operator's rewards into its value.

What is exported here can be given to a rule as `credit=`, also in a spec.
"""

from opselect.credit.generation import GenerationMean
from opselect.credit.ranks import AUC, SumOfRanks
from opselect.credit.recent import ExtremeValue, LastReward, WindowAverage

__all__ = ["AUC", "ExtremeValue", "GenerationMean", "LastReward", "SumOfRanks", "WindowAverage"]
