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

from benchmarks.support.variants import variant
from opselect import Selector, Solutions, UnknownChoice, Watcher, advance, improvement
from opselect.core.constants import Constants

USUAL = Constants()
# Boldness has a test of its own. Without it, a reward is a size times a worth.
PLAIN = variant(boldness=0)


def recording(operators=("a", "b"), policy=PLAIN, **options):
    return Selector(operators, policy, seed=0, record=True, **options)


def rewards(steps, selector=None, **options):
    """The reward of each step: (operator, before, after), and perhaps whether it was accepted."""
    selector = selector or recording()
    for name, before, after, *accepted in steps:
        told = {"accepted": accepted[0]} if accepted else {}
        selector.report(selector.select(name), before, after, **told, **options)
    return selector.history["reward"].tolist()[-len(steps) :]


def column(selector, key):
    return [row[key] for row in selector.summary().rows()]


def test_in_a_descent_a_gain_counts_as_a_multiple_of_the_usual_gain():
    found = rewards([("a", 100, 98), ("b", 98, 105), ("b", 98, 98), ("a", 98, 94)])
    assert found == pytest.approx([1, 0, 0, 4 / math.sqrt(2 * 4)])


def test_the_removal_of_a_penalty_counts_as_a_limited_number_of_usual_gains():
    assert rewards([("a", 0, -1, True)] * 20 + [("b", 1e9, 0, True)])[-1] == USUAL.largest_size


def test_a_gain_that_is_not_accepted_earns_nothing():
    assert rewards([("a", 10, 8, False), ("a", 10, 8, True)]) == [0, 1]


@pytest.mark.parametrize("told", [(True,), ()], ids=["told", "inferred"])
def test_undoing_ones_own_damage_earns_the_least(told):
    found = rewards([("a", 10, 14, *told), ("a", 14, 10, *told)] * 5)
    assert found == pytest.approx([0, USUAL.least_worth] * 5)


def test_a_gain_is_worth_the_net_part_of_its_operators_earlier_changes():
    keep = 1 - 1 / USUAL.move_memory
    # The loss is half of the usual gain.
    found = rewards([("a", 0, -4, True), ("a", 0, 2, True), ("a", 0, -4, True)])
    assert found[-1] == pytest.approx((keep - 0.5) / (keep + 0.5))


def test_a_loss_is_held_only_against_its_own_operator_and_only_if_it_was_accepted():
    assert rewards([("a", 10, 90), ("a", 10, 8)]) == pytest.approx([0, 1])
    assert rewards([("a", 10, 18), ("b", 18, 10)]) == pytest.approx([0, 1])


def test_an_operator_with_larger_moves_earns_more_where_losses_are_taken():
    selector = recording(["a", "b", "kick"], variant(boldness=1))
    rewards([("kick", 0, 1, True)] * 9, selector)  # The search takes losses: the caution is 1.
    steps = [("a", 0, -1, True), ("a", 0, 7, False), ("a", 0, -1, True), ("b", 0, -1, True)]
    # Boldness is the geometric mean of 1 + size, to the power 1.
    assert rewards(steps, selector)[2:] == pytest.approx([(2 * 8 * 2) ** (1 / 3), 2], rel=0.05)


@pytest.mark.parametrize("told", [True, False])
def test_the_summary_has_the_accepted_share_and_the_net_gain(told):
    steps = [("a", 10, 14, True), ("a", 14, 9, True), ("a", 9, 20, False), ("b", 9, 7, True)]
    steps = [step[: 3 + told] for step in [*steps, ("b", 7, 8, False), ("b", 7, 9, False)]]
    selector = recording()
    rewards(steps, selector)
    assert column(selector, "gain") == [5, 2]
    assert column(selector, "net_gain") == [1, 2]
    # Untold, the last verdict is not known yet.
    assert column(selector, "accepted_rate") == [2 / 3, 1 / 3 if told else 1 / 2]
    assert "accepted  gain  net gain" in str(selector.summary())


@pytest.mark.parametrize("hard", [0, 10**13])
def test_a_large_first_entry_of_a_tuple_does_not_hide_a_loss(hard):
    found = rewards([("a", (hard, 10), (hard, 14)), ("a", (hard, 14), (hard, 10))])
    assert found == pytest.approx([0, USUAL.least_worth])


def test_an_objective_that_is_computed_again_with_other_rounding_is_recognised():
    found = rewards([("a", 0.1, 0.1 + 0.2), ("a", 0.3, 0.1), ("a", 0.1 + 0.2, 0.3)])
    assert found == pytest.approx([0, USUAL.least_worth, 0])


