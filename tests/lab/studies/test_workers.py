import importlib
import os
import random
import sys
import threading
import tracemalloc
from unittest import mock

import cloudpickle
import joblib
import numpy as np
import pytest
from tally import count

from opselect import AdaptivePursuit, lab
from opselect.lab.studies import study as studies

cloudpickle.register_pickle_by_value(sys.modules[__name__])  # workers cannot import a test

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


def test_a_search_that_cannot_be_checked_runs_and_says_so(capsys):
    scores = study(lambda *_: os.getpid() + count() / 100, workers=2).scores["ap"]
    assert os.getpid() not in scores.astype(int)
    assert "Cannot tell whether workers give the same results" in capsys.readouterr().err


SOLVER = """
START = 100

class Walker:
    x = 0
    def step(self):
        self.x += 1

walker = Walker()

def position():
    return walker.x

def search(selector, seed):
    selector.select().operator()
    return START + position()
"""


@pytest.fixture
def solver(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "walking_solver.py").write_text(SOLVER)
    yield importlib.import_module("walking_solver")
    del sys.modules["walking_solver"]


@pytest.mark.parametrize("workers", [1, 2])
def test_operators_act_on_the_global_that_an_imported_search_reads(solver, workers):
    solver.walker.x = 10
    result = lab.compare(solver.search, [solver.walker.step], [], runs=3, workers=workers)
    assert (result.scores["uniform"].tolist(), solver.walker.x) == ([111] * 3, 10)


def test_a_setting_that_workers_would_lose_is_refused_before_a_run_is_stored(solver, tmp_path):
    solver.START = 5000
    with pytest.raises(ValueError, match=r"depends on workers.* was 101 and is now 5001"):
        lab.compare(solver.search, [solver.walker.step], workers=2, out=tmp_path / "out")
    assert not (tmp_path / "out" / "runs.jsonl").read_text()


SCRIPT = """
STEP = 1

class Walker:
    x = calls = 0
    def step(self):
        self.x += STEP
        Walker.calls += 1

walker = Walker()

def search(selector, seed):
    global STEP
    def score():
        return 10 * walker.x + Walker.calls
    STEP += 1
    selector.select().operator()
    return score()
"""


def test_a_run_in_this_process_has_one_copy_of_a_script_and_leaves_the_script_as_it_was():
    script = {"__name__": "__main__"}
    exec(SCRIPT, script)
    result = lab.compare(script["search"], [script["walker"].step], [], runs=3, workers=1)
    assert result.scores["uniform"].tolist() == [21] * 3
    script["STEP"] = 7
    script["walker"].step()
    assert (script["walker"].x, script["Walker"].calls) == (7, 1)


def test_numbas_generators_follow_the_seed_and_are_put_back():
    numba = pytest.importorskip("numba")

    @numba.njit
    def draw(seed):
        if seed:
            random.seed(seed)
            np.random.seed(seed)
        return random.random() + np.random.random()

    _, expected, _ = draw(1), draw(0), draw(1)
    scores = study(lambda *_: draw(0), workers=1).scores
    assert scores["ap"].tolist() == scores["uniform"].tolist()
    assert (len(set(scores["ap"])), draw(0)) == (4, expected)


@pytest.mark.filterwarnings("error")
def test_studies_in_joblibs_threads_give_the_same_as_alone():
    jobs = [joblib.delayed(lambda: study(paused, workers=2).record)()] * 2
    assert joblib.Parallel(2, prefer="threads")(jobs) == [study(paused, workers=1).record] * 2


def test_a_worker_that_dies_once_draws_a_warning_at_the_callers_line(tmp_path):
    def search(selector, seed):
        if not (tmp_path / "died").exists():
            (tmp_path / "died").touch()
            os._exit(1)
        return 1

    with pytest.warns(UserWarning, match="a worker died") as caught:
        assert study(search, workers=2).scores["ap"].tolist() == [1] * 4
    assert caught[0].filename == __file__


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


