"""The `opselect` command."""

import sys

from opselect.extras import require


def main() -> None:
    """Run the command line, or say what to install for it."""
    try:
        require("lab", "click", "rich")
        from opselect.cli import commands

        commands(prog_name="opselect")
    except ModuleNotFoundError as error:
        sys.exit(f"Error: {error}")


if __name__ == "__main__":
    main()
