"""From a file to its text, whatever system saved it."""

import codecs
import os
import re
import sys
import unicodedata
from pathlib import Path
from typing import BinaryIO, NamedTuple

from puzzlekit._errors import InputError

MAX_BYTES = 64 * 2**20

_MARKS = {  # UTF-32 comes first, as one of its marks begins with one of UTF-16's
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x19\x1c-\x1f]")
_INVISIBLE = re.compile("[\ufeff\u200b-\u200f\u202a-\u202e\u2060]")
_LINE_END = re.compile("[\x85\u2028\u2029]")
_NOT_UTF8 = re.compile("[\ud800-\udfff]")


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
            data = _within_limit(sys.stdin.buffer)
        else:
            with Path(path).expanduser().open("rb") as file:
                data = None if os.fstat(file.fileno()).st_size > MAX_BYTES else _within_limit(file)
    except (OSError, ValueError, AttributeError, RuntimeError) as error:  # a notebook's stdin has no buffer
        raise InputError(f"{origin_of(path)}: cannot be read ({getattr(error, 'strerror', None) or error})") from None
    if data is None:
        raise InputError(f"{origin_of(path)}: longer than the limit of {MAX_BYTES >> 20} MiB; split it")
    return data


def _within_limit(file: BinaryIO) -> bytes | None:
    """All of `file`, or None once it has passed the limit: a pipe does not tell its length."""
    data = bytearray()
    while len(data) <= MAX_BYTES and (chunk := file.read(2**16)):
        data += chunk
    return bytes(data) if len(data) <= MAX_BYTES else None


def read_text(path: str | Path) -> Text:
    """The cleaned text of a file, or of standard input for "-"."""
    return decode(read_bytes(path), origin_of(path))


def decode(data: bytes, origin: str) -> Text:
    """The cleaned text in `data`. Bytes of a legacy encoding, which only a title may hold, become U+FFFD."""
    encoding = _encoding(data)
    text = clean(data.decode(encoding, "surrogateescape" if encoding == "utf-8" else "replace"))
    if control := _CONTROL.search(text):
        line = text.count("\n", 0, control.start()) + 1
        raise InputError(
            f"{origin}, line {line}: the byte {ord(control[0]):#04x} is not text, so the file is damaged or binary. "
            "Unpack an archive first, and save a spreadsheet as CSV"
        )
    return Text(text, origin)


def _encoding(data: bytes) -> str:
    for mark, encoding in _MARKS.items():
        if data.startswith(mark):
            return encoding
    even, odd = data[0:4096:2], data[1:4096:2]  # unmarked UTF-16 has a zero beside every ASCII character
    if 2 * odd.count(0) > len(odd) > 2 * even.count(0):
        return "utf-16-le"
    return "utf-16-be" if 2 * even.count(0) > len(even) > 2 * odd.count(0) else "utf-8"


def clean(text: str) -> str:
    """`text` with LF line ends and plain spaces, and without byte-order or end-of-file marks."""
    text = text.replace("\r\n", "\n").replace("\r", "\n").replace("\f", " ").replace("\v", " ")
    text = text.replace("\n\x1a", "\n").rstrip("\x1a")
    if text.isascii():
        return text
    text = _NOT_UTF8.sub("\ufffd", text.replace("\udca0", " "))  # 0xA0 is the no-break space of legacy encodings
    # NFKC also undoes what word processors do: full-width digits, and "…" for three dots.
    return unicodedata.normalize("NFKC", _LINE_END.sub("\n", _INVISIBLE.sub("", text)))
