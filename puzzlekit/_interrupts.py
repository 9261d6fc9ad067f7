"""Make Ctrl-C arrive as KeyboardInterrupt, whatever it cuts into."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def reliable_interrupts() -> Iterator[Callable[[], None]]:
    """Give a function to call between slices, which raises KeyboardInterrupt if Ctrl-C has been pressed.

    numba may swallow an interrupt that lands in a compiler callback, or turn one that lands in a call's argument
    handling into another exception. Remembering the signal undoes both.
    """
    pressed = False

    def on_signal(*_: object) -> None:
        nonlocal pressed
        pressed = True
        raise KeyboardInterrupt

    def check() -> None:
        if pressed:
            raise KeyboardInterrupt

    in_main_thread = threading.current_thread() is threading.main_thread()
    if not in_main_thread or signal.getsignal(signal.SIGINT) is not signal.default_int_handler:
        yield check
        return
    signal.signal(signal.SIGINT, on_signal)
    try:
        yield check
        check()
    except Exception:
        check()
        raise
    finally:
        signal.signal(signal.SIGINT, signal.default_int_handler)
