import contextlib
import csv
import errno
import itertools
import json
import os
import re
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from tally import stopping_after

from opselect import AdaptivePursuit, lab
from opselect.lab.studies import formats
from opselect.lab.studies.record import Key, Run

V1 = Path(__file__).parents[2] / "fixtures" / "studies-v1" / "compare"
BOOLEAN = {"boolean": lab.Scenario("boolean", epoch=10, operators=3)}
AP = {"ap": AdaptivePursuit()}


def search(selector, seed, instance=1):
    return sum(selector.select().index for _ in range(20)) + seed / 7


def study(out, **changes):
    arguments = {"search": search, "operators": 3, "policies": AP, "runs": 3, "workers": 1}
    return lab.compare(**arguments | changes, out=out, version="a")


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


@pytest.mark.parametrize("name", ["runs.csv", "runs.jsonl"])
def test_a_file_cut_anywhere_is_mended(tmp_path, name):
    whole, content = study(tmp_path).record, (tmp_path / name).read_bytes()
    for end in [0, 5, *range(len(content) - 12, len(content))]:
        (tmp_path / name).write_bytes(content[:end])
        study(tmp_path)
        assert lab.load(tmp_path).record.runs == whole.runs
        assert (tmp_path / "runs.csv").read_text().count("\n") == 1 + 6


def test_a_table_saved_again_loses_neither_a_score_nor_the_users_notes(tmp_path):
    scores, path = study(tmp_path).record.scores, tmp_path / "runs.csv"
    saved = re.sub(r"(\.\d)\d+", r"\1", path.read_text()).replace(",", ";") + "my note\n"
    path.write_text(saved)
    assert lab.load(tmp_path).record.scores == scores
    assert study(tmp_path, runs=4).reused == 6
    assert (tmp_path / "earlier-1" / "runs.csv").read_text() == saved
    exact = [float(row["score"]) for row in csv.DictReader(path.read_text().splitlines())]
    assert exact == list(study(None, runs=4).record.scores.values())


def test_a_table_that_a_spreadsheet_holds_stops_nothing(tmp_path, monkeypatch, capsys):
    """Windows lets others read such a file, but not write, replace or remove it."""
    table, plain_open = tmp_path / "runs.csv", Path.open

    def held(path, mode="r", *arguments, **keywords):
        if path == table and "r" not in mode and free_from > len(exact.read_text().split()):
            raise PermissionError(errno.EACCES, "Permission denied")
        return plain_open(path, mode, *arguments, **keywords)

    study(tmp_path, runs=1)
    exact, free_from = tmp_path / "runs.jsonl", 99
    monkeypatch.setattr(Path, "open", held)
    assert (
        study(tmp_path).record.scores
        == lab.load(tmp_path).record.scores
        == study(None).record.scores
    )
    assert len(table.read_text().splitlines()) == 1 + 2
    assert "runs.csv lacks runs, as another program holds it" in capsys.readouterr().err
    free_from = 9
    scores = study(tmp_path, runs=6).record.scores
    rows = csv.DictReader(table.read_text().splitlines())
    assert [float(row["score"]) for row in rows] == list(scores.values())
    assert "lacks" not in capsys.readouterr().err
    assert not list(tmp_path.glob("earlier-*"))


@pytest.mark.skipif(sys.platform == "win32", reason="needs flock")
def test_a_folder_that_cannot_be_locked_is_named(tmp_path, monkeypatch):
    def refuse(*_):
        raise OSError(errno.ENOLCK, "No locks available")

    monkeypatch.setattr("fcntl.flock", refuse)
    with pytest.raises(ValueError, match=f"cannot lock {re.escape(str(tmp_path))} .* local disk"):
        study(tmp_path)


@pytest.mark.parametrize(
    "damage", [("{", "["), ('"run":0', '"run":"0"'), ('"uses"', '"use"'), ('"score":', '"x":')]
)
def test_a_damaged_line_is_named_and_the_advice_works(tmp_path, damage):
    whole, path = study(tmp_path).record, tmp_path / "runs.jsonl"
    first, second, *others = path.read_text().splitlines(keepends=True)
    path.write_text("".join([first, second.replace(*damage), *others]))
    with pytest.raises(ValueError, match=r"line 2: damaged\. Delete that line and resume"):
        study(tmp_path)
    path.write_text("".join([first, *others]))
    assert study(tmp_path).record.runs == whole.runs


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 5}, "upgrade opselect"),
        ({"version": 2}, "only development builds wrote"),
        ({"baseline": "x"}, "damaged"),
        ({"runs": "3"}, "damaged"),
        ({"policies": {"uniform": 1}}, "damaged"),
    ],
)
def test_a_later_or_damaged_manifest_is_refused(tmp_path, change, message):
    study(tmp_path)
    path = tmp_path / "study.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | change))
    with pytest.raises(ValueError, match=message):
        lab.load(tmp_path)


