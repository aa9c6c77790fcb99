"""`opselect run`: one search with one policy."""

import click


@click.command()
def run() -> None:
    """Solve a problem with adaptive operator selection."""
    raise click.ClickException("this command is not written yet")
