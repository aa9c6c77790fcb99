"""Brings the pickled attributes of an adapter up to the present version.

Version 1 had no version number, and kept some attributes in objects of internal classes. The table
in `modules.py` has those unpickled as `Attributes`. It always held a reward, which it keeps. It
noted no child's parent, and had no function that gives a context.

Version 3 held objects of the frameworks' own: Optuna's strategies and caches, and pymoo's
`Variant`. Version 4 holds the arguments from which they are made.
"""

from typing import Any

from opselect.rewards.population import advance
from opselect.storage.migrations import versions

VERSION = 4
# As a parent's violation and objective: should the child be reported after all, it has no gain.
_UNKNOWN_PARENT = (0.0, -1e308)


class Attributes:
    """Takes the attributes of a pickled object whose class no longer exists."""


def upgrade(saved: dict[str, Any]) -> dict[str, Any]:
    """An adapter's attributes as this release has them, from those that any release pickled."""
    state = dict(saved)
    version = state.pop("_version", 1)
    versions.check(version, [1, 3, VERSION], "adapter")
    if version == 1:
        state = _from_version_1(state)
    return state if version == VERSION else _from_version_3(state)


def _from_version_1(state: dict[str, Any]) -> dict[str, Any]:
    state["context"] = None
    decisions = state.pop("_decisions")
    state["_root"], state["_kinds"] = decisions.root, decisions.kinds
    state["_initial_totals"] = None if decisions._seeded else decisions._pristine
    if "_broods" in state:  # pymoo
        state["_generations"] = [_generation(brood) for brood in state.pop("_broods")]
    if "_running" in state:  # Optuna
        state["_running"] = {key: (*own, _UNKNOWN_PARENT) for key, own in state["_running"].items()}
        state["_outcomes"] = []
    if "_children" in state:  # DEAP
        state["_unanswered"] = dict.fromkeys(decisions.kinds, 0)
    return state


def _generation(brood: Any) -> dict[str, Any]:
    return {
        "population": brood.population,
        "children": {tag: (*own, _UNKNOWN_PARENT) for tag, own in brood.children.items()},
        "duplicates": [(choices, _UNKNOWN_PARENT) for choices in brood.duplicates],
    }


def _from_version_3(state: dict[str, Any]) -> dict[str, Any]:
    if "_op_coupling" in state:  # alns, whose operators were in the order of the selectors
        state |= {"alns": None, "_order": {"destroy": [], "repair": []}, "_outer": []}
    if "_children" in state:  # DEAP
        state["_violations"] = {}
        if state["reward"] is None and _had_several_objectives(state):
            state["reward"] = advance
    if "_generations" in state:  # pymoo
        algorithm = state.pop("_algorithm")
        state["_algorithms"] = [] if algorithm is None else [algorithm]
        state["_generations"] = [each | {"n_gen": 1} for each in state["_generations"]]
    if variant := state.pop("_variant", None):
        state["_jitter"], state["_prob_mut"] = variant.jitter.value, variant.mutation.prob
    if "_running" in state:  # Optuna
        ended = state["_ended"] + state.pop("_outcomes")
        state["_ended"] = [(choice, tuple(measured), None) for choice, *measured in ended]
        state["_generators"] = [state["_rng"]._rng, state["_random_sampler"]._rng._rng]
        state["_options"] = _sampler_options(state)
        if vars(state["_root"]):  # It is still empty if its own operators led to this sampler.
            _drop_unknown_choices(state)
    return state


def _drop_unknown_choices(state: dict[str, Any]) -> None:
    """Among threads, a sampler's trials could be saved later than its selector."""
    pending = {choice.id for choice in state["_root"].pending_choices()}
    running = {key: own for key, own in state["_running"].items() if own[0].id in pending}
    pending -= {own[0].id for own in running.values()}
    state["_running"] = running
    state["_ended"] = [own for own in state["_ended"] if own[0].id in pending]


def _had_several_objectives(state: dict[str, Any]) -> bool:
    """A row has a violation, then the objectives."""
    previous, rows = state["_previous"], state["_parents"]
    return len(rows[0]) > 2 if rows else previous is not None and previous.objectives.shape[1] > 1


def _sampler_options(state: dict[str, Any]) -> dict[str, Any]:
    breeding = vars(state["_child_generation_strategy"])
    names = ("mutation", "mutation_prob", "crossover_prob", "swapping_prob", "constraints_func")
    options = {name: breeding[f"_{name}"] for name in names}
    for name in ("elite_population_selection_strategy", "after_trial_strategy"):
        if not type(state[f"_{name}"]).__module__.startswith("optuna."):  # It is the user's own.
            options[name] = state[f"_{name}"]
    return options | {"population_size": state["_population_size"]}
