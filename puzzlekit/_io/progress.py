"""Progress bars and notices for a person who is watching: on a terminal or in a notebook, never in a pipe."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

_DELAY = 0.5  # seconds of work before a bar appears
_FORMAT = "{desc} {percentage:3.0f}%|{bar}| {elapsed}{postfix}"


def notebook() -> Any:
    """IPython's shell, if this is a notebook, and else None."""
    shell = (ipython := sys.modules.get("IPython")) and ipython.get_ipython()
    return shell if hasattr(shell, "kernel") else None


def is_watched() -> bool:
    """Whether to show progress. PUZZLEKIT_PROGRESS=0 turns it off."""
    return os.environ.get("PUZZLEKIT_PROGRESS") != "0" and bool(notebook() or sys.stderr.isatty())


def notify(message: str) -> None:
    """Tell the user something that is not a result."""
    with suppress(OSError):  # the terminal may be gone, and what is being saved matters more
        print(message, file=sys.stderr, flush=True)


class _NotebookLine:
    """A stream that redraws one line of a cell's output, and leaves nothing behind once it is blanked."""

    encoding = "utf-8"

    def __init__(self) -> None:
        self._handle: Any = None

    def write(self, text: str) -> None:
        from IPython.display import display

        bundle = {"text/plain": text.strip()} if text.strip() else {}
        if self._handle:
            self._handle.update(bundle, raw=True)
        elif bundle:
            self._handle = display(bundle, raw=True, display_id=True)


class Bar:
    """A progress bar. Make one with `progress_bar`."""

    def __init__(self, meter: Any = None) -> None:
        self._meter = meter

    def show(self, fraction: float, note: str) -> None:
        """Move the bar to `fraction`, with `note` beside it."""
        if self._meter is not None:
            self._meter.set_postfix_str(note, refresh=False)
            self._meter.update(min(fraction, 1.0) - self._meter.n)


@contextmanager
def progress_bar(title: str, wanted: bool = True) -> Iterator[Bar]:
    """A bar that appears if the work takes a while and someone is watching, and is erased afterwards."""
    if not (wanted and is_watched()):
        yield Bar()
        return
    from tqdm import tqdm

    place = {"file": _NotebookLine(), "ncols": 90} if notebook() else {"file": sys.stderr}
    with tqdm(desc=title, total=1.0, leave=False, delay=_DELAY, miniters=0, bar_format=_FORMAT, **place) as meter:
        yield Bar(meter)
