"""`puzzlekit solve`."""

from typing import Annotated

import typer

from puzzlekit._core.machine import cores
from puzzlekit._errors import InputError, Interrupted
from puzzlekit._io.progress import notify
from puzzlekit.cli._options import PROGRAM_HELP, STRATEGY_HELP, Paths, Results, Seconds, Steps, Suite, refuse_both
from puzzlekit.cli._status import Status


def solve(
    paths: Paths = None,
    strategy: Annotated[str | None, typer.Option(metavar="NAME", help=f"{STRATEGY_HELP} By default, auto.")] = None,
    program: Annotated[str | None, typer.Option(metavar="COMMAND", help=PROGRAM_HELP)] = None,
    seconds: Seconds = None,
    steps: Steps = None,
    seed: Annotated[int, typer.Option(metavar="K", help="The random seed.")] = 0,
    threads: Annotated[
        int | None, typer.Option(metavar="T", help="Threads on each board; all cores by default.")
    ] = None,
    suite: Suite = None,
    resume: Annotated[bool, typer.Option("--resume", help="Start from a stored best, to improve on it.")] = False,
    results: Results = None,
    output: Annotated[
        str | None, typer.Option(metavar="FILE", help="Write the answers for one input file here, and store nothing.")
    ] = None,
) -> None:
    """Fill boards, and keep the best output for each.

    \b
    Examples:
      puzzlekit solve
      puzzlekit solve --suite scrambled --strategy search --seconds 60 --resume
      puzzlekit solve board.in --output board.out
    """
    from puzzlekit._core.budget import MAX_THREADS
    from puzzlekit.cli._outcomes import Table, summary
    from puzzlekit.lab._batch import Batch
    from puzzlekit.lab._boards import Listed, read_for_output, usable_boards
    from puzzlekit.lab._store import Store
    from puzzlekit.lab._testcases import testcases
    from puzzlekit.sudoku._strategy import Strategy

    refuse_both("--strategy", strategy, "--program", program)
    refuse_both("--suite", suite, "paths", paths or None)
    chosen = Strategy.program(program) if program is not None else "auto" if strategy is None else strategy
    threads = min(cores(), MAX_THREADS) if threads is None else threads
    batch = Batch(chosen, seconds=seconds, steps=steps, seed=seed, threads=threads)
    try:
        if output is not None:
            file = read_for_output(paths, output, resume=resume)
            notify(summary(file.origin, batch.into_file(file, output)))
            return
        store = Store(results)
        boards, bad_files = usable_boards(paths) if paths else (testcases(suite), [])
        table = Table(boards)
        for outcomes in batch.into_store(boards, store, resume=resume):
            table.show(outcomes)
        table.close(store.folder)
    except Interrupted as stop:
        if stop.result and (output is not None or not isinstance(stop.result.clues, Listed)):
            notify(f"Interrupted. The best so far is saved: {stop.result!r}")
        raise
    if errors := [*bad_files, *batch.errors]:
        bad_input = any(isinstance(error, InputError) for error in errors)
        raise typer.Exit(Status.BAD_INPUT if bad_input else Status.BROKEN_RULE)
