"""The examples in the README, the manual and the docstrings all run."""

import ast
import doctest
import importlib
import re
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
BLOCK = re.compile(
    r"(?P<skip><!-- not run -->\s*?\n)?^ *```python\b.*\n(?P<code>(?:.*\n)*?) *```", re.MULTILINE
)

# A text block that follows a program at once is what that prints.
PRINTED = re.compile(r"```\n\n```text\n(?P<text>(?:.*\n)*?)```")


def program(page):
    """A page's Python blocks as one script, each at the line number that it has on the page."""
    lines = [""] * page.count("\n")
    for block in BLOCK.finditer(page):
        if not block["skip"]:
            code = textwrap.dedent(block["code"]).splitlines()
            first = page.count("\n", 0, block.start("code"))
            lines[first : first + len(code)] = code
    return "\n".join(lines)


def words(text):
    """Not its figures or their order, since a seed repeats a run only on one kind of machine."""
    return set(re.findall(r"[A-Za-z_]{2,}", text))


def read(name):
    return (ROOT / name).read_text(encoding="utf-8")


def names(pattern):
    return sorted(path.relative_to(ROOT).as_posix() for path in ROOT.glob(pattern))


PAGES = [name for name in names("*.md") + names("docs/**/*.md") if program(read(name)).strip()]
MODULES = [name for name in names("src/**/*.py") if ">>> " in read(name)]


def test_blocks_are_found_dedented_and_skipped():
    page = "```python\na\n```\n<!-- not run -->\n```python\nb\n```\n- c\n  ```python\n  d\n  ```\n"
    assert program(page).split("\n") == ["", "a", *[""] * 7, "d", ""]
    assert "docs/loop.md" in PAGES
    assert "src/opselect/selector.py" in MODULES


@pytest.mark.parametrize("name", PAGES)
def test_a_page_runs_as_a_script_and_prints_what_it_shows(name, tmp_path):
    script = tmp_path / "page.py"
    script.write_text(program(read(name)), encoding="utf-8")
    process = subprocess.run(
        [sys.executable, "-X", "utf8", script], cwd=tmp_path, capture_output=True, encoding="utf-8"
    )
    assert process.returncode == 0, process.stderr
    for shown in PRINTED.finditer(read(name)):
        assert words(shown["text"]) & words(process.stdout)
        assert words(shown["text"]) <= words(process.stdout) | words(program(read(name)))


@pytest.mark.parametrize("name", MODULES)
def test_a_modules_docstring_examples_hold(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    dotted = name.removeprefix("src/").removesuffix(".py").removesuffix("/__init__")
    module = importlib.import_module(dotted.replace("/", "."))
    runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS)
    # From the source, since doctest's own search misses much of a compiled module.
    for node in ast.walk(ast.parse(read(name))):
        if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef):
            text, line = ast.get_docstring(node) or "", getattr(node, "lineno", 0)
            runner.run(doctest.DocTestParser().get_doctest(text, vars(module), dotted, name, line))
    assert runner.tries > 0
    assert runner.failures == 0
