import sys

import numpy as np
import pytest

from opselect import Acceptance

numba = pytest.importorskip("numba")
CHANGES = np.random.default_rng(1).integers(-2, 60, 5000)


def judge(acceptance, changes, form):
    verdicts = np.zeros(len(changes), np.bool_)
    for step, change in enumerate(changes):
        progress = step / len(changes)
        if form == 0:
            verdicts[step] = acceptance.accept(0.0, change / 7, progress)
        elif form == 1:
            verdicts[step] = acceptance.accept(2**60, 2**60 + change, progress)
        else:
            verdicts[step] = acceptance.accept((0, 1.0), (change // 50, 1.0 + change), progress)
    return verdicts


compiled = numba.njit(judge)


@pytest.mark.parametrize("form", range(3))
@pytest.mark.parametrize("goal", ["min", "max"])
def test_it_decides_and_learns_as_from_python(form, goal):
    one, other = (Acceptance(goal=goal, seed=1) for _ in range(2))
    changes = CHANGES if goal == "min" else -CHANGES
    assert (compiled(one, changes, form) == judge(other, changes, form)).all()
    assert one.to_json() == other.to_json()


def test_a_wrong_progress_is_raised_and_it_comes_back_as_itself():
    @numba.njit
    def once(acceptance, progress):
        acceptance.accept(1, 0, progress)
        return acceptance

    acceptance = Acceptance()
    assert once(acceptance, 0.5) is acceptance
    references = sys.getrefcount(acceptance)
    assert all(once(acceptance, 0.5) is acceptance for _ in range(10))
    assert sys.getrefcount(acceptance) == references
    with pytest.raises(ValueError, match="from 0 to 1"):
        once(acceptance, 30.0)
