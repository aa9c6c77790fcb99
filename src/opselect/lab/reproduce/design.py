"""The methods, cells and parameter grids of Da Costa et al. (GECCO 2008).

The printed ranges of the scale S do not hold the paper's own winners, so S runs up to 10 for both
scalings: from 0.1, or for the affine one from 1/K = 0.2, below which it would prefer the worst.
"""

from collections.abc import Mapping
from functools import partial
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from opselect import DMAB, UCB1, AdaptivePursuit, Policy, ProbabilityMatching
from opselect.lab.simulation.scenario import KINDS, Scenario
from opselect.lab.simulation.sweep import Job, Sweeper

Grid = dict[str, list[float]]

CELLS = {f"{kind} {epoch}": Scenario(kind, epoch) for epoch in (50, 200) for kind in KINDS}
METHODS: dict[str, tuple[Any, tuple[str, ...]]] = {
    "PM": (partial(ProbabilityMatching, initial=1.0), ("p_min", "alpha")),
    "AP": (partial(AdaptivePursuit, initial=1.0), ("p_min", "alpha", "beta")),
    "MAB-M": (partial(UCB1, scaling="multiplicative"), ("scale",)),
    "MAB-A": (partial(UCB1, scaling="affine"), ("scale",)),
    "D-MAB-M": (partial(DMAB, scaling="multiplicative", delta=0.15), ("scale", "threshold")),
    "D-MAB-A": (partial(DMAB, scaling="affine", delta=0.15), ("scale", "threshold")),
}
SYMBOLS = {"p_min": "p_min", "alpha": "α", "beta": "β", "scale": "S", "threshold": "λ"}
# What is run where the paper says that any value will do.
FOR_ANY = {"beta": 0.5, "threshold": 15.0}
COARSE: dict[str, set[float]] = {
    "p_min": {0, 0.02, 0.04, 0.07, 0.1},
    "alpha": {0.1, 0.3, 0.6, 0.9, 1},
    "beta": {0.1, 0.5, 0.9},
    "scale": {0.1, 0.2, 0.3, 0.4, 0.5, 1, 1.5, 5, 10},
    "threshold": {2, 4, 6, 8, 10, 12, 16, 20},
}


def policy(method: str, setting: Mapping[str, float]) -> Policy:
    """One of the paper's methods, with the parameters that it needs from `setting`."""
    build, parameters = METHODS[method]
    result: Policy = build(**{name: {**FOR_ANY, **setting}[name] for name in parameters})
    return result


def grid(cell: str, method: str, full: bool = True) -> Grid:
    """The values of each parameter: all of the paper's, or a coarse subset."""
    tenths = [step / 10 for step in range(1, 101)]
    halves, evens = [step / 2 for step in range(1, 21)], [2.0 * step for step in range(5, 11)]
    values = {
        "p_min": [step / 100 for step in range(11)],
        "alpha": tenths[:10],
        "beta": tenths[:10],
        "scale": tenths[1:] if method.endswith("-A") else tenths,
        "threshold": halves if CELLS[cell].kind == "uniform" else evens,
    }
    return {
        name: [value for value in values[name] if full or value in COARSE[name]]
        for name in METHODS[method][1]
    }


def totals(
    sweep: Sweeper, stage: str, grids: Mapping[tuple[str, str], Grid], runs: int
) -> dict[tuple[str, str], NDArray[np.float64]]:
    """For each (cell, method), the total rewards: an axis a parameter, and the last for runs."""
    jobs = {
        (cell, method, values): Job(
            policy(method, dict(zip(levels, values, strict=True))), CELLS[cell], runs
        )
        for (cell, method), levels in grids.items()
        for values in product(*levels.values())
    }
    results = sweep(stage, jobs)
    return {
        key: np.reshape(
            [results[*key, values].total_reward for values in product(*levels.values())],
            (*map(len, levels.values()), runs),
        )
        for key, levels in grids.items()
    }


def describe(method: str, setting: Mapping[str, Any]) -> str:
    """A setting in the paper's symbols."""
    values = {SYMBOLS[name]: setting.get(name, "any") for name in METHODS[method][1]}
    return " ".join(f"{name}={v if v == 'any' else format(v, 'g')}" for name, v in values.items())
