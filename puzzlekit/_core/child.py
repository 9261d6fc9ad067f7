"""A child process that reads one input, writes one output, and never outlives its caller's interest."""

import os
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import IO

from puzzlekit._errors import StrategyError

_POLL = 0.01  # seconds
_MAX_OUTPUT = 256 * 2**20  # bytes; far more than any answer


@dataclass(frozen=True)
class Child:
    """A running program. Its streams are files, so it can never block on a full pipe."""

    name: str
    process: subprocess.Popen[bytes]
    stdout: IO[bytes]
    stderr: IO[bytes]

    def is_running(self) -> bool:
        """Wait one slice for the program to end."""
        if max(os.fstat(stream.fileno()).st_size for stream in (self.stdout, self.stderr)) > _MAX_OUTPUT:
            raise StrategyError(f"{self.name} wrote more than {_MAX_OUTPUT >> 20} MB")
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(_POLL)
        return self.process.returncode is None

    def output(self) -> bytes:
        """What the program has written to standard output, unless it ended in failure."""
        if self.process.returncode:
            self.stderr.seek(0)
            last_words = self.stderr.read().decode(errors="replace").strip().rpartition("\n")[2][:200]
            status = self.process.returncode
            cause = f"status {status}" if status > 0 else f"signal {-status} ({signal.strsignal(-status)})"
            raise StrategyError(f"{self.name} ended with {cause}: {last_words or 'no message'}")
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
        try:
            yield Child(name, process, out, err)
        finally:
            if sys.platform == "win32":
                process.kill()
            else:
                with suppress(ProcessLookupError, PermissionError):
                    os.killpg(process.pid, signal.SIGKILL)
            process.wait()
