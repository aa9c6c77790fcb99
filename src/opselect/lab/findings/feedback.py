"""What a search told its selectors: whether there was anything to learn from, and at what cost."""

import math
from collections import Counter, defaultdict

from opselect.lab.studies.record import Record

UNUSED, UNANSWERED, UNREWARDED = "selector unused", "no answers", "all rewards 0"


def faults(record: Record, label: str, instance: str, stage: str = "main") -> dict[str, str]:
    """A selector's name ("" for the root) → what it lacked in every followed run."""
    totals: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for run in record.uses(label, instance, stage):
        for use in run:
            chosen, answers, gains = int(any(use["periods"])), use["uses"], use["successes"]
            totals[use["selector"]].update(choices=chosen, answers=answers, successes=gains)
    used = {name: own for name, own in totals.items() if own["choices"] or own["answers"]}
    if totals and not used:
        return {"": UNUSED}
    return {
        name: UNREWARDED if own["answers"] else UNANSWERED
        for name, own in used.items()
        if not own["successes"]
    }


def costs_differ(record: Record, label: str) -> bool:
    """Whether, in any followed run, two operators of one selector differed in their mean cost."""
    for run in (run for name in record.plan.instances for run in record.uses(label, name)):
        first: dict[str, float] = {}
        for use in (use for use in run if use["uses"]):
            cost = use["cost"] / use["uses"]
            if not math.isclose(cost, first.setdefault(use["selector"], cost), rel_tol=1e-6):
                return True
    return False
