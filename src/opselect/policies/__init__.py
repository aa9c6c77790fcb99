"""The selection rules. What is exported here is also known to specs and to saved selectors."""

from opselect.policies.adaptive_pursuit import AdaptivePursuit
from opselect.policies.auto import Auto
from opselect.policies.baselines import Fixed, Uniform
from opselect.policies.dmab import DMAB
from opselect.policies.probability_matching import ProbabilityMatching
from opselect.policies.recipes import ex_ap, ex_dmab, ex_mab, ex_pm, f_auc, pm_adapss
from opselect.policies.ucb1 import UCB1

__all__ = [
    "DMAB",
    "UCB1",
    "AdaptivePursuit",
    "Auto",
    "Fixed",
    "ProbabilityMatching",
    "Uniform",
    "ex_ap",
    "ex_dmab",
    "ex_mab",
    "ex_pm",
    "f_auc",
    "pm_adapss",
]
