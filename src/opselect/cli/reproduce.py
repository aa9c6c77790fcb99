"""`opselect reproduce`: a founding paper's experiments beside its published figures."""

import textwrap
from pathlib import Path
from typing import Any

import click

from opselect.support.text import printable

PAPERS = ("thierens", "dacosta")


@click.command()
@click.argument("paper", type=click.Choice(PAPERS, case_sensitive=False))
@click.option(
    "--out",
    type=click.Path(file_okay=False, writable=True, path_type=Path),
    help="A folder for the report with its plots, and the tables as CSV and LaTeX.",
)
@click.option("--full", is_flag=True, help="dacosta: run the whole factorial design (minutes).")
@click.option(
    "--runs",
    type=click.IntRange(min=2),
    help="Runs for each setting.  [default: thierens 400, dacosta 100]",
)
@click.option("--seed", default=0, show_default=True, help="Determines all results.")
@click.option("--workers", type=click.IntRange(min=1), help="Processes.  [default: all cores]")
def reproduce(
    paper: str, out: Path | None, full: bool, runs: int | None, seed: int, workers: int | None
) -> None:
    """Run the experiments of Thierens (2005) or Da Costa et al. (2008) again."""
    from opselect.lab.progress import progress_bar
    from opselect.lab.reproduce import dacosta, thierens

    if full and paper != "dacosta":
        raise click.UsageError("--full is for dacosta; thierens always runs in full.")
    if out:
        out.mkdir(parents=True, exist_ok=True)  # a bad path fails now, not after the work
    options: dict[str, Any] = {"seed": seed, "workers": workers} | ({"runs": runs} if runs else {})
    with progress_bar(paper) as progress:
        if paper == "thierens":
            result = thierens.reproduce(progress=progress, **options)
        else:
            result = dacosta.reproduce(full=full, progress=progress, **options)
    # Saved first, so that a closed pipe loses nothing.
    page = result.write(out) if out else None

    for name, table in result.tables.items():
        if name == "conclusions":
            for claim, verdict, evidence in table.rows:
                click.secho(f"{claim}: {verdict}.", bold=True)
                click.echo(textwrap.indent(textwrap.fill(evidence, 88), "  "))
            click.echo()
        elif name != "effects" or full:
            caption, _, rows = table.to_text().partition("\n")
            click.echo(f"{textwrap.fill(caption, 90)}\n{rows}\n")
    click.secho(textwrap.fill(result.page.verdict, 90), bold=True)
    click.echo(f"Report: {printable(page)}" if page else "Add --out DIR for a report with plots.")
