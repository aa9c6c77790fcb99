"""`opselect run`: one search with one policy."""

import json
import math
import sys
from pathlib import Path
from typing import Any

import click

from opselect import problems
from opselect.cli.outputs import check_outputs
from opselect.cli.parameters import FILE, FIXED_PARAMETERS, count_from
from opselect.lab.progress import progress_bar
from opselect.problems import Budget, Problem, Result, Run
from opselect.problems.control import UNITS, Unit
from opselect.selector import Selector
from opselect.storage.specs import parse_policy
from opselect.support.extras import require
from opselect.support.files import write_file
from opselect.support.text import printable, text_table


@click.command(short_help="Solve a problem with adaptive operator selection.")
@click.argument("source", metavar="[PROBLEM | FILE]", default="onemax")
@click.option(
    "--policy",
    "spec",
    metavar="SPEC",
    default="auto",
    show_default=True,
    help="How to choose: auto, uniform, adaptive-pursuit:alpha=0.3,beta=0.2, ...",
)
@click.option("--seed", type=int, default=0, show_default=True, help="One seed, one result.")
@click.option(
    "--steps", type=count_from(0), metavar="N", help="Stop after N operator applications."
)
@click.option("--work", type=count_from(0), metavar="N", help="Stop after N units of counted work.")
@click.option("--time", "seconds", type=float, metavar="SECONDS", help="Stop after this time.")
@click.option(
    "--measure",
    type=click.Choice(list(problems.MEASURES), case_sensitive=False),
    help="A reward to give update(), in place of report().  [default: report]",
)
@click.option(
    "--cost",
    type=click.Choice(UNITS, case_sensitive=False),
    help="What the selector is told that a step cost.  [default: the budget's unit]",
)
@FIXED_PARAMETERS
@click.option("--solution", "--output", "-o", type=FILE, help="Write the format's solution file.")
@click.option("--plot", type=FILE, help="Draw the run to a .png, .svg or .pdf file.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object and nothing else.")
def run(
    source: str,
    spec: str,
    seed: int,
    steps: int | None,
    work: int | None,
    seconds: float | None,
    measure: str | None,
    cost: Unit | None,
    fixed_parameters: bool,
    solution: Path | None,
    plot: Path | None,
    as_json: bool,
) -> None:
    """Solve a problem with adaptive operator selection, and show what each operator did.

    \b
    opselect run                          a (1, 50) algorithm on OneMax
    opselect run pcb442.tsp -o best.tour  a .tsp, .vrp or flow-shop file
    opselect run leadingones:size=200     onemax, leadingones or bbob, with options

    The default budget is a count, so one seed gives one result. It counts operator applications
    or, where operators differ in cost, their work. Ctrl-C prints the best result so far.
    """
    policy = parse_policy(spec)
    budgets = [
        Budget(amount, unit)
        for amount, unit in zip((steps, work, seconds), UNITS, strict=True)
        if amount is not None
    ]
    if len(budgets) > 1:
        raise click.UsageError("give only one of --steps, --work and --time")
    check_outputs([solution, plot], problems.source_file(source))
    problem = problems.load(source)
    operators = problem.fixed_operators if fixed_parameters else problem.operators
    selector = Selector(operators, policy, seed=seed)
    picture = None
    if plot:
        require("lab", "matplotlib")
        from opselect.cli.picture import Picture  # Matplotlib takes a second to import

        picture = Picture(plot, problem, selector)

    with progress_bar(_title(problem)) as update:

        def progress(state: Run) -> None:
            update(state.fraction, note=f"{problem.objective_name} {_number(state.best, 10)}")
            if picture:
                picture.sample(state.point())

        result = problem.solve(
            selector,
            seed,
            budget=budgets[0] if budgets else None,
            measure=measure,
            cost=cost,
            progress=progress,
            interruptible=True,
        )

    try:
        if solution:
            write_file(solution, problem.solution_text(result))
    finally:  # a full disk must not cost the result
        (_print_json if as_json else _print_text)(problem, selector, seed, result)
    if picture:
        picture.save(result)
    if result.interrupted:
        sys.exit(130)


def _print_json(problem: Problem, selector: Selector, seed: int, result: Result) -> None:
    report = {
        "problem": problem.name,
        "size": problem.counts,
        "goal": problem.goal,
        "policy": repr(selector.policy),
        "seed": seed,
        "objective": _finite(result.objective),
        "steps": result.steps,
        "work": result.work,
        "work_unit": problem.work_unit,
        "seconds": round(result.seconds, 3),
        "reached_target": result.reached,
        "interrupted": result.interrupted,
        "operators": [
            {key: _finite(value) for key, value in row.items()} for row in selector.summary().rows()
        ],
        "solution": result.solution,
    }
    click.echo(json.dumps(report))


def _print_text(problem: Problem, selector: Selector, seed: int, result: Result) -> None:
    ending = " (target reached)" if result.reached else ""
    if result.interrupted:
        ending = " (interrupted: the best so far)"
    click.echo(printable(f"{_title(problem)}, policy {selector.policy!r}, seed {seed}"))
    click.secho(f"{problem.objective_name}: {result.objective:.12g}{ending}", bold=True)
    effort = f"{result.steps:,} steps, {result.work:,.0f} {problem.work_unit}"
    click.echo(f"{effort}, {result.seconds:.2f} s\n")
    summary = selector.summary()
    rows = [
        [
            f"{row['selector']}: {row['name']}" if row["selector"] else row["name"],
            f"{row['uses']:,}",
            f"{row['share']:.1%}",
            f"{row['successes']:,}",
            "-" if row["accepted_rate"] is None else f"{row['accepted_rate']:.1%}",
            _number(row["gain"]),
            "-" if row["net_gain"] is None else _number(row["net_gain"]),
            _number(row["cost"]),
        ]
        for row in summary.rows()
    ]
    headings = ["operator", "uses", "share", "successes", "accepted", "gain", "net gain", "cost"]
    click.echo(text_table([headings, *rows]))
    if parameters := summary.parameter_table():
        click.echo(f"\n{parameters}")


def _title(problem: Problem) -> str:
    sizes = [f"{count:,} {things}" for things, count in problem.counts.items()]
    return ", ".join([problem.name, *sizes])


def _number(value: float, digits: int = 4) -> str:
    return f"{value:,.0f}" if 10**digits <= abs(value) < 1e15 else f"{value:,.{digits}g}"


def _finite(value: Any) -> Any:
    """JSON has no NaN and no infinity."""
    return None if isinstance(value, float) and not math.isfinite(value) else value
