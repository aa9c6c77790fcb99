"""`report` and `report_many`: the rewards that they derive, worked by hand, and bad input."""

import copy
import math
import pickle
import random
import warnings
from statistics import fmean

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sample_policies import EpsilonGreedy, exported

from opselect import Selector, Solutions, Uniform, UnknownChoice, Watcher, advance, improvement


def recording(operators=("a", "b")):
    return Selector(operators, Uniform(), seed=0, record=True)


def rewards(steps, selector=None, **options):
    """The reward of each step (operator, before, after)."""
    selector = selector or recording()
    for name, before, after in steps:
        selector.report(selector.select(name), before, after, **options)
    return selector.history["reward"].tolist()[-len(steps) :]


def test_in_a_descent_a_gain_counts_as_a_multiple_of_the_usual_gain():
    found = rewards([("a", 100, 98), ("b", 98, 105), ("b", 98, 98), ("a", 98, 94)])
    assert found == pytest.approx([1, 0, 0, 4 / math.sqrt(2 * 4)])


@pytest.mark.parametrize(("large", "ratio"), [("a", 100), ("b", 10_000)])
def test_sizes_count_by_their_root_only_if_one_operators_vary_widely(large, ratio):
    steps, value = [], 10**7
    for name, gain in [("a", 1), (large, 10_000)] * 200:
        steps.append((name, value, value := value - gain))
    small, big = rewards(steps)[-2:]
    assert big / small == pytest.approx(ratio, rel=0.1)


def test_in_a_population_sizes_count_in_full():
    selector = recording()
    for generation in range(100):
        parents = [1e7 - 1e5 * generation, 2e7 - 1e5 * generation]
        selector.report_many(selector.select_many(2, "a"), parents, np.subtract(parents, [1, 1e4]))
    small, big = selector.history["reward"][-2:]
    assert big / small == pytest.approx(1e4)


def test_the_totals_hold_the_real_gains():
    selector = recording()
    rewards([("a", 10, 14), ("a", 14, 10), ("b", 10, 7)], selector)
    totals = [(row["successes"], row["gain"]) for row in selector.summary().rows()]
    assert totals == [(1, 4), (1, 3)]


def test_undoing_ones_own_damage_earns_nothing():
    assert rewards([("a", 10, 14), ("a", 14, 10)] * 5) == [0] * 10


def test_repairing_anothers_damage_earns_a_little_and_a_record_earns_in_full():
    _, repair, record = rewards([("a", 10, 18), ("b", 18, 14), ("b", 14, 10), ("b", 10, 6)])[1:]
    assert (repair, record) == pytest.approx([0.25, 1])


def test_a_gain_of_just_the_size_of_an_accepted_loss_earns_next_to_nothing():
    assert rewards([("a", 10, 14), ("b", 14, 10)])[-1] == pytest.approx(0.25 * 0.02)


def test_where_sizes_differ_an_operator_earns_only_as_far_as_it_gains_more_than_it_loses():
    # It has lost half of what it gains, and half of this gain goes beyond the record.
    assert rewards([("b", 14, 10), ("b", 10, 9), ("a", 9, 10), ("a", 10, 8)])[-1] == pytest.approx(
        0.5 * (0.5 + 0.5 * 0.25 * 0.5)
    )


def test_where_sizes_are_few_a_repair_earns_more_if_the_operators_own_losses_are_accepted():
    descent = [("b", value, value - 4) for value in (28, 24, 20)]
    found = rewards([*descent, ("b", 16, 25), ("a", 25, 27), ("a", 27, 23)])
    assert found[-1] == pytest.approx(0.25 * 1.01 / 0.26 * (0.25 + 0.75 * 0.5))


def test_one_accepted_loss_does_not_spoil_the_gains_of_its_size():
    selector, generator = Selector(["often 1", "seldom 2"], seed=1), random.Random(1)
    selector.report(selector.select(), 0, value := 1)
    for _ in range(3000):
        choice = selector.select()
        gains = generator.random() < (0.5, 0.02)[choice.index]
        child = value - 1 - choice.index if gains else value + 9
        selector.report(choice, value, child)
        value = min(value, child)
    assert selector.summary().rows()[0]["share"] > 0.85


