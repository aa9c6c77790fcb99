"""Adaptive operator selection: which operator should the search apply next?"""

from opselect import credit, policies
from opselect.core.choice import AbsentOperator, Choice, UnknownChoice
from opselect.core.policy import Policy
from opselect.core.state import State
from opselect.core.watcher import Watcher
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
    "AbsentOperator",
    "Choice",
    "PageHinkley",
    "Policy",
    "Selector",
    "Solutions",
    "State",
    "Summary",
    "UnknownChoice",
    "Watcher",
    "advance",
    "alns_score",
    "dominated_share",
    "improvement",
    "net_improvement",
    "relative_improvement",
]
__all__ += credit.__all__
__all__ += policies.__all__

# A pickle then names these by where users find them, which holds wherever their files move.
for _name in set(__all__) - {"Choice", "State"}:
    globals()[_name].__module__ = __name__
