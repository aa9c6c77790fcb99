"""Adds the fixtures that the present format lacks: python tests/support/make_fixtures.py

It never replaces one. To renew a fixture that is not yet released, delete it first.
"""

import json
import math
import pickle

from checkpoints import CHECKPOINTS
from sample_policies import exported
from selector_fixtures import (
    FIXTURES,
    go_on,
    in_mid_run,
    objects_start,
    with_context,
    with_parameters,
)

from opselect import Acceptance, AdaptivePursuit, Auto, Uniform, lab
from opselect.acceptance import saving
from opselect.lab.studies import formats
from opselect.lab.studies.record import Key
from opselect.storage.migrations import adapters
from opselect.storage.migrations.formats import VERSION


def add(path, data):
    path.parent.mkdir(exist_ok=True)
    if not path.exists():
        path.write_bytes(data)


def add_selector(folder, name, selector):
    add(folder / f"{name}.json", (selector.to_json() + "\n").encode())
    add(folder / f"{name}.pickle", pickle.dumps(selector, protocol=4))


def add_policies(folder):
    later = {}
    for name, policy in exported().items():
        if not (folder / f"{name}.json").exists():
            selector = in_mid_run(policy)
            add_selector(folder, name, selector)
            if name != "Auto":
                later[name] = go_on(selector)
    if later:
        path = folder / f"later-choices-{len(list(folder.glob('later-*'))) + 1}.json"
        add(path, (json.dumps(later, sort_keys=True) + "\n").encode())


def add_checkpoints(folder, starts):
    for name, start in starts.items():
        for policy in (AdaptivePursuit(), Auto()):
            data = pickle.dumps(start(policy), protocol=4)
            add(folder / f"{name}-{type(policy).__name__}.pickle", data)


def two_steps(selector, seed):
    """Run r with n operators scores n + r, but the last run with two fails."""
    run = [Key("", "", "", "main", run).seed(0) for run in range(3)].index(seed)
    score = len(selector.operators) + run
    selector.report(selector.select(), 20, 10, 1, accepted=True)
    selector.report(selector.select(), 10, score, 3, accepted=True)
    failed = (len(selector.operators), run) == (2, 2)
    return {"score": math.inf if failed else score, "feasible": not failed, "end": "budget"}


def add_study(folder):
    if not folder.exists():
        own = {"=own, é": lab.Contender("ap", operators=["x", "y"])}
        options = {"runs": 3, "workers": 1, "leave_one_out": True, "version": "fixture"}
        lab.compare(two_steps, 3, own, out=folder, **options)
        (folder / ".study.lock").unlink(missing_ok=True)


def walked():
    acceptance = Acceptance(goal="max", seed=1, heat=1.5)
    for step in range(400):
        acceptance.accept((0, 0), (-(step % 2), 3 - step % 201), step / 1000)
    return acceptance


if __name__ == "__main__":
    add_policies(FIXTURES / f"selector-v{VERSION}")
    add_checkpoints(FIXTURES / f"checkpoints-v{VERSION}", {"objects": objects_start})
    starts = {name: start for name, (start, _) in CHECKPOINTS.items()}
    add_checkpoints(FIXTURES / f"adapters-v{adapters.VERSION}", starts)
    add_selector(FIXTURES / f"parameters-v{VERSION}", "Auto", with_parameters(Auto()))
    add_selector(FIXTURES / f"parameters-v{VERSION}", "Uniform", with_parameters(Uniform()))
    add_selector(FIXTURES / f"context-v{VERSION}", "odds", with_context({"swap": 1, "nudge": 3}))
    add_selector(FIXTURES / f"context-v{VERSION}", "earlier-run", with_context())
    add_selector(FIXTURES / f"acceptance-v{saving.VERSION}", "walked", walked())
    add_study(FIXTURES / f"studies-v{formats.VERSION}" / "compare")
