"""Writes docs/results.md, and the README's figures, from the saved results.

The templates beside this file hold the words. Measured figures are read from benchmarks/results,
and the main sentences that depend on them are guarded by `claim`. Settings, such as a number of
runs, are mostly written out: check them when a measurement changes.
"""

import json
import re
from pathlib import Path
from statistics import fmean

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from benchmarks.support import results

FIGURES = re.compile(r"(?<=<!-- figures -->\n).*?(?=<!-- /figures -->)", re.DOTALL)


def saved(name):
    return json.loads((results.FOLDER / f"{name}.json").read_text(encoding="utf-8"))


def table(name, number=0):
    """A dict for each row, by its columns. The first of them is also called "name"."""
    found = saved(name)["tables"][number]
    return [dict(zip(found["columns"], row, strict=True), name=row[0]) for row in found["rows"]]


def by_name(name, number=0):
    return {row["name"]: row for row in table(name, number)}


def command(name):
    return f"`{saved(name)['command'].removesuffix(' --save')}`"


def claim(holds):
    if not holds:
        raise ValueError("the saved results contradict this sentence: rewrite it")
    return ""


def number(value, spec=",.0f"):
    return results.shown(value, spec).replace("-", "−")


def lead(value, significant=False):
    return f"**{number(value, '+z.2f')}**" if significant else number(value, "+z.2f")


def rendered():
    """Path → the text that it should have."""
    templates = Environment(
        loader=FileSystemLoader(Path(__file__).parent),
        undefined=StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    templates.globals.update(
        saved=saved, table=table, by_name=by_name, command=command, claim=claim
    )
    templates.filters.update(n=number, lead=lead, mean=fmean)
    readme, figures = results.ROOT / "README.md", templates.get_template("readme.md.j2").render()
    return {
        results.ROOT / "docs" / "results.md": templates.get_template("results.md.j2").render(),
        readme: FIGURES.sub(lambda _: figures, readme.read_text(encoding="utf-8")),
    }
