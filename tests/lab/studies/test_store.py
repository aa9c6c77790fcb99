import csv
import json
import os
import shutil
import signal
import subprocess
import sys
import time
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import opselect
from opselect import AdaptivePursuit, Uniform, lab
from opselect.lab.studies import formats
from opselect.lab.studies.record import Key

AP = {"ap": AdaptivePursuit()}


def search(selector, seed, instance=1):
    return sum(selector.select().index for _ in range(20)) + seed / 7


def study(out, **changes):
    arguments = {"search": search, "operators": 3, "policies": AP, "runs": 3, "workers": 1}
    return lab.compare(**arguments | changes, out=out)


def files(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


def test_a_larger_study_adds_only_what_is_missing(tmp_path, capsys):
    study(tmp_path, instances={"a": 1})
    larger = {"policies": {**AP, "pm": "pm"}, "runs": 4, "instances": {"b": 2, "a": 1}}
    resumed, whole = study(tmp_path, **larger), study(None, **larger)
    assert resumed.reused == 6
    assert "Reused 6 of 24 runs" in capsys.readouterr().err
    assert resumed.record.scores == whole.record.scores == lab.load(tmp_path).record.scores
    assert len((tmp_path / "runs.csv").read_text().splitlines()) == 1 + 24
    assert study(tmp_path, instances={"a": 1}).scores["ap"].shape == (3,)
    assert study(tmp_path, **larger).reused == 24


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"seed": 1}, "its seed is 0"),
        ({"goal": "max"}, "the goal changed"),
        ({"operators": 4}, "the operators changed"),
        ({"search": partial(search, instance=2)}, "the search changed"),
        ({"policies": {"ap": AdaptivePursuit(alpha=0.77)}}, "the policy changed"),
        ({"policies": {"ap": (AdaptivePursuit(), lambda *_: 1)}}, "the search changed"),
        ({"instances": {"a": 1}}, "none of these instances"),
    ],
)
def test_a_different_study_is_refused_and_changes_nothing(tmp_path, changes, reason):
    study(tmp_path)
    before = files(tmp_path)
    with pytest.raises(ValueError, match=reason):
        study(tmp_path, **changes)
    assert files(tmp_path) == before


def test_an_edited_policy_instance_file_or_opselect_is_refused(tmp_path, monkeypatch):
    def own(inner):
        @dataclass(frozen=True)
        class Own(opselect.Policy):
            def start(self):
                return inner.start()

        return {"own": Own()}

    data = tmp_path / "data.txt"
    data.write_text("1")
    again = partial(study, tmp_path / "out", instances={"a": data}, policies=own(Uniform()))
    again()
    assert again(policies=own(Uniform())).reused == 6
    with pytest.raises(ValueError, match="the policy changed"):
        again(policies=own(AdaptivePursuit()))
    data.write_text("2")
    with pytest.raises(ValueError, match="the instance changed"):
        again()
    monkeypatch.setattr(opselect, "__version__", "9")
    with pytest.raises(ValueError, match="run with opselect"):
        again()


def test_a_search_that_never_finished_a_run_may_be_mended(tmp_path):
    with pytest.raises(lab.SearchError):
        study(tmp_path, search=lambda *_: None)
    with pytest.raises(ValueError, match="unfinished"):
        lab.load(tmp_path)
    assert study(tmp_path).reused == 0


@pytest.mark.parametrize("name", ["runs.csv", "study.json", "report.html"])
def test_other_peoples_files_are_left_alone(tmp_path, name):
    (tmp_path / name).write_text("mine")
    with pytest.raises(ValueError, match=name):
        study(tmp_path)
    assert (tmp_path / name).read_text() == "mine"


