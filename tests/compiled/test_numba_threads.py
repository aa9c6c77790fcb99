"""A selector that the threads of `prange` share."""

import numba
import numpy as np
import pytest

from opselect import Real, Selector, tunable

STEPS = 20_000
OPERATORS = [tunable("tuned", step=Real(0, 1)), "plain"]
ONLY_TUNED = np.array([True, False])


@numba.njit(parallel=True)
def run(selector, faults):
    """Returns the thread of each step. A fault other than 0 makes that step's call wrong."""
    threads = np.zeros(STEPS)
    for step in numba.prange(STEPS):
        fault = faults[step]
        choice = selector.select(ONLY_TUNED[:1] if fault == 1 else ONLY_TUNED)
        gain = choice.params["depth"] if fault == 2 else choice.params["step"]
        if fault == 3:
            selector.report(choice, gain, 0, goal="least")
        else:
            selector.update(choice, -1.0 if fault == 4 else gain)
        threads[step] = numba.get_thread_id()
    return threads


def test_all_threads_work_with_a_mask_and_lose_no_step():
    selector = Selector(OPERATORS, seed=1)
    threads = run(selector, np.zeros(STEPS))
    assert len(set(threads)) == numba.get_num_threads()
    assert [row["uses"] for row in selector.summary().rows()] == [STEPS, 0]


@pytest.mark.parametrize("step", [5, STEPS - 5], ids=["first thread", "last thread"])
@pytest.mark.parametrize(
    ("fault", "error", "message"),
    [
        (1, ValueError, "one boolean for each operator"),
        (2, KeyError, "no range of that name"),
        (3, ValueError, "goal must be"),
        (4, ValueError, "reward must be finite"),
    ],
)
def test_a_wrong_call_in_any_thread_is_raised_once(step, fault, error, message):
    selector, faults = Selector(OPERATORS, seed=1), np.zeros(STEPS)
    faults[step] = fault
    with pytest.raises(error, match=message):
        run(selector, faults)
    uses = selector.summary().rows()[0]["uses"]
    run(selector, np.zeros(STEPS))
    assert selector.summary().rows()[0]["uses"] == uses + STEPS
