"""`opselect report`: the page of a stored study."""

from pathlib import Path

import click

from opselect.cli.reproduce import PAPERS
from opselect.cli.studies import output_options, protect, show


@click.command(short_help="Rebuild the report of a stored study.")
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
@click.option("--baseline", metavar="LABEL", help="Test against this policy instead.")
@output_options
def report(
    folder: Path, baseline: str | None, html: Path | None, latex: Path | None, as_json: bool
) -> None:
    """Print the result of the study in DIR, and write its page to DIR/report.html.

    It reads the stored runs, and runs nothing.
    """
    from opselect import lab
    from opselect.lab.studies.formats import MANIFEST

    pages = [page for paper in PAPERS if (page := folder / f"{paper}.html").exists()]
    if pages and not (folder / MANIFEST).exists():
        raise ValueError(
            f"{folder} holds a reproduction, whose report is {pages[0]}. "
            f"To make it again: opselect reproduce {pages[0].stem} --out {folder}"
        )
    protect([html, latex], folder, [None])
    result = lab.load(folder)
    if baseline is not None:
        if not isinstance(result, lab.Comparison):
            raise ValueError(f"--baseline is for comparisons, and {folder} holds another study")
        result = result.against(baseline)
    show(result, folder, html, latex, as_json)
