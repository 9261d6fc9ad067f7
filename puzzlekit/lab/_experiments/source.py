"""The text of a user's strategy, for a colleague to read. The kit never runs it."""

import linecache
import reprlib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from types import FunctionType, ModuleType

from puzzlekit._core import syntax
from puzzlekit._core.strategy import Strategy
from puzzlekit.lab._experiments.fingerprint import Fingerprint, names_in

_LARGEST_SCRIPT = 2**20  # bytes


def source_of(strategy: Strategy, fingerprint: Fingerprint) -> str:
    """A program's scripts; or the definitions that a function reaches, below their imports and constants."""
    functions = fingerprint.functions()[::-1]  # helpers first
    preamble = "\n".join(
        sorted({line for function in functions for line in _globals_of(function)}, key=lambda line: ("=" in line, line))
    )
    texts = [preamble, *map(_statement_around, functions), *map(_script, (strategy.command or ())[1:])]
    return "\n\n".join(dict.fromkeys(filter(None, texts)))


def _globals_of(function: FunctionType) -> Iterator[str]:
    text = _statement_around(function)
    decorators = {word.partition(".")[0].partition("(")[0][1:] for word in text.split() if word.startswith("@")}
    for name in (names_in(function.__code__, "LOAD_GLOBAL", "LOAD_NAME") | decorators) & function.__globals__.keys():
        value = function.__globals__[name]
        if isinstance(value, ModuleType):
            yield f"import {value.__name__}" + (f" as {name}" if name != value.__name__ else "")
        elif not callable(value):
            yield f"{name} = {value!r}" if is_literal(value) else f"# {name} = {reprlib.repr(value)}"
        elif (module := getattr(value, "__module__", None)) not in (None, function.__module__):
            yield f"from {module} import {name}"


def is_literal(value: object) -> bool:
    """Whether its `repr` can be read back as data."""
    try:
        return bool(syntax.literal(repr(value)) == value)
    except (ValueError, SyntaxError, TypeError, RecursionError):
        return False


def _statement_around(function: FunctionType) -> str:
    """The top-level statement, of a file or a notebook's cell, that defines it: itself, its class or its factory."""
    lines, line = linecache.getlines(function.__code__.co_filename), function.__code__.co_firstlineno
    with suppress(SyntaxError, ValueError):
        for node in syntax.parse("".join(lines)).body:
            first = min(one.lineno for one in [node, *getattr(node, "decorator_list", ())])
            if first <= line <= (node.end_lineno or first):
                return "".join(lines[first - 1 : node.end_lineno])
    return ""


def _script(word: str) -> str:
    with suppress(OSError, ValueError):
        if Path(word).is_file() and Path(word).stat().st_size < _LARGEST_SCRIPT:
            return Path(word).read_text(encoding="utf-8")
    return ""
