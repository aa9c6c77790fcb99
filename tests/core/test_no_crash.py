"""No sequence of calls from Python may crash the interpreter."""

import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest
from sample_policies import EpsilonGreedy, GreedyState, play

from opselect import UCB1, Auto, Selector

SCRIPT = Path(__file__).parents[1] / "support" / "misuse.py"


@pytest.mark.parametrize("seed", [1, 2])
def test_random_misuse_of_selectors_and_states(seed):
    # In development mode Python fills freed memory with rubbish, and checks the ends of blocks.
    command = [sys.executable, "-X", "dev", SCRIPT, str(seed), "15000"]
    process = subprocess.run(command, capture_output=True, text=True)
    assert process.returncode == 0, process.stderr
    assert int(process.stdout) > 1500  # So many of the calls were accepted.


def starting(make):
    @dataclass(frozen=True)
    class Mine(EpsilonGreedy):
        def start(self):
            return make(self)

    return Mine()


def test_a_state_serves_one_selector():
    state = GreedyState(EpsilonGreedy())
    first = Selector(2, starting(lambda policy: state))
    with pytest.raises(ValueError, match=r"start\(\) must return a new one"):
        Selector(5000, first.policy)
    assert set(play(first, 100)) == {0, 1}


def test_a_rule_cannot_change_its_own_selector():
    class Removes(GreedyState):
        def scores(self):
            selector.remove(0)

    selector = Selector(2, starting(Removes))
    selector.update_many(selector.select_many(2), [0, 0])
    with pytest.raises(RuntimeError, match="must not call its own selector"):
        selector.select()
    assert len(selector.operators) == 2


def test_a_table_in_python_cannot_nest_without_end():
    class Nested(GreedyState):
        parts = ("inner",)

        def configure(self):
            self.inner = Nested(self.policy)

    with pytest.raises(TypeError, match="only a compiled table has parts"):
        Selector(2, starting(Nested))


def test_a_compiled_state_is_closed_to_python():
    with pytest.raises(TypeError, match="only a selector"):
        Auto().start().learn(0, 1.0)
    with pytest.raises(AttributeError, match="only a selector"):
        UCB1().start().mean = None

    class Extended(type(UCB1().start())):
        pass

    with pytest.raises(TypeError, match="extend State"):
        Selector(2, starting(Extended))


def test_a_state_of_auto_that_was_never_set_up_is_refused():
    kind = type(Auto().start())
    with pytest.raises(TypeError, match=r"get one from Auto\(\)\.start\(\)"):
        Selector(2, starting(lambda policy: kind.__new__(kind)))
