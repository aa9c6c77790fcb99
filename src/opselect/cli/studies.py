"""The options and the output that `compare`, `tune`, `fit` and `report` share."""

from __future__ import annotations

import dataclasses
import functools
import json
import math
import re
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
import numpy as np

from opselect import problems
from opselect.cli.outputs import check_outputs
from opselect.cli.parameters import FILE, FIXED_PARAMETERS, count_from
from opselect.problems.control import UNITS
from opselect.support.files import write_file
from opselect.support.text import printable

if TYPE_CHECKING:
    from opselect.lab import Comparison, Fit, Tuning

Command = Callable[..., None]

_OUTPUT = [
    click.option("--html", type=FILE, help="Write the report page to this file."),
    click.option("--latex", type=FILE, help="Write the tables to this file."),
    click.option("--json", "as_json", is_flag=True, help="Print one JSON object and nothing else."),
]
_STUDY = [
    click.argument("targets", metavar="TARGET...", nargs=-1, required=True),
    click.option("--seed", type=int, default=0, show_default=True, help="One seed, one result."),
    click.option(
        "--workers", type=click.IntRange(1), metavar="N", help="Processes.  [default: one a core]"
    ),
    click.option(
        "--out",
        type=click.Path(file_okay=False, path_type=Path),
        help="Save runs and the report here.",
    ),
    click.option(
        "--version",
        metavar="WORD",
        help="For your function: the state of its code and data. "
        "Runs in --out are reused under the same word.",
    ),
    click.option(
        "--resume",
        type=click.Choice(["check", "reuse", "rerun"], case_sensitive=False),
        default="check",
        show_default=True,
        help="Of the runs in --out, reuse those known to be current, all, or none.",
    ),
    click.option(
        "--work", type=count_from(1), metavar="N", help="End a run after N units of counted work."
    ),
    click.option(
        "--steps", type=count_from(1), metavar="N", help="End it after N steps, whatever they cost."
    ),
    click.option(
        "--time", "seconds", type=float, metavar="SECONDS", help="End it after this time."
    ),
    click.option(
        "--measure",
        type=click.Choice(list(problems.MEASURES), case_sensitive=False),
        help="A reward to give update(), in place of report().  [default: report]",
    ),
    FIXED_PARAMETERS,
    click.option(
        "--operators",
        metavar="NAME|K",
        help="For your function: their variable in its module, or their number.  "
        "[default: OPERATORS or operators]",
    ),
    click.option(
        "--goal",
        type=click.Choice(["min", "max"], case_sensitive=False),
        help="For your function: which score is best.  [default: min]",
    ),
]


def output_options(command: Command) -> Command:
    """Add the options that `show` takes."""
    return _with_options(_OUTPUT, command)


def study_options(
    runs: int = 30, of: str = "For each policy and target."
) -> Callable[[Command], Command]:
    """Add the options that `conduct` takes."""
    count = click.option(
        "--runs", type=click.IntRange(1), metavar="N", default=runs, show_default=True, help=of
    )
    return functools.partial(_with_options, [count, *_STUDY, *_OUTPUT])


def _with_options(options: list[Any], command: Command) -> Command:
    return functools.reduce(lambda inner, option: option(inner), reversed(options), command)


def conduct(
    study: Callable[..., Comparison | Tuning | Fit], options: dict[str, Any], *written: Path | None
) -> None:
    """Call a study on the targets, and show the result. The study itself writes the other files."""
    from opselect.cli.targets import read_targets
    from opselect.lab import SearchError

    amounts = {unit: options[unit] for unit in UNITS if options[unit] is not None}
    if len(amounts) > 1:
        raise click.UsageError("give only one of --steps, --work and --time")
    budget = next((problems.Budget(amount, unit) for unit, amount in amounts.items()), None)
    out, files = options["out"], [options["html"], options["latex"], *written]
    sources = [problems.source_file(re.sub(r"(?<=\.py):\w+$", "", t)) for t in options["targets"]]
    protect(files, out, sources)
    try:
        cases = read_targets(
            options["targets"],
            budget,
            options["measure"],
            options["operators"],
            options["goal"],
            options["fixed_parameters"],
        )
        shared = {n: options[n] for n in ("runs", "seed", "workers", "out", "version", "resume")}
        # No script ran that could have set something in a module, unseen by the workers.
        result = study(None, None, instances=cases, check_workers=False, **shared)
    except SearchError as error:
        for line in "\n".join(getattr(error, "__notes__", [])).splitlines():
            click.echo(printable(line), err=True)
        raise click.ClickException(printable(error)) from None
    except TypeError as error:
        raise click.ClickException(printable(error)) from None
    show(result, out, options["html"], options["latex"], options["as_json"])


def protect(files: list[Path | None], folder: Path | None, sources: list[Path | None]) -> None:
    """Refuse, before any run, outputs that cannot be written or would replace an input."""
    from opselect.lab.studies.formats import FILES, PAGE

    inside = [
        file for file in files if file and folder and file.parent.resolve() == folder.resolve()
    ]
    if taken := [file for file in inside if file.name in set(FILES) - {PAGE}]:
        raise ValueError(f"{taken[0]} is part of the study: choose another name")
    for source in sources:
        check_outputs([file for file in files if file not in inside], source)


def show(
    result: Comparison | Tuning | Fit,
    folder: Path | None,
    html: Path | None,
    latex: Path | None,
    as_json: bool,
) -> None:
    """Print a result, then write its files."""
    from opselect.lab.studies.formats import PAGE

    click.echo(json.dumps(_plain_data(_summary(result))) if as_json else result)
    if latex:
        write_file(latex, result.to_latex())
    if page := html or (folder and folder / PAGE):
        click.echo(f"\nReport: {printable(result.to_html(page))}", err=True)


def _summary(result: Any) -> dict[str, Any]:
    names = ["verdict", "reused", "scores", "differences"]
    if result.record.plan.kind == "fit":
        own = ["ahead", "plan", "odds", "values", "droppable"]
        return {name: getattr(result, name) for name in names + own}
    if result.record.plan.kind == "tune":
        best = {"best": result.best, "setting": result.analysis.setting, "score": result.score}
        return {name: getattr(result, name) for name in names} | best
    names += ["runs", "figures", "baseline", "verdicts", "ranks", "leave_one_out"]
    by_instance = {
        name: {"scores": own.scores, "verdicts": own.verdicts, "differences": own.differences}
        for name, own in result.by_instance.items()
    }
    return {name: getattr(result, name) for name in names} | {"by_instance": by_instance}


def _plain_data(value: Any) -> Any:
    """JSON has no infinity, and null would lose its sign: it becomes "inf" or "-inf"."""
    if hasattr(value, "verdict"):
        value = dataclasses.asdict(value) | {"verdict": value.verdict}
    if isinstance(value, dict):
        return {key: _plain_data(item) for key, item in value.items()}
    if isinstance(value, np.ndarray | list):
        return [_plain_data(item) for item in value]
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else str(value)
    return value if isinstance(value, int | str | None) else repr(value)
