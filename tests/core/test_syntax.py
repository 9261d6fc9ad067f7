import gc
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from puzzlekit._core import syntax

TEXT = repr([[number] for number in range(2000)])


@pytest.mark.parametrize(
    "length", [lambda: len(syntax.literal(TEXT)), lambda: len(syntax.parse(TEXT).body[0].value.elts)]
)
def test_threads_can_parse_while_the_collector_switches_between_them(length):
    def from_depth(depth):
        return from_depth(depth - 1) if depth else length()

    gc.callbacks.append(lambda *_: time.sleep(0.0001))
    try:
        with ThreadPoolExecutor(4) as pool:
            assert list(pool.map(from_depth, range(8))) == [2000] * 8
    finally:
        gc.callbacks.pop()
