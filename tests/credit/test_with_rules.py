"""Credit inside a rule, and the recipes."""

import inspect
import math
import random
from dataclasses import dataclass

import pytest

import opselect
from opselect import (
    AUC,
    DMAB,
    UCB1,
    AdaptivePursuit,
    ExtremeValue,
    GenerationMean,
    LastReward,
    ProbabilityMatching,
    Selector,
    SumOfRanks,
    WindowAverage,
)
from opselect.credit.base import Credit, CreditState
from opselect.storage.specs import parse_policy

RULES = [
    rule
    for rule in map(vars(opselect).get, opselect.policies.__all__)
    if "credit" in inspect.signature(rule).parameters
]
SCHEMES = [
    *(kind(normalised=flag) for kind in (LastReward, GenerationMean) for flag in (False, True)),
    *(kind(5, flag) for kind in (WindowAverage, ExtremeValue) for flag in (False, True)),
    *(kind(fitness=flag) for kind in (SumOfRanks, AUC) for flag in (False, True)),
]


def odds(policy, history, size=2):
    selector = Selector(size, policy, seed=0)
    for index, reward in history:
        selector.observe(index, reward, fitness=-reward)
    return pytest.approx(list(selector.probabilities().values()))


def play(selector, generations, seed=0, transform=lambda fitness: fitness):
    draw, picks = random.Random(seed).random, []
    for _ in range(generations):
        choices = selector.select_many(5)
        rewards = [draw() + 2 if c.name == "2" else draw() * (draw() < 0.3) for c in choices]
        selector.update_many(choices, rewards, fitness=[transform(-r) for r in rewards])
        picks += [choice.name for choice in choices]
    return picks


@pytest.mark.parametrize("scheme", SCHEMES, ids=repr)
@pytest.mark.parametrize("rule", RULES)
def test_any_credit_serves_any_rule(rule, scheme):
    policy = rule(credit=scheme)
    assert parse_policy(repr(policy)) == policy
    selector = Selector(4, policy, seed=0)
    assert play(selector, 200)[500:].count("2") > 500 * 0.4
    selector.remove("0")
    selector.add(None, "new")
    twin = Selector.from_json(selector.to_json(), ["1", "2", "3", "new"])
    assert play(twin, 30) == play(selector, 30)


@pytest.mark.parametrize("rule", RULES)
def test_the_last_reward_is_what_a_rule_takes_anyway(rule):
    credited = Selector(4, rule(credit=LastReward()), seed=0)
    assert play(credited, 60) == play(Selector(4, rule(), seed=0), 60)


def test_ex_pm_by_hand():
    # Q_0: 1 → 3 → 4, since the 5 is still in the window, → 2.5. Q_1 stays 1.
    policy = opselect.ex_pm(window=2, p_min=0, alpha=0.5, initial=1)
    assert odds(policy, [(0, 5), (0, 1)]) == [0.8, 0.2]
    assert odds(policy, [(0, 5), (0, 1), (0, 0)]) == [2.5 / 3.5, 1 / 3.5]


def test_ex_ap_by_hand():
    policy = opselect.ex_ap(window=2, p_min=0.1, alpha=1, beta=1, initial=0)
    assert odds(policy, [(0, 5), (1, 3), (0, 0)]) == [0.9, 0.1]
    assert odds(policy, [(0, 5), (1, 3), (0, 0), (0, 0)]) == [0.1, 0.9]


def test_ex_mab_by_hand():
    # Credits 5, 5 against 4, 4; the plain means would be 2.5 against 4.
    history = [(0, 5), (0, 0), (1, 4), (1, 4)]
    assert odds(opselect.ex_mab(window=2, scale=1), history) == [1, 0]


def test_ex_dmab_tests_the_credit_for_a_drop():
    # The credits are 6, 6 and 0, which is 4 below their mean.
    policy = opselect.ex_dmab(window=2, scale=1, threshold=2, delta=0)
    assert odds(policy, [(1, 0), (0, 6), (0, 0)]) == [1, 0]
    assert odds(policy, [(1, 0), (0, 6), (0, 0), (0, 0)]) == [0.5, 0.5]


