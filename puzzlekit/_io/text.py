"""From a file to its text, whatever system saved it."""

import io
import json
import os
import re
import sys
import unicodedata
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import BinaryIO, NamedTuple

from puzzlekit._errors import InputError

MAX_BYTES = 256 * 2**20

_MAX_TEXT = 2**22  # characters, for `decode`: many times the largest hexagon
_PIECE = 2**19
_CONTROLS = [chr(code) for code in (*range(9), *range(0x0E, 0x1A), *range(0x1C, 0x20))]
_INVISIBLE = re.compile("[\ufeff\u200b-\u200f\u202a-\u202e\u2060]")
_LINE_END = re.compile("[\x85\u2028\u2029]")
_NOT_UTF8 = re.compile("[\ud800-\udfff]+")


class Text(NamedTuple):
    """A file's content with LF line ends, and what to call the file in a message."""

    content: str
    origin: str


def origin_of(path: str | Path) -> str:
    """What to call a file in a message."""
    return "standard input" if str(path) == "-" else str(path)


def read_bytes(path: str | Path) -> bytes:
    """The bytes of a file, or of standard input for "-". Anything unreadable or too long raises `InputError`."""
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"expected the path of a file, not a {type(path).__name__}")
    if "\n" in str(path) and not os.path.exists(path):  # noqa: PTH110 (Path.exists raises on a very long name)
        raise InputError("expected the path of a file, but got several lines of text: use `parse` for those")
    if str(path) == "-" and sys.stdin is None:
        raise InputError("standard input is closed: name a file")
    try:
        if str(path) == "-":
            data = _within_limit(sys.stdin.buffer, 0)
        else:
            with Path(path).expanduser().open("rb") as file:
                data = _within_limit(file, os.fstat(file.fileno()).st_size)
    except (OSError, ValueError, AttributeError, RuntimeError) as error:  # a notebook's stdin has no buffer
        raise InputError(f"{origin_of(path)}: cannot be read ({getattr(error, 'strerror', None) or error})") from None
    if data is None:
        raise InputError(f"{origin_of(path)}: longer than the limit of {MAX_BYTES >> 20} MiB; split it")
    return data


def _within_limit(file: BinaryIO, size: int) -> bytes | None:
    """All of `file`, or None once it has passed the limit: a pipe does not tell its `size`."""
    chunks, total = [], 0
    while max(size, total) <= MAX_BYTES and (chunk := file.read(max(size - total, 2**16))):
        chunks.append(chunk)
        total += len(chunk)
    return b"".join(chunks) if max(size, total) <= MAX_BYTES else None


def read_text(path: str | Path) -> Text:
    """The cleaned text of a file, or of standard input for "-"."""
    return decode(read_bytes(path), origin_of(path))


def decode(data: bytes, origin: str) -> Text:
    """The cleaned text in `data`. Bytes of a legacy encoding, which only a title may hold, become U+FFFD."""
    return Text(joined(pieces(data, origin), _MAX_TEXT, origin), origin)


def joined(parts: Iterable[str], most: int, origin: str) -> str:
    """The text that `parts` make, which may have `most` characters."""
    text = ""
    for part in parts:
        text += part
        if len(text) > most:
            raise InputError(f"{origin}: longer than the limit of {most >> 20} MiB for this kind of file")
    return text


def pieces(data: bytes, origin: str) -> Iterator[str]:
    """What `decode` gives, a piece at a time, so that a reader can stop early. Only a huge line is cut in two."""
    encoding, line = json.detect_encoding(data), 1
    file = io.TextIOWrapper(io.BytesIO(data), encoding, "surrogateescape" if encoding == "utf-8" else "replace")
    while piece := file.read(_PIECE) + file.readline(_PIECE):
        piece = clean(piece)
        if places := [piece.index(control) for control in _CONTROLS if control in piece]:
            line += piece.count("\n", 0, min(places))
            raise InputError(
                f"{origin}, line {line}: the byte {ord(piece[min(places)]):#04x} is not text, so the file is damaged "
                "or binary. Unpack an archive first, and save a spreadsheet as CSV"
            )
        yield piece
        line += piece.count("\n")


def clean(text: str) -> str:
    """`text` with LF line ends and plain spaces, and without byte-order or end-of-file marks."""
    if any(odd in text for odd in "\r\f\v\x1a"):  # far quicker than replacing nothing
        text = text.replace("\r\n", "\n").replace("\r", "\n").replace("\f", " ").replace("\v", " ")
        text = text.replace("\n\x1a", "\n").strip("\x1a")
    if text.isascii():
        return text
    text = _NOT_UTF8.sub("\ufffd", text.replace("\udca0", " "))  # 0xA0 is the no-break space of legacy encodings
    # NFKC also undoes what word processors do: full-width digits, and "…" for three dots.
    return unicodedata.normalize("NFKC", _LINE_END.sub("\n", _INVISIBLE.sub("", text)))
