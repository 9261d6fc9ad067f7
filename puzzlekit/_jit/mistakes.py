"""One line about an exception under a strategy, which leads to the user's own code. numba's errors are cut down."""

import dis
import linecache
import os
import re
import site
import sysconfig
import traceback
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from traceback import FrameSummary
from typing import Any

from puzzlekit._errors import InputError, RuleError, StrategyError
from puzzlekit._io.names import shortened

_KIT = Path(__file__).parents[1]
_FOLDERS = (_KIT, sysconfig.get_path("stdlib"), site.getusersitepackages(), *site.getsitepackages())
_LIBRARIES = ("<frozen ", *(f"{folder}{os.sep}" for folder in _FOLDERS))

_COLOUR = re.compile(r"\x1b\[[\d;]*m")
_PLACE = re.compile(r'(?:During: (?!typing of argument)(?:lowering ".*"|.*?) at|Raised from) (.+) \((\d+)\)')
_UNKNOWN = re.compile(r"name '(\w+)' is not defined|has no attribute '(\w+)'|Untyped global name '(\w+)'")
_CAUSES = {  # what numba says, and what that means; the first that fits
    r"NRT required|Only accept returning of array": "a kernel cannot allocate: make arrays in Python, and pass them in",
    r"- argument (\d+): .*?([\w]+)'>": r"the kernel cannot take a \2 (argument \1, from 0): pass arrays and numbers",
    r"(?s)due to \"TypeError: ([^\"]*)\".*?<function (?:\S*\.)?(\w+) at": r"\2(): \1",
    r"NameError: (.*)": r"\1",
    r"(?:Untyped global name|Unknown attribute) '(\w+)'(?:: .*'function'| of type Module)": (
        r"\1 is plain Python, which compiled code cannot call"
    ),
    r"No implementation of function .*\s+>>> (.*)": r"numba cannot compile \1",
    r"(?m)^(?!Failed in |- Resolution)(\S.*?)(?:, defined at .*|\. Raised from .*)?$": r"\1",
}


def is_library(file: str) -> bool:
    """Whether `file` belongs to Python, to the kit or to an installed package, and not to the user."""
    return file.startswith(_LIBRARIES)


def is_numbas(value: object) -> bool:
    """Whether numba made `value`. If so it is loaded, and asking does not load it."""
    return str(type(value).__module__).startswith("numba.")


def describe(error: BaseException) -> str:
    """As in "ZeroDivisionError in shove, line 12, `share = 1 / count`: division by zero"."""
    frames = list(traceback.walk_tb(error.__traceback__))
    places = [FrameSummary(frame.f_code.co_filename, line, frame.f_code.co_name) for frame, line in reversed(frames)]
    owners = (frame.f_locals.get("self") for frame, _ in frames)
    compiling = [owner for owner in owners if is_numbas(owner) and hasattr(owner, "py_func")]
    text = _COLOUR.sub("", str(traceback.TracebackException.from_exception(error, limit=0)))  # even if str() fails
    if compiling:
        places = [*_places_in(text, compiling[-1]), *places]
        text = next((found.expand(cause) for sign, cause in _CAUSES.items() if (found := re.search(sign, text))), text)
    where = next((_said(place) for place in places if _is_own(place)), "")
    cause = shortened(" ".join(text.split()), 300)
    is_plain = not where and isinstance(error, InputError | RuleError | StrategyError)  # and says all by itself
    return text if is_plain else f"{type(error).__name__}{where}: {cause}".removesuffix(": ")


def with_users_line(error: Exception) -> Exception:
    """`error`, still of its own type. If the user's code led to it, its message is one line that says where."""
    message, name = describe(error), type(error).__name__
    if message.startswith(f"{name} in "):
        is_text = all(isinstance(argument, str) for argument in error.args) and not isinstance(error, KeyError)
        if is_text and ", `raise " not in message:  # what she raised herself stays as it is
            error.args = (message.removeprefix(f"{name} "),)
        else:
            error.add_note(message)
        vars(error)["_render_traceback_"] = lambda: [message]  # what a notebook shows
    return error


def _is_own(place: FrameSummary) -> bool:
    made_by_numba = place.filename == "<string>" and place.name in ("", "ctor", "method", "accessor", "mutator")
    return not (is_library(place.filename) or made_by_numba)


def _said(place: FrameSummary) -> str:
    text = f", `{place.line}`" if place.line else ""
    return f" in {place.name or Path(place.filename).name}, line {place.lineno}{text}"


def _places_in(message: str, jitted: Any) -> Iterator[FrameSummary]:
    """Where numba failed to compile `jitted`, innermost first. It gives no line for a name that it does not know."""
    unknown, functions = set(chain(*_UNKNOWN.findall(message))), [jitted.py_func]
    for function in functions:
        code = function.__code__
        names = {step.argval: step for step in reversed(list(dis.get_instructions(code))) if step.opcode in dis.hasname}
        callees = {getattr(function.__globals__.get(name), "py_func", function) for name in names}
        functions += callees.difference(functions)
        for step in map(names.__getitem__, unknown & names.keys()):
            yield FrameSummary(code.co_filename, (step.positions and step.positions.lineno) or 0, code.co_name)
    for file, line in _PLACE.findall(message):
        above = re.findall(r"def (\w+)", "".join(linecache.getlines(file)[: int(line)]))
        yield FrameSummary(file, int(line), "".join(above[-1:]))
