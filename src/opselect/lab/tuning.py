"""`tune`: a full factorial design over a policy's parameters, and a fresh look at the winner."""

import contextlib
import dataclasses
import functools
import inspect
import itertools
import math
from collections.abc import Callable, Iterable, Mapping, Sized
from typing import Any

import numpy as np

import opselect
from opselect.lab.findings.tuning import UNTUNED, TuningFindings, analyse, best_label
from opselect.lab.reports import tuning_report
from opselect.lab.result import Result
from opselect.lab.studies import inputs
from opselect.lab.studies.inputs import Contender, Search, describe
from opselect.lab.studies.record import setting_label
from opselect.lab.studies.study import Out, Resume, Study
from opselect.lab.studies.workers import Workers
from opselect.storage.specs import parse_policy
from opselect.support.checks import whole
from opselect.support.text import closest


def tune(
    search: Search | None,
    operators: Any,
    policy: opselect.Policy | Callable[..., opselect.Policy] | str,
    grid: Mapping[str, Iterable[Any]],
    *,
    runs: int = 30,
    goal: str | None = None,
    seed: int = 0,
    workers: int | None = None,
    check_workers: bool = True,
    out: Out = None,
    version: str | int | None = None,
    resume: Resume = "check",
    instances: Mapping[str, Any] | None = None,
) -> "Tuning":
    """Run every setting in a grid, find the best, and measure it again on fresh seeds.

    The best of many settings owes part of its score to luck, so the score that is reported comes
    from new runs, beside uniform choice and the untuned policy.

    Args:
        search: As for `compare`; so are `operators`, `goal`, `seed`, `workers`,
            `check_workers`, `out`, `version`, `resume` and `instances`.
        policy: A policy or a spec, whose other parameters stay as they are; or a class or a
            function that makes a policy from keyword arguments.
        grid: Parameter → the values to try.
        runs: For each setting and instance, and again for the winner.
    """
    runs, seed = whole("runs", runs), whole("seed", seed, None)
    cases = inputs.cases(search, operators, goal, instances)
    make = _maker(parse_policy(policy) if isinstance(policy, str) else policy, grid)
    values = _values(grid, len(cases), runs)
    texts = {name: [describe(value) for value in own] for name, own in values.items()}
    for name, own in texts.items():
        if len(set(own)) < len(own):
            raise ValueError(f"grid[{name!r}] holds a value twice, or two that print alike")
    contenders: dict[str, Contender] = {}
    for setting in itertools.product(*values.values()):
        keywords = dict(zip(values, setting, strict=True))
        label = setting_label({name: describe(value) for name, value in keywords.items()})
        contenders |= inputs.contenders({label: make(**keywords)})
    settings = list(contenders)
    with contextlib.suppress(TypeError):  # it has no defaults to compare with
        contenders[UNTUNED] = Contender(make())
    contenders["uniform"] = Contender(opselect.Uniform())

    plan = {"kind": "tune", "seed": seed, "runs": runs, "baseline": "uniform", "grid": texts}
    plan["code_version"] = inputs.version_text(version)
    study = Study(contenders, cases, Workers(workers, check_workers), **plan)
    with study.conducted(out, resume):
        study.complete({name: [(label, "") for label in settings] for name in cases})
        winner = best_label(study.record, analyse(study.record, values)[1])
        finalists = [(label, "") for label in [winner, *list(contenders)[len(settings) :]]]
        study.complete(dict.fromkeys(cases, finalists), stage="fresh", follow=True)
    return Tuning(study.record, values, contenders[winner].policy)


class Tuning(TuningFindings, Result):
    """What `tune` found. It prints as its verdict and tables.

    Attributes:
        best: Parameter → its value in the best setting.
        policy: The policy with that setting. `None` if it is the user's own and came from disk.
        analysis: The ANOVA and pairwise tests; `analysis.setting` has "any" where no effect shows.
        grid_scores: What was analysed, with an axis a parameter and the runs last: the scores
            or, with several instances or infinite scores, their ranks among runs on one seed.
            A failed run ranks so low that no other runs make up for it.
        ranked: Whether `grid_scores` holds ranks.
        scores: "tuned", "untuned" and "uniform" → one score a run, on fresh seeds.
        score: The mean of the tuned policy's fresh scores.
        differences: "untuned" and "uniform" → the tuned policy's advantage, on fresh seeds.
    """

    verdict = property(tuning_report.verdict)
    tables = tuning_report.tables
    page = tuning_report.page


def _maker(policy: Any, grid: Any) -> Callable[..., Any]:
    if not isinstance(grid, Mapping) or not grid:
        raise ValueError('grid must map parameters to their values: {"alpha": [0.1, 0.5, 0.9]}')
    is_value = isinstance(policy, opselect.Policy)
    if not (is_value or callable(policy)):
        raise TypeError(f"policy must be a policy, its class or a spec, not {policy!r}")
    kind = type(policy) if is_value else policy
    parameters = inspect.signature(kind).parameters
    if not any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters.values()):
        for name in (name for name in grid if name not in parameters):
            near = (
                f"did you mean {closest(str(name), parameters)!r}?" if parameters else "it has none"
            )
            raise ValueError(f"{describe(kind)} has no parameter {name!r}; {near}")
    return functools.partial(dataclasses.replace, policy) if is_value else policy


def _values(grid: Mapping[str, Any], instances: int, runs: int) -> dict[str, list[Any]]:
    sized: dict[str, Any] = {}
    for name, own in grid.items():
        if isinstance(own, str) or not isinstance(own, Iterable):
            raise ValueError(f"grid[{name!r}] must be a list of values, not {own!r}")
        endless = itertools.islice(own, inputs.MAX_RUNS + 1)
        sized[name] = own if isinstance(own, Sized) else list(endless)
        if not len(sized[name]):
            raise ValueError(f"grid[{name!r}] is empty: give it at least one value")
    inputs.check_size(math.prod(map(len, sized.values())), "settings", instances, runs)
    return {
        name: [
            value.item() if isinstance(value, np.generic) else value
            for value in (sorted(own, key=repr) if isinstance(own, set) else own)
        ]
        for name, own in sized.items()
    }
