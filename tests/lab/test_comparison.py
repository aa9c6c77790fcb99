import csv
import math
import random
import threading
import tracemalloc
from functools import partial

import numpy as np
import pytest
from tally import count

from opselect import AdaptivePursuit, Auto, EqualBudget, ProbabilityMatching, Selector, Uniform, lab
from opselect.lab.reports import parts
from opselect.lab.studies.usage import Usage

GAINS = {"good": 1.0, "idle": 0.0, "dull": 0.0}
AP = {"ap": AdaptivePursuit()}
compare = partial(lab.compare, workers=1)


def collect(selector, seed, scale=1.0):
    total = 0.0
    for _ in range(100):
        choice = selector.select()
        selector.update(choice, choice.operator)
        total += choice.operator
    return total * scale


def test_a_planted_effect_is_found_whichever_the_goal():
    result = compare(collect, GAINS, AP, runs=10, goal="max")
    assert result.verdicts == {"ap": "better"}
    assert result.ranks == {"ap": 1, "uniform": 2}
    assert result.against("ap").verdicts == {"uniform": "worse"}
    assert result.scores["uniform"].mean() == pytest.approx(100 / 3, abs=5)
    assert compare(collect, GAINS, AP, runs=10).verdicts == {"ap": "worse"}


@pytest.mark.long
def test_whole_studies_of_six_policies_that_do_not_differ_are_calibrated():
    def noise(selector, seed):
        return random.Random(f"{seed} {selector.policy}").lognormvariate(0, 1)

    policies = [AdaptivePursuit(alpha=alpha) for alpha in (0.1, 0.2, 0.3, 0.4, 0.5)]
    studies = [compare(noise, 2, policies, runs=8, seed=seed) for seed in range(60)]
    assert np.mean([{*s.verdicts.values()} != {"no difference found"} for s in studies]) <= 0.05


def test_default_policies_and_the_ways_to_name_them():
    assert {"auto", "uniform"} < compare(collect, GAINS, runs=1).scores.keys()
    assert list(compare(collect, GAINS, [Auto(), "pm"], runs=1).scores) == ["auto", "pm", "uniform"]
    assert compare(collect, GAINS, {"flat": Uniform(), **AP}, runs=1).baseline == "flat"


def test_seeds_are_paired_and_stay_when_the_study_grows():
    def seed_of(selector, seed, instance):
        return seed

    small = compare(seed_of, 2, AP, runs=3, instances={"b": 0})
    large = compare(seed_of, 2, {"pm": "pm", **AP}, runs=5, instances={"a": 0, "b": 0})
    assert small.scores["ap"].tolist() == large.by_instance["b"].scores["pm"][:3].tolist()
    assert len(set(large.scores["ap"])) == 10
    assert "equal on every seed" in small.verdict


def test_runs_are_interleaved_and_take_turns_at_going_first():
    order = [key.policy for key in compare(collect, GAINS, AP, runs=3).record.scores]
    assert order == ["ap", "uniform", "uniform", "ap", "ap", "uniform"]


def test_a_run_is_what_a_plain_selector_does_with_its_seed():
    result = compare(collect, GAINS, AP, runs=2, seed=7)
    for key, score in result.record.scores.items():
        selector = Selector(GAINS, AP.get(key.policy, Uniform()), seed=key.seed(7))
        assert collect(selector, key.seed(7)) == score


def test_each_run_has_its_own_operators_instance_and_closure():
    seen = []

    def spoil(selector, seed, instance):
        lists = [instance, selector.select().operator, seen]
        for each in lists:
            each.append(1)
        return sum(map(len, lists))

    instance, operator = [], []
    result = compare(spoil, {"only": operator}, AP, runs=3, instances={"i": instance})
    assert set(np.concatenate(list(result.scores.values()))) == {3}
    assert instance == operator == seen == []


def test_operators_act_on_the_object_that_their_search_reads():
    class Solver:
        value = 0

        def move(self):
            self.value += 1

        def search(self, selector, seed):
            selector.select().operator()
            return self.value

    def outer(selector, seed):
        solver.value = 0
        return solver.search(selector, seed)

    solver = Solver()
    for search in (solver.search, outer):
        assert compare(search, [solver.move], AP, runs=3).scores["ap"].tolist() == [1, 1, 1]


def test_the_global_generators_follow_the_seed_and_are_put_back():
    draw, before = random.random, (random.getstate(), np.random.get_state()[1].tolist())
    for operator in (draw, np.random.random, partial(random.uniform, 0, 1)):
        scores = compare(lambda own, _: own.select().operator(), [operator], AP, runs=3).scores
        assert scores["ap"].tolist() == scores["uniform"].tolist()
        assert len(set(scores["ap"])) == 3
    assert before == (random.getstate(), np.random.get_state()[1].tolist())


