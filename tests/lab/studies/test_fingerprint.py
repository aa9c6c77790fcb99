import os
import subprocess
import sys

import pytest

from opselect.lab.studies.fingerprint import Fingerprint

# Each has one thing that a result depends on, written as ?.
PROGRAMS = {
    "constant": "def search(): return ?",
    "default": "def search(x=?): return x",
    "keyword default": "def search(*, x=?): return x",
    "closure": "search = (lambda x: lambda: x)(?)",
    "partial": "import functools\nsearch = functools.partial(lambda x: x, ?)",
    "global": "STEPS = ?\ndef search(): return STEPS",
    "global in a comprehension": "STEPS = ?\ndef search(): return [STEPS for _ in 'a']",
    "helper": "def inner(): return ?\ndef outer(): return inner()\ndef search(): return outer()",
    "recursion": "def helper(): return search() + ?\ndef search(): return helper()",
    "cached helper": "import functools\n@functools.cache\ndef h(): return ?\nsearch = lambda: h()",
    "decorated": "import contextlib\n@contextlib.contextmanager\ndef search(): yield ?",
    "array": "import numpy\nD = numpy.zeros(5000)\nD[2500] = ?\ndef search(): return D",
    "dates": "import numpy\nD = numpy.array([?], 'datetime64[D]')\ndef search(): return D",
    "set": "def search(x): return x in {'a', 'b', 'c', '?'}",
    "generator": "import numpy\nR = numpy.random.default_rng(?)\ndef search(): return R",
    "attribute": "class S:\n def __call__(self): return self.x\nsearch = S()\nsearch.x = ?",
    "method": "class S:\n def f(self): return ?\n def __call__(self): pass\nsearch = S()",
    "base class": "class B:\n x = ?\nclass S(B):\n def f(self): pass\nsearch = S().f",
    "property": "class S:\n @property\n def x(self): return ?\nsearch = S()",
    "dataclass": "import dataclasses\n@dataclasses.dataclass\nclass S:\n x: int = ?\nsearch = S()",
    "enum": "import enum\nclass E(enum.Enum):\n A = ?\ndef search(): return E.A",
    "named tuple": "import typing\nclass S(typing.NamedTuple):\n x: int = ?\nsearch = lambda: S()",
    "method of a dict": "get = {'a': ?}.get\ndef search(): return get('a')",
    "read-only dict": "import types\nD = types.MappingProxyType({'a': ?})\nsearch = lambda: D",
    "policy": "import opselect\nP = opselect.AdaptivePursuit(alpha=0.?)\nsearch = lambda: P",
}


def digest(source):
    names = {"__name__": "__main__"}
    exec(source, names)
    return Fingerprint(search=names["search"]).digests


@pytest.mark.parametrize("name", PROGRAMS)
def test_an_edit_shows_and_a_comment_does_not(name):
    one, two = PROGRAMS[name].replace("?", "1"), PROGRAMS[name].replace("?", "2")
    assert digest(one) == digest("# moved down\n\n" + one + "\nunrelated = 3")
    assert digest(one) != digest(two)


def test_digests_are_the_same_in_every_process():
    code = (
        "from opselect.lab.studies.fingerprint import Fingerprint\n"
        f"for source in {[text.replace('?', '1') for text in PROGRAMS.values()]!r}:\n"
        "    names = {'__name__': '__main__'}\n"
        "    exec(source, names)\n"
        "    print(Fingerprint(search=names['search']).digests)"
    )
    outputs = {
        subprocess.check_output(
            [sys.executable, "-c", code], env=os.environ | {"PYTHONHASHSEED": seed}
        )
        for seed in "12"
    }
    assert len(outputs) == 1


@pytest.mark.parametrize(
    "source",
    [
        "import own_moves\ndef search(): return own_moves.step()",
        "from own_moves import step\ndef search(): return step()",
        "def search():\n from own_moves import step\n return step()",
    ],
)
def test_the_users_other_modules_are_followed(source, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    found = []
    for text in ("SIZE = 1", "SIZE = 1\nunused = 5", "SIZE = 22"):
        (tmp_path / "own_moves.py").write_text(f"{text}\ndef step(): return SIZE")
        found.append(digest(source))
        del sys.modules["own_moves"]
    assert found[0] == found[1] != found[2]
