import json
import re
import subprocess
import sys
import time
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).resolve().parents[1] / "examples"
POOL = EXAMPLES / "process_pool.py"

# What each example prints, and a bound on the figure in it that a search without progress misses.
RESULTS = {
    "alns_routing": (r"at first, (\d+) now", 950),
    "cpsat_job_shop": (r"last makespan: (\d+)", 1200),
    "deap_symbolic_regression": (r"with the score ([\d.]+)", 0.2),
    "fit_annealer": (r"lateness is ([\d.]+) times", 0.8),
    "numba_annealing": (r"at first, (\d+) now", 900),
    "optuna_truss": (r"the lightest takes ([\d.]+)", 0.007),
    "plain_loop": (r"at first, ([\d.]+) now", 11),
    "process_pool": (r"(?s)killed the search.*choices pending.*an error of ([\d.]+)", 1),
    "week_of_rosters": (r"After the first day: (\d+)", 300),
    "pymoo_engineering": (r"vessel found costs (\d+)", 7000),
}


def run(example, folder, *arguments):
    command = [sys.executable, "-X", "utf8", example, *arguments]
    done = subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8", timeout=120)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


@pytest.mark.parametrize("example", sorted(EXAMPLES.glob("*.py")), ids=lambda path: path.stem)
def test_an_example_solves_its_problem_and_leaves_no_file(example, tmp_path):
    output = run(example, tmp_path)
    pattern, bound = RESULTS[example.stem]
    assert float(re.search(pattern, output)[1]) < bound
    assert "uses" in output
    assert not list(tmp_path.iterdir())


def test_the_pool_killed_and_resumed_ends_as_if_undisturbed(tmp_path):
    checkpoint = tmp_path / "killed.json"

    def done():
        return json.loads(checkpoint.read_text())["done"] if checkpoint.exists() else 0

    with subprocess.Popen([sys.executable, POOL, checkpoint], stdout=subprocess.PIPE) as search:
        while search.poll() is None and done() < 20:
            time.sleep(0.02)
        search.kill()
        search.communicate(timeout=60)  # the pipe closes only when the workers have gone too
    stopped_at = done()
    assert 20 <= stopped_at < 120

    notice, result = run(POOL, tmp_path, checkpoint).split("\n", 1)
    assert notice == f"resuming after {stopped_at} evaluations, 3 choices pending"
    assert result == run(POOL, tmp_path, "whole.json")
