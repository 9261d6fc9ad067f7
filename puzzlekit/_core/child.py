"""A child process that reads one input and writes one output."""

import os
import signal
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import IO

from puzzlekit._core.guard import guarded
from puzzlekit._errors import StrategyError

_POLL = 0.004  # seconds
_MAX_OUTPUT = 256 * 2**20  # bytes; far more than any answer


@dataclass(frozen=True)
class Child:
    """A running program. Its streams are files, so it can never block on a full pipe."""

    name: str
    process: subprocess.Popen[bytes]
    stdout: IO[bytes]
    stderr: IO[bytes]

    def is_running(self) -> bool:
        """Wait a few milliseconds for the program to end, and tell whether it has not."""
        if self.written() > _MAX_OUTPUT or os.fstat(self.stderr.fileno()).st_size > _MAX_OUTPUT:
            raise StrategyError(f"{self.name} wrote more than {_MAX_OUTPUT >> 20} MB")
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(_POLL)
        return self.process.returncode is None

    def written(self) -> int:
        """How many bytes are on its standard output so far."""
        return os.fstat(self.stdout.fileno()).st_size

    def output(self) -> bytes:
        """All that the program wrote to standard output. If it failed, `StrategyError` has its last message."""
        if status := self.process.returncode:
            self.stderr.seek(0)
            message = self.stderr.read().decode(errors="replace").strip().rpartition("\n")[2][:200]
            cause = f"status {status}" if status > 0 else f"signal {-status} ({signal.strsignal(-status)})"
            raise StrategyError(f"{self.name} ended with {cause}: {message or 'no message'}")
        self.stdout.seek(0)
        return self.stdout.read()


@contextmanager
def child_process(name: str, command: Sequence[str], stdin: bytes) -> Iterator[Child]:
    """Start `command`, without a shell. Leaving the block ends it, with every process that it started."""
    with tempfile.TemporaryFile() as source, tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
        source.write(stdin)
        source.seek(0)
        try:
            process = subprocess.Popen(command, stdin=source, stdout=out, stderr=err, start_new_session=True)
        except OSError as error:
            raise StrategyError(f"{name} could not be started: {error.strerror}") from error
        with process, guarded(process.pid):
            yield Child(name, process, out, err)
