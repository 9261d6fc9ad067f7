"""Make Ctrl-C arrive as KeyboardInterrupt, once, whatever it cuts into."""

import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_GRACE = 2.0  # seconds after Ctrl-C in which the best board is being saved, and another one is ignored


class _Handler:
    pressed: float | None = None

    def __call__(self, *_: object) -> None:
        if self.pressed is None or time.monotonic() > self.pressed + _GRACE:
            self.pressed = time.monotonic()
            raise KeyboardInterrupt

    def check(self) -> None:
        if self.pressed is not None:
            raise KeyboardInterrupt


@contextmanager
def reliable_interrupts() -> Iterator[Callable[[], None]]:
    """Give a function to call between slices, which raises KeyboardInterrupt if Ctrl-C has been pressed.

    numba may swallow an interrupt that lands in a compiler callback, or turn one that lands in a call's argument
    handling into another exception. Remembering the signal undoes both. Nested blocks share that memory.
    """
    in_main_thread = threading.current_thread() is threading.main_thread()
    previous = signal.getsignal(signal.SIGINT) if in_main_thread else None
    handler = previous if isinstance(previous, _Handler) else _Handler()
    if previous is signal.default_int_handler:
        signal.signal(signal.SIGINT, handler)
    try:
        yield handler.check
        handler.check()
    except Exception:
        handler.check()
        raise
    finally:
        if previous is signal.default_int_handler:
            signal.signal(signal.SIGINT, previous)
