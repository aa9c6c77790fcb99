"""The report's table of operators."""

from pathlib import Path

import pytest

from opselect import lab

FIXTURES = Path(__file__).parents[1] / "fixtures"


def operator_rows(result):
    blocks = [block for section in result.page().sections for block in section.blocks]
    table = next(each for each in blocks if "net gain per cost" in getattr(each, "columns", ()))
    return [dict(zip(table.columns, row, strict=True)) for row in table.rows], table.caption


def stirring(selector, seed):
    """One operator wins back what it loses. The other gains, but is accepted once in four."""
    for before, after in [(9, 13), (13, 9)] * 2:
        selector.report(selector.select(["stir"]), before, after, 2, accepted=True)
    for after in (8, 10, 11, 12):
        selector.report(selector.select(["mend"]), 9, after, accepted=after < 9)
    selector.update(selector.select(["paid"]), 3)
    return 8


def test_it_shows_what_was_accepted_and_the_net_gain(tmp_path):
    lab.compare(stirring, ["stir", "mend", "paid"], ["uniform"], runs=2, workers=1, out=tmp_path)
    rows, caption = operator_rows(lab.load(tmp_path))
    columns = "operator", "accepted", "gain per cost", "net gain per cost"
    assert [[row[column] for column in columns] for row in rows[:3]] == [
        ["stir", 1, 1, 0],
        ["mend", 0.25, 0.25, 0.25],
        ["paid", None, 3, None],
    ]
    assert "a gap where it is not known" in caption


@pytest.mark.parametrize("version", [1, 3])
def test_an_older_study_has_a_gap(version):
    rows, caption = operator_rows(lab.load(FIXTURES / f"studies-v{version}" / "compare"))
    assert {(row["accepted"], row["net gain per cost"]) for row in rows} == {(None, None)}
    assert any(row["gain per cost"] for row in rows)
    assert "a gap where it is not known" in caption


def test_a_study_of_version_4_has_none():
    rows, caption = operator_rows(lab.load(FIXTURES / "studies-v4" / "compare"))
    used = [row for row in rows if row["share"]]
    assert {row["accepted"] for row in used} == {1}
    assert [row["net gain per cost"] for row in used] == [row["gain per cost"] for row in used]
    assert "gap" not in caption