def test_tuples_are_compared_in_order():
    found = rewards([("a", (2, 10), (2, 7)), ("a", (2, 7), (3, 0)), ("b", (2, 7), (1, 900))])
    assert found == pytest.approx([1, 0, 4])


def test_infinite_failed_and_huge_objectives():
    steps = [(math.nan, math.inf), (math.inf, -5), (-5, math.nan), (-5, -math.inf)]
    assert rewards([("a", *step) for step in steps]) == [0, 4, 0, 0]
    assert rewards([("a", 10**30 + 1, 10**30)]) == [1]
    assert rewards([("a", np.int64(2**60), np.int64(2**60 - 5))]) == [1]


@pytest.mark.parametrize(
    "failed", [math.nan, math.inf, -math.inf, (1, math.nan), (np.float32("-inf"), 0)]
)
@pytest.mark.parametrize("goal", ["min", "max"])
def test_a_nan_or_any_infinity_fails_a_whole_tuple(failed, goal):
    assert rewards([("a", (2, 5), failed), ("a", failed, (math.nan, 3))], goal=goal) == [0, 0]
    assert rewards([("a", failed, (2, 5))], goal=goal) == [USUAL.level_size**2]


def test_a_generation_of_tuples_may_hold_a_lone_failure():
    selector = recording()
    selector.report_many(selector.select_many(2), [math.inf, (0, 5)], [math.nan, (0, 4)])
    assert selector.history["reward"].tolist() == [0, 1]


walks = st.lists(st.tuples(st.sampled_from("ab"), st.integers(-9, 9), st.booleans()), min_size=1)


@given(walks, st.integers(-200, 200))
def test_the_goal_and_the_unit_change_no_reward(walk, power):
    steps, value = [], 1000
    for name, change, accepted in walk:
        steps.append((name, value, value + change))
        value += change * (accepted or change < 0)
    mirrored = [(name, -old * 2.0**power, -new * 2.0**power) for name, old, new in steps]
    expected = pytest.approx(rewards(steps), abs=1e-9)
    assert rewards(mirrored, goal="max") == expected
    assert rewards(mirrored, recording(goal="max")) == expected


@given(walks)
def test_with_accepted_only_the_difference_matters(walk):
    def run(offsets):
        selector = recording(policy=None)
        for offset, (_, change, accepted) in zip(offsets, walk, strict=False):
            selector.report(selector.select(), offset, offset + change, accepted=accepted)
        return selector.history["reward"].tolist(), selector.summary().rows()

    assert run([0] * len(walk)) == run(range(500, 10**6, 37))


def test_a_selectors_goal_is_saved_and_spawned_and_a_call_may_not_contradict_it():
    root = recording(policy=None, goal="max")
    root.spawn(2, "repair")
    for form in COPIES.values():
        for selector in (form(root), form(root).children["repair"]):
            assert selector.goal == "max"
            with pytest.raises(ValueError, match="made with goal='max'"):
                selector.report(selector.select(), 1, 2, goal="min")
    for selector, goal in ((root, None), (recording(), "max")):
        with pytest.raises(ValueError, match=r"Solutions\(..., goal='max'\)"):
            selector.report_many(selector.select_many(1), Solutions([1]), Solutions([2]), goal=goal)


def test_inferred_figures_count_siblings_and_ties_and_are_left_out_for_deltas():
    siblings, ties, deltas = recording(), recording(), recording()
    for value in range(0, -50, -1):
        siblings.report_many(
            siblings.select_many(4, "a"), [value] * 4, [value - 1] + [value + 1] * 3
        )
        rewards([("a", value, value), ("a", value, value + 1), ("a", value, value - 1)], ties)
        rewards([("a", 0, 1), ("a", 0, -1)], deltas)
    rates = [column(each, "accepted_rate")[0] for each in (siblings, ties, deltas)]
    assert rates == [pytest.approx(1 / 4, abs=0.01), pytest.approx(2 / 3, abs=0.01), None]


def test_observing_a_log_teaches_what_reporting_it_does():
    steps = [("a", 10, 14), ("a", 14, 9), ("b", 9, 20), ("b", 9, 7), ("a", 7, 6)]
    run, log = recording(policy=None), recording(policy=None)
    rewards(steps, run)
    for name, before, after in steps:
        log.observe(name, before=before, after=after)
    assert log.summary().rows() == run.summary().rows()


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


