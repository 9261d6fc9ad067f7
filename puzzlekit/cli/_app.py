"""The table of commands, and the translation of errors into messages and exit statuses."""

import io
import os
import pkgutil
import sys
from collections.abc import Sequence
from typing import Annotated, NoReturn

import typer

from puzzlekit._core.signals import exit_status
from puzzlekit._errors import InputError, RuleError, StrategyError
from puzzlekit._io.progress import notify
from puzzlekit._version import __version__
from puzzlekit.cli._status import Status

_COMMANDS = "solve check score count add scoreboard collect download generate export trapezi compare".split()  # noqa: SIM905


def application(words: Sequence[str] = ()) -> typer.Typer:
    """The commands, each from the file of its name. If the `words` name one, the others are not loaded."""
    app = typer.Typer(add_completion=False, no_args_is_help=True, rich_markup_mode=None, pretty_exceptions_enable=False)
    app.callback()(_root)
    for name in [word for word in words[:1] if word in _COMMANDS] or _COMMANDS:
        app.command()(pkgutil.resolve_name(f"puzzlekit.cli._{name}:{name}"))
    return app


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"puzzlekit {__version__}")
        raise typer.Exit


def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Fill, check and score Sudoku boards, compare strategies, and tile Trapezi puzzles."""


def main() -> None:
    """Run the command in `sys.argv`, and exit with its status."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a board's name may not fit the terminal's encoding
    try:
        try:
            application(sys.argv[1:])(prog_name="puzzlekit")
        finally:
            _flush()
    except BrokenPipeError:
        sys.exit(Status.BROKEN_RULE)  # silently, and with the status that typer gives when it sees this first
    except KeyboardInterrupt:
        sys.exit(exit_status())
    except SystemExit as stop:  # typer ends with 130 after any interrupt
        sys.exit(exit_status() if stop.code == Status.INTERRUPTED else stop.code)
    except TimeoutError as error:
        _fail(str(error), Status.UNDECIDED)
    except (RuleError, StrategyError) as error:
        _fail(str(error), Status.BROKEN_RULE)
    except (InputError, OSError) as error:
        _fail(str(error), Status.BAD_INPUT)
    except MemoryError:
        _fail("out of memory: close other programs, or try fewer threads or a smaller board", Status.BAD_INPUT)


def _flush() -> None:
    try:
        print(end="", flush=True)
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python's last flush fails again
        if isinstance(error, BrokenPipeError):
            raise
        raise OSError(f"cannot write to standard output: {error.strerror}") from error


def _fail(message: str, status: Status) -> NoReturn:
    notify(message)
    sys.exit(status)
