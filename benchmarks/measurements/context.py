"""What a context and a prior gain in artificial worlds, as shares of an oracle's gain.

A case with a target gets four times the worlds of the others.
"""

from functools import partial

import numpy as np
from joblib import Parallel, delayed

from benchmarks.support.means import mean_and_error
from benchmarks.support.results import Result, Table
from benchmarks.worlds import context as worlds
from opselect import Selector, Uniform

# Name → what makes a world from a seed, and the least multiple of the plain selector's gain.
CASES = {
    "one label among four features": (worlds.one_label, 1.35),
    "one quantity": (worlds.one_quantity, 1.25),
    "1 to 5 features that mean nothing": (worlds.no_effect, 0.95),
    **{
        f"a label; {twist}": (partial(worlds.twisted, twist=twist), None) for twist in worlds.TWISTS
    },
    "120 steps, after ten similar runs": (worlds.similar_runs, 1.1),
    "2,000 steps, after ten similar runs": (partial(worlds.similar_runs, steps=2000), None),
    "2,000 steps, after ten misleading runs": (worlds.misleading_runs, 0.9),
    "120 steps, after ten misleading runs": (partial(worlds.misleading_runs, steps=120), None),
}


def gains(make, seed):
    """Those of uniform choice, the plain selector, and the one with the context or the prior."""
    world = make(seed)
    return [
        world.play(Selector(world.operators, Uniform(), seed=seed), with_context=False),
        world.play(Selector(world.operators, seed=seed), with_context=False),
        world.play(Selector(world.operators, seed=seed, prior=world.prior)),
    ]


def measure(options):
    first, rows, missed = worlds.FIRST_REPORTING_SEED, [], []
    for name, (make, target) in CASES.items():
        count = 2 if options.quick else 200 if target else 50
        jobs = (delayed(gains)(make, seed) for seed in range(first, first + count))
        uniform, plain, informed = np.transpose(Parallel(1 if options.quick else -1)(jobs))
        multiple = informed.mean() / plain.mean()
        _, error = mean_and_error((informed - multiple * plain) / plain.mean())
        rows.append([name, uniform.mean(), plain.mean(), informed.mean(), multiple, error, target])
        if target and multiple < target:
            missed.append(f"{name}: at least {target} times the plain selector's gain")
    figures = ["Uniform", "plain", "informed", "multiple", "standard error", "target"]
    table = Table("Share of an oracle's gain", {"world": "", **dict.fromkeys(figures, ".2f")}, rows)
    return Result([table], f"from {first}: 200 worlds with a target, 50 without", missed)
