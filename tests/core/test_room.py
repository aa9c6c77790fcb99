"""A context whose sums would not fit in memory is refused, however it comes about."""

import pytest

from opselect import Categorical, Real, Selector, tunable
from opselect.core import room

LABELLED = {f"f{n}": "a" for n in range(32)}


def with_context(operators, context):
    selector = Selector(operators, seed=0)
    selector.update(selector.select(context=context), 1)
    return selector


def test_a_context_past_the_limit_is_refused_and_changes_nothing():
    selector = Selector(100_000, seed=0)
    with pytest.raises(ValueError, match="100,000 operators and values, in 2,048 groups"):
        selector.select(context=LABELLED)
    assert selector.select().id == 0


def test_so_is_a_prior_that_brings_such_a_context():
    with pytest.raises(ValueError, match=r"^context: .* in 2,048 groups, are past the limit"):
        Selector(100_000, prior=with_context(3, LABELLED))


@pytest.mark.parametrize(
    ("operator", "rows"), [("plain", 3), (tunable("move", size=Categorical(range(7))), 10)]
)
def test_so_is_an_operator_that_is_added_later(monkeypatch, operator, rows):
    selector = with_context(2, {"left": 0.5, "phase": "late"})
    before = selector.to_json()
    monkeypatch.setattr(room, "MOST_PAIRS", rows * (8 + 64) - 1)
    with pytest.raises(ValueError, match=f"{rows} operators and values, in 72 groups"):
        selector.add(operator)
    assert selector.to_json() == before
    monkeypatch.setattr(room, "MOST_PAIRS", rows * (8 + 64))
    assert selector.add(operator) in selector.operators


def test_a_saved_selector_opens_whatever_its_size(monkeypatch):
    operators = [tunable("move", size=Real(0, 1))]
    text = with_context(operators, {"left": 0.5}).to_json()
    monkeypatch.setattr(room, "MOST_PAIRS", 1)
    assert Selector.from_json(text, operators).to_json() == text
