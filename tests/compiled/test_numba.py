"""A selector as an argument of a function under Numba."""

import gc
import subprocess
import sys
import warnings
import weakref

import numba
import numpy as np
import pytest
from sample_policies import EpsilonGreedy

from opselect import Integer, Real, Selector, UnknownChoice, tunable
from opselect.core.ledger import MAX_PENDING

OPERATORS = ["plain", tunable("tuned", size=Integer(1, 9), step=Real(0, 1))]


def pair(policy=None):
    first = Selector(OPERATORS, policy, seed=1)
    return first, Selector.from_json(first.to_json(), OPERATORS)


@numba.njit(nogil=True)
def every_call(selector, steps):
    hard, soft, indices = 9, 0.0, np.zeros(steps)
    for step in range(steps):
        choice = selector.select()
        indices[step] = choice.index + choice.id
        gain = choice.params["size"] * choice.params["step"] if choice.index else -1.0
        if step % 5 == 0:
            selector.update(choice, max(gain, 0), 2)
        elif step % 5 == 1:
            selector.discard(choice)
        elif step % 5 == 2:
            selector.report(choice, -soft, gain - soft, goal="max")
        elif step % 5 == 3:
            selector.report(choice, (hard, soft), (hard, soft - gain), cost=0.5)
        else:
            selector.report(choice, 3, np.nan if step % 2 else 2)
    return selector, indices


@pytest.mark.parametrize("policy", ["auto", "dmab"])
def test_a_seed_gives_the_same_run_as_in_python(policy):
    compiled, plain = pair(policy)
    references = sys.getrefcount(compiled)
    returned, indices = every_call(compiled, 500)
    assert returned is compiled
    assert indices.tolist() == every_call.py_func(plain, 500)[1].tolist()
    assert compiled.to_json() == plain.to_json()
    assert repr(compiled.summary()) == repr(plain.summary())
    del returned
    gc.collect()
    assert sys.getrefcount(compiled) == references


@numba.njit
def masked(selector, allowed):
    for step in range(100):
        choice = selector.select(allowed) if step % 2 else selector.select(allowed=allowed[::-1])
        selector.update(choice, choice.index)


def test_a_mask_does_what_it_does_in_python():
    compiled = Selector(4, seed=1)
    compiled.remove(1)
    plain = Selector.from_json(compiled.to_json(), 4)
    allowed = np.array([False, True, True, True])
    masked(compiled, allowed)
    masked.py_func(plain, allowed)
    for wrong, message in ((np.ones(3, bool), "each operator"), (np.zeros(4, bool), "no operator")):
        with pytest.raises(ValueError, match=message):
            masked(compiled, wrong)
    with pytest.raises(numba.TypingError, match="must be an array of booleans"):
        masked(compiled, np.arange(4))
    assert compiled.to_json() == plain.to_json()


@numba.njit
def misuse(selector, other, how):
    choice = selector.select()
    if how == 0:
        selector.update(choice, -1.0)
    elif how == 1:
        selector.report(choice, 1.0, 0.0, np.nan)
    elif how == 2:
        other.update(choice, 1.0)
    elif how == 3:
        selector.update(choice, choice.params["depth"])
    elif how == 4:
        selector.report(choice, 1.0, 0.0, goal="least")
    selector.update(choice, 1.0)
    selector.update(choice, 1.0)


@pytest.mark.parametrize(
    ("how", "error", "message"),
    [
        (0, ValueError, "reward must be finite and at least 0"),
        (1, ValueError, "cost must be finite"),
        (2, UnknownChoice, "the selector that made it"),
        (3, KeyError, "no range of that name"),
        (4, ValueError, "goal must be"),
        (5, UnknownChoice, "answer it once"),
    ],
)
def test_a_wrong_call_raises_and_changes_nothing(how, error, message):
    compiled, plain = pair()
    with pytest.raises(error, match=message):
        misuse(compiled, Selector(2), how)
    choice = plain.select()
    if how == 5:
        plain.update(choice, 1)
    assert compiled.to_json() == plain.to_json()
    alive = weakref.ref(compiled)
    del compiled
    gc.collect()
    assert alive() is None


