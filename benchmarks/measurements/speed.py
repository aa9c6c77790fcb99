"""What a step costs through each interface, beside a roulette wheel by hand, river and alns.

The unit is one step of that wheel: `random.choices` among five operators, and one weight updated.
Ours is a choice and its `report`, and about one in fifteen gains. A loop's own time is included.
"""

from functools import partial

import numpy as np
from alns.select import RouletteWheel
from river import bandit

from benchmarks.support import frameworks, loops, steps
from benchmarks.support.results import Result, Table
from benchmarks.support.timing import best_seconds, nanoseconds_a_step
from opselect import Selector, lab

# The most that each should take, in units; and for an adapter, as a multiple of the stock run.
GOALS = {
    "from Python": 0.33,
    "inside a Numba loop": 0.08,
    "from C": 0.08,
    "a context of 4 features": 2,
    "a context of 32 features": 8,
    "a Categorical of 50, with 4 features": 4,
    "three objectives: each of 2,000 children": 10,
    "three objectives: each of 20,000 children": 10,
    "a Numba call for each step, with a Categorical": 5,
}
ADAPTER_GOAL = 1.3


def peers():
    """Label → a function of the rows of rewards."""
    count = steps.OPERATORS
    return {
        "river's EpsilonGreedy": partial(
            loops.river_loop, bandit.EpsilonGreedy(0.1, seed=0), count
        ),
        "river's UCB": partial(loops.river_loop, bandit.UCB(delta=1.0, seed=0), count),
        "alns's RouletteWheel": partial(
            loops.alns_loop, RouletteWheel([5, 2, 1, 0.5], 0.8, count, 1)
        ),
        "from Python, with update": partial(loops.selector_loop, Selector(count, seed=0)),
    }


def step_times(rounds, children):
    changes = steps.changes(20_000)
    rows, rewards = changes.tolist(), np.maximum(-changes, 0).tolist()
    ours, compiled = steps.python_loops(), steps.compiled_loops()
    for loop in ours.values():
        loop(rows[:100])  # This compiles what needs it.
    times = nanoseconds_a_step(ours, rows, rounds) | nanoseconds_a_step(peers(), rewards, rounds)
    jobs = {label: (partial(loop, changes), len(changes)) for label, loop in compiled.items()}
    for count in children:
        jobs[f"three objectives: each of {count:,} children"] = steps.generation(count), count
    seconds = best_seconds({label: job for label, (job, _) in jobs.items()}, rounds + 1)
    return times | {label: 1e9 * seconds[label] / count for label, (_, count) in jobs.items()}


def adapter_rows(rounds, generations):
    for label, run in frameworks.RUNS.items():
        jobs = {adaptive: partial(run, generations, adaptive) for adaptive in (False, True)}
        seconds = best_seconds(jobs, rounds)
        added = (seconds[True] - seconds[False]) / (generations * frameworks.population_of(label))
        yield [label, 1e3 * seconds[False], 1e6 * added, seconds[True] / seconds[False]]


def fit_overhead(runs):
    """The seconds that `lab.fit` takes for each run of a search that does nothing."""

    def search(selector, seed):
        selector.update(choice := selector.select(), 1)
        return choice.index

    job = partial(lab.fit, search, steps.OPERATORS, runs=runs, workers=1)
    return best_seconds({"fit": job}, 1)["fit"] / runs


def measure(options):
    rounds = 1 if options.quick else 9
    times = step_times(rounds, [200] if options.quick else [2000, 20_000])
    times["lab.fit, for each run"] = 1e9 * fit_overhead(50 if options.quick else 200)
    rows = [[label, ns, ns / times[steps.UNIT], GOALS.get(label)] for label, ns in times.items()]
    adapters = list(adapter_rows(min(rounds, 5), 2 if options.quick else 20))
    missed = [f"{label}: at most {goal}" for label, _, own, goal in rows if goal and own > goal]
    missed += [
        f"{label}: at most {ADAPTER_GOAL}" for label, *_, own in adapters if own > ADAPTER_GOAL
    ]
    tables = [
        Table("A step", {"a step": "", "ns": ",.0f", "units": ",.2f", "goal": "g"}, rows),
        Table(
            "A run of 20 generations",
            {"framework": "", "stock run: ms": ",.0f", "added for each child: µs": ".0f"}
            | {"with the adapter, as a multiple": ".2f"},
            adapters,
        ),
    ]
    return Result(tables, "0", missed)
