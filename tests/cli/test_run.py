import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

from opselect import __main__
from opselect.cli import commands
from opselect.problems.tsp import read, read_tour
from opselect.support import extras


def run(*arguments):
    return CliRunner().invoke(commands, ["run", *map(str, arguments)], catch_exceptions=False)


@pytest.fixture
def cities(tmp_path):
    points = np.random.default_rng(0).integers(1000, size=(60, 2))
    rows = "".join(f"{k + 1} {x} {y}\n" for k, (x, y) in enumerate(points))
    path = tmp_path / "cities.tsp"
    path.write_text(
        "NAME: [red]$\\x$\x1b[2J\nDIMENSION: 60\nEDGE_WEIGHT_TYPE: EUC_2D\n"
        f"NODE_COORD_SECTION\n{rows}"
    )
    return path


def test_without_arguments_onemax_is_solved():
    result = run()
    assert "ones: 10000 (target reached)" in result.stdout
    assert [line.split()[0] for line in result.stdout.splitlines()[-3:]] == ["operator", "1/N", "5"]
    assert (result.exit_code, result.stderr) == (0, "")


def test_json_tour_file_and_table_agree(cities):
    arguments = [cities, "--steps", "7e2", "--seed", 3, "--policy", "uniform"]
    report = json.loads(run(*arguments, "--json", "-o", cities.with_suffix(".tour")).stdout)
    assert read_tour(cities.with_suffix(".tour")) == report["solution"]
    assert read(cities).length(report["solution"]) == report["objective"]
    assert sum(row["uses"] for row in report["operators"]) == report["steps"] == 700
    text = run(*arguments).stdout
    assert f"tour length: {report['objective']}\n" in text
    assert [line.split()[:2] for line in text.splitlines()[-7:]] == [
        [row["name"], str(row["uses"])] for row in report["operators"]
    ]


def test_a_name_stays_text_on_the_terminal_and_in_the_plot(cities):
    result = run(cities, "--steps", 50, "--plot", cities.with_suffix(".SVG"))
    assert result.stdout.startswith("[red]$\\x$\\x1b[2J,")
    assert "[red]$\\x$\\x1b[2J" in cities.with_suffix(".SVG").read_text()


@pytest.mark.parametrize("steps", [0, 300])
def test_the_plot_of_onemax_shows_the_optimal_operator(tmp_path, steps):
    run("onemax:size=100", "--steps", steps, "--plot", tmp_path / "run.svg")
    picture = (tmp_path / "run.svg").read_text()
    assert all(label in picture for label in ("ones", "share of choices", "optimal", "5 bits"))


@pytest.mark.parametrize("steps", [0, 3000])
def test_the_table_and_the_plot_show_what_is_learned_unless_it_is_fixed(tmp_path, steps):
    arguments = "bbob:dimension=3", "--steps", steps, "--plot", tmp_path / "run.svg"
    for flags, shown in (([], True), (["--fixed-parameters"], False)):
        assert (" CR " in run(*arguments, *flags).stdout) == shown
        assert ("<!-- CR -->" in (tmp_path / "run.svg").read_text()) == shown


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["absent.tsp"], "absent.tsp: No such file"),
        (["cities.tsp", "-o", "./cities.tsp"], "is the input file"),
        (["tsp:cities.tsp", "-o", "link.tour"], "is the input file"),
        (["-o", "absent/best.tour"], "cannot write absent/best.tour"),
        (["-o", "run.png", "--plot", "run.png"], "two outputs"),
        (["--plot", "run.doc"], "must end in"),
        (["--policy", "unifrom"], "niform"),
        (["--steps", "-1"], "--steps"),
        (["--work", "2.5"], "whole number"),
        (["--time", "nan"], "finite"),
        (["--time", "1", "--steps", "5"], "only one of"),
    ],
)
def test_bad_input_gets_one_line_before_the_search(cities, monkeypatch, arguments, cause):
    monkeypatch.chdir(cities.parent)
    os.link(cities, "link.tour")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    result = run(*arguments)
    assert result.exit_code != 0
    assert (result.stdout, result.stderr.count("\n")) == ("", 1)
    assert cause in result.stderr
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


@pytest.mark.skipif(sys.platform != "linux", reason="needs a file name that is not UTF-8")
def test_a_name_that_cannot_be_encoded_does_not_cost_the_result(cities):
    path, tour = cities.with_name("東京 caf\udce9.tsp"), cities.with_suffix(".tour")
    path.write_text(cities.read_text().partition("\n")[2])
    process = subprocess.run(
        [sys.executable, "-m", "opselect", "run", path, "--steps", "50", "-o", tour],
        capture_output=True,
        env=os.environ | {"PYTHONIOENCODING": "cp1252"},
        check=True,
    )
    assert process.stdout.startswith(rb"\u6771\u4eac caf")
    assert b"tour length: %d" % read(cities).length(read_tour(tour)) in process.stdout


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_a_full_disk_is_named_and_the_result_is_printed(cities):
    result = run(cities, "--steps", 5, "--json", "-o", "/dev/full")
    assert len(json.loads(result.stdout)["solution"]) == 60
    assert result.exit_code == 1
    assert "/dev/full: No space left" in result.stderr


@pytest.mark.parametrize(("option", "name"), [("-o", "best.tour"), ("--plot", "run.png")])
def test_a_failed_write_leaves_the_earlier_file(cities, files_limited_to, option, name):
    path = cities.with_name(name)
    assert run(cities, "--steps", 5, option, path).exit_code == 0
    before = {each: each.read_bytes() for each in path.parent.iterdir()}
    with files_limited_to(100):
        result = run(cities, "--steps", 50, option, path)
    assert (result.exit_code, f"{name}: File too large" in result.stderr) == (1, True)
    assert {each: each.read_bytes() for each in path.parent.iterdir()} == before


@pytest.mark.parametrize(("head", "jobs", "machines"), [("3 2", 3, 2), ("2 3", 2, 3)])
def test_the_size_that_was_read_is_printed(tmp_path, head, jobs, machines):
    (path := tmp_path / "shop.txt").write_text(f"{head}\n1 2 3\n4 5 6\n")
    assert run(path, "--steps", 1).stdout.startswith(f"shop, {jobs} jobs, {machines} machines,")
    report = json.loads(run(path, "--steps", 1, "--json").stdout)
    assert report["size"] == {"jobs": jobs, "machines": machines}


def test_a_missing_extra_names_the_install_command(monkeypatch):
    monkeypatch.setattr(extras, "find_spec", lambda name: None)
    with pytest.raises(SystemExit, match=r'pip install "\.\[lab\]"'):
        __main__.main()


def test_a_terminal_gets_a_bar_and_ctrl_c_gives_the_best_so_far(cities):
    pty = pytest.importorskip("pty")
    screen, terminal = pty.openpty()
    with subprocess.Popen(
        [sys.executable, "-m", "opselect", "run", cities, "--time", "60", "--json"],
        stdout=subprocess.PIPE,
        stderr=terminal,
        env=os.environ | {"TERM": "xterm", "COLUMNS": "120"},
    ) as process:
        os.close(terminal)
        shown = b""
        while b"tour length" not in shown:
            shown += os.read(screen, 4096)
        process.send_signal(signal.SIGINT)
        report = json.loads(process.stdout.read())
    os.close(screen)
    assert (process.returncode, report["interrupted"]) == (130, True)
    assert read(cities).length(report["solution"]) == report["objective"]