def test_every_child_of_a_generation_is_judged_against_its_own_parent():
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
    selector.report_many(selector.select_many(3, "a"), front, children, accepted=[1, 0, 1])
    assert column(selector, "accepted_rate") == [2 / 3, None]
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
def test_a_spawned_selector_learns_its_verdict_from_steps_that_only_its_parent_saw(form):
    root = recording(policy=None)
    rewards([("a", 10, 15)], root.spawn(["a", "b"], "repair"))
    root = COPIES[form](root)
    rewards([("a", 15, 18), ("a", 18, 20)], root)
    rewards([("b", 18, 14)], root.children["repair"])
    assert root.children["repair"]._kernel.all_totals()["net"] == [-5, 0]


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


def test_a_reset_forgets_the_profile():
    selector = recording()
    rewards([("a", 10, 14), ("a", 14, 20)], selector)
    selector.reset()
    assert rewards([("a", 20, 14)], selector) == [1]


def test_a_choice_from_before_a_reset_teaches_the_new_profile_nothing():
    selector = recording()
    stale = selector.select()
    selector.reset()
    selector.report(stale, 1e9, 0)
    assert rewards([("a", 10, 9)], selector) == [1]


def test_a_spawned_selector_that_is_reset_alone_still_shares_the_profile():
    root = recording()
    child = root.spawn(["a", "b"], "repair")
    rewards([("a", 26, 10)], root)
    child.reset()
    twin = copy.deepcopy(root).children["repair"]
    # The usual gain is the geometric mean of 16 and 4.
    assert rewards([("b", 10, 6)], child) == rewards([("b", 10, 6)], twin) == pytest.approx([0.5])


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
        selector.report(choice, value, child, accepted=child < value + 2)
        if child < value + 2:
            members[place] = child, -switch if stirs else switch
    assert selector.summary().rows()[0]["share"] < 0.45


def test_what_is_saved_does_not_grow():
    selector, generator = Selector(4, seed=1), random.Random(1)
    _, value = anneal(selector, generator, 3000)
    early = len(pickle.dumps(selector))
    anneal(selector, generator, 30_000, value)
    assert len(pickle.dumps(selector)) == pytest.approx(early, abs=20)
    assert len(selector.to_json()) < 5000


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
    (lambda s, c: s.report(c, 3, 2, accepted="no"), TypeError, "accepted must be True or False"),
    (lambda s, c: s.report(c, 3, 2, accepted=0.3), TypeError, "accepted must be True or False"),
    (lambda s, c: s.report_many([c], [3], [2], accepted=[1, 0]), ValueError, "accepted has 2"),
    (lambda s, c: s.observe(0, 1, before=3, after=2), TypeError, "either a reward"),
    (lambda s, c: s.observe(0), TypeError, "either a reward"),
    (lambda s, c: s.observe(0, before=3), TypeError, "after must be an objective"),
    (lambda s, c: s.observe("x", before=3, after=2), ValueError, "no operator is called"),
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


def untold_run(tell):
    """A descent in which the first operator is the best. Returns its share, and the warnings."""
    selector, generator, value = Selector(2, seed=1), random.Random(1), 0.0
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        for _ in range(1500):
            choices = selector.select_many(2)
            children = [
                value + (-1 if generator.random() < 0.04 / 8**c.index else 3) for c in choices
            ]
            tell(selector, choices, value, children, generator)
            value = min(value, *children)
    return column(selector, "share")[0], [str(each.message) for each in caught]


@pytest.mark.parametrize(
    "tell",
    [
        lambda s, c, value, new, _: s.report_many(c, [0, 0], np.subtract(new, value)),
        lambda s, c, value, new, g: s.report_many(c, [value + g.gauss(0, 0.01)] * 2, new),
        lambda s, c, value, new, _: s.report_many(c, [value, value + 9], np.add(new, [0, 9])),
    ],
    ids=["deltas", "noise", "population"],
)
def test_where_acceptance_cannot_be_told_it_stays_near_its_start_and_says_so_once(tell):
    share, said = untold_run(tell)
    assert 0.45 < share < 0.6
    assert ["pass accepted=" in message for message in said] == [True]


def test_children_of_one_parent_need_not_say_which_was_accepted():
    share, said = untold_run(lambda s, c, value, new, _: s.report_many(c, [value] * 2, new))
    assert share > 0.8
    assert not said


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
    """It gains fifty times as much as the other, and gets less than uniform choice gives it."""
    selector, generator = Selector(["stir", "progress"], seed=1), random.Random(1)
    rest = term = 0.0
    for _ in range(4000):
        choice, before = selector.select(), rest + term
        if choice.name == "stir":
            term = generator.uniform(0, 5)
        rest -= generator.random() * (choice.name == "progress" and generator.random() < 0.03)
        selector.report(choice, before, rest + term)
    assert selector.summary().rows()[0]["share"] < 0.5
