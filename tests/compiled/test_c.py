"""An extension in C, compiled against the header that is installed."""

import importlib.util
import math
import shlex
import shutil
import subprocess
import sys
import sysconfig
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from sample_policies import EpsilonGreedy, exported, play

import opselect
from opselect import Categorical, Integer, Selector, Watcher, tunable

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="it calls the compiler as on Unix")

SOURCE = Path(__file__).with_name("extension.c")
INCLUDES = [f"-I{folder}" for folder in (opselect.get_include(), sysconfig.get_path("include"))]
OPERATORS = ["first", tunable("gains", size=Integer(1, 9)), "last"]


@pytest.fixture(scope="module")
def extension(tmp_path_factory):
    built = tmp_path_factory.mktemp("extension") / "extension.so"
    linker = shlex.split(sysconfig.get_config_var("LDSHARED"))
    subprocess.run(
        [*linker, "-fPIC", "-Wall", "-Werror", *INCLUDES, SOURCE, "-o", built], check=True
    )
    spec = importlib.util.spec_from_file_location("extension", built)
    return importlib.util.module_from_spec(spec)


def descend(selector, steps):
    """The extension's loop."""
    value = 0.0
    for step in range(steps):
        choice = selector.select([0, 1] if step % 2 else None)
        size = choice.params["size"] if choice.index == 1 and step % 3 == 0 else -1
        selector.report(choice, value, value - size)
        value = min(value, value - size)
    return value


def pair(operators=OPERATORS, policy=None, **keywords):
    first = Selector(operators, policy, seed=1, **keywords)
    return first, Selector.from_json(first.to_json(), operators)


@pytest.mark.parametrize("name", [name for name in exported() if name != "Fixed"])
def test_a_run_in_c_ends_in_the_very_state_of_one_in_python(extension, name):
    in_c, in_python = pair(policy=exported()[name], record=name == "Auto")
    assert extension.descend(in_c, 600) == descend(in_python, 600) < 0
    assert in_c.to_json() == in_python.to_json()


@pytest.mark.parametrize(("goal", "net_gain"), [(None, 1), ("min", 1), ("max", -1)])
def test_accepted_deltas_count_under_the_selectors_goal(extension, goal, net_gain):
    in_c, in_python = pair(goal=goal)
    for delta, accepted in [(-3, 1), (2, -1), (-5, 0), (7, 0)] * 50:  # In C, all but 0 is true.
        assert extension.report(in_c, 0, delta, False, accepted) is None
        in_python.report(in_python.select(), 0, delta, accepted=bool(accepted))
    assert in_c.to_json() == in_python.to_json()
    assert sum(row["net_gain"] or 0 for row in in_c.summary().rows()) == 50 * net_gain


@pytest.mark.parametrize("accepted", [None, True])
@pytest.mark.parametrize("goal", ["min", "max"])
def test_any_infinity_is_infeasible(extension, goal, accepted):
    in_c, in_python = pair(goal=goal)
    for bad in (math.inf, -math.inf, math.nan):
        for before, after in ((5, bad), (bad, -bad), (bad, 5)):
            assert extension.report(in_c, before, after, goal == "max", accepted) is None
            in_python.report(in_python.select(), before, after, accepted=accepted)
    assert in_c.to_json() == in_python.to_json()
    assert sum(row["successes"] for row in in_c.summary().rows()) == 3


@pytest.mark.parametrize("goal", ["min", "max"])
def test_the_other_goal_gets_a_status_and_changes_nothing(extension, goal):
    in_c, in_python = pair(goal=goal)
    other_goal, message = extension.report(in_c, 5, 4, goal == "min", None)
    assert other_goal
    assert "give the goal in one place" in message
    in_python.select()
    assert in_c.to_json() == in_python.to_json()


def test_a_category_of_numbers_gives_its_value_and_another_an_error(extension):
    in_c, in_python = pair(["first", tunable("gains", size=Categorical([2.5, 40])), "last"])
    assert extension.descend(in_c, 200) == descend(in_python, 200)
    for values in (["a", "b"], [2**60 + 1], [10**400]):
        unfit = Selector(["first", tunable("gains", size=Categorical(values)), "last"], seed=1)
        assert "reads only numbers" in extension.descend(unfit, 200)


@pytest.mark.parametrize("policy", ["auto", "uniform"])
def test_a_context_does_what_it_does_in_python(extension, policy):
    in_c, in_python = pair(policy=policy)
    assert extension.informed(in_c, 900) == 0
    for step in range(900):
        features = {"feasible": step % 3 > 0, "level": step % 11, "job": f"n° {step * step % 199}"}
        context = dict(list(features.items())[: step % 3 if step < 30 else 3])
        choice = in_python.select([0, 1] if step % 2 else None, context=context)
        in_python.update(choice, choice.index == (step % 3 > 0))
    assert in_c.to_json() == in_python.to_json()


def test_a_bad_context_gets_a_status_and_changes_nothing(extension):
    selector = Selector(2)
    selector.select(context={"x": 1})
    before = selector.to_json()
    assert extension.bad_contexts(selector) == [True] * 7
    assert selector.to_json() == before