def test_a_loss_that_was_rejected_is_not_held_against_its_operator():
    assert rewards([("a", 10, 90), ("a", 10, 8)]) == pytest.approx([0, 1])


def test_a_record_earns_less_for_an_operator_that_does_more_harm_than_good():
    found = rewards(
        [("b", 12, 10), ("a", 10, 16), ("b", 16, 14), ("b", 14, 12), ("b", 12, 10), ("a", 10, 8)]
    )
    assert found[-1] == pytest.approx(4 / 9 * 1.01 / (4 / 9 + 0.01) / 3)


def test_a_loss_is_charged_although_answers_come_out_of_order():
    in_between = [("b", 10, 30), ("b", 10, 31)]
    assert (
        rewards([("a", 10, 14), *in_between, ("b", 14, 50), *in_between, ("a", 14, 10)])[-1] < 2e-3
    )


def test_a_loss_is_charged_although_its_child_was_seen_as_a_parent_first():
    steps = [("b", 10, 30), ("b", 14, 50), ("a", 10, 14), ("b", 10, 31), ("a", 14, 10)]
    assert rewards(steps)[-1] == 0


@pytest.mark.parametrize("hard", [0, 10**13, math.inf])
def test_a_large_first_entry_of_a_tuple_does_not_hide_a_loss(hard):
    assert rewards([("a", (hard, 10), (hard, 14)), ("a", (hard, 14), (hard, 10))]) == [0, 0]


@pytest.mark.parametrize("form", [float, lambda soft: (0, soft)], ids=["number", "tuple"])
def test_a_penalty_that_moves_at_every_step_does_not_hide_a_loss(form):
    values = [(10, 14), (14, 10), (10, 50)] * 100
    steps = [
        ("a", form(old + t / 1000), form(new + t / 1000)) for t, (old, new) in enumerate(values)
    ]
    steps.pop()
    assert rewards(steps)[-1] < 0.03


def test_after_a_restart_or_a_new_penalty_gains_are_records_again():
    churn = [("a", 10, 13), ("a", 13, 14), ("a", 14, 10)] * 3
    assert rewards([*churn, ("b", 500, 496), ("b", 496, 492)])[-2:] == pytest.approx([1, 1])


def test_an_objective_that_is_computed_again_with_other_rounding_is_recognised():
    assert rewards(
        [("a", 0.1, 0.1 + 0.2), ("a", 0.3, 0.1), ("a", 0.1 + 0.2, 0.3)]
    ) == pytest.approx([0, 0, 0], abs=2e-3)


def test_tuples_are_compared_in_order():
    found = rewards([("a", (2, 10), (2, 7)), ("a", (2, 7), (3, 0)), ("b", (2, 7), (1, 900))])
    assert found == pytest.approx([1, 0, 4])


def test_infinite_failed_and_huge_objectives():
    steps = [(math.nan, math.inf), (math.inf, -5), (-5, math.nan), (-5, -math.inf)]
    assert rewards([("a", *step) for step in steps]) == [0, 4, 0, 4]
    assert rewards([("a", 10**30 + 1, 10**30)]) == [1]
    assert rewards([("a", np.int64(2**60), np.int64(2**60 - 5))]) == [1]


@pytest.mark.parametrize("failed", [math.nan, (1, math.nan), (np.float32("nan"), 0)])
def test_a_nan_fails_a_whole_tuple(failed):
    assert rewards([("a", (2, 5), failed), ("a", failed, (math.nan, 3))]) == [0, 0]
    assert rewards([("a", failed, (2, 5))]) == [16]


walks = st.lists(st.tuples(st.sampled_from("ab"), st.integers(-9, 9), st.booleans()), min_size=1)


@given(walks, st.integers(-200, 200))
def test_the_goal_and_the_unit_change_no_reward(walk, power):
    steps, value = [], 1000
    for name, change, accepted in walk:
        steps.append((name, value, value + change))
        value += change * (accepted or change < 0)
    mirrored = [(name, -old * 2.0**power, -new * 2.0**power) for name, old, new in steps]
    assert rewards(mirrored, goal="max") == pytest.approx(rewards(steps), abs=1e-9)


anything = st.floats() | st.integers(-(10**400), 10**400)


