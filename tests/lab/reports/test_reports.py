import math
import sys

import pytest

from opselect import AdaptivePursuit, lab

NASTY = "<script>alert(1)</script> $\\x$ \x1b[2J&_"


def search(selector, seed, scale=1):
    total, repair = 0, selector.spawn({"fix": 1, "botch": 0}, "repair")
    for _ in range(100):
        for own in (selector, repair):
            choice = own.select()
            own.update(choice, choice.operator)
            total += choice.operator
    return total * scale


def compare(search=search, **options):
    policies = {NASTY: AdaptivePursuit()}
    return lab.compare(search, {NASTY: 1, "idle": 0}, policies, goal="max", workers=1, **options)


@pytest.mark.parametrize("kind", ["compare", "tune"])
def test_the_page_in_a_narrow_browser_window(kind, tmp_path, open_page):
    options = {"runs": 8, "out": tmp_path / "study"}
    if kind == "compare":
        result = compare(leave_one_out=True, **options)
    else:
        grid = {"alpha": [0.1, 0.9], "p_min": [0.05, 0.4]}
        result = lab.tune(
            search, {NASTY: 1, "idle": 0}, "ap", grid, goal="max", workers=1, **options
        )
    path = lab.load(tmp_path / "study").to_html(tmp_path / "page.html")
    page = open_page(path, width=360)
    text = page.inner_text("body")
    assert text.index("did better than uniform") < text.index("interval\t")
    assert "<script>alert(1)</script>" in text
    assert "repair/fix" in text
    assert page.locator("script").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    assert page.evaluate("[...document.images].filter(image => image.naturalWidth).length") >= 5
    assert repr(lab.load(tmp_path / "study")) == repr(result)


def test_labels_stay_text_in_a_terminal_a_notebook_and_latex():
    result = compare(runs=3)
    assert "\x1b" not in str(result)
    assert "\x1b" not in result.page().to_html()
    assert "<script>" not in result._repr_html_()
    assert r"\$\textbackslash{}x\$" in result.to_latex()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("score", "runs", "words"),
    [
        (lambda *_: 5, 30, "equal on every seed, but could differ on 10% of others"),
        (lambda selector, _: len(repr(selector.policy)), 1, "too few runs"),
        (lambda *_: math.inf, 3, "equal on every seed"),
        (lambda s, seed: seed if hasattr(s.policy, "alpha") else -math.inf, 9, "winning 9 of 9"),
    ],
)
def test_awkward_scores_get_a_sound_sentence_and_a_page(score, runs, words):
    result = compare(score, runs=runs)
    assert words in result.verdict
    assert words in result.page().to_html()


def test_the_verdict_names_failures():
    def search(selector, seed):
        adaptive = hasattr(selector.policy, "alpha")
        selector.update(selector.select(), 1)
        return math.inf if adaptive and seed % 5 == 0 else 100 - 0.001 * adaptive

    result = lab.compare(search, 2, ["ap"], workers=1)
    failed = int((result.scores["ap"] == math.inf).sum())
    assert 0 < failed < 10
    assert result.verdicts["ap"] != "better"
    assert f"(an infinite score): ap in {failed}, uniform in none." in result.verdict
    assert f"Although ap won {30 - failed} pairs" in result.verdict
    table = result.tables()[0]
    assert [row[table.columns.index("failed")] for row in table.rows] == [0, failed]


@pytest.mark.parametrize(
    ("step", "opening"),
    [
        (lambda own: own.update(own.select(), 0), "All rewards of ap were 0"),
        (lambda own: own.select(), "The choices of ap were never answered"),
        (lambda own: own.discard(own.select()), "The choices of ap were never answered"),
    ],
)
def test_a_policy_with_nothing_to_learn_from_is_named_first(step, opening):
    def search(selector, seed):
        return sum(step(selector) is None for _ in range(9))

    result = lab.compare(search, 2, ["ap"], runs=3, workers=1)
    assert result.verdict.startswith(opening)
    assert "no difference" not in str(result).lower()
    tuned = lab.tune(search, 2, "ap", {"alpha": [0.1, 0.2]}, runs=3, workers=1)
    assert tuned.verdict.startswith(opening.replace("of ap", "of the best setting"))


def test_so_is_a_spawned_selector_a_single_instance_and_an_unused_selector():
    def search(selector, seed, answered):
        selector.update(selector.select(), 1)
        repair = selector.spawn(2, "repair")
        choice = repair.select()
        if answered:
            repair.update(choice, 1)
        return seed

    result = lab.compare(search, 2, ["ap"], runs=3, workers=1, instances={"a": 1, "b": 0})
    assert result.verdict.startswith("The choices of ap in the selector repair on b were never")
    assert result.by_instance["a"].verdict.startswith("In 3 runs")
    assert compare(lambda *_: 1, runs=2).verdict.startswith("The search never used the selector")


@pytest.mark.filterwarnings("error")
def test_the_largest_float_is_a_score_like_any_other():
    def failing(selector, seed):
        score = sys.float_info.max if seed % 2 else 0.0
        selector.report(selector.select(), score, score)
        return score

    designs = {"risky": lab.Contender(search=failing)}
    result = lab.compare(lambda *_: 0, 2, designs, runs=30, workers=1)
    mean = (result.scores["risky"] > 0).mean() * sys.float_info.max
    assert result.verdicts == {"risky": "worse"}
    assert result.differences["risky"].estimate == pytest.approx(-mean)
    assert result.tables()[0].rows[1][2] == pytest.approx(mean)
    assert "huge scores are not drawn" in result.page().to_html()
