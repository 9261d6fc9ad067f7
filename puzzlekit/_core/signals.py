"""Make Ctrl-C, SIGTERM and SIGHUP arrive as one KeyboardInterrupt, whatever they cut into, and save the work so far."""

import _signal as signal  # type: ignore[import-not-found]  # `signal` wraps it in enums, which cost more than a 9×9 does
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from puzzlekit._errors import Interrupted

Outcome = TypeVar("Outcome")

STOP_SIGNALS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]

_GRACE = 5.0  # seconds after a signal in which the best answer is being saved, and another signal is ignored


class _Handler:
    number: int = signal.SIGINT  # of the latest signal
    received: float | None = None

    def __call__(self, number: int, _: object) -> None:
        if self.received is None or time.monotonic() > self.received + _GRACE:
            self.received, _Handler.number = time.monotonic(), number
            raise KeyboardInterrupt

    def check(self) -> None:
        if self.received is not None:
            raise KeyboardInterrupt


def exit_status() -> int:
    """The status with which a program that was interrupted should end."""
    return 128 + _Handler.number


@contextmanager
def reliable_interrupts() -> Iterator[Callable[[], None]]:
    """Give a function to call between slices, which raises KeyboardInterrupt if a signal has come.

    numba may swallow an interrupt that lands in a compiler callback, or turn one that lands in a call's argument
    handling into another exception. Remembering the signal undoes both. Nested blocks share that memory. A signal
    that the program ignores or handles itself is left to it.
    """
    handler, replaced = _Handler(), {}
    for number in STOP_SIGNALS if threading.current_thread() is threading.main_thread() else ():
        if isinstance(present := signal.getsignal(number), _Handler):
            handler = present
        elif present in (signal.SIG_DFL, signal.default_int_handler):
            replaced[number] = signal.signal(number, handler)
    try:
        yield handler.check
        handler.check()
    except Exception:
        handler.check()
        raise
    finally:
        for number, before in replaced.items():
            signal.signal(number, before)


def saving(work: Callable[[], Outcome], save: Callable[[Outcome], object]) -> Outcome:
    """Save what `work` returns, or what it has when a signal comes. If that cuts into the saving, it is done again."""
    with reliable_interrupts():
        try:
            outcome = None
            save(outcome := work())
        except KeyboardInterrupt as stop:
            if (outcome := getattr(stop, "result", outcome)) is not None:
                save(outcome)
            raise Interrupted(outcome) from None
    return outcome