@given(st.lists(st.tuples(anything, anything) | st.tuples(*[st.tuples(anything, anything)] * 2)))
def test_any_objectives_give_a_finite_reward_and_a_selector_that_saves(outcomes):
    selector = Selector(3, seed=0, record=True)
    for before, after in outcomes:
        selector.report(selector.select(), before, after)
    assert np.isfinite(selector.history["reward"]).all()
    assert sum(Selector.from_json(selector.to_json(), 3).probabilities().values()) == pytest.approx(
        1
    )


def test_every_child_of_a_generation_is_judged_against_the_record_before_it():
    selector = recording()
    selector.report_many(selector.select_many(3), [10, 10, 12], np.array([8, 8, 15]), [1, 2, 3])
    assert selector.history["reward"].tolist() == [1, 1, 0]
    assert selector.history["cost"].tolist() == [1, 2, 3]


def test_solutions_bring_their_own_goal_and_violations():
    selector = recording()
    parents = Solutions([5, 5, 5], [0, 0, 2], goal="max")
    selector.report_many(selector.select_many(3), parents, Solutions([7, 9, 1], [0, 1, 0], "max"))
    assert selector.history["reward"].tolist() == [1, 0, 4]


def test_several_objectives_earn_their_advance():
    selector = recording()
    front, children = Solutions([[1, 4], [3, 3], [4, 1]]), Solutions([[2, 2], [9, 9], [0, 0]])
    selector.report_many(selector.select_many(3), front, children)
    assert selector.history["reward"].tolist() == advance(children, front).tolist() != [0, 0, 0]


class Steps(Watcher):
    def __init__(self):
        self.heard = []

    def reported(self, objective, cost, goal):
        self.heard.append((objective, cost, goal))


def test_one_outcome_reported_to_two_selectors_is_one_step_and_both_are_charged():
    steps = [("a", 10, 14), ("a", 14, 10), ("b", 10, 10), ("b", 10, 10), ("b", 10, 6)]
    root, watcher = recording(), Steps()
    child = root.spawn(["a", "b"], "repair")
    for selector in (root, child):
        selector.watch(watcher)
    for name, before, after in steps:
        for selector in (root, child):
            selector.report(selector.select(name), before, after, 2)
    assert root.history["reward"].tolist() == child.history["reward"].tolist() == rewards(steps)
    assert watcher.heard == [(10, 2, "min")] * 4 + [(6, 2, "min")]


def test_a_watcher_hears_maximised_solutions_under_their_own_goal():
    selector, watcher = recording(), Steps()
    selector.watch(watcher)
    parents = Solutions([5, 5, 5], [0, 3, 0], goal="max")[:2]
    children = Solutions([7, 1, 0], [0, 2, 0], goal="max")[:2]
    selector.report_many(selector.select_many(2), parents, children)
    assert watcher.heard == [((0, 7), 1, "max"), ((-2, 1), 1, "max")]


COPIES = {
    "none": lambda root: root,
    "deepcopy": copy.deepcopy,
    "pickle": lambda root: pickle.loads(pickle.dumps(root)),
    "json": lambda root: Selector.from_json(root.to_json(), ["a", "b"]),
}


@pytest.mark.parametrize("form", COPIES)
def test_a_spawned_selector_knows_the_steps_that_only_its_parent_saw(form):
    root = recording()
    root.spawn(["a", "b"], "repair")
    rewards([("a", 10, 15)], root)
    root = COPIES[form](root)
    rewards([("a", 15, 18)], root)
    # Alone it would take 18 for the start of a search, and pay this gain as a record.
    assert rewards([("b", 18, 14)], root.children["repair"]) == pytest.approx([0.25])


def anneal(selector, generator, steps, value=0.0):
    picks = []
    for _ in range(steps):
        choice = selector.select()
        child = value + generator.gauss(1 - choice.index % 4, 2)
        selector.report(choice, value, child, 1 + choice.index % 2)
        value = child if child < value + generator.expovariate(1) else value
        picks.append(choice.index)
    return picks, value


