"""Getting the official ten."""

import tempfile
from contextlib import suppress
from pathlib import Path

from puzzlekit._errors import InputError
from puzzlekit._io.files import as_path, write_atomically
from puzzlekit._io.progress import progress_bar
from puzzlekit.lab._inputs.folders import data_folder
from puzzlekit.lab._inputs.testcases import OFFICIAL, suite_named, verified_input


def download(source: str | Path | None = None) -> Path:
    """Put the official ten in `data/ioi2017`, from their public repository or from the folder `source`.

    Nothing is written until all ten have passed their SHA-256, and files that are there already are not fetched again.

    Examples
    --------
    >>> pk.lab.download("~/ioi2017/sudoku/tests")  # doctest: +SKIP
    """
    folder = data_folder() / OFFICIAL
    wanted = [name for name in suite_named(OFFICIAL)[1].cases if not _is_there(folder, name)]
    files = _fetched(wanted) if source is None else _copied(as_path(source))
    _write_all({folder / f"{name}.in": files[name] for name in wanted})
    return folder


def _is_there(folder: Path, name: str) -> bool:
    try:
        return bool(verified_input(folder, name))
    except InputError:
        return False


def _copied(source: Path) -> dict[str, bytes]:
    try:
        return {name: verified_input(source, name) for name in suite_named(OFFICIAL)[1].cases}
    except InputError as error:
        raise InputError(f"{error}, so nothing was copied: name a folder with the official 01.in to 10.in") from None


def _fetched(names: list[str]) -> dict[str, bytes]:
    import pooch

    suite, files, logger = suite_named(OFFICIAL)[1], {}, pooch.get_logger()
    registry = {f"{name}.in": case.digest for name, case in suite.cases.items()}
    was_disabled, logger.disabled = logger.disabled, True  # it would announce each file, in a pipe too
    try:
        with tempfile.TemporaryDirectory() as scratch, progress_bar("Downloading") as bar:
            source = pooch.create(scratch, suite.url, registry=registry)
            for done, name in enumerate(names):
                bar.show(done / len(names), f"{name}.in")
                files[name] = Path(source.fetch(f"{name}.in")).read_bytes()
    except (OSError, ValueError) as error:  # every error of requests is an OSError
        cause = _cause(error) if isinstance(error, OSError) else "what came is not the official file, by its SHA-256"
        raise ConnectionError(
            f"cannot download {suite.url}{names[len(files)]}.in: {cause}. Nothing was saved. Try again, or get 01.in "
            "to 10.in some other way and run `puzzlekit download --from DIR`."
        ) from error
    finally:
        logger.disabled = was_disabled
    return files


def _cause(error: BaseException) -> str:
    """The failure at the bottom of a chain, which says it in the fewest words."""
    while deeper := error.__cause__ or error.__context__:
        error = deeper
    return str(getattr(error, "strerror", None) or error).partition(" for url")[0]


def _write_all(files: dict[Path, bytes]) -> None:
    """All or none: half a suite would stop the kit from falling back on the look-alikes."""
    new = [path for path in files if not path.exists()]
    try:
        for path, data in files.items():
            write_atomically(path, data)
    except BaseException:
        for path in new:
            with suppress(OSError):
                path.unlink()
        raise
