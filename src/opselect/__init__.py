"""Adaptive operator selection: which operator should the search apply next?"""

from opselect import credit, policies
from opselect.core.choice import Choice, UnknownChoice
from opselect.core.policy import Policy
from opselect.core.state import State
from opselect.credit import *  # noqa: F403
from opselect.policies import *  # noqa: F403
from opselect.policies.base.page_hinkley import PageHinkley
from opselect.rewards.population import Solutions, advance, dominated_share
from opselect.rewards.single import alns_score, improvement, net_improvement, relative_improvement
from opselect.selector import Selector
from opselect.storage.migrations import modules as _moved_modules  # noqa: F401
from opselect.summary import Summary

__version__ = "0.1.0"

__all__ = [
    "Choice",
    "PageHinkley",
    "Policy",
    "Selector",
    "Solutions",
    "State",
    "Summary",
    "UnknownChoice",
    "advance",
    "alns_score",
    "dominated_share",
    "improvement",
    "net_improvement",
    "relative_improvement",
]
__all__ += credit.__all__
__all__ += policies.__all__
