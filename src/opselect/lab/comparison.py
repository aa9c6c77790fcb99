"""`compare`: several policies on the same search and the same seeds."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import opselect
from opselect.lab.findings.comparison import ComparisonFindings
from opselect.lab.findings.dropping import droppable
from opselect.lab.findings.feedback import costs_differ
from opselect.lab.reports import comparison_report
from opselect.lab.result import Result
from opselect.lab.studies import inputs
from opselect.lab.studies.inputs import Contender, Search
from opselect.lab.studies.study import Cell, Out, Resume, Study
from opselect.lab.studies.workers import Workers
from opselect.support.checks import whole

DEFAULT_POLICIES = ("auto", "adaptive-pursuit", "probability-matching", "dmab")


def compare(
    search: Search | None,
    operators: Any,
    policies: Mapping[str, Any] | Iterable[Any] | None = None,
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
    baseline: str | opselect.Policy | None = None,
    leave_one_out: bool | str = False,
) -> "Comparison":
    """Run a search under several policies, and test each against a baseline.

    Args:
        search: `search(selector, seed) -> float`, or with `instances`,
            `search(selector, seed, instance)`. It may return a mapping instead, of "score", its
            own "curve" and other figures. Each run gets its own copy of the search, the operators
            and the instance. A scenario is a search too, with the goal "max".
        operators: As for `Selector`. `None` if each instance brings its own.
        policies: Label → a policy, a spec or a `Contender`; or a list of these. By default
            Auto, Adaptive Pursuit, Probability Matching and D-MAB, and `EqualBudget` if the
            operators turn out to differ in cost. Uniform choice is added.
        runs: For each policy and instance. Run r of every policy has the same seed.
        goal: Whether the best score is the "min" or the "max". Left out, it is "min", and a
            search that reports with the goal "max" is refused.
        seed: Fixes every run.
        workers: How many processes; by default one a core. With 1, runs stay in this process.
        check_workers: Make one run of each search in this process too, and refuse the study if a
            worker's result differs.
        out: A folder that receives each run as it ends.
        version: Your word for the state of your code and data, such as "v2" or a commit. The runs
            in `out` are reused under the same one; without one, only if no code is your own.
        resume: "check" reuses the runs that `version` vouches for, after making a few of them
            again; "reuse" takes all, unchecked; "rerun" takes none. The others are kept aside.
        instances: Name → anything, or → a `Case` with its own operators, goal or search. If
            `search` is `None`, a scenario among them is its own search.
        baseline: The label of the policy to test against; by default uniform choice.
        leave_one_out: Also run without each operator in turn: under the policy with this label
            or, if `True`, under the first one.

    Raises:
        SearchError: A run raised, killed its worker, or did not return a score.
        ValueError: `out` holds a different study, or another process is writing to it; the goal is
            in doubt; or the result depends on `workers`.
    """
    runs, seed = whole("runs", runs), whole("seed", seed, None)
    cases = inputs.cases(search, operators, goal, instances)
    contenders = inputs.contenders(DEFAULT_POLICIES if policies is None else policies)
    first = next(iter(contenders), "uniform")
    uniform = include(contenders, opselect.Uniform())
    if isinstance(baseline, opselect.Policy):
        baseline = include(contenders, baseline)
    baseline = inputs.check_label("baseline", uniform if baseline is None else baseline, contenders)
    dropping = None
    if isinstance(leave_one_out, str):
        dropping = inputs.check_label("leave_one_out", leave_one_out, contenders)
    elif leave_one_out:
        dropping = next((label for label in contenders if label != uniform), first)
    inputs.check_size(len(contenders), "policies", len(cases), runs)

    study = Study(
        contenders,
        cases,
        Workers(workers, check_workers),
        kind="compare",
        seed=seed,
        runs=runs,
        baseline=baseline,
        leave_one_out=dropping,
        code_version=inputs.version_text(version),
    )

    def cells(labels: Iterable[str]) -> dict[str, Sequence[Cell]]:
        return {name: [(label, "") for label in labels] for name in cases}

    def add_equal_budget() -> list[str]:
        """The labels that this call adds."""
        if policies is None and costs_differ(study.record, uniform):
            label = include(contenders, opselect.EqualBudget())
            if label not in study.record.plan.policies:
                study.add({label: contenders[label]})
                return [label]
        return []

    with study.conducted(out, resume):
        if policies is None:
            # One round nearly always tells, and then it takes turns with the others.
            study.begin(cells(contenders))
            add_equal_budget()
        study.complete(cells(contenders), follow=True)
        study.complete(cells(add_equal_budget()), follow=True)
        if dropping:
            # Only a finished run shows which selectors the search spawns.
            paths = {name: droppable(study.record, name) for name in cases}
            inputs.check_size(max(map(len, paths.values())), "operators", len(cases), runs)
            study.complete({name: [(dropping, path) for path in paths[name]] for name in cases})
    return Comparison(study.record)


def include(contenders: dict[str, Contender], policy: opselect.Policy) -> str:
    """The label of `policy` among the contenders, to which it is added if need be."""
    ((label, plain),) = inputs.contenders([policy]).items()
    if label in contenders and contenders[label].policy == policy:
        return label
    if same := [other for other in contenders if contenders[other] == plain]:
        return same[0]
    if label in contenders:
        raise ValueError(f"policies: the label {label!r} is kept for {policy!r}; choose another")
    contenders[label] = plain
    return label


class Comparison(ComparisonFindings, Result):
    """What `compare` found. It prints as its verdict and tables.

    Attributes:
        baseline: The label that the others are tested against.
        scores: Label → one score a run; with several instances, one instance after another.
        runs: For each policy and instance; of an unfinished study, its complete rounds.
    """

    verdict = property(comparison_report.verdict)
    tables = comparison_report.tables
    page = comparison_report.page