@pytest.mark.parametrize("name", ["runs.csv", "usage.jsonl"])
def test_a_file_cut_anywhere_is_mended(tmp_path, name):
    whole, content = study(tmp_path).record, (tmp_path / name).read_bytes()
    for end in [0, 5, *range(len(content) - 30, len(content))]:
        (tmp_path / name).write_bytes(content[:end])
        study(tmp_path)
        stored = lab.load(tmp_path).record
        assert (stored.scores, stored.usage) == (whole.scores, whole.usage)


def test_a_file_saved_again_reads_the_same_unless_a_score_was_rounded(tmp_path):
    scores, path = study(tmp_path).record.scores, tmp_path / "runs.csv"
    text = path.read_text().replace('"', "")
    path.write_bytes((text + ",,,,\n\n").replace("\n", "\r\n").encode("utf-8-sig"))
    assert lab.load(tmp_path).record.scores == scores
    score = next(score for score in scores.values() if score % 1)
    path.write_text(text.replace(repr(score), f"{score:.1f}"))
    with pytest.raises(ValueError, match=r"line \d: not as the study wrote it"):
        study(tmp_path)


@given(st.text(st.sampled_from("=+-@'\"\\,; \t\r\n\x00\x1b\x85\u2028\ud800nxu0é"), max_size=8))
def test_labels_are_safe_in_a_spreadsheet_and_come_back_exactly(label):
    key = Key(label, label, label, "main", 0)
    line = formats.run_line(key, 1, -0.1, 0.0).encode().decode()
    assert len(line.splitlines()) == 1
    assert not next(csv.reader([line]))[0].lstrip().startswith(("=", "+", "-", "@"))
    assert formats._parse_run(line) == (key, -0.1)


def test_version_1_opens_and_a_later_one_is_refused(tmp_path):
    folder = shutil.copytree(Path(__file__).parent / "study-v1", tmp_path / "study")
    result = lab.load(folder)
    assert result.scores["=pursuit"].tolist() == [10, 10, 10, 10]
    assert result.verdicts == {"=pursuit": "better"}
    assert result.shares("uniform").keys() == {"a", "b"}
    manifest = json.loads((folder / "study.json").read_text())
    for change, message in [({"version": 2}, "update opselect"), ({"baseline": "x"}, "damaged")]:
        (folder / "study.json").write_text(json.dumps(manifest | change))
        with pytest.raises(ValueError, match=message):
            lab.load(folder)


SCRIPT = """
import os, sys, time
from opselect import lab

def search(selector, seed):
    time.sleep(float(os.environ["PAUSE"]))
    return sum(selector.select().index for _ in range(20)) + len({"a", "b"} & {"a"}) + seed / 7

result = lab.compare(search, 3, ["ap"], runs=20, workers=int(sys.argv[2]), out=sys.argv[1] or None)
print(sorted(result.record.scores.items()), sorted(result.record.usage.items()), result)
"""


@pytest.mark.skipif(sys.platform == "win32", reason="needs SIGKILL")
def test_a_study_killed_at_several_points_equals_an_uninterrupted_one(tmp_path):
    def start(out, workers, pause):
        return subprocess.Popen(
            [sys.executable, "-c", SCRIPT, out, str(workers)],
            env=os.environ | {"PAUSE": str(pause)},
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )

    runs = tmp_path / "runs.csv"
    for lines, workers, pause in [(1, 1, 0.5), (6, 2, 0.1), (17, 1, 0.1)]:
        process = start(tmp_path, workers, pause)
        while not (runs.exists() and runs.read_text().count("\n") >= lines):
            assert process.poll() is None, process.stderr.read()
            time.sleep(0.02)
        process.send_signal(signal.SIGSTOP)
        with pytest.raises(ValueError, match="another process is writing"):
            study(tmp_path)
        process.kill()
        process.communicate(timeout=60)  # the pipes close only when its workers have gone, too
        assert process.returncode == -signal.SIGKILL
    resumed, said = start(tmp_path, 1, 0).communicate()
    assert "Reused" in said
    assert resumed == start("", 1, 0).communicate()[0] != ""
