"""The crossover that Optuna is given: it hands each trial on to the one that is chosen."""

import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.random import RandomState
from optuna.exceptions import ExperimentalWarning
from optuna.samplers import nsgaii
from optuna.study import Study

from opselect import Real, tunable
from opselect.rewards.population import Floats

_MOST_TRIES = 20  # Optuna would retry a child that is out of bounds for ever


class ChosenCrossover(nsgaii.BaseCrossover):
    """Stands for the crossover of the trial being bred, which is chosen when it is first needed."""

    def __init__(self) -> None:
        self.start(None)

    def start(self, choose: Callable[[], nsgaii.BaseCrossover] | None) -> None:
        """Begin a trial. Without `choose` it has only categories, which Optuna crosses itself."""
        self._choose, self._tries = choose, 0
        self._chosen: Any = None
        self.parents: Any = None  # those of the latest try, as a crossover sees them

    @property
    def n_parents(self) -> int:
        if self._choose and self._chosen is None:
            self._chosen = self._choose()
        return 2 if self._chosen is None else int(self._chosen.n_parents)

    def crossover(
        self, parents_params: Floats, rng: RandomState, study: Study, search_space_bounds: Floats
    ) -> Floats:
        self._tries += 1
        self.parents = parents_params.copy()
        child: Floats = self._chosen.crossover(parents_params, rng, study, search_space_bounds)
        if self._tries < _MOST_TRIES:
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
