"""The crossover that Optuna is given: it hands each trial on to the one that is chosen."""

import warnings
from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

import numpy as np
from optuna.exceptions import ExperimentalWarning
from optuna.samplers import nsgaii
from optuna.study import Study

from opselect import Choice, Real, Selector, tunable
from opselect.adapters.building import build
from opselect.core.context import Context
from opselect.rewards.population import Floats

_MOST_TRIES = 20  # Optuna would retry a child that is out of bounds for ever


@dataclass
class Breeding:
    """What happens within one call of `sample_relative`."""

    selector: Selector
    context: Callable[[], Context | None]
    choice: Choice | None = None
    crossover: Any = None  # the choice's, with the values that were drawn
    tries: int = 0
    parents: Floats | None = None  # those of the latest try, as a crossover sees them


# Threads share the sampler, and each breeds a trial of its own.
current_breeding: ContextVar[Breeding | None] = ContextVar("breeding", default=None)


class ChosenCrossover(nsgaii.BaseCrossover):
    """Stands for the crossover of the trial being bred, which is chosen when it is first needed."""

    @property
    def n_parents(self) -> int:
        breeding = current_breeding.get()
        if breeding is None:
            return 2  # as for categorical parameters, which Optuna crosses itself
        if breeding.choice is None:
            breeding.choice = choice = breeding.selector.select(context=breeding.context())
            breeding.crossover = build(breeding.selector.operators[choice.name], choice.params)
        return int(breeding.crossover.n_parents)

    def crossover(
        self,
        parents_params: Floats,
        rng: np.random.RandomState,
        study: Study,
        search_space_bounds: Floats,
    ) -> Floats:
        breeding = current_breeding.get()
        if not (breeding and breeding.choice):
            raise RuntimeError("this crossover works only inside AdaptiveNSGAIISampler")
        breeding.tries += 1
        breeding.parents = parents_params.copy()
        operator: nsgaii.BaseCrossover = breeding.crossover
        child = operator.crossover(parents_params, rng, study, search_space_bounds)
        if breeding.tries < _MOST_TRIES:
            return child
        # A little inside, for a bound may be rounded outward on its way back from a log scale.
        lower, upper = search_space_bounds.T
        margin = 1e-9 * (upper - lower)
        return np.asarray(np.clip(child, lower + margin, upper - margin))


def stock_crossovers(swapping_prob: float = 0.5) -> dict[str, nsgaii.BaseCrossover]:
    """Optuna's six crossovers, by name, with their default parameters."""
    with warnings.catch_warnings(action="ignore", category=ExperimentalWarning):
        return {
            "uniform": nsgaii.UniformCrossover(swapping_prob),
            "BLX-alpha": nsgaii.BLXAlphaCrossover(),
            "SBX": nsgaii.SBXCrossover(),
            "vSBX": nsgaii.VSBXCrossover(),
            "SPX": nsgaii.SPXCrossover(),
            "UNDX": nsgaii.UNDXCrossover(),
        }


def default_crossovers(swapping_prob: float = 0.5) -> dict[str, Any]:
    """Optuna's own default, and its two simulated binary crossovers, which learn their `eta`.

    The other three can be far worse than Optuna's default, and a short study cannot tell when.
    """
    stock, eta = stock_crossovers(swapping_prob), Real(1, 50, log=True)
    learning = {name: tunable(stock[name], eta=eta) for name in ("SBX", "vSBX")}
    return {"uniform": stock["uniform"], **learning}
