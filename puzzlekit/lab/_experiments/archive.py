"""An experiment as one zip. It is only ever read as data."""

import hashlib
from pathlib import Path

from puzzlekit._errors import InputError
from puzzlekit._io.files import as_path, require_writable, unzipped, write_output, zipped
from puzzlekit._io.names import safe_name
from puzzlekit.lab._experiments.columns import Parts, Setup
from puzzlekit.lab._experiments.files import Damaged, NewerFormat, as_files, from_files

_NAME = "name.txt"


def write_zip(name: str, parts: Parts, path: str | Path) -> Path:
    """The experiment's own files, but with each board and each strategy's source in a file of its own."""
    require_writable(path)
    runs, (inputs, strategies) = parts.runs, parts.setup
    if runs.empty or not (set(runs["board_hash"]) <= inputs.keys() and set(runs["strategy"]) <= strategies.keys()):
        raise InputError(f"{name} has no runs, or is of format 1, which kept no boards: run its comparison again first")
    used = {label: strategies[label] for label in runs["strategy"].unique()}
    files = {_NAME: name} | as_files(parts._replace(setup=Setup({}, used)))
    files |= {f"boards/{digest}.in": inputs[digest] for digest in runs["board_hash"].unique()}
    files |= {
        f"strategies/{safe_name(one['name'])}-{one['digest'][:8]}.txt": one["source"]
        for one in used.values()
        if one["source"]
    }
    write_output(path, zipped(files))
    return as_path(path)


def read_zip(path: str | Path) -> tuple[str, Parts]:
    """The name and the parts. A zip that was unpacked and packed again with its folder is fine."""
    files = unzipped(path)
    top = min((name.removesuffix(_NAME) for name in files if name.endswith(_NAME)), key=len, default="")
    try:
        parts = from_files(lambda name: [files[top + name]] if top + name in files else [])
        for digest in parts.runs["board_hash"].unique():
            data = files.get(f"{top}boards/{digest}.in", b"")
            if hashlib.sha256(data).hexdigest() != digest:
                raise Damaged(f"boards/{digest}.in", "it is missing or changed")
            parts.setup.inputs[digest] = data.decode(errors="replace")
        if unknown := set(parts.runs["strategy"]) - parts.setup.strategies.keys():
            raise Damaged("setup.json", f"it does not describe {min(unknown)}")
    except NewerFormat:
        raise InputError(f"{path} is from a newer puzzlekit: upgrade this one") from None
    except Damaged as damage:
        raise InputError(f"{path} is damaged, or is no exported experiment. {': '.join(damage.args)}") from None
    return files.get(top + _NAME, b"").decode(errors="replace") or as_path(path).stem, parts
