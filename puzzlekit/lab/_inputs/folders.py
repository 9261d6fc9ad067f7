"""Where `data/` and `results/` are."""

import os
from pathlib import Path

from puzzlekit._io.files import as_path


def results_folder(explicit: str | Path | None = None) -> Path:
    """`explicit`, else PUZZLEKIT_RESULTS, else `results/` in the nearest checkout or the working directory."""
    return as_path(explicit or os.environ.get("PUZZLEKIT_RESULTS") or _home() / "results").absolute()


def data_folder() -> Path:
    """`data/` in the nearest checkout, or in the working directory."""
    return _home() / "data"


def _home() -> Path:
    here = Path.cwd()
    return next((folder for folder in (here, *here.parents) if _is_checkout(folder)), here)


def _is_checkout(folder: Path) -> bool:
    return all(os.access(folder / file, os.R_OK) for file in ("pyproject.toml", "puzzlekit/_version.py"))
