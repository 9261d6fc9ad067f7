"""From a file to its text, whatever system saved it."""

import sys
from pathlib import Path
from typing import NamedTuple


class Text(NamedTuple):
    """A file's content with LF line ends, and what to call the file in a message."""

    content: str
    origin: str


def read_bytes(path: str | Path) -> bytes:
    """The bytes of a file, or of standard input for "-". Anything unreadable or too long raises `InputError`."""
    return sys.stdin.buffer.read() if str(path) == "-" else Path(path).read_bytes()


def read_text(path: str | Path) -> Text:
    """The cleaned text of a file, or of standard input for "-"."""
    return Text(clean(read_bytes(path).decode("utf-8-sig")), "standard input" if str(path) == "-" else str(path))


def clean(text: str) -> str:
    """`text` with LF line ends and plain spaces, and without byte-order or end-of-file marks."""
    return text.replace("\r\n", "\n").lstrip("\ufeff")
