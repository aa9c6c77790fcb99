import copy
import inspect
import random
from collections import Counter

import numpy as np
import pytest
from sample_policies import EpsilonGreedy, play

import opselect
from opselect import UCB1, AdaptivePursuit, Auto, Fixed, Policy, Selector, Uniform


@pytest.fixture(params=[AdaptivePursuit(), EpsilonGreedy()], ids=["compiled", "python"])
def policy(request):
    return request.param


def column(selector, key):
    return [row[key] for row in selector.summary().rows()]


def test_all_lists_every_rule_and_no_abstract_class_but_policy():
    public = [getattr(opselect, name) for name in opselect.__all__]
    assert [item for item in public if inspect.isabstract(item)] == [Policy]
    rules = {rule for rule in Policy.__subclasses__() if rule.__module__.startswith("opselect")}
    assert {Auto, Uniform} <= rules <= set(public)


def test_a_policy_may_be_given_as_a_spec():
    assert Selector(3, "ap:alpha=0.3").policy == opselect.AdaptivePursuit(alpha=0.3)


def test_the_default_policy_is_auto():
    assert Selector(3).policy == Auto()
    assert repr(Selector(3, Uniform())) == "<Selector of 3 operators, Uniform()>"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"policy": Uniform}, r"policy must be a policy object, such as Uniform\(\)"),
        ({"policy": 3}, "not 3"),
        ({"seed": 1.5}, "seed must be an integer or None, not 1.5"),
    ],
)
def test_a_bad_policy_or_seed_is_refused(arguments, message):
    with pytest.raises(TypeError, match=message):
        Selector(3, **arguments)


def test_a_seed_fixes_the_run_and_no_seed_does_not(policy):
    runs = [tuple(play(Selector(4, policy, seed=seed), 200)) for seed in (1, 1, 2, None, None)]
    assert runs[0] == runs[1]
    assert len(set(runs)) == 4


def test_the_seed_is_unrelated_to_the_users_own_generator():
    picks = [choice.index for choice in Selector(2, Uniform(), seed=1).select_many(2000)]
    own = random.Random(1)
    for draws in (
        [own.random() for _ in picks],
        np.random.default_rng(1).random(2000),
        np.random.Generator(np.random.SFC64(1)).random(2000),
    ):
        assert abs(np.corrcoef(picks, draws)[0, 1]) < 0.1


def test_probabilities_are_those_of_the_next_pick(policy):
    selector = Selector(3, policy, seed=0)
    play(selector, 100)
    odds = selector.probabilities()
    counts = Counter(choice.name for choice in selector.select_many(5000))
    assert {name: counts[name] / 5000 for name in odds} == pytest.approx(odds, abs=0.04)


def test_probabilities_are_exact_or_split_over_ties():
    assert Selector(2, Fixed([1, 3])).probabilities() == {"0": 0.25, "1": 0.75}
    selector = Selector(3, UCB1())
    for name, reward in enumerate([1, 0, 1]):
        selector.observe(name, reward)
    assert selector.probabilities() == {"0": 0.5, "1": 0.0, "2": 0.5}


def test_weights_that_are_all_zero_are_even_probabilities():
    class Blank(EpsilonGreedy):
        def start(self):
            return BlankState(self)

    class BlankState(opselect.State):
        def weights(self):
            return [0.0] * self.size

    selector = Selector(2, Blank())
    play(selector, 2)
    assert selector.probabilities() == {"0": 0.5, "1": 0.5}


def test_asking_changes_no_later_pick(policy):
    asked, plain = Selector(3, policy, seed=0), Selector(3, policy, seed=0, record=True)
    for _ in range(3):
        asked.probabilities(), asked.summary(), asked.to_json(), asked.pending_choices()
        assert play(asked, 30) == play(plain, 30)


def test_other_operators_keep_their_indices(policy):
    selector = Selector([min, max], policy, seed=0)
    late = selector.select("min")
    assert selector.add(abs) == "abs"
    selector.remove("min")
    assert selector.names == ("min", "max", "abs")
    assert selector.operators == {"max": max, "abs": abs}
    assert list(selector.probabilities()) == ["max", "abs"]
    assert set(play(selector, 100)) == {1, 2}
    selector.update(late, 5.0)
    selector.observe("min", 2.0)
    assert column(selector, "gain")[0] == 7.0


