"""The `opselect` command."""

import sys

from opselect.extras import require


def main() -> None:
    """Run the command line, or say what to install for it."""
    try:
        require("lab", "click", "rich")
    except ModuleNotFoundError as error:
        sys.exit(f"Error: {error}")
    from opselect.cli import commands

    commands(prog_name="opselect")


if __name__ == "__main__":
    main()
