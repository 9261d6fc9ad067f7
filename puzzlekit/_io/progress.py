"""Progress bars and notices for a person who is watching: on a terminal or in a notebook, never in a pipe."""

import math
import os
import sys
import time
from contextlib import ExitStack, suppress
from functools import cached_property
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


class progress_bar(ExitStack):
    """A bar that appears if the work takes a while and someone is watching, and is erased at the end of the block."""

    encoding = "utf-8"  # tqdm asks its stream, which in a notebook is this object

    def __init__(self, title: str, wanted: bool = True) -> None:
        super().__init__()
        self._title, self._due = title, time.monotonic() + _DELAY if wanted else math.inf

    def show(self, fraction: float, note: str) -> None:
        """Move the bar to `fraction`, with `note` beside it."""
        if time.monotonic() >= self._due and is_watched():
            self._meter.set_postfix_str(note, refresh=False)
            self._meter.update(min(fraction, 1.0) - self._meter.n)

    def write(self, text: str) -> None:
        """Redraw one line of a cell's output. Once it is blanked, nothing is left of it."""
        self._line.update({"text/plain": text.strip()} if text.strip() else {}, raw=True)

    @cached_property
    def _meter(self) -> Any:
        from tqdm import tqdm

        place = {"file": self, "ncols": 90} if notebook() else {"file": sys.stderr}
        return self.enter_context(
            tqdm(desc=self._title, total=1.0, leave=False, miniters=0, bar_format=_FORMAT, **place)
        )

    @cached_property
    def _line(self) -> Any:
        from IPython.display import display

        return display({}, raw=True, display_id=True)
