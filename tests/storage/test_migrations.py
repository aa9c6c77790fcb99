"""Versions of a policy's state, and what new pickles name."""

import json
import pickle
import pickletools
from dataclasses import dataclass

import pytest
from sample_policies import EpsilonGreedy, GreedyState, exported, play
from selector_fixtures import objects_start

import opselect
from opselect import Selector
from opselect.storage.migrations import formats


class RenamedState(opselect.State):
    columns = ("mean",)

    def scores(self):
        return self.mean


def saved_by_the_first_version():
    selector = Selector(4, EpsilonGreedy(), seed=0)
    play(selector, 50)
    return selector, selector.to_json()


def second_version(**members):
    """The same policy, as its author changed it later."""
    members |= {"state_version": 2, "start": lambda self: RenamedState(self)}
    return dataclass(frozen=True)(type("EpsilonGreedy", (EpsilonGreedy,), members))()


def test_a_policy_migrates_its_own_state():
    selector, text = saved_by_the_first_version()
    policy = second_version(migrate_state=lambda self, table, version: {"mean": table["value"]})
    loaded = Selector.from_json(text, 4, policy)
    assert isinstance(selector._kernel.state, GreedyState)
    assert loaded._kernel.state.mean.tolist() == selector._kernel.state.value.tolist()
    with pytest.raises(ValueError, match=r"^EpsilonGreedy was saved with state version 2.*upgrade"):
        Selector.from_json(loaded.to_json(), 4, EpsilonGreedy())


def test_a_policy_without_a_migration_says_what_it_needs():
    with pytest.raises(ValueError, match=r"give it a method migrate_state"):
        Selector.from_json(saved_by_the_first_version()[1], 4, second_version())


def test_new_pickles_name_only_what_the_package_exports():
    everything = [objects_start(opselect.Auto()), [Selector(4, p) for p in exported().values()]]
    # Protocol 3 spells out each module and name together.
    opcodes = pickletools.genops(pickle.dumps(everything, protocol=3))
    named = {text for opcode, text, _ in opcodes if opcode.name == "GLOBAL" and "opselect" in text}
    assert {"opselect Choice", "opselect Selector", "opselect AbsentOperator"} <= named
    assert named <= {f"opselect {name}" for name in opselect.__all__}


@pytest.mark.parametrize("version", [2, 3, 4])
def test_a_format_that_was_never_released_is_refused(version, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(formats, "VERSION", version)
        data = pickle.dumps(Selector(2))
    text = json.dumps(json.loads(Selector(2).to_json()) | {"version": version})
    message = f"format version {version}, which only development builds.*start a new selector"
    with pytest.raises(ValueError, match=message):
        pickle.loads(data)
    with pytest.raises(ValueError, match=message):
        Selector.from_json(text, 2)
    with pytest.raises(ValueError, match=message):
        Selector(2, prior=text)
