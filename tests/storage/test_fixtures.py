"""What users saved with a release opens whole: `load` compares it with what the file holds."""

import hashlib
import json
import math

import pytest
from sample_policies import play
from selector_fixtures import (
    FIXTURES,
    OPERATORS,
    TUNABLE,
    go_on,
    load,
    play_in_context,
    play_with_values,
)

from opselect import Categorical, Selector, lab, tunable

FORMS = pytest.mark.parametrize("form", ["json", "pickle"])
# The choices that each rule went on to make. Only the default's may change between releases.
RECORDED = {
    f"{index.parent.name}/{name}": choices
    for index in sorted(FIXTURES.glob("selector-v*/later-choices*.json"))
    for name, choices in json.loads(index.read_text()).items()
    if name != "Auto"
}


def each_folder(kind):
    folders = sorted(FIXTURES.glob(f"{kind}-v*"))
    return pytest.mark.parametrize("folder", folders, ids=lambda path: path.name)


def favourite(probabilities):
    return max(probabilities, key=probabilities.get)


def test_no_released_fixture_was_rewritten():
    lines = (FIXTURES / "SHA256SUMS").read_text().splitlines()
    changed = [
        name
        for digest, name in map(str.split, lines)
        if hashlib.sha256((FIXTURES.parent / name).read_bytes()).hexdigest() != digest
    ]
    assert lines
    assert not changed, "a fixture stands for a user's file: restore it, and add a new one"


@pytest.mark.parametrize("name", RECORDED)
@FORMS
def test_a_published_rule_goes_on_as_recorded(name, form):
    selector = load(FIXTURES / f"{name}.{form}", OPERATORS)
    assert (selector.pending, len(selector.history["id"])) == (5, 40)
    assert go_on(selector) == RECORDED[name]


@each_folder("selector")
@FORMS
def test_the_default_opens_and_goes_on(folder, form):
    selector = load(folder / f"Auto.{form}", OPERATORS)
    odds = selector.probabilities()
    assert odds["reverse"] > odds["swap"]  # Swap had never gained.
    go_on(selector)
    assert (selector.pending, len(selector.history["id"])) == (0, 40 + 5 + 80)


@FORMS
def test_the_first_auto_still_favours_what_it_had_learned(form):
    names = ["rare", "best", "slow", "dead"]
    selector = load(FIXTURES / "selector-v1" / f"Auto-trained.{form}", names)
    assert [row["uses"] for row in selector.summary().rows()] == [13, 1442, 2, 43]
    assert selector.probabilities()["best"] > 0.5


@each_folder("parameters")
@pytest.mark.parametrize("policy", ["Auto", "Uniform"])
@FORMS
def test_a_selector_with_parameters_opens_and_goes_on(folder, policy, form):
    selector = load(folder / f"{policy}.{form}", TUNABLE)
    stored = json.loads((folder / f"{policy}.json").read_text())["selector"]
    assert (selector.pending, selector.history["params_size"][0]) == (2, 7)
    # After the ticket's five own numbers comes the step's position in its range, from -1 to 1.
    steps = [2 * entry[5] - 1 for entry in stored["ledger"]["entries"] if entry[1:3] == [1, 1]]
    nudges = [choice for choice in selector.pending_choices() if choice.name == "nudge"]
    assert [choice.params["step"] for choice in nudges] == pytest.approx(steps)
    play_with_values(selector, 20)
    assert len(selector.history["id"]) == 79 + 40


@each_folder("parameters")
@FORMS
def test_learned_parameters_are_still_favoured(folder, form):
    """Steps above 0.3 and the order "far" had gained, and swap never had."""
    remove, nudge, swap = load(folder / f"Auto.{form}", TUNABLE).summary().rows()
    assert remove["params"]["order"]["value"] == "far"
    assert nudge["params"]["step"]["value"] > 0.3
    assert nudge["probability"] > swap["probability"]


@each_folder("context")
@pytest.mark.parametrize("name", ["odds", "earlier-run"])
@FORMS
def test_a_selector_with_a_context_keeps_its_effects_and_is_a_prior(folder, name, form):
    path = folder / f"{name}.{form}"
    selector = load(path, TUNABLE)
    for odd, best in ((False, "remove"), (True, "nudge")):
        assert favourite(selector.probabilities(context={"odd": odd, "level": 3})) == best
    next_run = Selector(TUNABLE, prior=path.read_bytes() if form == "json" else selector)
    assert next_run.probabilities()["swap"] < 0.3
    assert {row["feature"] for row in next_run.summary().features()} == {"odd", "level"}
    play_in_context(selector, 20)
    assert sum(row["uses"] for row in selector.summary().rows() if not row["selector"]) == 78 + 40


def test_a_selector_that_was_pickled_inside_a_study_opens():
    selector = load(FIXTURES / "checkpoints-v1" / "in-a-study.pickle")
    assert isinstance(selector, Selector)
    assert sum(row["uses"] for row in selector.summary().rows()) == 40
    assert play(selector, 20).count(2) > 10


def test_version_1_study_folders_open():
    folder = FIXTURES / "studies-v1"
    recorded = json.loads((folder / "scores.json").read_text())
    results = {kind: lab.load(folder / kind) for kind in ("compare", "tune")}
    for kind, result in results.items():
        assert {label: row.tolist() for label, row in result.scores.items()} == recorded[kind]
    assert results["tune"].best == recorded["best"]
    assert list(results["compare"].leave_one_out) == recorded["left out"]


def test_a_version_4_study_folder_opens():
    """Run r of the contender with n operators scored n + r, in two steps that cost 1 and 3."""
    result = lab.load(FIXTURES / "studies-v4" / "compare")
    assert result.record.plan.code_version == "fixture"
    assert result.scores["=own, é"].tolist() == [2, 3, math.inf]
    assert result.scores["uniform"].tolist() == [3, 4, 5]
    assert result.figures["uniform"] == {"feasible": [True] * 3, "end": ["budget"] * 3}
    assert result.convergence.medians["uniform"][[0, -1]].tolist() == [10, 4]
    assert result.shares("=own, é").keys() == {"x", "y"}
    assert list(result.leave_one_out) == ["x", "y"]


def test_a_version_3_study_folder_opens():
    """Each run drew only the size 5 and the order "near", in 10 steps, and scored its steps."""
    result = lab.load(FIXTURES / "studies-v3" / "compare")
    assert result.scores["auto"].tolist() == [10, 10]
    courses = result.parameters("auto")
    assert courses["size"]["remove"] == pytest.approx([5] * 40, rel=1e-3)
    assert courses["remove: share of order"]["near"].tolist() == [1] * 40


def test_a_category_opens_whose_policy_had_ignored_a_context():
    text = (FIXTURES / "parameters-v5" / "ignored-context.json").read_text()
    selector = Selector.from_json(text, [tunable("move", x=Categorical([1, 2]))])
    assert selector.summary().rows()[0]["params"]["x"]["value"] == 2
