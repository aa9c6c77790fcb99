"""`fit`: search for a plan by CMA-ES, and test it on fresh seeds."""

import hashlib
import itertools
import json
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from cmaes import CMA
from scipy import stats

import opselect
from opselect import plans
from opselect.lab.findings.fit import DEFAULT, FITTED, OWN, ROUND, UNIFORM, FitFindings
from opselect.lab.fitting.budget import Budget
from opselect.lab.fitting.space import Plan, Space, new_plan
from opselect.lab.reports import fit_report
from opselect.lab.result import Result
from opselect.lab.studies import inputs
from opselect.lab.studies.inputs import Case, Contender, Search
from opselect.lab.studies.record import Key
from opselect.lab.studies.study import Out, Resume, Study
from opselect.lab.studies.workers import Workers
from opselect.parameters.tunable import ranges_of
from opselect.support.checks import whole

# Plans that are ranked against each other share an instance and a seed, and are at least so many.
LEAST_GROUP = 4
# The result is the mean of the search's centre over this last part of its rounds.
AVERAGED = 0.3


def fit(
    search: Search | None,
    operators: Any,
    *,
    runs: int = 200,
    instances: Mapping[str, Any] | None = None,
    prior: Mapping[str, Any] | str | None = None,
    goal: str | None = None,
    seed: int = 0,
    workers: int | None = None,
    check_workers: bool = True,
    out: Out = None,
    version: str | int | None = None,
    resume: Resume = "check",
) -> "Fit":
    """Find the odds and values with which whole runs end best, and test them on fresh seeds.

    Args:
        search: As for `compare`; so are `operators`, `goal`, `seed`, `workers`, `check_workers`,
            `out`, `version` and `resume`.
        runs: In all. A third of them test the plan.
        instances: As for `compare`. Of six or more, up to a third are kept for the test.
        prior: The odds that you use today, by name; or an earlier plan, or its JSON.

    Raises:
        ValueError: `runs` is too few to learn anything; or as for `compare`.
    """
    runs, seed = whole("runs", runs), whole("seed", seed, None)
    inputs.check_size(1, "fit", 1, runs)
    cases = inputs.cases(search, operators, goal, instances)
    named = _shared_operators(cases)
    had = _what_the_user_has(named, prior)
    contenders = {DEFAULT: Contender(prior=had), UNIFORM: Contender(opselect.Uniform())}
    if prior is not None:
        contenders[OWN] = Contender(prior=had | {"lean": 0.0})
    numbers = 1 + sum(1 + len(ranges_of(operator)) for operator in named.values())
    budget = Budget.of(runs, numbers, list(cases), len(contenders) - 1)

    about = {"kind": "fit", "seed": seed, "runs": runs, "baseline": DEFAULT}
    about |= {"plans": {DEFAULT: json.dumps(had)}, "code_version": inputs.version_text(version)}
    study = Study(contenders, cases, Workers(workers, check_workers), **about)
    with study.conducted(out, resume):
        fitted = _labelled(study, {FITTED: _search(study, budget)})
        counts = dict.fromkeys(contenders, budget.checks) | dict.fromkeys(
            [DEFAULT, *fitted], budget.tests
        )
        study.record.plan.tests, study.record.plan.tested = counts, list(budget.tested)
        study.add(fitted)
        keys = [
            Key(label, name, "", "fresh", run)
            for run in range(budget.tests)
            for name in budget.tested
            for label, count in counts.items()
            if run < count
        ]
        study.finish(keys, "Test", follow=True)
    return Fit(study.record, named)


class Fit(FitFindings, Result):
    """What `fit` found. It prints as its verdict and tables.

    Attributes:
        plan: For `Selector(operators, prior=plan)`. It is plain data, which `json.dumps` takes.
            Unless it is `ahead`, it is what you had.
        ahead: Whether the fitted plan ended better than the default on fresh seeds.
        odds: The plan's, of calls. An operator of a spawned selector is called "repair/greedy".
        values: The plan's, by operator and parameter.
        droppable: The operators that the plan all but leaves out.
        scores: "plan", "default", "uniform" and any "own odds" → one score a fresh run.
        differences: The fitted plan against each of the others.
    """

    verdict = property(fit_report.verdict)
    tables = fit_report.tables
    page = fit_report.page


def _shared_operators(cases: Mapping[str, Case]) -> dict[str, Any]:
    first, *others = cases
    for name in others:
        if cases[name].operators.keys() != cases[first].operators.keys():
            raise ValueError(
                f"instances: {first!r} and {name!r} have different operators, and a plan is for "
                "one set of them: fit each kind by itself"
            )
    operators: dict[str, Any] = cases[first].operators
    return operators


def _what_the_user_has(operators: Mapping[str, Any], prior: Any) -> Plan:
    if plan := plans.as_plan(prior):
        return dict(plan)
    if not (prior is None or isinstance(prior, Mapping)):
        raise TypeError("prior must be odds by name, or a plan: an earlier run is of no use here")
    odds = opselect.Selector(dict.fromkeys(operators), prior=prior).probabilities()
    return new_plan(odds, None)


def _search(study: Study, budget: Budget) -> Plan:
    """Each round ranks some plans around a centre, which then moves toward the better ones."""
    record, places = study.record, _places(budget)
    pilots = [
        Key(DEFAULT, name, "", "main", run) for name, run in itertools.islice(places, budget.pilots)
    ]
    study.finish(pilots, "The default", follow=True)
    space = Space([record.runs[key] for key in pilots])
    if not any(sum(use["periods"]) for key in pilots for use in record.runs[key].operators):
        raise ValueError("the search did not use its selector: call selector.select() in it")

    random_seed = Key("", "", "", "main", 0).seed(record.plan.seed)
    optimiser = CMA(np.zeros(space.size), 1.0, seed=random_seed, population_size=budget.plans)
    groups, centres = min(len(budget.seen), budget.plans // LEAST_GROUP), []
    for number in range(1, budget.rounds + 1):
        points = [optimiser.ask() for _ in range(budget.plans)]
        named = {f"{ROUND} {number}.{at}": space.plan(point) for at, point in enumerate(points)}
        study.add(tried := _labelled(study, named))
        shared = list(itertools.islice(places, groups))
        keys = [
            Key(label, shared[at % groups][0], "", "main", shared[at % groups][1])
            for at, label in enumerate(tried)
        ]
        study.finish(keys, f"Round {number} of {budget.rounds}")
        losses = np.array(
            [-record.plan.sign(key.instance) * record.runs[key].score for key in keys]
        )
        for group in (losses[first::groups] for first in range(groups)):
            group[:] = stats.rankdata(group) / (len(group) + 1)
        optimiser.tell(list(zip(points, losses.tolist(), strict=True)))
        centres.append(optimiser.mean.copy())
    return space.plan(np.mean(centres[-max(round(AVERAGED * len(centres)), 1) :], axis=0))


def _places(budget: Budget) -> Iterator[tuple[str, int]]:
    """The instances in turn, each time with the number of a new seed."""
    return ((name, run) for run in itertools.count() for name in budget.seen)


def _labelled(study: Study, named: Mapping[str, Plan]) -> dict[str, Contender]:
    """Note these plans in the record. A label ends in a digest, so it never means two plans."""
    contenders = {}
    for name, plan in named.items():
        text = json.dumps(plan)
        label = f"{name} ({hashlib.sha256(text.encode()).hexdigest()[:8]})"
        contenders[label], study.record.plan.plans[label] = Contender(prior=plan), text
    return contenders
