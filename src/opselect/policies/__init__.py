"""The selection rules. What is exported here is also known to specs and to saved selectors."""

from opselect.policies.adaptive_pursuit import AdaptivePursuit
from opselect.policies.alpha_ucb import AlphaUCB
from opselect.policies.auto import Auto
from opselect.policies.baselines import Fixed, Uniform
from opselect.policies.discounted_ucb import DiscountedUCB
from opselect.policies.dmab import DMAB
from opselect.policies.dynamic_thompson import DynamicThompson
from opselect.policies.epsilon_greedy import EpsilonGreedy
from opselect.policies.equal_budget import EqualBudget
from opselect.policies.exp3ix import EXP3IX
from opselect.policies.exp3s import EXP3S
from opselect.policies.frrmab import FRRMAB
from opselect.policies.glr_klucb import GLRklUCB
from opselect.policies.probability_matching import ProbabilityMatching
from opselect.policies.recipes import ex_ap, ex_dmab, ex_mab, ex_pm, f_auc, pm_adapss
from opselect.policies.segmented_roulette import SegmentedRoulette
from opselect.policies.sliding_window_ucb import SlidingWindowUCB
from opselect.policies.ucb1 import UCB1

__all__ = [
    "DMAB",
    "EXP3IX",
    "EXP3S",
    "FRRMAB",
    "UCB1",
    "AdaptivePursuit",
    "AlphaUCB",
    "Auto",
    "DiscountedUCB",
    "DynamicThompson",
    "EpsilonGreedy",
    "EqualBudget",
    "Fixed",
    "GLRklUCB",
    "ProbabilityMatching",
    "SegmentedRoulette",
    "SlidingWindowUCB",
    "Uniform",
    "ex_ap",
    "ex_dmab",
    "ex_mab",
    "ex_pm",
    "f_auc",
    "pm_adapss",
]
