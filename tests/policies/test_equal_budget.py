import random

import pytest

from opselect import EqualBudget, Selector

COSTS = [0.001, 0.01, 0.1]


def cost_shares(selector):
    return [row["cost_share"] for row in selector.summary().rows()]


@pytest.mark.parametrize("batch", [1, 50])
def test_each_operator_gets_the_same_share_of_noisy_costs(batch):
    generator, selector = random.Random(1), Selector(3, EqualBudget(), seed=1)
    for _ in range(20_000 // batch):
        choices = selector.select_many(batch)
        costs = [COSTS[choice.index] * generator.uniform(0.5, 1.5) for choice in choices]
        selector.update_many(choices, [choice.index for choice in choices], costs)
    assert cost_shares(selector) == pytest.approx([1 / 3] * 3, abs=0.02)
    assert "of cost" in str(selector.summary())


def turns(selector, steps, costs):
    picks = []
    for _ in range(steps):
        choice = selector.select()
        selector.update(choice, 0, costs[choice.index])
        picks.append(choice.index)
    return picks


def test_with_equal_costs_they_take_turns_in_changing_order():
    picks = turns(Selector(3, EqualBudget(), seed=1), 300, [2, 2, 2])
    rounds = {tuple(picks[start : start + 3]) for start in range(0, 300, 3)}
    assert [sorted(order) for order in rounds] == [[0, 1, 2]] * 6


def test_a_new_operator_does_not_run_alone_to_catch_up():
    selector = Selector(2, EqualBudget(), seed=1)
    turns(selector, 100, [1, 1])
    selector.add(None)
    assert turns(selector, 30, [1, 1, 1]).count(2) == 10


def test_a_free_operator_does_not_starve_the_others():
    assert turns(Selector(2, EqualBudget(), seed=1), 5000, [0, 1])[100:].count(1) >= 3
