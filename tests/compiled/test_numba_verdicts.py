"""Under Numba, `accepted`, the goal and infinities mean what they do in Python."""

import numba
import numpy as np
import pytest

from opselect import Selector


def pair(goal=None):
    first = Selector(3, goal=goal, seed=1)
    return first, Selector.from_json(first.to_json(), 3)


def total(selector, column):
    return sum(row[column] or 0 for row in selector.summary().rows())


@numba.njit
def report(selector, before, after, accepted, goal=None):
    selector.report(selector.select(), before, after, accepted=accepted, goal=goal)


@pytest.mark.parametrize("kind", [bool, int, np.uint8])
@pytest.mark.parametrize(("goal", "net_gain"), [(None, 1), ("min", 1), ("max", -1)])
def test_accepted_deltas_count_under_the_selectors_goal(goal, net_gain, kind):
    compiled, plain = pair(goal)
    for delta, accepted in [(-3.0, 1), (2.0, 1), (-5.0, 0), (7.0, 0)] * 50:
        report(compiled, 0, delta, kind(accepted))
        report.py_func(plain, 0, delta, kind(accepted))
    assert compiled.to_json() == plain.to_json()
    assert total(compiled, "net_gain") == 50 * net_gain


def test_a_verdict_may_be_known_at_some_steps_only():
    @numba.njit
    def search(selector):
        for step in range(30):
            accepted = None if step % 3 == 0 else step % 3 == 1
            selector.report(selector.select(), 10 * step, 10 * step - 2, accepted=accepted)

    compiled, plain = pair()
    search(compiled)
    search.py_func(plain)
    assert compiled.to_json() == plain.to_json()
    assert total(compiled, "net_gain") == 20


@pytest.mark.parametrize("shape", [float, lambda x: (0.0, float(x))], ids=["number", "tuple"])
@pytest.mark.parametrize("goal", ["min", "max"])
def test_any_infinity_is_infeasible(goal, shape):
    compiled, plain = pair(goal)
    for bad in (np.inf, -np.inf, np.nan):
        for before, after in ((5, bad), (bad, -bad), (bad, 5)):
            report(compiled, shape(before), shape(after), True, goal)
            report.py_func(plain, shape(before), shape(after), True, goal)
    assert compiled.to_json() == plain.to_json()
    assert total(compiled, "successes") == 3


@pytest.mark.parametrize(
    ("own", "accepted", "goal", "error", "message"),
    [
        ("min", True, "max", ValueError, "give the goal in one place"),
        ("max", True, "min", ValueError, "give the goal in one place"),
        (None, 2, "min", TypeError, "accepted must be True or False"),
        (None, -1, "min", TypeError, "accepted must be True or False"),
    ],
)
def test_a_wrong_value_is_refused_and_changes_nothing(own, accepted, goal, error, message):
    compiled, plain = pair(own)
    for call, selector in ((report, compiled), (report.py_func, plain)):
        with pytest.raises(error, match=message):
            call(selector, 5.0, 4.0, accepted, goal)
    assert compiled.to_json() == plain.to_json()
    assert compiled.pending == 1


@pytest.mark.parametrize(
    ("after", "accepted", "message"),
    [((0, 4), 0.5, "accepted must be True or False"), (np.inf, True, r"\(np.inf, np.inf\)")],
)
def test_a_wrong_type_is_refused_with_its_cure(after, accepted, message):
    with pytest.raises(numba.TypingError, match=message):
        report(Selector(1), (0, 5), after, accepted)


def test_a_verdict_inside_try_is_never_taken_for_the_cost():
    @numba.njit
    def guarded(selector):
        choice = selector.select()
        try:  # Here some versions of Numba pass keyword arguments by position.
            selector.report(choice, 0.0, 1.0, accepted=False)
        except Exception:
            selector.discard(choice)

    selector = Selector(1)
    try:
        guarded(selector)
    except numba.TypingError as error:
        refused = "make the call in a function of its own" in str(error)
    else:
        refused = False
    (row,) = selector.summary().rows()
    assert (row["cost"], row["accepted_rate"]) == ((0, None) if refused else (1, 0))