@given(st.text(st.sampled_from("=+-@'\"\\,; \t\r\n\x00\x1b\x85\u2028\ud800nxu0é"), max_size=8))
def test_text_is_safe_in_a_spreadsheet(label):
    runs = {Key(label, label, label, "main", 0): Run(0.1, 0.0, {label: label})}
    lines = formats.table_text(runs, 0, [label]).encode().decode().splitlines()
    assert len(lines) == 2
    cells = [cell.lstrip() for row in csv.reader(lines) for cell in row]
    assert not any(cell.startswith(("=", "+", "-", "@")) for cell in cells)


def test_an_unfinished_study_reports_on_its_complete_rounds(tmp_path):
    with pytest.raises(lab.SearchError):
        study(tmp_path, search=stopping_after(7, search), runs=9)
    result = lab.load(tmp_path)
    assert result.verdict.startswith("The study is unfinished: 3 of 9 rounds are complete.")
    assert result.differences == study(None, runs=3).differences


def test_a_policy_or_an_instance_without_runs_does_not_hide_the_others(tmp_path):
    before = study(tmp_path, instances={"a": 1})
    larger = {"instances": {"a": 1, "b": 2}, "policies": {**AP, "pm": "pm"}, "resume": "reuse"}
    with pytest.raises(lab.SearchError):
        study(tmp_path, search=stopping_after(0, search), **larger)
    result = lab.load(tmp_path)
    assert result.verdict.startswith("The study is unfinished: there is no round with pm and b")
    assert result.differences == before.differences


@pytest.mark.parametrize(("calls", "rounds"), [(6, 0), (13, 2)])
def test_unfinished_runs_without_operators_do_not_hide_the_others(tmp_path, calls, rounds):
    def collecting(selector, seed):
        return sum(selector.select().index for _ in range(20))

    with pytest.raises(lab.SearchError):
        study(tmp_path, search=stopping_after(calls, collecting), leave_one_out=True)
    result = lab.load(tmp_path)
    assert (result.runs, len(result.leave_one_out)) == (3, 3 * bool(rounds))
    assert f"operators is unfinished: {rounds} of 3 rounds" in result.page().verdict


@pytest.mark.parametrize("start", ["nothing", "version 1", "rerun"])
def test_a_kill_between_any_two_changes_to_the_folder_loses_nothing(tmp_path, monkeypatch, start):
    class Killed(BaseException):
        pass

    def dying(function):
        def call(path, *arguments, **keywords):
            if tmp_path in path.parents and next(steps) == last:
                raise Killed
            return function(path, *arguments, **keywords)

        return call

    def again(folder, **options):
        return lab.compare(
            None, None, ["ap"], instances=BOOLEAN, runs=4, workers=1, out=folder, **options
        )

    whole = again(None).record.scores
    for last in itertools.count():
        folder, steps = tmp_path / str(last), itertools.count()
        if start != "nothing":
            shutil.copytree(V1, folder)
        with monkeypatch.context() as patch, contextlib.suppress(Killed):
            for name in ("open", "replace", "unlink", "mkdir"):
                patch.setattr(Path, name, dying(getattr(Path, name)))
            again(folder, resume="rerun" if start == "rerun" else "check")
            break
        assert whole.items() <= again(folder).record.scores.items()
        if start != "nothing":
            kept = [lab.load(place).record.runs for place in folder.glob("earlier-*/usage.jsonl")]
            assert 30 in map(len, kept)
    assert last > 15


# It begins what `study(out, runs=20)` does, without the seconds that SciPy and Matplotlib take.
SCRIPT = """
import os, sys, time
from opselect.lab.studies import inputs
from opselect.lab.studies.study import Study
from opselect.lab.studies.workers import Workers

def search(selector, seed):
    os.getppid = lambda parent=os.getppid(): parent  # as on Windows, where it never changes
    time.sleep(float(os.environ["PAUSE"]))
    return sum(selector.select().index for _ in range(20)) + seed / 7

plan = {"kind": "compare", "seed": 0, "runs": 20, "baseline": "uniform", "code_version": "a"}
contenders, cases = inputs.contenders(["ap", "uniform"]), inputs.cases(search, 3, None, None)
study = Study(contenders, cases, Workers(int(sys.argv[2]), True), **plan)
with study.conducted(sys.argv[1], "check"):
    study.complete({"": [("ap", ""), ("uniform", "")]}, follow=True)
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
    for lines, workers, pause in [(1, 1, 0.5), (6, 2, 0.05), (12, 1, 0.05)]:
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
    resumed, whole = study(tmp_path, runs=20), study(None, runs=20)
    assert resumed.reused >= 11
    assert (resumed.record.runs, str(resumed)) == (whole.record.runs, str(whole))
