"""Running an exported experiment again."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import pandas as pd

from puzzlekit._core.budget import Budget
from puzzlekit._core.problem import Problem, problem_named
from puzzlekit._core.strategy import Strategy, literal
from puzzlekit._errors import InputError
from puzzlekit._io.names import count, printable
from puzzlekit._io.progress import notify
from puzzlekit.lab._experiments.columns import MISSING_COLUMNS, Description, Tables
from puzzlekit.lab._experiments.compare import run_plan
from puzzlekit.lab._experiments.experiment import Experiment, flattened
from puzzlekit.lab._experiments.files import read_zip
from puzzlekit.lab._experiments.plan import Packed, Plan, Strategies, job_for, kind_of, packed_for
from puzzlekit.lab._experiments.worker import Terms

_SHOWN = 5
_VERSIONS = ["source", "puzzlekit", "python", "numpy", "numba", "processor"]


def rerun(
    path: str | Path,
    strategies: Strategies = (),
    *,
    name: str | None = None,
    jobs: int | None = None,
    scheduler: Any = None,
    results: str | Path | None = None,
    progress: bool = True,
) -> Experiment:
    """Do the runs of an exported experiment afresh, and say on standard error where the results differ.

    With one thread and a budget in steps, they do not.

    Parameters
    ----------
    path
        A zip from `experiment.export`. No code is ever run from it.
    strategies
        The functions and programs that it names, if you trust them. The runs of any other are left `missing`.

    Returns
    -------
    Experiment
        Its `differences` has a row for each run that came out otherwise.

    Examples
    --------
    >>> path = pk.compare(pk.sudoku.generate(4), "greedy", steps=99).export("study.zip")
    >>> len(pk.lab.rerun(path).differences)
    0
    """
    title, tables = read_zip(path)
    problem = problem_named(tables.runs["puzzle"][0])
    given = [Strategy(one) for one in flattened(strategies)]
    if not (plan := _plan(problem, tables, given)).jobs:
        raise InputError(f"{path} has no strategy that can run here: pass its functions or programs as `strategies`")
    again = run_plan(
        plan, name or f"{title}-rerun", jobs=jobs, force=True, scheduler=scheduler, results=results, progress=progress
    )
    again.differences = _differences(tables.runs, again.runs)
    notify("\n".join(map(printable, _verdict(tables.runs, again.runs, again.differences))))
    return again


def _plan(problem: Problem, tables: Tables, given: list[Strategy]) -> Plan:
    def terms(run: Any) -> Terms:
        budget = Budget(run.budget_seconds) if pd.isna(run.budget_steps) else Budget(steps=run.budget_steps)
        return budget.seconds, budget.steps, int(run.threads)

    boards, strategies = (tables.runs.drop_duplicates(name).itertuples() for name in ("board", "strategy"))
    instances = {run.board: _instance(problem, run, tables.inputs[run.board_hash]) for run in boards}
    unique: dict[object, Packed] = {}  # one function cannot stand for two strategies, as they would be the same runs
    for run in strategies:
        try:
            found = _packed(problem, tables.strategies[run.strategy], given, Budget(*terms(run)))
            unique.setdefault((found.description.digest, terms(run)), found._replace(label=run.strategy))
        except InputError as error:
            notify(printable(f"{run.strategy} is left out: {error}."))
    packed = {one.label: one for one in unique.values()}
    jobs = [
        job_for(problem, run.board, instances[run.board], packed[run.strategy], run.seed, terms(run))
        for run in tables.runs.itertuples()
        if run.strategy in packed
    ]
    skipped = tables.runs.loc[~tables.runs["strategy"].isin(packed), list(MISSING_COLUMNS)]
    return Plan(jobs, {label: one.description for label, one in packed.items()}, skipped.to_dict("records"))


def _instance(problem: Problem, run: Any, text: str) -> Any:
    """The board of a row of `runs`. It belongs to the suite that the row names only if it really is that testcase."""
    name = run.board.removeprefix(f"{run.suite}/")
    instance = problem.instance(problem.read(name, text.encode()).boards[0], name)
    instance.family = run.family
    if suite := problem.suites.get(run.suite):
        is_case = name in suite.cases and instance.digest.startswith(suite.cases[name].digest)
        instance.suite = run.suite if is_case or not suite.cases else ""
    return instance


def _packed(problem: Problem, was: Description, given: list[Strategy], budget: Budget) -> Packed:
    """The strategy that `was` describes: a built-in one, or the one among those `given` that is most like it.

    One that is given without parameters gets those that it had, if they are plain data.
    """
    parameters = literal(was.parameters, {})
    pool = [*given, Strategy(was.name)] if was.kind == "built-in" else given
    namesakes = (one for one in pool if (one.name, kind_of(one)) == (was.name, was.kind))
    each = (packed_for(problem, one if one.options else Strategy(one, **parameters), budget) for one in namesakes)
    matches = [one for one in each if was.kind == "program" or one.description.options == was.options]
    for fact in ("digest", "source", "options"):
        matches = [one for one in matches if getattr(one.description, fact) == getattr(was, fact)] or matches
    if not matches:
        how = "" if was.parameters else ", as a Strategy with its parameters"
        raise InputError(f"this {was.kind} is run only if you pass it in `strategies`{how}")
    if len({one.description.digest for one in matches}) > 1:
        raise InputError("several of those that you passed have its name, and none is just like it")
    if matches[0].description.digest != was.digest and matches[0].description.source != was.source:
        notify(printable(f"Your {was.name} does not have the source that the zip has."))
    return matches[0]


def _differences(before: pd.DataFrame, after: pd.DataFrame) -> pd.DataFrame:
    facts = ["outcome", "empty", "steps", "answer_hash"]
    pairs = after.merge(before, on=list(MISSING_COLUMNS), suffixes=("", "_was"))
    exact = pairs["budget_steps"].notna()  # in seconds, the steps and the very board are a matter of speed
    differs = [(pairs[fact] != pairs[f"{fact}_was"]).fillna(False) & (exact | (fact in facts[:2])) for fact in facts]
    shown = [*MISSING_COLUMNS, *(name for fact in facts for name in (f"{fact}_was", fact))]
    return pairs.loc[pd.concat(differs, axis=1).any(axis=1), shown].reset_index(drop=True)


def _verdict(before: pd.DataFrame, after: pd.DataFrame, differences: pd.DataFrame) -> list[str]:
    if differences.empty:
        return [f"No result differs from the original's, in {count(len(after), 'run')}."]
    lines = [f"{len(differences):,} of {count(len(after), 'run')} came out otherwise; see experiment.differences."]
    for run in differences[:_SHOWN].itertuples():
        now, was = f"{run.outcome}, {run.empty:,} left", f"{run.outcome_was}, {run.empty_was:,} left"
        change = f"{now}; it was {was}" if now != was else "as good, but another answer or number of steps"
        lines.append(f"  {run.strategy} on {run.board}, seed {run.seed}: {change}")
    if before["budget_seconds"].notna().any() or (before["threads"] > 1).any():
        lines.append("Only runs on one thread with a budget in steps repeat exactly.")
    if changed := [name for name in _VERSIONS if set(before[name]) - {""} != set(after[name]) - {""}]:
        lines.append(f"These differ too: {', '.join(changed)}.")
    return lines
