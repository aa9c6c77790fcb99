"""`fit`: search for a plan by CMA-ES, and test it on fresh seeds."""

import hashlib
import itertools
import json
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from cmaes import CMA
from scipy import stats

import opselect
from opselect import plans
from opselect.lab.findings.fit import DEFAULT, FITTED, OWN, ROUND, UNIFORM, FitFindings
from opselect.lab.findings.plans import Plan, new_part, new_plan
from opselect.lab.fitting.budget import Budget, check_enough
from opselect.lab.fitting.space import Space
from opselect.lab.reports import fit_report
from opselect.lab.result import Result
from opselect.lab.statistics.differences import WORSE, Floats, difference
from opselect.lab.studies import inputs
from opselect.lab.studies.inputs import Case, Contender, Search
from opselect.lab.studies.record import Key
from opselect.lab.studies.study import Out, Resume, Study
from opselect.lab.studies.workers import Workers
from opselect.parameters.ranges import describe
from opselect.parameters.tunable import ranges_of
from opselect.support.checks import whole
from opselect.support.text import closest

Places = Iterator[tuple[str, int]]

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
        prior: The odds that you use today, by name, or as "repair/greedy" in a spawned
            selector; or an earlier plan, or its JSON. The default that the plan must beat
            starts from it.

    Raises:
        ValueError: `runs` is too few to learn anything; or as for `compare`.
    """
    runs, seed = whole("runs", runs), whole("seed", seed, None)
    inputs.check_size(1, "fit", 1, runs)
    cases = inputs.cases(search, operators, goal, instances)
    named = _shared_operators(cases)
    # As a plain dict, since the plans that are tried speak of this very list.
    cases = {name: replace(case, operators=dict(case.operators)) for name, case in cases.items()}
    had = _what_the_user_has(named, prior)
    ranges = [given for operator in named.values() for given in ranges_of(operator).values()]
    has_own = prior is not None or any("start" in describe(given) for given in ranges)
    budget = Budget.of(runs, 1 + len(named) + len(ranges), list(cases), 1 + has_own)

    texts: dict[str, str] = {}
    contenders = _labelled({DEFAULT: had}, texts)
    (default,) = contenders
    about = {"kind": "fit", "seed": seed, "runs": runs, "baseline": default, "plans": texts}
    about["code_version"] = inputs.version_text(version)
    contenders[UNIFORM] = Contender(opselect.Uniform())
    study = Study(contenders, cases, Workers(workers, check_workers), **about)
    with study.conducted(out, resume):
        places = _places(budget)
        space = _pilot(study, budget, places)
        fitted = _labelled({FITTED: _search(study, budget, places, space)}, texts)
        own = {OWN: space.selectors.completed(had) | {"lean": 0.0}} if has_own else {}
        others = _labelled(own, texts)
        counts = dict.fromkeys([default, *fitted], budget.tests)
        counts |= dict.fromkeys([UNIFORM, *others], budget.checks)
        study.record.plan.tests, study.record.plan.tested = counts, list(budget.tested)
        study.add(fitted | others)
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
        heat: The plan's, for a search that calls `Selector.acceptance`; or None.
        droppable: The operators that the plan was tested without.
        scores: "plan", "default", "uniform" and any "own odds" → one score a fresh run.
        differences: The fitted plan against each of the others.
    """

    verdict = property(fit_report.verdict)
    tables = fit_report.tables
    page = fit_report.page


def _shared_operators(cases: Mapping[str, Case]) -> dict[str, Any]:
    def described(operators: Mapping[str, Any]) -> dict[str, Any]:
        return {
            name: {key: describe(given) for key, given in ranges_of(operator).items()}
            for name, operator in operators.items()
        }

    first, *others = cases
    operators: dict[str, Any] = cases[first].operators
    for name in others:
        own = cases[name].operators
        if own is not operators and described(own) != described(operators):
            raise ValueError(
                f"instances: {first!r} and {name!r} have different operators or ranges, and a plan "
                "is for one set of them: fit each kind by itself"
            )
    return operators