@pytest.mark.parametrize("policy", [*exported().values(), EpsilonGreedy()], ids=repr)
def test_every_policy_learns_from_reports_and_a_copy_goes_on_exactly(policy):
    selector = Selector(4, policy, seed=1)
    picks, value = anneal(selector, random.Random(1), 1500)
    # Where the objective falls steadily, a rank of fitness says only which child is the latest.
    learns = policy.adapts and policy != exported()["f_auc"]
    assert picks.count(3) + picks.count(2) > picks.count(0) + picks.count(1) or not learns
    twins = [copy.deepcopy(selector), Selector.from_json(selector.to_json(), 4, policy), selector]
    first, *others = (anneal(each, random.Random(2), 200, value) for each in twins)
    assert others == [first, first]


def test_a_reset_forgets_the_course():
    selector = recording()
    rewards([("a", 10, 14), ("a", 14, 20)], selector)
    selector.reset()
    assert rewards([("a", 20, 14)], selector) == [1]


def test_a_choice_from_before_a_reset_teaches_the_new_course_nothing():
    selector = recording()
    stale = selector.select()
    selector.reset()
    selector.report(stale, 1e9, 0)
    assert rewards([("a", 10, 9)], selector) == [1]


def test_a_spawned_selector_that_is_reset_alone_still_shares_the_course():
    root = recording()
    child = root.spawn(["a", "b"], "repair")
    rewards([("a", 10, 15), ("a", 15, 18)], root)
    child.reset()
    twin = copy.deepcopy(root).children["repair"]
    assert (
        rewards([("b", 18, 14)], child) == rewards([("b", 18, 14)], twin) == pytest.approx([0.25])
    )


def test_tuples_keep_their_length_from_one_report_to_the_next():
    selector = recording()
    rewards([("a", (1, 5), (1, 4))], selector)
    with pytest.raises(ValueError, match="tuples of 3, and earlier ones of 2"):
        selector.report(selector.select(), (1, 1, 1), (1, 1, 0))
    assert selector.pending == 1


def test_the_trap_does_not_catch_a_population():
    selector, generator = Selector(["stir", "progress"], seed=1), random.Random(1)
    members = [(generator.random() * 100, 1) for _ in range(30)]
    for _ in range(8000):
        place, choice = generator.randrange(30), selector.select()
        value, switch = members[place]
        stirs = choice.name == "stir"
        child = value + (switch if stirs else -1.37 if generator.random() < 0.03 else 50)
        selector.report(choice, value, child)
        if child < value + 2:
            members[place] = child, -switch if stirs else switch
    assert selector.summary().rows()[0]["share"] < 0.45


def test_what_is_saved_does_not_grow():
    selector, generator = Selector(4, seed=1), random.Random(1)
    _, value = anneal(selector, generator, 3000)
    early = len(pickle.dumps(selector))
    anneal(selector, generator, 30_000, value)
    # But for `Auto`'s tallies of four more phases, of which there are 16 at most.
    assert len(pickle.dumps(selector)) == pytest.approx(early + 4 * 4 * 3 * 9, abs=20)


MISUSES = [
    (lambda s, c: s.report(c, "3", 2), TypeError, "before must be an objective, not '3'"),
    (lambda s, c: s.report(c, 3, None), TypeError, "after must be an objective, not None"),
    (lambda s, c: s.report(c, [1, 2], [1, 1]), TypeError, "a tuple of numbers.*Solutions"),
    (lambda s, c: s.report(c, (1, "x"), (0, 1)), TypeError, "not 'x'"),
    (lambda s, c: s.report(c, (1, 2), (1,)), ValueError, "two tuples of the same length"),
    (lambda s, c: s.report(c, (1, 2), 1), ValueError, "two tuples of the same length"),
    (lambda s, c: s.report(c, (), ()), ValueError, "from 1 to 16"),
    (lambda s, c: s.report(c, (0,) * 17, (0,) * 17), ValueError, "from 1 to 16"),
    (lambda s, c: s.report(c, 3, 2, -1), ValueError, "cost must be finite"),
    (lambda s, c: s.report(c, 3, 2, goal="least"), ValueError, "'min' or 'max'"),
    (lambda s, c: s.report(c.id + 1, 3, 2), UnknownChoice, "not pending"),
    (lambda s, c: s.report_many([c], [3, 3], [2]), ValueError, "before has 2 entries: give 1"),
    (lambda s, c: s.report_many([c], [3], []), ValueError, "after has 0 entries"),
    (lambda s, c: s.report_many([c], 3, [2]), TypeError, "before must be a list"),
    (lambda s, c: s.report_many([c, c], [3, 3], [2, 2]), UnknownChoice, "one choice twice"),
    (lambda s, c: s.report_many([c, 0], [3, (1, 1)], [2, (0, 0)]), ValueError, "of one length"),
    (lambda s, c: s.report_many([c], Solutions([3]), [2]), TypeError, "after must be Solutions"),
    (lambda s, c: s.report_many([c], *[Solutions([3, 2])] * 2), ValueError, "has 2 solutions"),
]


