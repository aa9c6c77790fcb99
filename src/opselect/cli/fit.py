"""`opselect fit`: odds and values from how whole runs end."""

import json
from pathlib import Path
from typing import Any

import click

from opselect.cli.parameters import FILE
from opselect.cli.studies import conduct, study_options
from opselect.support.files import write_file


@click.command(short_help="Fit the odds and values with which a search ends best.")
@click.option("--plan", "path", type=FILE, help="Write the plan to this file, as JSON.")
@click.option(
    "--prior",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help='A JSON file with the odds that you use today, as {"swap": 3, "insert": 1}, or a plan.',
)
@study_options(runs=200, of="In all.")
def fit(path: Path | None, prior: Path | None, **options: Any) -> None:
    """Fit a plan to how whole runs end, and test it on fresh seeds.

    \b
    opselect fit my_search.py:search --plan plan.json

    Targets are those of `opselect compare`, and must have the same operators.
    """
    from opselect import lab

    try:
        given = json.loads(prior.read_bytes()) if prior else None
    except ValueError as error:
        raise ValueError(f"--prior: {prior} is no JSON ({error})") from None

    def fit_and_save(*arguments: Any, **keywords: Any) -> lab.Fit:
        result = lab.fit(*arguments, prior=given, **keywords)
        if path:
            write_file(path, json.dumps(result.plan, indent=1) + "\n")
        return result

    conduct(fit_and_save, options, path)
