"""Parsing Python from any thread. Python 3.11 raises `SystemError` if two threads build syntax trees at once."""

import ast
import threading
from typing import Any

_PARSING = threading.RLock()


def parse(source: str | bytes) -> ast.Module:
    with _PARSING:
        return ast.parse(source)


def literal(text: str) -> Any:
    """The value of a Python literal."""
    with _PARSING:
        return ast.literal_eval(text)
