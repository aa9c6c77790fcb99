import importlib
import os
import random
import sys

import joblib
import pytest

from opselect import AdaptivePursuit, lab

AP = {"ap": AdaptivePursuit()}
OPERATORS = {"draw": lambda: random.random(), "nothing": lambda: 0.0}


def search(selector, seed):
    total = 0.0
    for _ in range(50):
        choice = selector.select()
        selector.update(choice, reward := choice.operator())
        total += reward
    return total


def study(search=search, **options):
    return lab.compare(search, OPERATORS, AP, runs=4, **options)


def deadly():
    """A search that ends its process on one run, and the message that should name that run."""
    fatal = int(study(lambda _, seed: seed, workers=1).scores["ap"][2])

    def search(selector, seed):
        return os._exit(1) if (seed, selector.policy) == (fatal, AP["ap"]) else 1

    return search, f"policy 'ap', with seed {fatal}, killed its worker"


def test_results_do_not_depend_on_the_workers():
    assert study(workers=2).record == study(workers=1).record
    assert os.getpid() not in study(lambda *_: os.getpid(), workers=2).scores["ap"]


def test_an_error_in_a_worker_brings_its_traceback():
    with pytest.raises(lab.SearchError, match="raised ZeroDivisionError") as caught:
        study(lambda *_: 1 / 0, workers=2)
    assert "test_workers.py" in caught.value.__notes__[0]


def test_a_run_that_kills_its_worker_is_named(tmp_path):
    search, message = deadly()
    with pytest.raises(lab.SearchError, match=message) as caught:
        study(search, workers=2, out=tmp_path)
    assert len((tmp_path / "runs.csv").read_text().splitlines()) - 1 == len(caught.value.finished)
    assert len(caught.value.finished) >= 4


def test_workers_run_the_module_as_the_study_has_it(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    file = tmp_path / "own_solver.py"
    source = (
        "SIZE = 1\nSEEN = []\nclass Tally:\n calls = 0\n"
        "def search(*_):\n SEEN.append(1)\n Tally.calls += 1\n"
        " return SIZE + len(SEEN) * Tally.calls"
    )
    file.write_text(source)
    module = importlib.import_module("own_solver")
    monkeypatch.setitem(sys.modules, "own_solver", module)
    module.SIZE = 10
    for workers in (1, 2):
        assert set(study(module.search, workers=workers).scores["ap"]) == {11}
    assert (module.SEEN, module.Tally.calls) == ([], 0)
    file.write_text(source + " + 100")
    with pytest.raises(lab.SearchError, match="reload the module"):
        study(module.search, workers=2)
    assert set(study(importlib.reload(module).search, workers=2).scores["ap"]) == {102}


def test_a_dask_cluster_gives_the_same_results_and_names_a_deadly_run():
    distributed = pytest.importorskip("distributed")
    local = {"dashboard_address": "127.0.0.1:0", "dashboard": False}
    with (
        pytest.importorskip("dask").config.set({"distributed.scheduler.allowed-failures": 0}),
        distributed.LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            processes=True,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs=local,
        ) as cluster,
        distributed.Client(cluster) as client,
        joblib.parallel_config(backend="dask"),
    ):
        assert study().record == study(workers=1).record
        assert set(study(lambda *_: os.getpid()).scores["ap"]) <= {*client.run(os.getpid).values()}
        search, message = deadly()
        with pytest.raises(lab.SearchError, match=message):
            study(search)


NOTEBOOK = """
import dataclasses, enum, functools
import opselect

@functools.cache
def fibonacci(n):
    return n if n < 2 else fibonacci(n - 1) + fibonacci(n - 2)

class Move(enum.Enum):
    SMALL = 3
    LARGE = 9

@dataclasses.dataclass(frozen=True)
class Own(opselect.Policy):
    def start(self):
        return opselect.Fixed([0, 1]).start()

def search(selector, seed):
    move = selector.select().operator
    return fibonacci(move.value) + (move is Move.LARGE) + isinstance(selector.policy, Own)
"""


@pytest.mark.parametrize("workers", [1, 2])
def test_what_a_notebook_defines_reaches_the_workers(workers):
    cell = {"__name__": "__main__"}
    exec(NOTEBOOK, cell)
    policies = {"own": cell["Own"]()}
    result = lab.compare(cell["search"], list(cell["Move"]), policies, runs=2, workers=workers)
    assert result.scores["own"].tolist() == [36, 36]