def test_cases_have_their_own_operators_goals_and_searches():
    instances = {
        "huge": 1e9,
        "negated": lab.Case(-1.0, {"x": 0.0, "y": 1.0}, "min"),
        "own": lab.Case(None, search=lambda selector, seed, _: collect(selector, seed)),
    }
    result = compare(collect, GAINS, AP, runs=8, goal="max", instances=instances)
    assert [own.verdicts["ap"] for own in result.by_instance.values()] == ["better"] * 3
    assert (result.verdicts, result.ranks) == ({"ap": "better"}, {"ap": 1, "uniform": 2})


def test_a_policy_may_bring_its_search():
    result = compare(collect, GAINS, {"own": (Auto(), lambda *_: -1)}, runs=2)
    assert result.scores["own"].tolist() == [-1, -1]
    assert result.scores["uniform"].min() > 0


def by_hand(selector, seed):
    return 90 + seed % 3


def test_whole_designs_are_compared(tmp_path):
    designs = {
        "better moves": lab.Contender("ap", operators={"great": 3.0, "idle": 0.0}),
        "by hand": lab.Contender(search=by_hand),
    }
    options = {"runs": 8, "goal": "max", "baseline": "by hand", "leave_one_out": "better moves"}
    result = compare(collect, GAINS, designs, out=tmp_path, **options)
    assert result.verdicts == {"better moves": "better", "uniform": "worse"}
    assert list(result.leave_one_out) == ["great", "idle"]
    assert "never" not in result.verdict
    sections = {section.title: section.blocks for section in lab.load(tmp_path).page().sections}
    assert {row[0] for row in sections["Operators over time"][-1].rows} == set(result.verdicts)
    assert "does not use the selector" in str(sections["Method and parameters"][1])
    assert lab.Contender().policy == Auto()
    assert "by_hand" in compare(collect, GAINS, [designs["by hand"]], runs=1).scores


def test_a_mapping_gives_the_score_and_other_figures(tmp_path):
    def search(selector, seed):
        n = count()
        figures = {"feasible": np.bool_(n), "vans": np.int64(n), "end": "=time", "seed": None}
        return {"score": 5, **figures} | ({"run": 7} if n == 1 else {})

    compare(search, 2, AP, runs=4, out=tmp_path)
    result = lab.load(tmp_path)
    assert result.figures["ap"]["vans"] == [0, 3, 4, 7]
    assert result.figures["uniform"]["run"] == [7, None, None, None]
    assert result.tables()[-1].cells() == [
        ["ap", "3 of 4", "3.5", "=time (4)", ""],
        ["uniform", "4 of 4", "3.5", "=time (4)", "7 in 1 run"],
    ]
    rows = list(csv.DictReader((tmp_path / "runs.csv").read_text().splitlines()))
    assert [row["vans"] for row in rows] == [f"{n}.0" for n in range(8)]
    assert (rows[1]["run"], rows[1]["figure run"], rows[1]["end"]) == ("0", "7.0", "'=time")
    assert not list(tmp_path.glob("earlier*"))


@pytest.mark.parametrize(("goal", "score"), [("max", math.inf), ("min", -math.inf)])
def test_a_failure_with_the_wrong_sign_does_not_win_unremarked(goal, score):
    def search(selector, seed):
        return collect(selector, seed) + (score if selector.policy == AP["ap"] else 0)

    assert compare(search, GAINS, AP, runs=8, goal=goal).verdict.startswith(
        f"A score of {score} counts as the best possible, in 8 runs of ap: "
        f"for a run that failed, return {-score}."
    )


def test_a_search_that_ignores_its_selector_says_nothing_of_operators_or_of_a_named_policy():
    by_hand = partial(lab.Contender, search=lambda selector, seed: seed)
    designs = {"today": by_hand(), "slip": by_hand("ap")}
    result = compare(collect, GAINS, designs, runs=3, leave_one_out=True)
    assert not result.leave_one_out
    assert result.verdict.startswith("The search never used the selector of slip. ")
    assert result.verdict.endswith("since the selector of today had no choice to make.")


def spend(selector, seed, reward=1.0):
    """An operator is its own cost. The score is how many calls fit the budget."""
    calls, left = 0, 200
    while left > 0:
        choice = selector.select()
        selector.update(choice, reward, choice.operator)
        calls, left = calls + 1, left - choice.operator
    return calls


