"""Opens a stored study."""

import os
from dataclasses import replace
from pathlib import Path

from opselect.lab.comparison import Comparison
from opselect.lab.fitting.fit import Fit
from opselect.lab.reports.parts import counted, listed
from opselect.lab.studies import formats
from opselect.lab.studies.record import Record
from opselect.lab.tuning import Tuning

_GO_ON = 'To go on, repeat the call under the same version, or with resume="reuse"'


def load(folder: str | os.PathLike[str]) -> Comparison | Tuning | Fit:
    """The result of the last study with `out=folder`. Nothing is run or imported.

    Of an unfinished study it gives the complete rounds, and its verdict says so first.
    """
    path = Path(folder).expanduser()
    record = formats.read(path.parent if path.name in formats.FILES else path)
    if record.plan.kind == "fit":
        tests, names = record.plan.tests, record.plan.tested
        done = (
            len(record.series(label, n, "", "fresh")) >= tests[label]
            for label in tests
            for n in names
        )
        if not (tests and all(done)):
            raise ValueError(
                f"the fit is unfinished, after {counted(len(record.runs), 'run')}. {_GO_ON}"
            )
        return Fit(record)
    record = complete_rounds(record)
    return Tuning(record) if record.plan.kind == "tune" else Comparison(record)


def complete_rounds(record: Record) -> Record:
    """What can be compared fairly: the seeds on which every policy finished every instance."""
    plan, notes = record.plan, []
    if plan.kind == "tune":
        labels, names = plan.settings, list(plan.instances)
    else:  # a policy or an instance that was just added must not hide the others
        labels = [p for p in plan.policies if any(record.series(p, n) for n in plan.instances)]
        names = [n for n in plan.instances if all(record.series(p, n) for p in labels)]
        if absent := [p for p in plan.policies if p not in labels] + sorted(
            plan.instances.keys() - names
        ):
            notes.append(f"The study is unfinished: there is no round with {listed(absent)} yet.")
        policies = {label: plan.policies[label] for label in labels}
        plan = replace(plan, policies=policies, instances={n: plan.instances[n] for n in names})
    rounds = Record(plan, record.runs).rounds(labels) if labels and names else 0
    if not rounds or plan.baseline not in plan.policies:
        raise ValueError(
            f"the study is unfinished, and its {counted(len(record.runs), 'run')} make no complete "
            f"round yet. {_GO_ON}"
        )
    if rounds < plan.runs:
        notes.append(f"The study is unfinished: {rounds:,} of {plan.runs:,} rounds are complete.")
    return Record(replace(plan, runs=rounds), record.runs, notes=notes)
