"""Writing files so that a crash or a second writer loses nothing."""

import io
import os
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

from puzzlekit._errors import InputError, StoreError
from puzzlekit._io.text import as_path, read_bytes

UNFINISHED = ".*.unfinished"  # what a writer leaves when it is killed
_LOCK_SECONDS = 60
_MAX_UNZIPPED = 2**30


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


def write_atomically(path: Path, text: str | bytes, like: Path | None = None) -> None:
    """Replace `path`, making its folder if needed. It holds the old content or the new, whenever the writer dies.

    It keeps its owner and permissions, or takes those of the file `like`. Until it has them, it is private.
    """
    unfinished, like = path.parent / UNFINISHED.replace("*", os.urandom(16).hex()), like or path
    with reporting("write", path):
        path.parent.mkdir(parents=True, exist_ok=True)
        old = like.stat() if like.exists() else None
        try:
            with open(unfinished, "xb", opener=partial(os.open, mode=old.st_mode & 0o700 if old else 0o666)) as file:
                file.write(text if isinstance(text, bytes) else text.encode(errors="backslashreplace"))
                file.flush()
                os.fsync(file.fileno())
            if old:
                with suppress(OSError, AttributeError):  # not every user or system may set these
                    unfinished.chmod(old.st_mode & 0o777)
                    os.chown(unfinished, old.st_uid, old.st_gid)
            unfinished.replace(path)
        finally:
            unfinished.unlink(missing_ok=True)


def append_line(path: Path, line: bytes) -> None:
    """Add `line` to the file, on a line of its own even if the last one was cut short."""
    with reporting("write", path):
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("a+b") as file:
            file.seek(max(file.tell() - 1, 0))
            file.write(line if file.read(1) in (b"", b"\n") else b"\n" + line)


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Be the only writer in `folder`, which is made if needed. Blocks may nest, and a killed holder frees the lock."""
    from filelock import FileLock, Timeout

    with reporting("write in", folder):
        folder.mkdir(parents=True, exist_ok=True)
        try:
            with FileLock(folder / ".lock", is_singleton=True).acquire(_LOCK_SECONDS, poll_interval=0.01):
                yield
        except Timeout as error:
            raise StoreError(f"another run has held {error.lock_file} for {_LOCK_SECONDS} s: end it first") from None


def require_writable(output: str | Path, sparing: str | Path | None = None) -> None:
    """Refuse, before any work, an `output` that `write_output` could not write, or that is the input `sparing`."""
    path = as_path(output)
    if str(output) == "-":
        return
    if path.is_dir():
        raise InputError(f"{output} is a folder: name a file to write")
    if not path.parent.is_dir():
        raise InputError(f"cannot write {output}: there is no folder {path.parent}")
    if path.is_file() and sparing and as_path(sparing).is_file() and path.samefile(as_path(sparing)):
        raise InputError(f"{output} is the input, which would be lost: name another file to write")
    needed = [path] if is_stream(path) else [path.resolve().parent, *filter(Path.exists, [path])]
    if not all(os.access(place, os.W_OK) for place in needed):
        raise InputError(f"cannot write {output}: it or its folder is read-only, so name another file")


def is_stream(output: str | Path) -> bool:
    """Whether `output` can only be written to, not replaced: standard output, a pipe, or a device like /dev/null."""
    return str(output) == "-" or (as_path(output).exists() and not as_path(output).is_file())


def write_output(output: str | Path, data: bytes) -> None:
    """Write where the user said: to a file, a device, or standard output for "-"."""
    if not is_stream(output):
        write_atomically(as_path(output).resolve(), data)
    elif str(output) != "-":
        with reporting("write", as_path(output)):
            as_path(output).write_bytes(data)
    elif hasattr(sys.stdout, "buffer"):
        sys.stdout.flush()
        sys.stdout.buffer.write(data)
    else:  # a notebook's standard output takes only text
        print(data.decode(errors="replace"), end="")


def read_if_there(path: Path) -> bytes | None:
    """The bytes of a file that the kit has written, if it exists."""
    with reporting("read", path), suppress(FileNotFoundError):
        return path.read_bytes()
    return None


def zipped(files: Mapping[str, str]) -> bytes:
    """A zip of these texts. Its members carry no date, so the same texts give the same bytes."""
    import zipfile

    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for name, text in files.items():
            member = zipfile.ZipInfo(name)
            member.external_attr = 0o100644 << 16  # a plain file that anyone may read
            archive.writestr(member, text, zipfile.ZIP_DEFLATED)
    return data.getvalue()


def unzipped(path: str | Path) -> dict[str, bytes]:
    """The files in a zip, by their names in it. Nothing is written to disk."""
    import zipfile

    data = io.BytesIO(read_bytes(path))
    try:
        with zipfile.ZipFile(data) as archive:
            if sum(member.file_size for member in archive.infolist()) <= _MAX_UNZIPPED:
                return {name: archive.read(name) for name in archive.namelist() if not name.endswith("/")}
    except Exception as error:  # a damaged zip fails in many ways, in each of several decompressors
        raise InputError(f"{path} is not a zip, or is damaged ({error}): get a fresh copy") from None
    raise InputError(f"{path} unpacks to more than the limit of {_MAX_UNZIPPED >> 20:,} MiB")
