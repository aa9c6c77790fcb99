"""The page of results and the README's figures say what the saved results do."""

import shutil

import pytest

from benchmarks import pages
from benchmarks.support import results


def stale():
    texts = pages.rendered().items()
    return [path.name for path, text in texts if path.read_text(encoding="utf-8") != text]


def test_they_agree_with_the_saved_results():
    assert not stale(), "edit the templates, not the pages, and run python -m benchmarks.pages"


@pytest.fixture
def edit(tmp_path, monkeypatch):
    """Changes a copy of one saved result."""
    monkeypatch.setattr(results, "FOLDER", shutil.copytree(results.FOLDER, tmp_path / "results"))

    def change(name, update):
        update(content := pages.saved(name))
        results.write_json(results.FOLDER / f"{name}.json", content)

    return change


def test_a_new_figure_makes_both_stale(edit):
    def slower(content):
        for row in content["tables"][0]["rows"]:
            row[2] *= 2

    edit("speed", slower)
    assert stale() == ["results.md", "README.md"]


def test_a_result_that_contradicts_a_sentence_stops_the_page(edit):
    edit("reproductions", lambda content: content["missed"].append("Thierens is reproduced"))
    with pytest.raises(ValueError, match="contradict this sentence"):
        pages.rendered()