@pytest.mark.parametrize(("misuse", "error", "message"), MISUSES)
def test_bad_input_names_its_cure_and_changes_nothing(misuse, error, message):
    selector = Selector(4, seed=0)
    anneal(selector, random.Random(1), 20)
    choice = selector.select()
    before = selector.to_json()
    with pytest.raises(error, match=message):
        misuse(selector, choice)
    assert selector.to_json() == before
    selector.report(choice, 3, 2)


@pytest.mark.parametrize("temperature", [0, 0.3])
@pytest.mark.parametrize(("goal", "expected"), [("min", 1), ("max", 0)])
def test_the_opposite_goal_draws_one_warning(temperature, goal, expected):
    selector, generator, value = Selector(2, seed=1), random.Random(1), 0.0
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        for _ in range(2000):
            child = value + generator.gauss(-0.5, 1)
            selector.report(selector.select(), value, child, goal=goal)
            value = child if child > value - temperature * generator.expovariate(1) else value
    assert ["pass goal='max'" in str(each.message) for each in caught] == [True] * expected


def share_of_the_stirrer(answer, seed, switch):
    """One operator flips a switch to and fro for ever. The other seldom gains, but for good."""
    selector, generator = Selector(["stir", "progress"], seed=seed), random.Random(seed)
    value = 0.0
    for _ in range(4000):
        choice = selector.select()
        stirs = choice.name == "stir"
        child = value + (switch if stirs else -1 if generator.random() < 0.03 else 1e3)
        answer(selector, choice, value, child)
        if child <= value + abs(switch) * generator.expovariate(0.5):
            value, switch = child, -switch if stirs else switch
    return selector.summary().rows()[0]["share"]


@pytest.mark.parametrize("switch", [0.2, 1, 5])
def test_annealings_trap_catches_improvement_and_not_report(switch):
    def update(selector, choice, before, after):
        selector.update(choice, improvement(before, after))

    assert fmean(share_of_the_stirrer(update, seed, switch) for seed in range(5)) > 0.7
    assert fmean(share_of_the_stirrer(Selector.report, seed, switch) for seed in range(5)) < 0.45


def test_the_trap_does_not_catch_moves_that_stir_many_corners():
    """Each of 30 switches has a size of its own, and the search gains far more by them."""
    shares = []
    for seed in range(5):
        selector, generator = Selector(["stir", "progress"], seed=seed), random.Random(seed)
        switches, value = [generator.uniform(1, 3) for _ in range(30)], 0.0
        for _ in range(6000):
            choice, corner = selector.select(), generator.randrange(30)
            stirs = choice.name == "stir"
            rare = -generator.random() if generator.random() < 0.05 else 1e3
            child = value + (switches[corner] if stirs else rare)
            selector.report(choice, value, child)
            if child <= value + generator.expovariate(0.5):
                value = child
                switches[corner] *= -1 if stirs else 1
        shares.append(selector.summary().rows()[0]["share"])
    assert fmean(shares) < 0.4


def test_the_trap_does_not_catch_a_move_that_draws_one_term_anew():
    """No size ever repeats, and half of the records are its own."""
    selector, generator = Selector(["stir", "progress"], seed=1), random.Random(1)
    rest = term = 0.0
    for _ in range(4000):
        choice, before = selector.select(), rest + term
        if choice.name == "stir":
            term = generator.uniform(0, 5)
        rest -= generator.random() * (choice.name == "progress" and generator.random() < 0.03)
        selector.report(choice, before, rest + term)
    assert selector.summary().rows()[0]["share"] < 0.35
