"""A run that starts from earlier ones, or from the user's own odds."""

import copy
import json
import math
import random
from statistics import fmean

import pytest
from sample_policies import EpsilonGreedy
from selector_fixtures import FIXTURES

from opselect import Selector, lab
from opselect.storage.json_text import checksum

NAMES = list("abcdefgh")


def run(selector, rate, steps, seed=0, unit=1.0, cost=lambda name: 1.0):
    """`rate(name, step)` is the chance of a success. Returns the names that were chosen."""
    generator, picks = random.Random(seed), []
    for step in range(steps):
        choice = selector.select()
        success = generator.random() < rate(choice.name, step)
        selector.update(choice, unit * success, cost(choice.name))
        picks.append(choice.name)
    return picks


def best_is(best):
    return lambda name, step: 0.5 if name == best else 0.1


def after(days, rate, steps, names=NAMES, policy=None, **keywords):
    selector = None
    for day in range(days):
        selector = Selector(names, policy, seed=day, prior=selector)
        run(selector, rate, steps, day, 10.0 ** (day % 3 * 5), **keywords)
    return selector


def share(name, prior, rate, steps, part=slice(None)):
    runs = [run(Selector(NAMES, seed=n, prior=prior), rate, steps, n, 1e-7) for n in range(50, 60)]
    return fmean(pick == name for picks in runs for pick in picks[part])


def test_similar_runs_help_from_the_first_step_whatever_their_unit():
    prior = after(8, best_is("c"), 100)
    assert share("c", prior, best_is("c"), 30) > 0.6 > 0.4 > share("c", None, best_is("c"), 30)


def test_the_new_run_has_its_own_seed_and_totals_and_leaves_the_prior_alone():
    prior = after(2, best_is("c"), 100)
    text = prior.to_json()
    one, same, other = (
        Selector(NAMES, seed=s, prior=p) for s, p in [(1, prior), (1, text), (2, text)]
    )
    assert [row["uses"] for row in one.summary().rows()] == [0] * 8
    assert (
        run(one, best_is("d"), 200) == run(same, best_is("d"), 200) != run(other, best_is("d"), 200)
    )
    assert prior.to_json() == text


def test_it_carries_what_each_operator_earned_for_its_cost():
    prior = after(3, lambda name, step: 0.2, 3000, cost=lambda name: 100.0 if name == "a" else 1.0)
    assert Selector(NAMES, prior=prior).probabilities()["a"] < 0.02


def test_wrong_costs_are_soon_put_right():
    prior = after(3, lambda name, step: 0.2, 300, cost=lambda name: 100.0 if name == "a" else 1.0)
    selector = Selector(NAMES, seed=1, prior=prior)
    picks = run(selector, best_is("a"), 600, cost=lambda name: 1e-3 if name == "a" else 1e-2)
    assert picks[300:].count("a") > 240


def test_it_carries_what_suits_each_context():
    selector = None
    for day in range(6):
        selector, generator = Selector(NAMES, seed=day, prior=selector), random.Random(day)
        for _ in range(250):
            level = generator.random()
            choice = selector.select(context={"level": level})
            selector.update(
                choice, generator.random() < 0.05 + 0.5 * (choice.index == (level > 0.5))
            )
    new = Selector(NAMES[::-1], prior=selector.to_json())
    assert new.probabilities(context={"level": 0.1})["a"] > 0.45
    assert new.probabilities(context={"level": 0.9})["b"] > 0.45


def test_a_feature_that_is_no_longer_given_is_dropped():
    selector = None
    for day in range(40):
        selector = Selector(2, seed=day, prior=selector)
        selector.update(selector.select(context={f"day {day}": 1}), 1)
    assert {row["feature"] for row in selector.summary().features()} == {
        f"day {day}" for day in range(34, 40)
    }


def test_operators_are_matched_by_name():
    prior = after(5, best_is("c"), 150)
    odds = Selector(["new", "d", "c"], prior=prior).probabilities()
    assert min(odds["c"], odds["new"]) > odds["d"]
    picks = run(Selector(["new", "d", "c"], seed=1, prior=prior), best_is("new"), 400)
    assert picks[200:].count("new") > 160


def test_a_wrong_prior_is_overruled():
    prior = after(10, best_is("c"), 500)
    assert share("f", prior, best_is("f"), 600, slice(300, None)) > 0.85


