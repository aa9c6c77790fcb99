"""The sentences that must come before a verdict, or go with it, for it not to mislead."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping

from opselect.lab.findings.convergence import as_scored, misleading, of_deltas
from opselect.lab.findings.feedback import UNANSWERED, UNREWARDED, UNUSED, faults
from opselect.lab.reports.parts import counted, listed
from opselect.lab.statistics.differences import Difference
from opselect.lab.studies.record import Record

_FAULTS = {
    UNUSED: "The search never used the selector of {}.",
    UNANSWERED: "The choices of {} were never answered, so nothing was learned: "
    "call update or report for each choice.",
    UNREWARDED: "All rewards of {} were 0, so nothing was learned: "
    "check the reward, and that its goal is the search's.",
}
_DELTAS = "the search seems to report changes from 0, which do not give its objective"
_MOVING = (
    "the best objectives that were reported do not follow the scores, "
    "as when a penalty's weight changes"
)


def notes(record: Record) -> Iterator[str]:
    """What is missing from the runs, or doubtful in them."""
    yield from record.notes
    plan = record.plan
    unbeatable = [
        key
        for key, run in record.runs.items()
        if key.policy in plan.policies and key.instance in plan.instances and key.run < plan.runs
        if run.score == plan.sign(key.instance) * math.inf
    ]
    if unbeatable:
        best = record.runs[unbeatable[0]].score
        yield (
            f"A score of {best} counts as the best possible, in {counted(len(unbeatable), 'run')} "
            f"of {listed(sorted({key.policy for key in unbeatable}))}: "
            f"for a run that failed, return {-best}."
        )
    yield from _inverted(record)
    if rounded := sum(bool(run.rounding) for run in record.runs.values()):
        yield (
            f"The table of this version 1 study was saved again, which rounded or changed "
            f"{counted(rounded, 'score')}."
        )


def _inverted(record: Record) -> Iterator[str]:
    """A score may well have another goal than the objective, but not if it is that objective."""
    for name, about in record.plan.instances.items():
        runs = [run for own in record.plan.policies for run in as_scored(record.series(own, name))]
        opposed = [(r.score, r.curve) for r in runs if r.curve and r.curve["goal"] != about["goal"]]
        if len({score for score, _ in opposed}) > 1 and all(
            score == curve["best"][-1][-1] for score, curve in opposed
        ):
            yield (
                f"This verdict may be upside down{f' on {name}' * bool(name)}: the study's goal is "
                f"{about['goal']}, but the reports show that the search has the goal "
                f"{opposed[0][1]['goal']} for this very score."
            )


def undrawn(
    record: Record, labels: Collection[str], instances: list[str], stage: str = "main"
) -> Iterator[str]:
    """Why there are no curves of a search that reported its steps."""
    series = {n: {label: record.series(label, n, "", stage) for label in labels} for n in instances}
    causes: defaultdict[str, list[str]] = defaultdict(list)
    for name in instances:
        if of_deltas(series[name]):
            causes[_DELTAS].append(name)
        elif misleading(series[name]):
            causes[_MOVING].append(name)
    for cause, names in causes.items():
        yield (
            f"No curves are drawn{f' for {listed(names, 3)}' * any(names)}: {cause}. "
            'To have them, report the true objective, or return it as a "curve" beside the "score".'
        )


def learning_faults(
    record: Record, label: str, instance: str, stage: str = "main"
) -> dict[str, str]:
    """As `faults`, but none for a policy that needs no rewards or a search with its own choices."""
    found = faults(record, label, instance, stage)
    policy = record.plan.policies[label]
    # A contender that names a policy beside its search means that search to use it.
    by_hand = label in record.plan.searches and policy == "Auto()" and UNUSED in found.values()
    return {} if by_hand or policy.startswith(("Uniform(", "EqualBudget(", "Fixed(")) else found


def unlearned(
    record: Record, labels: Mapping[str, str], instances: list[str], stage: str = "main"
) -> Iterator[str]:
    """Who had nothing to learn from. `labels` maps the name to show to the policy's label."""
    groups: defaultdict[tuple[str, str], list[str]] = defaultdict(list)
    for shown, label in labels.items():
        places: defaultdict[tuple[str, str], list[str]] = defaultdict(list)
        for name in instances:
            for selector, fault in learning_faults(record, label, name, stage).items():
                places[selector, fault].append(name)
        for (selector, fault), names in places.items():
            where = f" in the selector {selector}" if selector else ""
            groups[fault, where + f" on {listed(names, 3)}" * (names != instances)].append(shown)
    for (fault, where), who in groups.items():
        yield _FAULTS[fault].format(listed(who) + where)


def failures(found: Mapping[str, Difference], baseline: str) -> Iterator[str]:
    """Who failed how often, and who won or lost most pairs but is judged by that."""
    if not (any_one := next(iter(found.values()), None)):
        return
    counts = {label: own.failures for label, own in found.items() if own.failures}
    if counts or any_one.baseline_failures:
        runs = any_one.wins + any_one.losses + any_one.ties
        cases = [f"{label} in {count:,}" for label, count in counts.items()]
        yield (
            f"Of {counted(runs, 'run')} each, some failed (an infinite score): "
            f"{''.join(case + ', ' for case in cases)}{baseline} in "
            f"{any_one.baseline_failures or 'none'}."
        )
    for label, own in found.items():
        if (own.wins - own.losses) * (own.failures - own.baseline_failures) > 0:
            winner, loser = (label, baseline) if own.wins > own.losses else (baseline, label)
            yield (
                f"Although {winner} won {max(own.wins, own.losses):,} pairs of runs and {loser} "
                f"{min(own.wins, own.losses):,}, failures count first."
            )
