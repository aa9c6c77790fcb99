"""Lets plain `pickle.load` find what version 1 pickles name in modules that are gone.

A pickle names each class and function by its module, which `pickle.load` imports. So a finder at
the end of Python's import path answers for the modules in `MOVED`, and for no others.
"""

import sys
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from pkgutil import resolve_name
from types import ModuleType

_ATTRIBUTES = "opselect.storage.migrations.adapters:Attributes"

# Old module → a name that pickles look up in it → what stands for that name now.
MOVED = {
    "opselect.comparisons": {
        name: f"opselect:{name}" for name in ("Solutions", "advance", "dominated_share")
    },
    "opselect.measures": {
        name: f"opselect:{name}"
        for name in ("improvement", "net_improvement", "relative_improvement", "alns_score")
    },
    "opselect.problems.rewards": {
        name: f"opselect.rewards.by_name:{name}"
        for name in ("_gain", "_success", "_net", "_relative", "_adapss", "_alns")
    },
    "opselect.core.engine": {"Engine": "opselect:Selector"},
    "opselect.policies.auto.rule": {"Auto": "opselect:Auto"},
    "opselect.policies.page_hinkley": {"PageHinkley": "opselect:PageHinkley"},
    "opselect.lab.studies.following": {"FollowedSelector": "opselect:Selector"},
    "opselect.adapters.base": {"Decisions": _ATTRIBUTES},
    "opselect.adapters.pymoo.offspring": {"Brood": _ATTRIBUTES},
    "opselect.adapters.optuna.crossover": {"ChosenCrossover": _ATTRIBUTES},
}


class MovedModules(MetaPathFinder, Loader):
    """Makes a stand-in for a module in `MOVED` when it is imported."""

    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        return ModuleSpec(name, self) if name in MOVED else None

    def exec_module(self, module: ModuleType) -> None:
        for name, present in MOVED[module.__name__].items():
            setattr(module, name, resolve_name(present))


sys.meta_path.append(MovedModules())