def test_experience_adds_up_in_a_bounded_size():
    few, many = after(3, best_is("c"), 40), after(40, best_is("c"), 40)
    assert len(many.to_json()) < 1.15 * len(few.to_json())
    one = Selector(NAMES, prior=after(1, best_is("c"), 40))
    assert Selector(NAMES, prior=many).probabilities()["c"] > max(0.8, one.probabilities()["c"])


def test_a_day_without_a_step_loses_nothing():
    prior = after(5, best_is("c"), 100)
    idle = Selector(NAMES, prior=Selector(NAMES, prior=prior))
    assert idle.probabilities() == pytest.approx(
        Selector(NAMES, prior=prior).probabilities(), abs=0.05
    )


def test_a_prior_that_never_ran_is_a_cold_start():
    started = Selector(NAMES, seed=1, prior=Selector(NAMES))
    assert run(started, best_is("c"), 200) == run(Selector(NAMES, seed=1), best_is("c"), 200)


def test_the_floor_holds_after_earlier_runs():
    selector = Selector(NAMES, seed=1, prior=after(6, best_is("c"), 300))
    for _ in range(30):
        assert min(selector.probabilities().values()) >= 0.01 / 8 * (1 - 1e-9)
        run(selector, best_is("c"), 10)


@pytest.mark.parametrize("policy", ["uniform", "ap", EpsilonGreedy(0.3)])
def test_a_run_of_any_policy_is_a_prior(policy):
    pilot = after(1, best_is("c"), 600, policy=policy)
    assert Selector(NAMES, prior=pilot.to_json()).probabilities()["c"] > 0.6


def test_a_selector_of_the_first_release_is_a_prior():
    text = (FIXTURES / "selector-v1" / "Auto-trained.json").read_bytes()
    assert Selector(["rare", "best", "slow", "dead"], prior=text).probabilities()["best"] > 0.5


def test_a_spawned_selector_takes_the_child_of_its_name():
    prior = Selector(2, seed=1)
    run(prior.spawn(NAMES, "repair"), best_is("g"), 400)
    selector = Selector.from_json(Selector(2, prior=prior).to_json(), 2)
    assert selector.spawn(NAMES, "repair").probabilities()["g"] > 0.5
    assert selector.spawn(NAMES, "other").probabilities()["g"] == pytest.approx(1 / 8)


def test_a_reset_goes_back_to_the_prior():
    selector = Selector(NAMES, seed=1, prior=after(4, best_is("c"), 100))
    first = selector.probabilities()
    run(selector, best_is("f"), 400)
    selector.reset()
    assert selector.probabilities() == pytest.approx(first)


def test_odds_are_those_of_the_start_and_a_missing_name_has_their_mean():
    odds = Selector(list("abc"), prior={"a": 6, "b": 2}).probabilities()
    assert odds == pytest.approx({"a": 6 / 12, "b": 2 / 12, "c": 4 / 12})


def test_odds_of_zero_are_never_chosen_unless_nothing_else_is_allowed():
    selector = Selector(NAMES, seed=1, prior=dict.fromkeys(NAMES, 0) | {"a": 1, "b": 3})
    assert set(run(selector, best_is("f"), 500)) == {"a", "b"}
    for _ in range(200):
        choice = selector.select(["f", "g"])
        selector.update(choice, choice.name == "f")
    assert [choice.name for choice in selector.select_many(100, ["f", "g"])].count("f") > 80


def test_an_added_operator_has_the_mean_odds_of_those_that_are_left():
    selector = Selector(list("abc"), prior={"a": 100, "b": 1, "c": 2})
    selector.remove("a")
    selector.add("z")
    assert selector.probabilities()["z"] == pytest.approx(1 / 3)


def test_a_copy_goes_on_alike_after_the_priors_operators_are_gone():
    selector = Selector(["c", "y", "z"], seed=1, prior=after(2, best_is("c"), 100))
    selector.remove("c")
    selector.add("w")
    selector.update(selector.select(), 0)
    assert copy.deepcopy(selector).probabilities() == selector.probabilities()


def test_wrong_odds_give_way_to_the_only_operator_that_works():
    prior = dict.fromkeys(NAMES, 1) | {"a": 20}
    assert share("f", prior, lambda name, step: 0.5 * (name == "f"), 1500, slice(1000, None)) > 0.7


def test_a_prior_reads_the_same_however_its_file_was_saved():
    text = after(2, best_is("c"), 100).to_json()
    pretty = json.dumps(json.loads(text), indent=2, sort_keys=True).replace("\n", "\r\n")
    expected = Selector(NAMES, prior=text).probabilities()
    for form in (pretty, "\ufeff" + text + "\n", text.encode("utf-8-sig"), text.encode("utf-16")):
        assert Selector(NAMES, prior=form).probabilities() == expected


