import json
import sys

import pytest
from click.testing import CliRunner

from opselect import lab
from opselect.cli import commands
from opselect.cli.targets import read_targets

SOLVER = """
OPERATORS = {"good": 1, "idle": 0}

def search(selector, seed):
    total = 0
    for _ in range(100):
        choice = selector.select()
        selector.update(choice, choice.operator)
        total += choice.operator
    return total

def climb(selector, seed):
    selector.report(selector.select(), 0, 1, goal="max")
    return 1

def broken(selector, seed):
    raise KeyError("\\x1b[2J")
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    for name in ("my_solver.py", "json.py"):
        (tmp_path / name).write_text(SOLVER)
    yield tmp_path
    sys.modules.pop("my_solver", None)


def run(line):
    workers = [] if line.startswith("report") else ["--workers", "1"]
    return CliRunner().invoke(commands, [*line.split(), *workers], catch_exceptions=False)


@pytest.mark.parametrize("target", ["my_solver.py:search", "my_solver:search", "json.py:search"])
def test_the_users_own_function(target):
    result = run(f"compare {target} -p ap --goal max --runs 8 --json")
    assert json.loads(result.stdout)["verdicts"] == {"ap": "better"}


def test_mixed_targets_resume_and_report(folder):
    line = "compare uniform:epoch=20 onemax:size=30 -p ap --runs 6 --out study"
    first = run(line)
    assert "on each of 2 instances" in first.stdout
    page = (folder / "study/report.html").read_text()
    (folder / "study/report.html").unlink()
    assert run("report study --latex tables.tex").stdout == first.stdout
    assert (folder / "study/report.html").read_text() == page
    assert r"\begin{tabular}" in (folder / "tables.tex").read_text()
    assert "Reused 24 of 24" in run(line).stderr
    assert "Reused 12 of 24" in run(line + " --steps 5").stderr  # a scenario has its own budget
    assert run("report study/earlier-1").stdout == first.stdout


def test_the_runs_of_the_users_function_are_reused_on_their_word(monkeypatch):
    monkeypatch.setattr(lab.Comparison, "to_html", lambda _, path: path)  # drawing takes long

    def reused(options):
        line = "compare my_solver.py:search -p ap --runs 2 --out study --json "
        return json.loads(run(line + options).stdout)["reused"]

    words = ["", "", "--resume reuse", "--version a", "--version a", "--version a --resume rerun"]
    assert list(map(reused, words)) == [0, 0, 4, 0, 4, 0]


def test_files_are_compared_at_equal_work(instances):
    files = [instances / "tsp/att48.tsp", instances / "cvrp/P-n16-k8.vrp"]
    cases = read_targets(list(map(str, files)), None, None, None, None)
    assert {case.search.budget.unit for case in cases.values()} == {"work"}
    result = run(f"compare {files[0]} {files[1]} -p ap --runs 2 --work 2e4 --json")
    scores = json.loads(result.stdout)["by_instance"]["att48.tsp"]["scores"]
    assert all(10628 <= score < 50000 for score in scores["ap"])


def test_tune_reads_ranges_and_words(folder):
    line = "tune uniform:epoch=20 -p ucb1 -g scale=0.3:0.5:0.1 -g scaling=affine,multiplicative"
    result = json.loads(run(line + " --runs 5 --out study --json").stdout)
    assert result["differences"]["uniform"]["verdict"] == "better"
    grid = lab.load("study").record.plan.grid
    assert grid == {"scale": ["0.3", "0.4", "0.5"], "scaling": ["'affine'", "'multiplicative'"]}


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("compare boolean -p atuo", "did you mean 'Auto'"),
        ("compare boolean -p __import__('os').getpid()", "cannot read the policy"),
        ("compare bolean", "did you mean boolean"),
        ("compare boolean:epoc=5", "did you mean 'epoch'"),
        ("compare boolean boolean", "two targets"),
        ("compare boolean --goal min", "function of your own"),
        ("compare onemax --steps 1.5", "whole number"),
        ("compare onemax --work 0e3", "--work"),
        ("compare onemax --steps 1e1 --work 1e6", "only one"),
        ("compare boolean --steps 5", "built-in problems"),
        ("compare onemax --steps 5 --work 5", "only one"),
        ("compare my_solver.py", "my_solver.py:search"),
        ("compare my_solver.py:serch", "did you mean search"),
        ("compare absent.py:search", "No such file"),
        ("compare my_solver.py:broken", "policy 'auto' on 'my_solver.py:broken', with seed"),
        ("compare my_solver.py:climb", "(--goal max) if a higher score is better"),
        ("compare my_solver.py:search --html my_solver.py", "is the input file"),
        ("compare boolean --out . --latex runs.csv", "part of the study"),
        ("tune boolean -p ap -g alpha=0:1:1e-12", "1,000,000,000,001 settings"),
        ("tune boolean -p ap -g alpha=0:1:1e-99", "larger step"),
        ("tune boolean -p ap -g alpah=0.1,0.2", "did you mean 'alpha'"),
        ("tune boolean -p ap -g alpha=1:0:1", "first:last:step"),
        ("tune boolean -p ap -g alpha=fast", "must be a finite number"),
        ("report nowhere", "holds no study"),
    ],
)
def test_bad_input(line, message):
    result = run(line)
    assert result.exit_code != 0
    assert message in result.stderr.splitlines()[-1]
    assert "\x1b" not in result.output


def test_fit_writes_a_plan_and_its_folder_reports_again(folder):
    (folder / "odds.json").write_text('{"good": 1, "idle": 9}')
    arguments = "fit my_solver.py:search --goal max --runs 50 --workers 1 --prior odds.json"
    done = CliRunner().invoke(commands, f"{arguments} --plan plan.json --out study --json")
    assert done.exit_code == 0, done.output
    printed = json.loads(done.stdout)
    assert printed["plan"] == json.loads((folder / "plan.json").read_text())
    assert printed["differences"]["own odds"]["verdict"] == "better"
    assert printed["verdict"] in CliRunner().invoke(commands, "report study").stdout