def _what_the_user_has(operators: Mapping[str, Any], prior: Any) -> Plan:
    if plan := plans.as_plan(prior):
        return dict(plan)
    if not (prior is None or isinstance(prior, Mapping)):
        raise TypeError("prior must be odds by name, or a plan: an earlier run is of no use here")
    own, plan = {}, new_plan({}, None)
    for name, odds in (prior or {}).items():
        child, _, inner = str(name).partition("/")
        if inner and name not in operators:
            plan["children"].setdefault(child, new_part({}))["odds"][inner] = odds
        elif name in operators:
            own[name] = odds
        else:
            near = closest(str(name), operators)
            raise ValueError(
                f"prior: no operator is called {name!r}; did you mean {near!r}? "
                f"Write 'repair/{name}' for a repair operator of alns, and likewise for an "
                "operator of any other spawned selector"
            )
    plan["odds"] = opselect.Selector(dict.fromkeys(operators), prior=own or None).probabilities()
    return plan


def _places(budget: Budget) -> Places:
    """The instances in turn, each time with the number of a new seed."""
    return ((name, run) for run in itertools.count() for name in budget.seen)


def _pilot(study: Study, budget: Budget, places: Places) -> Space:
    """Run the default, to see which selectors the search has and how they choose."""
    record = study.record
    keys = [_key(record.plan.baseline, place) for place in itertools.islice(places, budget.pilots)]
    study.finish(keys, "The default", follow=True)
    space = Space([record.runs[key] for key in keys])
    if not any(sum(calls.values()) for calls in space.selectors.calls.values()):
        raise ValueError("the search did not use its selector: call selector.select() in it")
    check_enough(record.plan.runs, space.numbers)
    return space


def _search(study: Study, budget: Budget, places: Places, space: Space) -> Plan:
    """Each round ranks some plans around a centre, which then moves toward the better ones."""
    seed = _key("", ("", 0)).seed(study.record.plan.seed)
    optimiser = CMA(np.zeros(space.size), 1.0, seed=seed, population_size=budget.plans)
    groups, centres = min(len(budget.seen), budget.plans // LEAST_GROUP), []
    for number in range(1, budget.rounds + 1):
        points = [optimiser.ask() for _ in range(budget.plans // 2)]
        points += [2 * optimiser.mean - point for point in points]  # Mirrored, for less noise.
        named = {f"{ROUND} {number}.{at}": space.plan(point) for at, point in enumerate(points)}
        study.add(tried := _labelled(named, study.record.plan.plans))
        shared = itertools.cycle(list(itertools.islice(places, groups)))
        losses = -_scores(
            study, list(map(_key, tried, shared)), f"Round {number} of {budget.rounds}"
        )
        for group in (losses[first::groups] for first in range(groups)):
            group[:] = stats.rankdata(group) / (len(group) + 1)
        optimiser.tell(list(zip(points, losses.tolist(), strict=True)))
        centres.append(optimiser.mean.copy())
    centre = np.mean(centres[-max(round(AVERAGED * len(centres)), 1) :], axis=0)
    whole, pruned = space.plan(centre), space.pruned(centre)
    return whole if pruned == whole or _is_worse(study, budget, places, pruned, whole) else pruned


def _is_worse(study: Study, budget: Budget, places: Places, pruned: Plan, whole: Plan) -> bool:
    """An operator may be needed, however seldom. So few runs show only a large loss."""
    study.add(pair := _labelled({"pruned": pruned, "whole": whole}, study.record.plan.plans))
    keys = [_key(label, at) for at in itertools.islice(places, budget.plans // 2) for label in pair]
    without, with_all = _scores(study, keys, "Without the least used").reshape(-1, 2).T
    return bool((without < with_all).all() or difference(without, with_all, 0.5).verdict == WORSE)


def _key(label: str, place: tuple[str, int]) -> Key:
    return Key(label, place[0], "", "main", place[1])


def _scores(study: Study, keys: list[Key], title: str) -> Floats:
    """Make these runs. A higher score is better."""
    study.finish(keys, title)
    record = study.record
    return np.array([record.plan.sign(key.instance) * record.runs[key].score for key in keys])


def _labelled(named: Mapping[str, Plan], texts: dict[str, str]) -> dict[str, Contender]:
    """Contenders whose JSON goes into `texts`. A label ends in a digest, so it means one plan."""
    contenders = {}
    for name, plan in named.items():
        text = json.dumps(plan, default=float)
        label = f"{name} ({hashlib.sha256(text.encode()).hexdigest()[:8]})"
        contenders[label], texts[label] = Contender(prior=plan), text
    return contenders
