"""Draws from weights that were prepared once are those of a plain walk over the weights."""

import copy
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from opselect import Fixed, Selector
from opselect.core.stream import Stream

weights = st.lists(st.sampled_from([0, 0, 1e-9, 0.1, 1, 1, 3, 1e6]), min_size=1, max_size=60)


@given(weights.filter(any), st.randoms(use_true_random=False))
def test_a_draw_is_the_row_in_which_its_point_falls(odds, generator):
    selector, stream = Selector(len(odds), Fixed(odds), seed=1), Stream(1, "selector")
    # More masks than are remembered. Each allows the operator with the largest odds.
    masks = [[x == max(odds) or generator.random() < 0.5 for x in odds] for _ in range(6)]
    for _ in range(40):
        mask = generator.choice([None, *masks])
        sums = np.cumsum(np.where(mask or True, odds, 0))
        expected = np.searchsorted(sums, stream.uniform() * sums[-1], side="right")
        assert selector.select(mask).index == expected


def test_many_operators_are_each_tried_once_in_a_fair_order():
    selector = Selector(500, seed=1)
    order = [choice.index for choice in selector.select_many(500)]
    assert sorted(order) == list(range(500))
    assert stats.spearmanr(order, range(500)).pvalue > 0.01


def test_an_operator_whose_first_answer_is_lost_is_offered_again():
    selector = Selector(100, seed=1)
    lost, *answered = selector.select_many(101)
    selector.update_many(answered, [choice.index == 7 for choice in answered])
    picks = Counter()
    while lost.index not in picks:
        choice = selector.select(
            [index for index in range(100) if index != lost.index] if picks.total() < 3000 else None
        )
        selector.update(choice, choice.index == 7)
        picks[choice.index] += 1
    assert picks.total() == 3001


@pytest.mark.parametrize("size", [5, 200])
def test_a_copy_has_prepared_nothing_and_goes_on_the_same(size):
    def go_on(selector, steps):
        value, picks = 0.0, []
        for step in range(steps):
            choice = selector.select(np.arange(size) != step % 3 if step % 4 else None)
            child = value + (-1 if step % 23 == choice.index else step % 2)
            if step % 11:
                selector.report(choice, value, child)
            value = min(value, child)
            picks.append(choice.index)
        return picks

    selector = Selector(size, seed=1)
    for steps in (3, 150, 100, 400):
        twin = copy.deepcopy(selector)
        assert go_on(twin, steps) == go_on(selector, steps)