def test_equal_budget_joins_the_default_policies_where_costs_differ(tmp_path):
    study = partial(compare, spend, {"cheap": 1, "dear": 4}, goal="max", out=tmp_path, version=1)
    result = study(runs=6)
    assert (result.baseline, result.verdicts["equal-budget"]) == ("uniform", "better")
    assert result.scores["equal-budget"] == pytest.approx(100 / 1 + 100 / 4, abs=3)
    assert [key.run for key in result.record.runs if key.run] == sorted([1, 2, 3, 4, 5] * 6)
    assert (result.reused, study(runs=7).reused) == (0, 36)
    assert lab.load(tmp_path).record == study(runs=7, out=None).record

    (table,) = parts.operator_blocks(result.record, {"equal": "equal-budget"}, "", charted=0)
    assert table.columns[2:4] == ["share", "cost share"]
    shares = np.array([row[2:4] for row in table.rows])
    assert shares == pytest.approx(np.array([[0.8, 0.5], [0.2, 0.5]]), abs=0.02)


def test_equal_budget_stays_out_where_costs_are_equal_or_policies_are_given():
    def nested(selector, seed):
        return spend(selector, seed) + spend(selector.spawn({"c": 7, "d": 7}, "repair"), seed)

    assert "equal-budget" not in compare(nested, {"a": 0.7, "b": 0.7}, runs=2).scores
    assert "equal-budget" not in compare(spend, {"a": 1, "b": 4}, AP, runs=2).scores


def test_equal_budget_joins_if_only_a_later_run_shows_the_costs():
    first = compare(lambda _, seed: seed, 2, AP, runs=1).scores["ap"][0]

    def search(selector, seed):
        return 0 if seed == first else spend(selector, seed)

    assert len(compare(search, {"a": 1, "b": 4}, runs=3).scores["equal-budget"]) == 3


def test_equal_budget_needs_no_rewards_and_may_be_the_baseline():
    idle = partial(spend, reward=0.0)
    result = compare(idle, {"a": 1, "b": 4}, runs=2, baseline=EqualBudget())
    assert (result.baseline, len(result.scores)) == ("equal-budget", 6)
    assert result.verdict.startswith(
        "All rewards of auto, adaptive-pursuit, probability-matching and dmab were 0"
    )


def test_a_scenario_is_maximised():
    scenario = lab.Scenario("uniform", epoch=50)
    assert compare(scenario, None, AP, runs=6).verdicts == {"ap": "better"}
    assert compare(None, None, AP, runs=6, instances={"u": scenario}).verdicts == {"ap": "better"}


def test_leave_one_out_covers_spawned_selectors():
    def both(selector, seed):
        return collect(selector, seed) + collect(
            selector.spawn({"fix": 1, "no": 0}, "repair"), seed
        )

    result = compare(both, GAINS, AP, runs=12, goal="max", leave_one_out=True)
    verdicts = {name: found.verdict for name, found in result.leave_one_out.items()}
    assert list(verdicts) == ["good", "idle", "dull", "repair/fix", "repair/no"]
    assert [name for name in verdicts if verdicts[name] == "worse"] == ["good", "repair/fix"]
    assert verdicts["repair/no"] == "better"
    assert result.shares("ap", "repair")["fix"][-10:].mean() > 0.7


def test_shares_follow_a_long_run_in_bounded_memory():
    def peak(steps):
        selector = Selector(2, Uniform(), seed=0)
        usage = Usage(selector, "")
        tracemalloc.start()
        for step in range(0, steps, 100):
            for choice in selector.select_many(100, [0] if step < steps / 4 else [1]):
                selector.update(choice, 0)
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most, usage.usage()[0]["periods"]

    (short, _), (long, periods) = peak(4000), peak(80_000)
    assert long < 1.5 * short
    assert periods == pytest.approx([2000] * 10 + [0] * 30, abs=150)


def test_each_choice_is_counted_once():
    selector = Selector(2, Uniform(), seed=0)
    usage = Usage(selector, "")
    for _ in range(50):
        selector.select(), selector.select([0]), selector.select_many(2)
    assert sum(sum(use["periods"]) for use in usage.usage()) == pytest.approx(200, abs=0.5)


