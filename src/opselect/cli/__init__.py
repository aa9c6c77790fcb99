"""The command line. Each command is the function of its name in the module of its name."""

import sys
from pkgutil import resolve_name
from typing import Any

import click

from opselect.support.text import printable

COMMANDS = [
    "run",
    "compare",
    "tune",
    "fit",
    "report",
    "reproduce",
]


class Commands(click.Group):
    """Imports a command only when it is used, and turns bad input into one line."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return COMMANDS

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return resolve_name(f"{__name__}.{cmd_name}:{cmd_name}") if cmd_name in COMMANDS else None

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except KeyboardInterrupt:
            click.echo("Interrupted.", err=True)
            sys.exit(130)
        except BrokenPipeError:
            raise  # click ends quietly when the reader of a pipe has gone
        except click.UsageError as error:
            error.ctx = None  # without the usage text
            raise
        except (ValueError, OSError, ModuleNotFoundError) as error:
            message = str(error)
            if isinstance(error, OSError) and error.filename and error.strerror:
                message = f"{error.filename}: {error.strerror}"
            raise click.ClickException(printable(message)) from None


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="opselect")
def commands() -> None:
    """Adaptive operator selection: run a search, compare policies, reproduce the papers."""
