"""The `opselect` command."""

import io
import sys

from opselect.support.extras import require


def main() -> None:
    """Run the command line, or say what to install for it."""
    if isinstance(sys.stdout, io.TextIOWrapper):  # a name it cannot show must not cost the result
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        require("lab", "click", "rich")
        from opselect.cli import commands

        commands(prog_name="opselect")
    except ModuleNotFoundError as error:
        sys.exit(f"Error: {error}")
    except KeyboardInterrupt:  # while the commands are being imported
        sys.exit(130)


if __name__ == "__main__":
    main()
