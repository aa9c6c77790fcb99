"""The runner finds every measurement, and stores what one returns."""

import importlib
import json
import pkgutil
import platform
import re
import sys

import pytest

from benchmarks import measurements
from benchmarks.__main__ import main
from benchmarks.support import results

NAMES = [module.name for module in pkgutil.iter_modules(measurements.__path__)]
TINY = """
import numpy as np
from benchmarks.support.results import Result, Table

def add_options(parser):
    parser.add_argument("--miss", action="append", default=[])

def measure(options):
    rows = [["a", np.float32(0.125), np.int64(1200)], ["b", 1 / 3, None]]
    table = Table("Tiny", {"name": "", "share": ".1%", "count": ",d"}, rows)
    return Result([table], "0 to 2", options.miss)
"""


@pytest.mark.parametrize("name", NAMES)
def test_a_measurement_has_a_row_in_the_readme_and_can_be_called(name):
    readme = (results.ROOT / "benchmarks" / "README.md").read_text(encoding="utf-8")
    assert f"\n| `{name}` |" in readme
    try:
        module = importlib.import_module(f"benchmarks.measurements.{name}")
    except ModuleNotFoundError as error:
        if error.name.partition(".")[0] in ("benchmarks", "examples", "opselect"):
            raise
        pytest.skip(f"{name} needs the optional package {error.name}")
    assert callable(module.measure)


@pytest.fixture
def saved(tmp_path, monkeypatch):
    """Make `tiny` the only measurement, and give the path that its result is saved to."""
    (tmp_path / "tiny.py").write_text(TINY, encoding="utf-8")
    monkeypatch.setattr(measurements, "__path__", [str(tmp_path)])
    monkeypatch.setattr(results, "FOLDER", tmp_path / "results")
    yield results.FOLDER / "tiny.json"
    sys.modules.pop("benchmarks.measurements.tiny", None)


@pytest.mark.skipif(not (results.ROOT / ".git").exists(), reason="a saved result names its commit")
def test_saving_keeps_the_unrounded_numbers_and_where_they_came_from(saved, capsys):
    assert main(["tiny", "--save"]) == 0
    assert "| a    | 12.5% | 1,200 |" in capsys.readouterr().out
    content = json.loads(saved.read_text(encoding="utf-8"))
    assert content["tables"] == [
        {
            "title": "Tiny",
            "columns": {"name": "", "share": ".1%", "count": ",d"},
            "rows": [["a", 0.125, 1200], ["b", 1 / 3, None]],
        }
    ]
    assert content["command"] == "python -m benchmarks tiny --save"
    assert content["seeds"] == "0 to 2"
    assert re.fullmatch("[0-9a-f]{7,}(-dirty)?", content["commit"])
    assert content["machine"]["python"] == platform.python_version()


def test_a_missed_claim_fails_a_full_run_but_not_a_quick_one(saved, capsys):
    assert main(["tiny", "--miss", "it is fast", "--quick"]) == 0
    assert main(["tiny", "--miss", "it is fast"]) == 1
    assert capsys.readouterr().out.count("Missed this claim: it is fast") == 1
    assert not saved.exists()