def test_normalised_credit_is_divided_by_the_largest():
    policy = ProbabilityMatching(0, 1, initial=0, credit=LastReward(normalised=True))
    assert odds(policy, [(0, 8), (1, 2)]) == [0.8, 0.2]
    assert odds(policy, [(1, 2), (0, 8)]) == [0.5, 0.5]
    assert odds(policy, [(0, 0)]) == [0.5, 0.5]


def test_ranks_go_into_ucb_unaveraged_with_the_counts_of_the_window():
    # The window holds 0, 0, 1: q = (5/6, 1/6) and n = (2, 1).
    history = [(1, 99)] * 5 + [(0, 3), (0, 2), (1, 1)]
    even = math.sqrt(2 * math.log(3)) * (1 - math.sqrt(0.5)) / (4 / 6)
    for rule in (UCB1, DMAB):
        credit = SumOfRanks(window=3, decay=1)
        assert odds(rule(scale=even * 1.001, credit=credit), history) == [1, 0]
        assert odds(rule(scale=even * 0.999, credit=credit), history) == [0, 1]
        assert odds(rule(scale=1e6, credit=credit), history + [(0, 9)] * 3) == [0, 1]


def test_f_auc_ignores_a_monotone_transform_of_fitness():
    plain, warped = (Selector(4, opselect.f_auc(window=50, scale=2), seed=0) for _ in range(2))
    assert play(plain, 100) == play(warped, 100, transform=math.exp)


def test_f_auc_asks_for_fitness():
    selector = Selector(2, opselect.f_auc())
    with pytest.raises(ValueError, match="fitness="):
        selector.update(selector.select(), 1.0)


def test_pm_adapss_by_hand():
    selector = Selector(3, opselect.pm_adapss(p_min=0, alpha=0.5, initial=1), seed=0)
    choices = [selector.select([index]) for index in (0, 0, 0, 1)]
    selector.update_many(choices, [9, 0, 0, 2])  # Means 3, 2 and none, so Q = 2, 1.5 and 0.5.
    assert list(selector.probabilities().values()) == pytest.approx([0.5, 0.375, 0.125])
    selector.update_many([selector.select([2])], [3])  # Q = 1, 0.75 and 1.75.
    assert list(selector.probabilities().values()) == pytest.approx([2 / 7, 1.5 / 7, 0.5])


def test_pursuit_moves_once_a_generation():
    selector = Selector(2, AdaptivePursuit(0.1, 1, 0.5, 0, GenerationMean()), seed=0)
    selector.update_many([selector.select([index]) for index in (0, 0, 1)], [2, 2, 1])
    assert selector.probabilities()["0"] == pytest.approx(0.7)


def test_credit_is_per_cost():
    selector = Selector(2, UCB1(credit=ExtremeValue(5)), seed=0)
    picks = []
    for _ in range(1000):
        picks.append((choice := selector.select()).index)
        selector.update(choice, *((2, 10), (1, 1))[choice.index])
    assert picks.count(1) > 700


def test_a_scheme_of_your_own():
    class SquareState(CreditState):
        def learn(self, row, reward, fitness):
            self.value.array[row] = reward**2

    @dataclass(frozen=True)
    class Square(Credit):
        def start(self):
            return SquareState()

    assert odds(ProbabilityMatching(0, 1, 0, Square()), [(0, 3), (1, 1)]) == [0.9, 0.1]


@pytest.mark.parametrize("bad", ["extreme", ExtremeValue])
@pytest.mark.parametrize("rule", RULES)
def test_credit_must_be_a_scheme(rule, bad):
    with pytest.raises(TypeError, match=r"such as ExtremeValue\(\)"):
        rule(credit=bad)


def test_a_scheme_may_become_generational_in_configure():
    class Sums(CreditState):
        def configure(self):
            self.generational = True

        def learn(self, row, reward, fitness):
            self.value.array[row] += reward

    class Scheme(Credit):
        def start(self):
            return Sums()

    selector = opselect.Selector(2, opselect.AdaptivePursuit(credit=Scheme()), seed=1)
    for _ in range(50):
        choice = selector.select()
        selector.update(choice, choice.index)
    assert selector.probabilities()["1"] > 0.8
