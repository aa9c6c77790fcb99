"""`lab.fit`, on searches whose best plan is known."""

import json
import math
import random

import joblib
import pytest

from opselect import Categorical, Integer, Real, Selector, lab, tunable

NASTY = "<script>alert(1)</script>"
OPERATORS = [NASTY, tunable("deep", size=Integer(1, 100), way=Categorical([min, max])), "idle"]


def misleading(selector, seed, scale=1.0):
    """The first operator earns most in a step. Only "deep" near 80 with max, and "slow", help."""
    generator, repair, total = random.Random(seed), selector.spawn(["fast", "slow"], "repair"), 0
    for _ in range(60):
        choice, second = selector.select(), repair.select()
        selector.update(choice, generator.random() * (0.6, 0.5, 0)[choice.index])
        repair.update(second, generator.random())
        if choice.name == "deep":
            total += (1 - abs(choice.params["size"] - 80) / 80) * (
                1 + (choice.params["way"] is max)
            )
        total += second.name == "slow"
    return scale * (total + generator.gauss(0, 3))


def indifferent(selector, seed):
    for _ in range(5):
        selector.update(choice := selector.select(), 1)
        seed = 3 * seed + choice.index
    return random.Random(seed).expovariate(1)


def fit(search=misleading, operators=OPERATORS, **options):
    return lab.fit(search, operators, **{"goal": "max", "workers": 1, "runs": 80} | options)


def test_it_finds_the_odds_and_values_with_which_runs_end_best():
    result = fit(runs=200)
    assert result.ahead
    assert result.verdict.startswith("The fitted plan is ahead, on 27 fresh seeds.")
    assert "than the default, by" in result.verdict
    assert "than uniform choice in 11 runs" in result.verdict
    assert len(result.record.runs) <= 200
    assert result.odds["deep"] > 0.8 < result.odds["repair/slow"]
    assert result.values == {"deep": {"size": pytest.approx(80, abs=15), "way": max}}
    assert "idle" in result.droppable
    assert set(Selector(OPERATORS[:2], prior=result.plan).probabilities()) == {NASTY, "deep"}
    selector = Selector(OPERATORS, prior=json.dumps(result.plan), seed=1)
    assert misleading(selector, 1) > 130  # of 180 at best, and 50 at random


def test_the_report_names_what_the_default_started_from_and_gives_scores_and_ranges():
    result = fit(prior={"deep": 1, "idle": 9}, instances={"small": 1.0, "large": 100.0})
    assert "the default that starts from your odds" in result.verdict
    _, means, _, values = result.tables()
    assert means.columns[:2] == ["instance", "plan"]
    small, large = result.scores["plan"].reshape(2, -1).mean(axis=1)
    assert [row[:2] for row in means.rows] == [
        ("small", pytest.approx(small)),
        ("large", pytest.approx(large)),
    ]
    assert [row[-1] for row in values.rows] == ["1 to 100", None]


def test_odds_of_a_spawned_selector_without_its_name_are_refused_with_the_cure():
    with pytest.raises(ValueError, match="Write 'repair/slow'"):
        fit(prior={"deep": 1, "slow": 2})


def test_the_test_shares_no_seed_with_the_search():
    record = fit().record
    main, fresh = ({k.seed(0) for k in record.runs if k.stage == it} for it in ("main", "fresh"))
    assert fresh
    assert main.isdisjoint(fresh)


@pytest.mark.long
def test_where_odds_make_no_difference_it_seldom_claims_a_gain_and_hands_back_what_it_was_given():
    """At the level of 5%, over 6 claims in 60 fits would have a chance of 3%."""
    odds = {"a": 0.75, "b": 0.25}
    results = [fit(indifferent, list(odds), prior=odds, runs=60, seed=seed) for seed in range(60)]
    honest = [result for result in results if not result.ahead]
    assert len(honest) >= 54
    assert all(result.odds == odds and "No gain was found" in result.verdict for result in honest)
    assert Selector(list(odds), prior=honest[0].plan).probabilities() == odds


def test_instances_are_compared_within_themselves_and_some_are_kept_unseen():
    result = fit(instances={f"day {n}": 10.0**n for n in range(9)}, runs=150)
    assert result.ahead
    assert "of 3 unseen instances" in result.verdict
    seen = {key.instance for key in result.record.runs if key.stage == "main"}
    assert seen == {f"day {n}" for n in (0, 1, 3, 4, 6, 7)}


def test_a_failed_run_counts_as_the_worst():
    def fragile(selector, seed):
        sizes = [choice.params["x"] for choice in selector.select_many(20)]
        return -math.inf if max(sizes) > 0.7 else sum(sizes)

    result = fit(fragile, [tunable("move", x=Real(0, 1))], runs=200)
    assert result.ahead
    assert 0.4 < result.values["move"]["x"] <= 0.7


def test_too_few_runs_are_refused_before_any_is_made():
    with pytest.raises(ValueError, match=r"too few to learn anything.*at least 48"):
        fit(lambda selector, seed: 1 / 0, runs=47)
    with pytest.raises(ValueError, match="at least 54"):  # for the spawned selector too
        fit(runs=48)
    assert len(fit(runs=54).record.runs) <= 54


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"prior": {"depe": 2, "idle": 1}}, ValueError, "did you mean 'deep'"),
        ({"prior": Selector(2)}, TypeError, "odds by name, or a plan"),
        ({"instances": {"a": 1, "b": lab.Case(1, ["x"])}}, ValueError, "different operators"),
        ({"search": lambda selector, seed: 1.0}, ValueError, "did not use its selector"),
    ],
)
def test_what_cannot_be_fitted_is_refused(options, error, message):
    with pytest.raises(error, match=message):
        fit(**options)


