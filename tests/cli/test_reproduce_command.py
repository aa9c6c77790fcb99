import csv

import pytest
from click.testing import CliRunner

from opselect.cli import commands


def run(*arguments):
    return CliRunner().invoke(commands, ["reproduce", *map(str, arguments)])


def test_thierens_prints_and_saves_every_figure(tmp_path):
    result = run("thierens", "--runs", 2, "--workers", 1, "--out", tmp_path / "new")
    assert result.exit_code == 0
    assert "of the 180 published figures" in result.output
    assert "3.233" in result.output
    rows = list(
        csv.DictReader((tmp_path / "new/thierens-figures.csv").read_text("utf-8").splitlines())
    )
    assert len(rows) == 90
    assert rows[0]["reward paper"] == "3.233"
    assert {path.suffix for path in (tmp_path / "new").iterdir()} == {".html", ".csv", ".tex"}
    assert "thierens.html" in CliRunner().invoke(commands, ["report", str(tmp_path / "new")]).output


def test_dacosta_gives_a_verdict_and_writes_nothing_unasked(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = run("dacosta", "--runs", 2, "--workers", 1)
    assert result.exit_code == 0
    assert "of the 21 published totals" in result.output
    assert "Probability Matching is competitive: " in result.output
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["thierens", "--full"], "--full is for dacosta"),
        (["dacosta", "--runs", 10**9], "ask for fewer"),
        (["thierens", "--out", __file__], "is a file"),
        (["fialho"], "thierens"),
    ],
)
def test_bad_input_is_refused(arguments, message):
    result = run(*arguments)
    assert result.exit_code != 0
    assert message in result.output
