"""Adds the fixtures that the present format lacks: python tests/support/make_fixtures.py

A fixture stands for a file that a user holds, so this never replaces one.
"""

import hashlib
import json
import pickle

from checkpoints import CHECKPOINTS
from sample_policies import exported
from selector_fixtures import (
    FIXTURES,
    go_on,
    in_mid_run,
    play_in_context,
    play_with_values,
    with_context,
    with_parameters,
)

from opselect import AdaptivePursuit, Auto, Uniform
from opselect.storage.migrations.formats import VERSION


def add(path, data):
    path.parent.mkdir(exist_ok=True)
    with path.open("xb") as file:
        file.write(data)
    with (FIXTURES / "SHA256SUMS").open("a") as sums:
        name = path.relative_to(FIXTURES.parent).as_posix()
        sums.write(f"{hashlib.sha256(data).hexdigest()}  {name}\n")


def as_json(value):
    return (json.dumps(value, sort_keys=True) + "\n").encode()


def add_selectors(folder):
    later = {}
    for name, policy in exported().items():
        if not (folder / f"{name}.json").exists():
            selector = in_mid_run(policy)
            add(folder / f"{name}.json", (selector.to_json() + "\n").encode())
            add(folder / f"{name}.pickle", pickle.dumps(selector, protocol=4))
            later[name] = go_on(selector)
    if later:
        add(folder / f"later-choices-{len(list(folder.glob('later-*'))) + 1}.json", as_json(later))


def add_parameters(folder):
    later = {}
    for policy in (Auto(), Uniform()):
        name, selector = type(policy).__name__, with_parameters(policy)
        add(folder / f"{name}.json", (selector.to_json() + "\n").encode())
        add(folder / f"{name}.pickle", pickle.dumps(selector, protocol=4))
        later[name] = play_with_values(selector, 20)
    add(folder / "later.json", as_json(later))


def add_contexts(folder):
    later = {}
    for name, selector in (("odds", with_context({"swap": 1})), ("earlier-run", with_context())):
        add(folder / f"{name}.json", (selector.to_json() + "\n").encode())
        add(folder / f"{name}.pickle", pickle.dumps(selector, protocol=4))
        later[name] = play_in_context(selector, 20)
    add(folder / "later.json", as_json(later))


def add_checkpoints(folder):
    later = {}
    for name, (start, resume) in CHECKPOINTS.items():
        for policy in (AdaptivePursuit(), Auto()):
            label = f"{name}-{type(policy).__name__}"
            data = pickle.dumps(start(policy), protocol=4)
            add(folder / f"{label}.pickle", data)
            later[label] = resume(pickle.loads(data))
    add(folder / "later.json", as_json(later))


if __name__ == "__main__":
    add_selectors(FIXTURES / f"selector-v{VERSION}")
    if not (checkpoints := FIXTURES / f"checkpoints-v{VERSION}").exists():
        add_checkpoints(checkpoints)
    if not (parameters := FIXTURES / f"parameters-v{VERSION}").exists():
        add_parameters(parameters)
    if not (contexts := FIXTURES / f"context-v{VERSION}").exists():
        add_contexts(contexts)
