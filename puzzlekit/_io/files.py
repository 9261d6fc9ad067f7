"""Writing files so that a crash or a second writer loses nothing, and a user's text stays text."""

import hashlib
import os
import re
import sys
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from puzzlekit._errors import InputError, StoreError

UNFINISHED = ".*.unfinished"  # what a writer leaves when it is killed
_LOCK_SECONDS = 60
_NAME_LENGTH = 48  # characters, each up to 4 of the 255 bytes that a file name may have
_NEEDS_QUOTE = re.compile(r"['\t\r\n]|\s*[=+@-]")


@contextmanager
def reporting(action: str, path: Path) -> Iterator[None]:
    """Turn a failure of the operating system into a `StoreError` that says what happened."""
    try:
        yield
    except StoreError:
        raise
    except OSError as error:
        raise StoreError(
            f"cannot {action} {path}: {error.strerror or error}. Nothing that was saved before is lost; "
            "put that right, or choose another place"
        ) from error


def write_atomically(path: Path, text: str | bytes) -> None:
    """Replace `path`, making its folder if needed. It holds the old content or the new, whenever the writer dies."""
    unfinished = path.parent / UNFINISHED.replace("*", uuid.uuid4().hex)
    with reporting("write", path):
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with unfinished.open("xb") as file:
                file.write(text if isinstance(text, bytes) else text.encode(errors="backslashreplace"))
                file.flush()
                os.fsync(file.fileno())
            unfinished.replace(path)
        finally:
            with suppress(OSError):
                unfinished.unlink()


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Be the only writer in `folder`, which is made if needed. Blocks may nest, and a killed holder frees the lock."""
    with reporting("write in", folder):
        folder.mkdir(parents=True, exist_ok=True)
        lock = FileLock(folder / ".lock", is_singleton=True)
        try:
            lock.acquire(_LOCK_SECONDS, poll_interval=0.01)
        except Timeout:
            raise StoreError(f"another run has held {lock.lock_file} for {_LOCK_SECONDS} s: end it first") from None
    try:
        yield
    finally:
        lock.release()


def require_writable(output: str | Path, sparing: str | Path | None = None) -> None:
    """Refuse, before any work, an `output` that `write_output` could not write, or that is the input `sparing`."""
    path = Path(output)
    if str(output) == "-":
        return
    if path.is_dir():
        raise InputError(f"{output} is a folder: name a file to write")
    if not path.parent.is_dir():
        raise InputError(f"cannot write {output}: there is no folder {path.parent}")
    if path.is_file() and sparing and Path(sparing).is_file() and path.samefile(sparing):
        raise InputError(f"{output} is the input, which would be lost: name another file to write")
    needed = [path] if is_stream(path) else [path.resolve().parent, *filter(Path.exists, [path])]
    if not all(os.access(place, os.W_OK) for place in needed):
        raise InputError(f"cannot write {output}: it or its folder is read-only, so name another file")


def is_stream(output: str | Path) -> bool:
    """Whether `output` can only be written to, not replaced: standard output, a pipe, or a device like /dev/null."""
    return str(output) == "-" or (Path(output).exists() and not Path(output).is_file())


def write_output(output: str | Path, data: bytes) -> None:
    """Write where the user said: to a file, a device, or standard output for "-"."""
    path = Path(output)
    if str(output) == "-":
        _write_to_standard_output(data)
    elif is_stream(output):
        with reporting("write", path):
            path.write_bytes(data)
    else:
        write_atomically(path.resolve(), data)


def _write_to_standard_output(data: bytes) -> None:
    if hasattr(sys.stdout, "buffer"):
        sys.stdout.flush()
        sys.stdout.buffer.write(data)
    else:  # a notebook's takes only text
        print(data.decode(errors="replace"), end="")


def plain_name(text: str) -> str:
    """`text` cut down to a short file name that is not a path, an option or hidden."""
    return re.sub(r"[^\w.+-]+", "_", text)[:_NAME_LENGTH].strip(".+-") or "_"


def safe_name(text: str) -> str:
    """Like `plain_name`, but different texts keep different names."""
    name = plain_name(text)
    return name if name == text else f"{name}-{hashlib.sha256(ascii(text).encode()).hexdigest()[:8]}"


def to_cell(text: str) -> str:
    """`text` for a CSV cell, with a quote in front if a spreadsheet could take it for a formula."""
    return f"'{text}" if _NEEDS_QUOTE.match(text) else text


def from_cell(text: str) -> str:
    """The text that `to_cell` was given."""
    return text.removeprefix("'")


def printable(text: str) -> str:
    """`text` on one line, with control characters written out as Python would."""
    return "".join(character if character.isprintable() else ascii(character)[1:-1] for character in text)
