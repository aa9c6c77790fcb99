import os
import runpy
import subprocess
import sys
import threading

import pytest

from opselect.lab.studies.sources import digest

# Each has one thing that a result depends on, written as ?.
PROGRAMS = {
    "constant": "def search(): return ?",
    "default": "def search(x=?): return x",
    "keyword default": "def search(*, x=?): return x",
    "closure": "search = (lambda x: lambda: x)(?)",
    "partial": "import functools\nsearch = functools.partial(lambda x: x, ?)",
    "global": "STEPS = ?\ndef search(): return STEPS",
    "global in a comprehension": "STEPS = ?\ndef search(): return [STEPS for _ in 'a']",
    "global list": "CITIES = [(0, ?)]\ndef search(): return CITIES",
    "class attribute": "class Config:\n limit = ?\ndef search(): return Config.limit",
    "static method": "class S:\n @staticmethod\n def _f(): return ?\nsearch = S()",
    "property": "class S:\n @property\n def f(self): return ?\nsearch = S()",
    "global generator": "from random import choice\ndef search(): return choice([?])",
    "environment": "import os\nos.environ['X_'] = '?'\ndef search(): return os.getenv('X_')",
    "own module": "m = type(__import__('os'))('m')\nm.m, m.x = m, ?\ndef search(): return m.m.x",
    "helper": "def inner(): return ?\ndef outer(): return inner()\ndef search(): return outer()",
    "recursion": "def helper(): return search() + ?\ndef search(): return helper()",
    "cached helper": "import functools\n@functools.cache\ndef h(): return ?\nsearch = lambda: h()",
    "decorated": "import contextlib\n@contextlib.contextmanager\ndef search(): yield ?",
    "array": "import numpy\nD = numpy.zeros(5000)\nD[2500] = ?\ndef search(): return D",
    "dates": "import numpy\nD = numpy.array([?], 'datetime64[D]')\ndef search(): return D",
    "set": "def search(x): return x in {'a', 'b', 'c', '?'}",
    "attribute": "class S:\n def __call__(self): return self.x\nsearch = S()\nsearch.x = ?",
    "method": "class S:\n def f(self): return ?\n def __call__(self): pass\nsearch = S()",
    "method of a dict": "get = {'a': ?}.get\ndef search(): return get('a')",
    "settings": "import argparse\nA = argparse.Namespace(limit=?)\nsearch = lambda: A.limit",
    "base class": "class B:\n def f(self): return ?\nclass S(B): pass\nsearch = S()",
    "policy": "import opselect\nP = opselect.AdaptivePursuit(alpha=0.?)\nsearch = lambda: P",
}


def of_script(source, path):
    path.write_text(source)
    return digest(runpy.run_path(path, run_name="__main__")["search"])


@pytest.mark.parametrize("name", PROGRAMS)
def test_an_edit_shows_and_a_comment_does_not(name, tmp_path, monkeypatch):
    monkeypatch.setenv("X_", "")
    one, two = PROGRAMS[name].replace("?", "1"), PROGRAMS[name].replace("?", "2")
    moved = "# moved down\n\n" + one + "  # why\nunrelated = 3"
    found = [of_script(text, tmp_path / f"{n}.py") for n, text in enumerate([one, moved, two])]
    assert found[0] == found[1] != found[2]


def test_a_docstring_a_locals_namesake_and_the_rest_of_a_lambdas_line_do_not_count(tmp_path):
    programs = [
        "def search():\n '?'\n return 1",
        "best = ?\ndef search():\n best = 1\n return best",
        "runs = ?\ndef search(): return __file__",
        "search, runs = (lambda: 1), ?",
    ]
    for n, text in enumerate(programs):
        one, two = (of_script(text.replace("?", x), tmp_path / f"{n}{x}.py") for x in "12")
        assert one == two


def test_a_files_name_stands_for_its_content_wherever_it_is(tmp_path):
    found = set()
    for content in "12":
        (tmp_path / "data").write_text(content)
        found |= {digest(tmp_path / "data"), digest({"file": (str(tmp_path / "data"), 7)})}
    assert len(found) == 4


def test_a_file_that_the_text_names_counts(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    found = []
    for content in "112":
        (tmp_path / "data.txt").write_text(content)
        found.append(of_script("def search(): return open('data.txt')", tmp_path / "script.py"))
    assert found[0] == found[1] != found[2]


@pytest.mark.filterwarnings("ignore:A class named")
def test_the_sign_of_a_deap_fitness_counts(tmp_path):
    pytest.importorskip("deap")
    script = (
        "from deap import base, creator\n"
        "creator.create('Signed', base.Fitness, weights=({},))\n"
        "creator.create('Genes', list, fitness=creator.Signed)\n"
        "def search(): return creator.Genes()"
    )
    found = [of_script(script.format(w), tmp_path / f"{n}.py") for n, w in enumerate([1, 1, -1])]
    assert found[0] == found[1] != found[2]


def test_what_cannot_be_pickled_hides_nothing_after_it():
    assert digest([threading.Lock(), 1]) != digest([threading.Lock(), 2])


def test_what_is_too_deep_to_describe_never_passes_for_something_else():
    chains = [1, 2]
    for _ in range(50_000):
        chains = [[chain] for chain in chains]
    assert digest(chains[0]) != digest(chains[1])


def test_digests_are_the_same_in_every_process_and_need_no_source_file():
    code = (
        "from opselect.lab.studies.sources import digest\n"
        f"for source in {list(PROGRAMS.values())!r}:\n"
        "    for number in '12':\n"
        "        names = {'__name__': '__main__'}\n"
        "        exec(source.replace('?', number), names)\n"
        "        print(digest(names['search']))"
    )
    outputs = {
        subprocess.check_output(
            [sys.executable, "-c", code], env=os.environ | {"PYTHONHASHSEED": seed}
        )
        for seed in "12"
    }
    (lines,) = map(bytes.split, outputs)
    assert all(map(bytes.__ne__, lines[::2], lines[1::2]))
