"""From a file to its text, whatever system saved it."""

import io
import json
import os
import re
import sys
import unicodedata
from collections.abc import Iterator
from contextlib import nullcontext
from pathlib import Path

from puzzlekit._errors import InputError

MAX_BYTES = 256 * 2**20
MAX_LINE = 64 * 2**20  # characters


def as_path(path: str | Path) -> Path:
    """A path as a user typed it, with any `~` expanded."""
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"expected the path of a file or a folder, not {path!r}")
    return Path(os.path.expanduser(path))  # noqa: PTH111 (Path.expanduser raises on a file named ~draft)


def origin_of(path: str | Path) -> str:
    """What to call a file in a message."""
    return "standard input" if str(path) == "-" else str(path)


def stem(path: str | Path) -> str:
    """What the boards of a file are named after."""
    return "stdin" if str(path) == "-" else Path(path).stem


def read_bytes(path: str | Path) -> bytes:
    """The bytes of a file, or of standard input for "-". Anything unreadable or too long raises `InputError`."""
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"expected the path of a file, not a {type(path).__name__}")
    if "\n" in str(path) and not os.path.exists(path):  # noqa: PTH110 (Path.exists raises on a very long name)
        raise InputError("expected the path of a file, but got several lines of text: use `parse` for those")
    try:
        with nullcontext(sys.stdin.buffer) if str(path) == "-" else as_path(path).open("rb") as file:
            size = os.fstat(file.fileno()).st_size if str(path) != "-" else 0  # a pipe does not tell its size
            data = file.read(min(size or MAX_BYTES, MAX_BYTES) + 1)
    except (OSError, ValueError, AttributeError) as error:  # stdin may be closed, or have no buffer
        cause = (
            "it is closed, so name a file" if isinstance(error, AttributeError) else getattr(error, "strerror", None)
        )
        raise InputError(f"{origin_of(path)}: cannot be read ({cause or error})") from None
    if len(data) > MAX_BYTES:
        raise InputError(f"{origin_of(path)}: longer than the limit of {MAX_BYTES >> 20} MiB; split it")
    return data


def decode(data: bytes, origin: str) -> str:
    """The cleaned text of a small file."""
    if len(data) > 4 * 2**20:  # many times the largest hexagon
        raise InputError(f"{origin}: longer than the limit of 4 MiB for this kind of file")
    return "".join(pieces(data, origin))


def pieces(data: bytes, origin: str) -> Iterator[str]:
    """The cleaned text, some lines at a time, so that a reader can stop early. Legacy bytes become U+FFFD."""
    file = io.TextIOWrapper(io.BytesIO(data), json.detect_encoding(data), errors="replace")
    while piece := file.read(2**16) + file.readline(MAX_LINE):
        if "\0" in piece:
            raise InputError(f"{origin}: this is not text. Unpack an archive first, and save a spreadsheet as CSV")
        if len(piece) > MAX_LINE:
            raise InputError(f"{origin}: a line is longer than the limit of {MAX_LINE >> 20} MiB; split it")
        yield clean(piece)


def clean(text: str) -> str:
    """`text` with LF line ends and plain spaces, and without invisible characters or end-of-file marks."""
    if text.isascii() and not any(map(text.__contains__, "\r\f\v\x1a")):  # far quicker than replacing nothing
        return text
    text = re.sub(
        "[\x1a\ufeff\u200b-\u200f\u202a-\u202e\u2060]", "", re.sub("\r\n?|[\f\v\x85\u2028\u2029]", "\n", text)
    )
    return unicodedata.normalize("NFKC", text)  # which undoes full-width digits, and "…" for three dots
