"""What `lab.fit` gains on each search of a split, on seeds that it has not seen.

A search is "behind" if a paired test says so, corrected for the number of searches. The searches of
discrete problems also run on another instance of their family. With --tuners, a fit of half the
runs meets Optuna's TPE, plain CMA-ES and, if it is installed, SMAC. They search the same odds and
values, from even odds and the middle of each range.
"""

import itertools
import tempfile
import warnings
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import optuna
from cmaes import CMA
from joblib import Parallel, delayed

from benchmarks.searches.discrete.loop import LocalSearch
from benchmarks.support import leads, suite
from benchmarks.support.results import Result, Table
from opselect import Selector, lab
from opselect.lab.fitting.space import Space
from opselect.lab.statistics.differences import difference

RUNS, LEAST_LEAD = 200, 0.85
REACH = 2.0  # TPE and SMAC search this far from the middle, in the units of `Space`.
FIRST_TUNING_SEED = 50_000


def add_options(parser):
    parser.add_argument("--split", choices=list(suite.STORED_RUNS), default="reporting")
    parser.add_argument("--only", default="", help="the searches whose name has one of a|b|…")
    parser.add_argument("--runs", type=int, default=30, help="of each plan, on fresh seeds")
    parser.add_argument("--tuners", action="store_true")


def scores(search, prior, seeds):
    return np.array([search.run(Selector(search.operators, seed=s, prior=prior), s) for s in seeds])


def fitted(search, runs):
    return lab.fit(
        search.run, search.operators, runs=runs, prior=search.odds, goal="min", workers=1
    )


def against_the_default(split, key, runs, seeds):
    """Whether it was ahead, the plan's scores, the default's, and its lead on another instance."""
    search = suite.searches(split)[key]
    result, default, elsewhere = fitted(search, runs), scores(search, search.odds, seeds), None
    if result.ahead and isinstance(search.run, LocalSearch):
        *shape, number = search.run.instance
        other = replace(search, run=replace(search.run, instance=(*shape, number + 100)))
        elsewhere = leads.plain_lead(
            *(scores(other, each, seeds) for each in (result.plan, search.odds))
        )
    return (
        result.ahead,
        scores(search, result.plan, seeds) if result.ahead else default,
        default,
        elsewhere,
    )


def against_the_tuners(split, key, runs, seeds):
    """The scores of the plans of a fit with half the runs, and of each tuner."""
    search = suite.searches(split)[key]
    blind = lab.compare(search.run, search.operators, ["uniform"], runs=1, goal="min", workers=1)
    space, numbers = Space(list(blind.record.runs.values())), itertools.count(FIRST_TUNING_SEED)

    def plan(point):
        """Just odds and values: the first number of a point is the lean."""
        return space.plan(np.array([0.0, *point])) | {"lean": 0.0}

    def loss(point):
        return min(scores(search, plan(point), [next(numbers)])[0], 1e300)

    size = space.size - 1
    plans = [plan(tuner(loss, size, runs)) for tuner in TUNERS.values()]
    return [scores(search, each, seeds) for each in (fitted(search, runs // 2).plan, *plans)]


def tpe(loss, size, runs):
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    study = optuna.create_study(sampler=optuna.samplers.TPESampler(seed=0))
    axes = list(map(str, range(size)))
    study.optimize(lambda trial: loss([trial.suggest_float(x, -REACH, REACH) for x in axes]), runs)
    return [study.best_params[x] for x in axes]


def cma_es(loss, size, runs):
    strategy = CMA(np.zeros(size), 1.0, seed=0)
    for _ in range(runs // strategy.population_size):
        points = [strategy.ask() for _ in range(strategy.population_size)]
        strategy.tell([(point, loss(point)) for point in points])
    return strategy.mean


def smac(loss, size, runs):
    """Its facade for configuring algorithms, which races the settings over several seeds."""
    from ConfigSpace import ConfigurationSpace
    from smac import AlgorithmConfigurationFacade, Scenario

    axes = list(map(str, range(size)))

    def target(config, seed):
        return float(loss([config[x] for x in axes]))

    with tempfile.TemporaryDirectory() as folder:
        space = ConfigurationSpace(dict.fromkeys(axes, (-REACH, REACH)), seed=0)
        scenario = Scenario(space, n_trials=runs, output_directory=Path(folder), seed=0)
        best = AlgorithmConfigurationFacade(scenario, target, logging_level=False).optimize()
    return [best[x] for x in axes]


TUNERS = {"TPE": tpe, "CMA-ES": cma_es} | ({"SMAC": smac} if find_spec("smac") else {})


def quietly(job, *arguments):
    warnings.filterwarnings("ignore", "the selector cannot tell")
    return job(*arguments)


def measure(options):
    split, rivals = options.split, suite.stored(options.split)
    keys = [key for key in rivals if any(part in key for part in options.only.split("|"))]
    runs, seeds = RUNS, suite.seeds_of(split, options.runs)
    if options.quick:
        keys, runs, seeds = [key for key in keys if "short runs" in key][-1:], 100, seeds[:3]
    job = against_the_tuners if options.tuners else against_the_default
    found = Parallel(-1, batch_size=1)(
        delayed(quietly)(job, split, key, runs, seeds) for key in keys
    )
    tabled = beside_the_tuners if options.tuners else beside_the_default
    tables, missed = tabled(dict(zip(keys, found, strict=True)), rivals)
    return Result(tables, suite.in_words(seeds), missed, split + "-tuners" * options.tuners)


def beside_the_tuners(found, rivals):
    names = [f"fit, {RUNS // 2} runs", *(f"{name}, {RUNS}" for name in TUNERS)]
    rows = [
        [key, *(leads.lead(own, rivals[key], "Uniform") for own in found[key])] for key in found
    ]
    ours, *theirs = np.mean([row[1:] for row in rows], axis=0)
    columns = {"search": "", **dict.fromkeys(names, "+.2f")}
    missed = ["a fit needs half the runs of the general tuners"] * bool(ours < max(theirs))
    return [Table("Leads over uniform choice", columns, [*rows, ["mean", ours, *theirs]])], missed


def beside_the_default(found, rivals):
    beside = {key: rivals[key] | {"default": found[key][2]} for key in found}
    names, rows, missed = ["Uniform", suite.RELEASE, "default", "own"], [], []
    for key, (ahead, own, default, elsewhere) in found.items():
        each = [
            leads.lead(own, beside[key], name) if name in beside[key] else None for name in names
        ]
        here = None if elsewhere is None else leads.plain_lead(own, default)
        rows.append([key, "yes" * ahead, *each, here, elsewhere])
        for name in {"default", "own"} & beside[key].keys():
            if difference(-own, -beside[key][name][: len(own)], len(found)).verdict == "worse":
                missed.append(f"{key} is not behind {name}")
    own = {key: found[key][1] for key in found}
    means = {name: leads.mean_lead(own, beside, name) for name in names[:3]}
    if means[suite.RELEASE][0] < LEAST_LEAD:
        missed.append(f"the mean lead over {suite.RELEASE} is at least {LEAST_LEAD}")
    columns = {"search": "", "taken": "", **{f"over {name}": "+.2f" for name in names}}
    columns |= {"this instance": "+.2f", "another": "+.2f"}
    overall = {"rival": "", "mean lead": "+.2f", "standard error": ".2f"}
    return [
        Table(
            "Leads of the plan; the last two over the default, in their own spread", columns, rows
        ),
        Table("With each kind counting equally", overall, [[name, *means[name]] for name in means]),
    ], missed