def test_workers_change_nothing():
    assert fit(workers=2, runs=54).fitted == fit(runs=54).fitted


def test_it_goes_on_from_its_folder_after_an_interruption(tmp_path):
    whole = fit(out=tmp_path, version="1")
    lines = (tmp_path / "runs.jsonl").read_text().splitlines(keepends=True)
    (tmp_path / "runs.jsonl").write_text("".join(lines[:30]))
    with pytest.raises(ValueError, match="unfinished, after 30 runs"):
        lab.load(tmp_path)
    again = fit(out=tmp_path, version="1")
    assert (again.reused, again.plan) == (30, whole.plan)
    assert repr(lab.load(tmp_path)) == repr(whole)
    assert fit(out=tmp_path, version="1", runs=100).fitted == fit(runs=100).fitted


def test_the_page_in_a_narrow_browser_window(tmp_path, open_page):
    page = open_page(fit(prior={NASTY: 5, "deep": 1, "idle": 1}).to_html(tmp_path / "page.html"))
    text = page.inner_text("body")
    assert text.index("your own odds") < text.index("Odds and values") < text.index("The rounds")
    assert NASTY in text
    assert "repair/slow" in text
    assert page.locator("script").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    assert page.evaluate("[...document.images].filter(image => image.naturalWidth).length") == 4


def counting(selector, seed, child="x/y"):
    """Only "b" of the child scores, with the value None. The search adds an operator of its own."""
    selector.add("late")
    inner = selector.spawn(["a", tunable("b", k=Categorical([1, None, "others"], start=1))], child)
    selector.discard(selector.select())
    choices = inner.select_many(30)
    score = sum(choice.name == "b" and 1 + (choice.params["k"] is None) for choice in choices)
    return score + random.Random(seed + choices[0].id).random()


def test_spawned_selectors_get_their_odds_and_their_values_as_they_were_given(tmp_path):
    result = fit(counting, [lambda: 1, lambda: 2], runs=150, out=tmp_path)
    assert result.odds["x/y/b"] > 0.9
    assert result.values == lab.load(tmp_path).values == {"x/y/b": {"k": None}}
    assert result.plan["added"] == ["late"]


def test_a_spawned_selectors_own_odds_and_starts_are_what_the_user_had():
    def flat(selector, seed):
        counting(selector, seed, "x")
        return 1.0

    result = fit(flat, 2, prior={"x/a": 3, "x/b": 1})
    assert result.odds == {"0": 0.5, "1": 0.5, "x/a": 0.75, "x/b": 0.25}
    assert result.values == {"x/b": {"k": 1}}


def test_own_odds_are_held_with_the_starts():
    def nearest(selector, seed):
        choices = selector.select_many(40)
        selector.update_many(choices, [choice.params["k"] for choice in choices])
        return -sum(abs(choice.params["k"] - 0.3) for choice in selector.select_many(40))

    result = fit(nearest, [tunable("move", k=Real(0, 1, start=0.3))])
    assert set(result.scores["own odds"]) == {0}
    assert result.values["move"]["k"] == pytest.approx(0.3, abs=0.01)


def test_an_operator_that_is_needed_now_and_then_is_not_said_to_be_droppable():
    def kicked(selector, seed):
        names = [choice.name for choice in selector.select_many(900)]
        return -names.count("kick") - 500 * ("kick" not in names)

    result = fit(kicked, ["step", "kick"], runs=200)
    assert result.ahead
    assert 0 < result.odds["kick"] < 0.05
    assert result.droppable == []


def test_stored_runs_under_other_odds_are_never_taken_for_these(tmp_path):
    fit(out=tmp_path)
    odds = {NASTY: 1, "deep": 50, "idle": 1}
    assert repr(fit(out=tmp_path, prior=odds, resume="reuse")) == repr(fit(prior=odds))


def test_it_fits_the_heat():
    def warm(selector, seed):
        selector.discard(selector.select())
        return -abs(math.log(selector.acceptance().heat / 5)) + random.Random(seed).random()

    result = fit(warm, 2, runs=120)
    assert result.heat == pytest.approx(5, rel=0.25)
    assert "(acceptance)" in repr(result)


def test_an_operator_that_the_search_adds_to_a_spawned_selector_gets_its_odds():
    def adding(selector, seed):
        inner = selector.spawn(["a", "b"], "inner")
        inner.add("c")
        return sum(choice.name == "c" for choice in inner.select_many(50))

    result = fit(adding, 2, runs=120, prior={"0": 2, "1": 1})
    assert result.odds["inner/c"] > 0.8
    assert adding(Selector(2, prior=result.plan, seed=1), 1) > 35


def test_a_dask_cluster_changes_nothing():
    distributed = pytest.importorskip("distributed")
    local = {"host": "127.0.0.1", "dashboard_address": None, "n_workers": 1}
    local["scheduler_kwargs"] = {"dashboard_address": "127.0.0.1:0", "dashboard": False}
    with distributed.Client(**local), joblib.parallel_config(backend="dask"):
        spread = fit(runs=54, workers=None).fitted
    assert spread == fit(runs=54).fitted