def test_a_removed_operator_returns_to_its_index_and_an_equal_name_gets_a_number(policy):
    selector = Selector([min, max], policy)
    selector.remove(0)
    assert [selector.add(min), selector.add(min), selector.add(sum, "total")] == [
        *("min", "min#2", "total")
    ]
    assert selector.select("min").index == 0


def test_defaults_follow_the_number_of_live_operators():
    grown, born = Selector(2, AdaptivePursuit(), seed=0), Selector(5, AdaptivePursuit(), seed=0)
    for number in range(2, 6):
        grown.add(number)
    grown.remove("5")
    for selector in (grown, born):
        for _ in range(200):
            for index in range(5):
                selector.observe(index, float(index == 1))
    assert grown.probabilities() == pytest.approx(born.probabilities())


@pytest.mark.parametrize(
    ("change", "error", "message"),
    [
        (lambda s: s.add(abs), ValueError, "p_min=0.5 is more than 1/K for K=3"),
        (lambda s: s.add(abs, "a"), ValueError, "'a' is in use"),
        (lambda s: s.add(abs, 7), TypeError, "must be a string, not 7"),
        (lambda s: s.remove("bb"), ValueError, "did you mean 'b'"),
        (lambda s: s.remove(2), ValueError, "from 0 to 1, not 2"),
        (lambda s: s.spawn(3, "repair"), ValueError, "p_min"),
        (lambda s: s.spawn(2, ""), ValueError, "empty or in use"),
    ],
)
def test_a_change_that_is_refused_changes_nothing(change, error, message):
    selector = Selector(["a", "b"], AdaptivePursuit(p_min=0.5))
    play(selector, 5)
    before = selector.to_json()
    with pytest.raises(error, match=message):
        change(selector)
    assert selector.to_json() == before


def test_the_last_operator_stays(policy):
    selector = Selector(2, policy)
    selector.remove(0)
    with pytest.raises(ValueError, match="removed already"):
        selector.remove(0)
    with pytest.raises(ValueError, match="last operator; add another first"):
        selector.remove(1)
    assert selector.select().index == 1


def test_reset_forgets_and_keeps_the_totals(policy):
    selector = Selector(4, policy, seed=0)
    child = selector.spawn(4, "repair")
    play(selector, 100), play(child, 100)
    late = selector.select()
    uses = column(selector, "uses")
    selector.reset()
    assert column(selector, "uses") == uses
    selector.update(late, 1e6)
    assert sum(column(selector, "uses")) == 201
    assert column(selector, "probability") == [0.25] * 8


def test_a_spawned_selector_shares_the_policy_and_derives_its_seed(policy):
    def spawned(seed, name, steps_before=0):
        parent = Selector(2, policy, seed=seed, record=True)
        play(parent, steps_before)
        child = parent.spawn(4, name)
        assert (child.policy, parent.children) == (policy, {name: child})
        play(child, 100)
        return tuple(child.history["index"])

    assert spawned(1, "repair") == spawned(1, "repair", steps_before=9)
    plain = tuple(play(Selector(4, policy, seed=1), 100))
    assert len({spawned(1, "repair"), spawned(2, "repair"), spawned(1, "noise"), plain}) == 4


def test_spawning_changes_no_pick_of_the_parent_and_a_name_serves_once(policy):
    parent = Selector(3, policy, seed=0)
    twin = copy.deepcopy(parent)
    play(parent.spawn(2, "repair"), 10)
    assert play(parent, 50) == play(twin, 50)
    with pytest.raises(ValueError, match=r"selector\.children"):
        parent.spawn(2, "repair")


def test_history_holds_the_outcomes_in_their_order(policy):
    selector = Selector(["a", "b"], policy, record=True)
    assert [len(values) for values in selector.history.values()] == [0] * 5
    first, second, third = (selector.select(name) for name in "aba")
    selector.update(second, 2.0, cost=3.0)
    selector.discard(third)
    selector.observe("b", 0.5)
    selector.history["reward"][:] = 99
    selector.update(first, 0.0)
    assert {key: values.tolist() for key, values in selector.history.items()} == {
        "id": [1, -1, 0],
        "index": [1, 1, 0],
        "name": ["b", "b", "a"],
        "reward": [2.0, 0.5, 0.0],
        "cost": [3.0, 1.0, 1.0],
    }


def test_history_needs_record():
    with pytest.raises(ValueError, match="record=True"):
        _ = Selector(2).history
