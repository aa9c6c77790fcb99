"""A warning points at the user's line, where a filter by module and a reader both look for it."""

import pytest

from opselect import Selector
from opselect.core.ledger import MAX_PENDING


def leave_too_many_unanswered():
    selector = Selector(2, "uniform")
    for _ in range(MAX_PENDING + 1):
        selector.select()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Selector(2, "ucb1", prior={"0": 2, "1": 1}), "no use of a prior"),
        (lambda: Selector(2, "ucb1").select(context={"x": 1}), "no use of a context"),
        (lambda: Selector(2, "ucb1").select_many(2, context={"x": 1}), "no use of a context"),
        (lambda: Selector(2, "ucb1").observe(0, 1, context={"x": 1}), "no use of a context"),
        (leave_too_many_unanswered, "oldest now expire"),
    ],
)
def test_a_warning_names_the_callers_file(call, message):
    with pytest.warns(RuntimeWarning, match=message) as caught:
        call()
    assert [each.filename for each in caught] == [__file__]
