import csv
import io
import json
import shutil
from pathlib import Path

import pytest

from opselect import lab

V1 = Path(__file__).parents[2] / "fixtures" / "studies-v1"
INSTANCES = {
    name: lab.Scenario(kind, epoch=10, operators=3)
    for name, kind in [("boolean", "boolean"), ("=uniform, 2", "uniform")]
}


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(V1 / "compare", tmp_path / "study")


def study(out, instances=INSTANCES, runs=4, resume="reuse"):
    options = {"leave_one_out": True, "workers": 1, "resume": resume}
    return lab.compare(None, None, ["ap"], instances=instances, runs=runs, out=out, **options)


def save_again(path, delimiter):
    """As a spreadsheet does: six digits, no needless quotes, and its own line ends."""
    header, *rows = csv.reader(path.read_text().splitlines())
    for row in rows:
        row[6] = f"{float(row[6]):.6g}".replace(".", "," if delimiter == ";" else ".")
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows([header, *sorted(rows), [""] * 9])
    path.write_bytes(text.getvalue().encode("utf-8-sig"))


def test_version_1_opens_whole():
    result = lab.load(Path(__file__).parent / "study-v1")
    assert result.scores["=pursuit"].tolist() == [10, 10, 10, 10]
    assert result.verdicts == {"=pursuit": "better"}
    assert result.shares("uniform").keys() == {"a", "b"}
    assert "rounded" not in result.verdict


def test_version_1_resumes_and_is_kept_as_it_was(folder):
    result = study(folder)
    assert result.reused == 30
    assert result.record.scores == study(None).record.scores == lab.load(folder).record.scores
    for file in (V1 / "compare").iterdir():
        assert (folder / "earlier-1" / file.name).read_bytes() == file.read_bytes()
    assert study(folder, resume="check").reused == 40
    assert not (folder / "earlier-2").exists()


def test_version_1_is_made_again_and_kept_aside_unless_the_user_vouches_for_it(folder):
    assert study(folder, resume="check").reused == 0
    assert lab.load(folder / "earlier-1").record.runs == lab.load(V1 / "compare").record.runs


def test_version_3_is_reused_whole_on_the_users_word(tmp_path):
    old = V1.with_name("studies-v3") / "compare"
    folder = shutil.copytree(old, tmp_path / "study")
    options = {"runs": 2, "workers": 1, "out": folder, "resume": "reuse"}
    assert lab.compare(lambda *_: 0, ["remove"], ["auto"], **options).reused == 4
    assert lab.load(folder).scores["auto"].tolist() == [10, 10]
    assert lab.load(folder).shares("auto")["remove"].tolist() == [1] * 40
    assert (folder / "earlier-1" / "runs.jsonl").read_bytes() == (old / "runs.jsonl").read_bytes()


@pytest.mark.parametrize("delimiter", ",;\t")
def test_version_1_saved_again_opens_and_resumes_with_a_word_about_it(folder, delimiter):
    exact = lab.load(folder).record.scores
    save_again(folder / "runs.csv", delimiter)
    result = lab.load(folder)
    assert result.record.scores == {key: float(f"{score:.6g}") for key, score in exact.items()}
    assert "rounded or changed 15 scores" in result.verdict
    resumed = study(folder)
    assert resumed.reused == 30
    assert "rounded" in resumed.verdict


def test_a_version_1_row_that_was_cut_short_never_gives_a_wrong_score(folder):
    whole, content = lab.load(folder).record.runs, (folder / "runs.csv").read_bytes()
    for end in range(len(content) - 70, len(content)):
        (folder / "runs.csv").write_bytes(content[:end])
        assert all(whole[key] == run for key, run in lab.load(folder).record.runs.items())


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (("192.0", '"1,192.0"'), "line 2: '1,192.0' is not a plain"),
        (('"ap"', "pa"), "none of 'ap'"),
    ],
)
def test_a_version_1_row_that_cannot_be_read_is_named(folder, damage, message):
    path = folder / "runs.csv"
    path.write_text(path.read_text().replace(*damage))
    with pytest.raises(ValueError, match=message):
        lab.load(folder)


def test_the_order_of_a_manifests_keys_does_not_matter(tmp_path):
    path = shutil.copytree(V1 / "tune", tmp_path / "study") / "study.json"
    content = json.loads(path.read_text())
    for name in ("policies", "grid"):
        content[name] = dict(reversed(content[name].items()))
    path.write_text(json.dumps(content))
    one, other = lab.load(V1 / "tune"), lab.load(path)
    assert (one.best, one.grid_scores.tolist()) == (
        other.best,
        other.grid_scores.swapaxes(0, 1).tolist(),
    )
