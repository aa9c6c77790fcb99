"""What the adapters pickle can be opened by later releases."""

import importlib
import io
import json
import pickle
import pickletools

import pytest
from checkpoints import CHECKPOINTS
from selector_fixtures import FIXTURES

from opselect import AdaptivePursuit
from opselect.adapters.deap import AdaptiveVariation

ADAPTERS = ["alns", "deap", "optuna", "pymoo-mating", "pymoo-variant"]
VERSION_1 = FIXTURES / "checkpoints-v1"
# `Auto` has changed since these were saved, as has `report`, which the adapters of version 2 call.
CHANGED = {
    ("checkpoints-v1", "Auto"),
    ("checkpoints-v2", "Auto"),
    ("checkpoints-v2", "AdaptivePursuit"),
    ("checkpoints-v3", "Auto"),
}


@pytest.mark.parametrize("folder", sorted(FIXTURES.glob("checkpoints-v*")), ids=lambda p: p.name)
@pytest.mark.parametrize("policy", ["AdaptivePursuit", "Auto"])
@pytest.mark.parametrize("name", CHECKPOINTS)
def test_a_checkpoint_goes_on_as_recorded(folder, name, policy):
    recorded = json.loads((folder / "later.json").read_text())[f"{name}-{policy}"]
    _, go_on = CHECKPOINTS[name]
    found = go_on(pickle.loads((folder / f"{name}-{policy}.pickle").read_bytes()))
    if (folder.name, policy) in CHANGED:
        # The choices may differ. All else is there, and runs.
        assert len(found) == len(recorded)
        assert found[3:] == recorded[3:] if name == "objects" else sum(found) > 0.8 * sum(recorded)
    else:
        assert found == recorded


def names_in(checkpoint):
    """Each module and name that loading would look up. Protocol 3 spells them out in one opcode."""
    opcodes = pickletools.genops(io.BytesIO(pickle.dumps(checkpoint, protocol=3)))
    return {tuple(argument.split()) for opcode, argument, _ in opcodes if opcode.name == "GLOBAL"}


@pytest.mark.parametrize("origin", ["new", "version 1"])
@pytest.mark.parametrize("name", ADAPTERS)
def test_a_checkpoint_names_only_what_the_adapter_exports(name, origin):
    start, go_on = CHECKPOINTS[name]
    if origin == "new":
        checkpoint = start(AdaptivePursuit())
    else:
        checkpoint = pickle.loads((VERSION_1 / f"{name}-AdaptivePursuit.pickle").read_bytes())
    public = importlib.import_module(f"opselect.adapters.{name.split('-')[0]}")
    ours = {each for each in names_in(checkpoint) if "adapters" in each[0].split(".")}
    assert ours
    assert ours <= {(public.__name__, exported) for exported in public.__all__}
    copied = pickle.loads(pickle.dumps(checkpoint))
    assert go_on(copied) == go_on(checkpoint)


@pytest.mark.parametrize("name", ADAPTERS)
def test_a_later_version_is_refused(name, monkeypatch):
    checkpoint = CHECKPOINTS[name][0](AdaptivePursuit())
    monkeypatch.setattr("opselect.adapters.adapter.VERSION", 99)
    with pytest.raises(ValueError, match=r"format version 99.*upgrade opselect"):
        pickle.loads(pickle.dumps(checkpoint))


class Solver:
    def __init__(self):
        self.adaptive = AdaptiveVariation([self.cross], [self.flip])

    def cross(self, first, second):
        return first, second

    def flip(self, individual):
        return (individual,)


def test_operators_may_refer_back_to_the_adapter():
    selector = pickle.loads(pickle.dumps(Solver().adaptive.selector))
    assert selector.operators["cross"].__self__.adaptive.selector is selector