def test_masks_go_by_index_after_a_removal(extension):
    in_c, in_python = pair()
    for selector in (in_c, in_python):
        selector.remove("first")
    assert extension.descend(in_c, 200) == descend(in_python, 200)


def test_wrong_calls_get_a_status_and_change_nothing(extension):
    in_c, in_python = pair()
    assert extension.misuse(in_c) == [True] * 14
    in_python.update(in_python.select(), 1)
    assert in_c.to_json() == in_python.to_json()


def test_null_pointers_and_closed_handles_get_a_status_and_change_nothing(extension):
    in_c, in_python = pair()
    references = sys.getrefcount(in_c)
    assert extension.bad_pointers(in_c) == [True] * 9
    in_python.select()
    assert in_c.to_json() == in_python.to_json()
    assert sys.getrefcount(in_c) == references


def test_a_thread_that_outlasts_the_loan_is_told_and_loses_no_step(extension):
    selector = Selector(3, seed=1)
    steps, told = extension.close_in_mid_run(selector)
    assert told
    assert sum(row["uses"] for row in selector.summary().rows()) == steps


def test_close_keeps_the_callers_exception(extension):
    selector = Selector(2)
    with pytest.raises(ZeroDivisionError):
        extension.while_open(selector, lambda: 1 / 0)
    assert selector.select().id == 0


def test_a_subclass_is_refused_only_if_it_has_a_step_of_its_own(extension):
    class Labelled(Selector):
        label = "mine"

    class Logging(Labelled):
        def report(self, *arguments):
            print(arguments)

    assert extension.descend(Labelled(OPERATORS, seed=1), 50) == descend(pair()[0], 50)
    with pytest.raises(TypeError, match=r"Logging has its own report\(\).*pass a plain Selector"):
        extension.descend(Logging(OPERATORS), 1)


def test_what_cannot_be_lent_is_refused_by_name(extension):
    with pytest.raises(TypeError, match=r"EpsilonGreedy\(.* is written in Python"):
        extension.descend(Selector(3, EpsilonGreedy()), 1)
    with pytest.raises(TypeError, match=r"needs an opselect\.Selector, not 3"):
        extension.descend(3, 1)


def test_python_is_refused_while_the_selector_is_lent(extension):
    selector = Selector(3, seed=1)
    child = selector.spawn(2, "child")
    ours, theirs = selector.select(), child.select()
    calls = [selector.select, selector.to_json, selector.reset, lambda: selector.add("more")]
    for call in [*calls, lambda: selector.update(ours, 1), lambda: child.report(theirs, 1, 0)]:
        with pytest.raises(RuntimeError, match="compiled code is using this selector"):
            extension.while_open(selector, call)
    selector.update(ours, 1)
    assert len(play(selector, 5)) == 5


def test_a_parent_is_not_changed_while_its_child_is_lent(extension):
    selector = Selector(3, seed=1)
    child = selector.spawn(2, "child")
    play(selector, 30)
    before = selector.to_json()
    for call in (selector.reset, lambda: selector.reseed(9)):
        with pytest.raises(RuntimeError, match="or one related to it"):
            extension.while_open(child, call)
    assert selector.to_json() == before


@pytest.mark.filterwarnings("ignore:.*makes no use of a context")
@pytest.mark.parametrize("policy", ["auto", "uniform", "ap", "ucb1"])
def test_steps_go_on_while_another_thread_holds_the_interpreter(extension, policy):
    operators = [*OPERATORS, tunable("kinds", kind=Categorical([1, 2]))]
    selector = Selector(operators, policy, seed=1)
    selector.update(selector.select(context={"x": 1, "kind": "a"}), 1)
    if policy == "auto":
        selector = Selector(operators, seed=1, prior=selector)
    assert extension.with_lock_held(selector)
    assert selector.pending == 429


def test_threads_lose_no_step(extension):
    selector = Selector(OPERATORS, seed=1)
    with ThreadPoolExecutor(3) as pool:
        assert all(value < 0 for value in pool.map(extension.descend, [selector] * 3, [20_000] * 3))
    assert sum(row["uses"] for row in selector.summary().rows()) == 60_000
    assert selector.pending == 0


class Noting(Watcher):
    def __init__(self):
        self.notes = []

    def chose(self, choice):
        self.notes.append((choice.name, choice.params))

    def reported(self, *step):
        self.notes.append(step)


def test_a_watcher_is_told_the_same(extension, capsys):
    in_c, in_python = pair()
    for selector in (in_c, in_python):
        selector.watch(Noting())
    assert extension.descend(in_c, 50) == descend(in_python, 50)
    assert in_c._watcher.notes == in_python._watcher.notes
    in_c._watcher.notes = None
    assert "watcher was interrupted, or raised" in extension.descend(in_c, 1)
    assert "AttributeError" in capsys.readouterr().err
    assert in_c.pending == 0


@pytest.mark.skipif(not shutil.which("c++"), reason="there is no C++ compiler")
def test_the_header_is_cpp_too():
    command = ["c++", "-x", "c++", "-fsyntax-only", "-Wall", *INCLUDES, SOURCE]
    assert subprocess.run(command, capture_output=True, text=True).stderr == ""
