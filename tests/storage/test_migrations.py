"""Versions of a policy's state, and what new pickles name."""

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


def test_what_report_had_learned_in_version_2_is_carried_over():
    old = {
        "course": {"step": 9, "parent": 8, "votes": [1, 2, 3, 4], "records": 5, "repairs": 6},
        "balances": [10, 11, 12, 13, 20, 21, 22, 23],  # Gains, losses, logs of sizes, count.
        "makers": [7, 1],
        "own": [9, 4, 0.5],
    }
    new = formats.migrate({"reports": old, "ledger": {}}, 2, None)["reports"]
    names = ("step", "gains_made", "gains_taken", "losses_made", "losses_taken")
    assert [new["course"][name] for name in names] == [9, 1, 2, 3, 4]
    assert new["accounts"].pop("table").tolist() == [[10, 11, 13, 12, 0, 0], [20, 21, 23, 22, 0, 0]]
    assert new["accounts"] == {"makers": [7, 1], "variance": 0.5, "charged": 4}
