"""Adaptive operator selection: which operator should the search apply next?"""

from opselect import credit, policies
from opselect.acceptance.saving import Acceptance
from opselect.compiled import get_include
from opselect.core.choice import AbsentOperator, Choice, UnknownChoice
from opselect.core.policy import Policy
from opselect.core.state import State
from opselect.core.watcher import Watcher
from opselect.credit import *  # noqa: F403
from opselect.parameters.ranges import Categorical, Integer, Real
from opselect.parameters.tunable import Tunable, tunable
from opselect.policies import *  # noqa: F403
from opselect.policies.base.page_hinkley import PageHinkley
from opselect.rewards.population import Solutions, advance, dominated_share
from opselect.rewards.single import alns_score, improvement, net_improvement, relative_improvement
from opselect.search.entry import maximize, minimize
from opselect.search.found import Found
from opselect.selector import Selector
from opselect.storage.migrations import modules as _moved_modules  # noqa: F401
from opselect.summary import Summary

__version__ = "0.2.0"

__all__ = [
    "AbsentOperator",
    "Acceptance",
    "Categorical",
    "Choice",
    "Found",
    "Integer",
    "PageHinkley",
    "Policy",
    "Real",
    "Selector",
    "Solutions",
    "State",
    "Summary",
    "Tunable",
    "UnknownChoice",
    "Watcher",
    "advance",
    "alns_score",
    "dominated_share",
    "get_include",
    "improvement",
    "maximize",
    "minimize",
    "net_improvement",
    "relative_improvement",
    "tunable",
]
__all__ += credit.__all__
__all__ += policies.__all__

# A pickle then names these by where users find them, which holds wherever their files move.
for _name in set(__all__) - {"Choice", "State"}:
    globals()[_name].__module__ = __name__