def edited(change):
    document = json.loads(after(2, best_is("c"), 50).to_json())
    change(document["selector"])
    content = {key: document[key] for key in ("policy", "selector")}
    return json.dumps(document | {"checksum": checksum(content)})


@pytest.mark.parametrize(
    ("prior", "error", "message"),
    [
        (Selector(NAMES).to_json()[:-9], ValueError, "prior: the saved selector is damaged"),
        (Selector(NAMES).to_json().replace('"a"', '"z"'), ValueError, "prior: .*checksum"),
        (edited(lambda saved: saved.pop("state")), ValueError, "prior: .*lacks 'state'"),
        ("experience.json", ValueError, "prior: .*read the file"),
        ('{"a": 1}', ValueError, "prior: this JSON is not a saved selector"),
        (FIXTURES / "experience.json", TypeError, "read a file first"),
        ([1, 2], TypeError, "odds by name"),
        (Selector(["x", "y"]), ValueError, r"none of its operators, \['x', 'y'\]"),
        ({"x": 1}, ValueError, "none of its operators"),
        ({}, ValueError, "none of its operators"),
        ({0: 1}, TypeError, "by the operators' names"),
        ({"a": "much"}, TypeError, "odds of 'a' must be a number"),
        ({"a": -1}, ValueError, "odds of 'a' must be finite and at least 0"),
        ({"a": math.nan}, ValueError, "odds of 'a' must be finite"),
        ({"a": 0, "b": 0}, ValueError, "0 for all of these"),
        ({"a": 1, "bb": 2}, ValueError, "no operator is called 'bb'; did you mean 'b'"),
        ({"a": 20}, ValueError, "favour no operator"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
@pytest.mark.parametrize("policy", ["auto", "uniform"])
def test_a_bad_prior_is_refused(prior, error, message, policy):
    with pytest.raises(error, match=message):
        Selector(NAMES, policy, prior=prior)


def search(selector, seed):
    return run(selector, best_is("c"), 40, seed).count("c")


def test_the_lab_compares_a_prior_and_notices_another(tmp_path):
    def compare(best):
        policies = ["auto", lab.Contender(prior=after(5, best_is(best), 100))]
        options = {"runs": 8, "goal": "max", "workers": 1, "out": tmp_path, "version": "a"}
        return lab.compare(search, NAMES, policies, **options)

    scores = compare("c").scores
    assert scores["auto with a prior"].mean() > 5 + scores["auto"].mean()
    assert compare("c").record.reused == 24
    assert compare("d").record.reused == 16
    with pytest.raises(ValueError, match="policy 'x': prior: none of its operators"):
        lab.compare(search, NAMES, {"x": lab.Contender(prior={"z": 1})})


def test_given_odds_go_on_with_the_run():
    selector = Selector(3, seed=1, prior={"0": 8, "1": 1, "2": 1})
    for _ in range(2):
        selector = Selector(3, prior=selector.to_json())
    assert selector.probabilities() == pytest.approx({"0": 0.8, "1": 0.1, "2": 0.1})


def test_many_days_with_a_context_do_not_drift():
    selector, generator, hits = None, random.Random(1), []
    for day in range(40):
        selector = Selector(4, seed=day, prior=selector)
        for step in range(100):
            choice = selector.select(context={"odd": step % 2 == 1})
            hits.append(choice.index == step % 2)
            selector.update(
                choice, generator.expovariate(1) * (generator.random() < 0.1 + 0.4 * hits[-1])
            )
    assert fmean(hits[-1000:]) > 0.75


def test_a_day_under_a_baseline_or_without_a_child_loses_nothing():
    prior = after(4, best_is("c"), 100)
    run(prior.spawn(NAMES, "repair"), best_is("g"), 400)
    for policy in ("uniform", "auto"):
        prior = Selector(NAMES, policy, prior=prior)
        run(prior, best_is("c"), 3)
    selector = Selector(NAMES, prior=prior)
    assert (
        selector.probabilities()["c"] > 0.5 < selector.spawn(NAMES, "repair").probabilities()["g"]
    )


def test_one_accident_does_not_decide_a_pilot_run():
    pilot = after(1, lambda name, step: 0.6 if name == "c" else 0.05, 2000, policy="uniform")
    pilot.observe("a", 1e9)
    assert Selector(NAMES, prior=pilot).probabilities()["c"] > 0.6
