"""The table of commands, and the translation of errors into messages and exit statuses."""

import os
import sys
from typing import Annotated

import typer

from puzzlekit._errors import InputError, RuleError, StrategyError
from puzzlekit._progress import notify
from puzzlekit._version import __version__
from puzzlekit.cli._status import Status

app = typer.Typer(add_completion=False, no_args_is_help=True, rich_markup_mode=None, pretty_exceptions_enable=False)

for command in (
    # one line for each command
):
    app.command()(command)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"puzzlekit {__version__}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Fill, check and score Sudoku boards, compare strategies, and tile Trapezi puzzles."""


def main() -> None:
    """Run the command in `sys.argv`, and exit with its status."""
    try:
        try:
            app(prog_name="puzzlekit")
        finally:
            sys.stdout.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python's last flush fails again
        sys.exit(Status.BROKEN_RULE)
    except KeyboardInterrupt:
        sys.exit(Status.INTERRUPTED)
    except (RuleError, StrategyError) as error:
        notify(str(error))
        sys.exit(Status.BROKEN_RULE)
    except (InputError, OSError) as error:
        notify(str(error))
        sys.exit(Status.BAD_INPUT)