def test_a_new_study_gets_a_module_that_was_edited(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    for text in ("1", "100"):
        (tmp_path / "own_solver.py").write_text(f"def search(*_): return {text}")
        module = importlib.import_module("own_solver")
        assert set(study(module.search, workers=2).scores["ap"]) == {int(text)}
        del sys.modules["own_solver"]


@pytest.mark.parametrize("workers", [1, 2])
def test_what_cannot_be_copied_names_the_cure(workers):
    lock = threading.Lock()
    with pytest.raises(ValueError, match="create that object inside the search"):
        study(lambda *_: float(lock.locked()), workers=workers)


def test_waiting_runs_hold_no_copy_of_large_data_and_a_warning_names_the_cure(monkeypatch):
    monkeypatch.setattr(studies, "_LARGE", 1_000_000)
    data = bytes(4_000_000)
    tracemalloc.start()
    with pytest.warns(UserWarning, match="over 1 MB, .* through instances") as caught:
        study(lambda *_: len(data), workers=2)
    most = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert most < 4 * len(data)
    assert caught[0].filename == __file__


DEAP = """
import functools, random
from random import choices
from deap import algorithms, base, creator, tools
from opselect import lab
from opselect.adapters.deap import AdaptiveVariation

creator.create("Fitness", base.Fitness, weights=(1.0,))
creator.create("Bits", list, fitness=creator.Fitness)
toolbox = base.Toolbox()
toolbox.register("bit", random.randint, 0, 1)
toolbox.register("individual", tools.initRepeat, creator.Bits, toolbox.bit, 30)
toolbox.register("mate", tools.cxTwoPoint)
toolbox.register("evaluate", lambda bits: (sum(bits),))
toolbox.register("select", tools.selTournament, tournsize=3)

def search(selector, seed):
    toolbox.register("mutate", AdaptiveVariation(mutate=selector).mutate)
    population = [toolbox.individual(), *(creator.Bits(choices([0, 1], k=30)) for _ in range(9))]
    assert type(population[0]) is creator.Bits
    algorithms.eaSimple(population, toolbox, 0.5, 0.5, 5, verbose=False)
    return sum(map(sum, population))

flips = [functools.partial(tools.mutFlipBit, indpb=rate) for rate in (0.03, 0.3)]
one, two = (lab.compare(search, flips, ["ap"], runs=4, goal="max", workers=n) for n in (1, 2))
assert one.record == two.record and len(set(two.scores["ap"])) > 2
"""


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_an_ordinary_deap_script_gives_the_same_on_two_workers():
    creator = pytest.importorskip("deap.creator")
    with mock.patch.dict(vars(creator)):
        for name in ("Fitness", "Bits"):  # another test's
            vars(creator).pop(name, None)
        script = {"__name__": "__main__"}
        exec(DEAP, script)
        assert type(script["toolbox"].individual()) is creator.Bits


def keep_drawing():
    """What Dask's own threads do now and then, done all the time."""

    def draw():
        while not threading.Event().wait(0.001):
            random.random()

    threading.Thread(target=draw, daemon=True).start()


def paused(selector, seed):
    threading.Event().wait(0.01)
    return search(selector, seed)


def test_a_dask_cluster_gives_the_same_results_and_names_a_deadly_run():
    distributed = pytest.importorskip("distributed")
    local = {"dashboard_address": "127.0.0.1:0", "dashboard": False}
    with (
        distributed.LocalCluster(
            n_workers=1,
            threads_per_worker=2,
            processes=True,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs=local,
        ) as cluster,
        distributed.Client(cluster) as client,
        joblib.parallel_config(backend="dask"),
    ):
        client.run(keep_drawing)
        assert study(paused).record == study(paused, workers=1).record
        parents = study(lambda *_: os.getppid(), check_workers=False).scores["ap"]
        assert set(parents) <= {*client.run(os.getpid).values()}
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
