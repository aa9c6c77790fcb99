"""What users saved with a release opens, and goes on as it did then."""

import hashlib
import json
import math
import pickle
from pathlib import Path

import pytest
from sample_policies import play
from selector_fixtures import TUNABLE, load, play_in_context, play_with_values

from opselect import Selector, lab

TESTS = Path(__file__).parents[1]
FIXTURES = TESTS / "fixtures"


def test_no_fixture_was_rewritten_or_left_unlisted():
    """`.ci/run` in turn refuses a history in which a line of this list was changed or removed."""
    lines = (FIXTURES / "SHA256SUMS").read_text().splitlines()
    listed = [(TESTS / name, digest) for digest, name in map(str.split, lines)]
    changed = [path for path, digest in listed if sha256(path) != digest]
    assert not changed, "a fixture stands for a user's file: restore it, and add a new one"
    present = {path for path in FIXTURES.rglob("*") if path.is_file()}
    assert present - dict(listed).keys() == {FIXTURES / "SHA256SUMS"}


def sha256(path):
    return hashlib.sha256(path.read_bytes()).hexdigest()


@pytest.mark.parametrize("form", ["json", "pickle"])
def test_the_first_auto_opens_and_still_favours_what_it_had_learned(form):
    data = (FIXTURES / "selector-v1" / f"Auto-trained.{form}").read_bytes()
    names = ["rare", "best", "slow", "dead"]
    selector = load(data, form, names)
    rows = selector.summary().rows()
    assert [row["uses"] for row in rows] == [13, 1442, 2, 43]
    assert rows[1]["value"] == pytest.approx(0.04, rel=0.15)  # 0.4 × 0.001 / 0.01
    assert rows[1]["probability"] > 0.8
    for _ in range(300):
        choice = selector.select()
        success = choice.name == "best" and choice.id % 5 < 2
        selector.update(choice, 1e-3 * success, 0.2 if choice.name == "slow" else 0.01)
    assert selector.summary().rows()[1]["uses"] > 1442 + 200


@pytest.mark.parametrize("folder", sorted(FIXTURES.glob("parameters-v*")), ids=lambda p: p.name)
@pytest.mark.parametrize("policy", ["Auto", "Uniform"])
@pytest.mark.parametrize("form", ["json", "pickle"])
def test_a_selector_with_parameters_goes_on_as_recorded(folder, policy, form):
    data = (folder / f"{policy}.{form}").read_bytes()
    selector = load(data, form, TUNABLE)
    assert (selector.pending, selector.history["params_size"][0]) == (2, 7)
    recorded = json.loads((folder / "later.json").read_text())[policy]
    # The last digits of `exp` and `log` differ between C libraries.
    assert play_with_values(selector, 20) == [pytest.approx(each) for each in recorded]


@pytest.mark.parametrize("folder", sorted(FIXTURES.glob("context-v*")), ids=lambda p: p.name)
@pytest.mark.parametrize("name", ["odds", "earlier-run"])
@pytest.mark.parametrize("form", ["json", "pickle"])
def test_a_selector_with_a_context_goes_on_as_recorded_and_is_a_prior(folder, name, form):
    data = (folder / f"{name}.{form}").read_bytes()
    selector = load(data, form, TUNABLE)
    next_run = Selector(TUNABLE, prior=data if form == "json" else selector)
    assert next_run.probabilities()["swap"] < 0.3
    assert {row["feature"] for row in next_run.summary().features()} == {"odd", "level"}
    recorded = json.loads((folder / "later.json").read_text())[name]
    assert play_in_context(selector, 20) == [pytest.approx(each) for each in recorded]


def test_a_selector_that_was_pickled_inside_a_study_opens():
    selector = pickle.loads((FIXTURES / "checkpoints-v1" / "in-a-study.pickle").read_bytes())
    assert isinstance(selector, Selector)
    assert sum(row["uses"] for row in selector.summary().rows()) == 40
    assert play(selector, 20) == [2] * 18 + [0, 2]


def test_version_1_study_folders_open():
    folder = FIXTURES / "studies-v1"
    recorded = json.loads((folder / "scores.json").read_text())
    results = {kind: lab.load(folder / kind) for kind in ("compare", "tune")}
    for kind, result in results.items():
        assert {label: row.tolist() for label, row in result.scores.items()} == recorded[kind]
    assert results["tune"].best == recorded["best"]
    assert list(results["compare"].leave_one_out) == recorded["left out"]


def test_a_version_2_study_folder_opens():
    """Run r of the contender with n operators scored n + r, in two steps that cost 1 and 3."""
    result = lab.load(FIXTURES / "studies-v2" / "compare")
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
