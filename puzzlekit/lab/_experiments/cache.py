"""The runs that have ended well, one small file each, which any experiment may use again.

A file is written whole and named by its run's key, so writers need no lock.
"""

import json
from pathlib import Path

from puzzlekit._io.files import reporting, write_atomically
from puzzlekit._io.progress import notify
from puzzlekit.lab._experiments.fingerprint import short_hash
from puzzlekit.lab._experiments.job import Job, Outcome

_FOLDER = ".runs-1"  # with the format's version, so that releases never read or replace each other's files


def remember(experiments: Path, job: Job, outcome: Outcome) -> None:
    """Keep the outcome of `job`."""
    body = json.dumps({"facts": outcome.facts, "trace": outcome.trace}, separators=(",", ":"))
    write_atomically(_file(experiments, job), f"{short_hash(job.key, body)}\n{body}\n")


def recall(experiments: Path, job: Job) -> Outcome | None:
    """The outcome of `job`, if it has been run before."""
    file = _file(experiments, job)
    with reporting("read", file):
        if not file.exists():
            return None
        checksum, _, body = file.read_text(encoding="utf-8", errors="replace").strip().partition("\n")
    if checksum != short_hash(job.key, body):
        notify(f"{file} is damaged, so its run is done again.")
        return None
    saved = json.loads(body)
    return Outcome(saved["facts"], [(seconds, empty) for seconds, empty in saved["trace"]])


def _file(experiments: Path, job: Job) -> Path:
    return experiments / _FOLDER / f"{job.key}.txt"