def test_a_loan_that_is_dropped_gives_the_selector_back():
    selector = Selector(2)
    selector._lend()
    assert selector.select().id == 0


@pytest.mark.filterwarnings("ignore::numba.NumbaPendingDeprecationWarning")
def test_selectors_in_a_list_come_back_after_an_error_too():
    @numba.njit
    def step(given, reward):
        given[1].update(given[1].select(), reward)

    selectors = [Selector(2), Selector(3)]
    step(selectors, 1.0)
    with pytest.raises(ValueError, match="reward must be finite"):
        step(selectors, -1.0)
    with pytest.raises(TypeError, match="is written in Python"):
        step([*selectors, Selector(2, EpsilonGreedy())], 1.0)
    assert [selector.select().id for selector in selectors] == [0, 2]


@numba.njit
def leave_unanswered(selectors, steps):
    for selector in selectors:
        for _ in range(steps):
            selector.select()


def test_a_loop_takes_selectors_with_and_without_parameters():
    destroy = Selector(OPERATORS)
    repair = destroy.spawn(2, "repair")
    leave_unanswered((destroy, repair), 3)
    assert (destroy.pending, repair.pending) == (3, 3)


def test_each_selector_warns_at_the_callers_line_and_a_filter_can_raise():
    def family():
        parent = Selector(2, "uniform")
        return parent, parent.spawn(2, "child")

    with pytest.warns(RuntimeWarning, match="oldest now expire") as caught:
        leave_unanswered(family(), MAX_PENDING + 1)
    assert [each.filename for each in caught] == [__file__] * 2
    selectors = family()
    with warnings.catch_warnings(action="error"), pytest.raises(RuntimeWarning, match="expire"):
        leave_unanswered(selectors, MAX_PENDING + 1)
    assert [selector.names for selector in selectors] == [("0", "1")] * 2


def test_a_selector_that_is_no_argument_or_was_kept_is_refused():
    selector = Selector(2)
    with pytest.raises(numba.TypingError, match="pass it as an argument"):
        numba.njit(lambda: selector.select().index)()

    @numba.njit
    def indices(kept):
        yield kept.select().index

    with pytest.raises(RuntimeError, match="gone back to Python"):
        next(indices(selector))
    assert selector.select().id == 0


def test_an_error_that_the_function_catches_is_not_raised_again():
    @numba.njit
    def forgiving(selector):
        choice = selector.select()
        try:
            selector.update(choice, -1.0)
        except Exception:
            selector.update(choice, 5.0)

    forgiving(selector := Selector(1))
    assert selector.summary().rows()[0]["gain"] == 5


def test_a_policy_in_python_is_refused_and_the_other_selector_comes_back():
    selector = Selector(2)
    with pytest.raises(TypeError, match=r"EpsilonGreedy\(.* is written in Python"):
        misuse(selector, Selector(2, EpsilonGreedy()), 0)
    assert selector.select().id == 0


def test_credit_by_fitness_needs_report():
    with pytest.raises(ValueError, match="ranks by fitness: use report"):
        misuse(Selector(2, "ucb1:credit=AUC(fitness=True)"), Selector(2), 5)


SCRIPT = """
import sys
import opselect
assert not hasattr(opselect.Selector(2), "_numba_type_")
assert "numba" not in sys.modules
import numba

@numba.njit((numba.typeof(opselect.Selector(2)),), cache=True)
def first(selector):
    return selector.select().index

assert first(opselect.Selector(99, seed=1)) == opselect.Selector(99, seed=1).select().index
print(sum(first.stats.cache_hits.values()))
"""


def test_typeof_and_the_cache_work_in_a_new_process_and_opselect_never_imports_numba(tmp_path):
    (script := tmp_path / "script.py").write_text(SCRIPT)
    runs = [subprocess.run([sys.executable, script], capture_output=True, text=True) for _ in "12"]
    assert [(run.stdout, run.stderr) for run in runs] == [("0\n", ""), ("1\n", "")]
