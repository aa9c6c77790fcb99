"""`opselect compare`: several policies on the same seeds."""

from functools import partial
from typing import Any

import click

from opselect.cli.studies import conduct, study_options
from opselect.storage.specs import parse_policy


@click.command(short_help="Test policies against uniform choice on a search.")
@click.option(
    "--policy",
    "-p",
    "specs",
    metavar="SPEC",
    multiple=True,
    help="A policy to run; repeat for more.  "
    "[default: auto, ap, pm and dmab, and equal-budget if operators differ in cost]",
)
@click.option("--baseline", metavar="SPEC", help="The policy to test against.  [default: uniform]")
@click.option(
    "--leave-one-out", is_flag=True, help="Run the first policy without each operator, too."
)
@study_options()
def compare(
    specs: tuple[str, ...], baseline: str | None, leave_one_out: bool, **options: Any
) -> None:
    """Run policies on the same seeds, and say which did better than uniform choice.

    \b
    opselect compare boolean outlier:epoch=50      scenarios; also scenario:NAME
    opselect compare a.tsp b.vrp onemax --out dir  files and built-in problems
    opselect compare solver.py:search --goal max   your search(selector, seed)

    Each run of a built-in problem has the same budget, counted in work where operators differ
    in cost. Your function's file or module is imported, and so runs.
    """
    from opselect import lab

    study = partial(
        lab.compare,
        policies={spec: parse_policy(spec) for spec in specs} or None,
        baseline=baseline if baseline is None or baseline in specs else parse_policy(baseline),
        leave_one_out=leave_one_out,
    )
    conduct(study, options)