@pytest.mark.parametrize(
    "bad",
    [
        math.nan,
        None,
        "3",
        [1.0],
        np.ones(2),
        True,
        1j,
        {"x": 1},
        {"score": 1, "tour": [1]},
        KeyError,
        SystemExit,
    ],
)
def test_a_failed_run_names_its_policy_and_seed_and_keeps_the_others(bad):
    seeds = compare(lambda _, seed: seed, 2, AP, runs=3).scores["ap"]

    def search(selector, seed):
        if seed != seeds[2] or selector.policy == Uniform():
            return 1
        if isinstance(bad, type):
            raise bad
        return bad

    with pytest.raises(lab.SearchError, match=f"policy 'ap', with seed {seeds[2]:.0f}") as caught:
        compare(search, 2, AP, runs=3)
    assert len(caught.value.finished) == 4


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"runs": 0}, "at least 1"),
        ({"runs": 10**9}, "2,000,000,000 runs"),
        ({"resume": True}, '"check", "reuse" or "rerun"'),
        ({"version": ""}, "version must be a word"),
        ({"version": True}, "version must be a word"),
        ({"search": lab.Scenario("boolean"), "goal": "min"}, 'its goal is "max": leave goal out'),
        ({"goal": "best"}, '"min" or "max"'),
        ({"baseline": "unifrom"}, "did you mean 'uniform'"),
        ({"policies": ["adaptive-persuit"]}, "did you mean 'AdaptivePursuit'"),
        ({"policies": {"uniform": Auto()}}, "is kept for Uniform"),
        ({"policies": {"x": Auto}}, "must be a policy"),
        ({"policies": {"x": ProbabilityMatching(p_min=0.5)}}, "policy 'x'.*p_min"),
        ({"instances": {}}, "at least one"),
        ({"search": lambda selector: 1}, r"search\(selector, seed\)"),
        ({"operators": [threading.Lock()]}, "create that object inside the search"),
    ],
)
def test_bad_arguments(arguments, message):
    with pytest.raises((ValueError, TypeError), match=message):
        compare(**{"search": collect, "operators": GAINS, "policies": AP, **arguments})


def climb(selector, seed, factor=1):
    rng, x = random.Random(seed), 0.0
    for _ in range(100):
        choice = selector.select()
        y = x + choice.operator * rng.random()
        selector.report(choice, x, y, goal="max")
        x = y
    return factor * x


def test_a_search_that_maximises_needs_the_goal_of_its_score(tmp_path):
    study = partial(compare, climb, GAINS, AP, runs=6, out=tmp_path, version=1)
    refusal = "the search maximises, but the study has no goal"
    with pytest.raises(ValueError, match=refusal):
        study()
    assert study(goal="max").verdict.startswith("In 6 runs, ap did better")
    with pytest.raises(ValueError, match=refusal):  # though no run is left to make
        study()
    with pytest.raises(ValueError, match=refusal):
        lab.tune(climb, GAINS, "ap", {"alpha": [0.1, 0.5]}, workers=1)


def test_a_score_that_is_the_objective_negated_has_the_other_goal():
    def negating(selector, seed):
        selector.report(selector.select(), (0, 0), (0, -seed))
        return seed

    with pytest.raises(ValueError, match="the search maximises"):
        compare(negating, GAINS, AP)
    result = compare(negating, GAINS, AP, runs=3, goal="max")
    found = result.convergence
    assert (found.goal, found.medians["ap"][-1]) == ("max", np.median(result.scores["ap"]))
    assert compare(partial(climb, factor=-1), GAINS, AP, runs=6).verdicts == {"ap": "better"}


def test_a_given_goal_stands_and_is_doubted_only_if_the_score_is_the_reported_objective():
    study = partial(compare, operators=GAINS, policies=AP, runs=6, goal="min")
    assert study(partial(climb, factor=-2)).verdict.startswith("In 6 runs, ap did better")
    assert study(climb).verdict.startswith(
        "This verdict may be upside down: the study's goal is min"
    )


def test_the_verdict_names_instances_that_cancel_out():
    result = compare(collect, GAINS, AP, runs=10, goal="max", instances={"up": 1, "down": -1})
    assert result.verdicts == {"ap": "no difference found"}
    assert "Worse than uniform on single instances: ap on down." in result.verdict
    assert "Better than uniform on single instances: ap on up." in result.verdict


def test_a_prior_that_goes_unused_is_warned_of_once_at_the_callers_line():
    policies = {"primed": lab.Contender("ap", prior={"a": 1, "b": 2})}
    with pytest.warns(RuntimeWarning, match="no use of a prior") as caught:
        lab.compare(lambda selector, seed: seed, ["a", "b"], policies, runs=3, workers=1)
    assert [each.filename for each in caught] == [__file__]


def test_a_page_of_many_instances_draws_a_dozen_and_tabulates_all(tmp_path):
    def page(count):
        instances = {f"case {n}": n + 1.0 for n in range(count)}
        options = {"instances": instances, "runs": 2, "goal": "max", "workers": 1}
        lab.compare(collect, GAINS, ["auto"], **options).to_html(tmp_path / "page.html")
        return (tmp_path / "page.html").read_text(encoding="utf-8")

    some, many = page(13), page(20)
    assert some.count("<img") == many.count("<img") > 12
    assert "case 19" in many
    assert "Only the first 12 have charts." in many
