"""The tables of an experiment: their columns, and the type of each."""

from collections import defaultdict
from contextlib import suppress
from typing import Any, NamedTuple

import pandas as pd

from puzzlekit._core.strategy import parse_parameters
from puzzlekit._errors import InputError

FIRST_RUN_COLUMNS = {  # those of format 1
    "board": "str",
    "strategy": "str",
    "seed": "int64",
    "score": "float64",
    "empty": "int64",
    "seconds": "float64",
    "steps": "Int64",
    "method": "str",
    "impossible": "bool",
    "error": "str",
    "suite": "str",
    "order": "int64",
    "empty_before": "int64",
    "board_hash": "str",
    "options": "str",
    "budget_seconds": "float64",
    "budget_steps": "Int64",
    "threads": "int64",
    **dict.fromkeys(["finished", "source", "puzzlekit", "python", "numpy", "numba", "processor", "run"], "str"),
}
RUN_COLUMNS = FIRST_RUN_COLUMNS | {
    **dict.fromkeys(["puzzle", "family", "outcome"], "str"),
    "late": "bool",
    "decided": "float64",
    "answer_hash": "str",
    "records": "int64",
}
POINT_COLUMNS = {"run": "str", "seconds": "float64", "empty": "int64", "steps": "Int64"}
RECORD_COLUMNS = {"run": "str", "seconds": "float64", "steps": "int64"}  # and a float64 for each recorded name
MISSING_COLUMNS = {"board": "str", "strategy": "str", "seed": "int64"}


class Setup(NamedTuple):
    """What it takes to run an experiment again. One of format 1 has none of it."""

    inputs: dict[str, str]  # the text of each board, by its hash
    strategies: dict[str, dict[str, Any]]  # by label: the kind, name, options, parameters, digest and source


class Parts(NamedTuple):
    """All that an experiment holds."""

    runs: pd.DataFrame
    points: pd.DataFrame
    records: pd.DataFrame
    missing: pd.DataFrame
    setup: Setup


def table_of(rows: list[Any], kinds: dict[str, str]) -> pd.DataFrame:
    table = pd.DataFrame(rows, columns=list(kinds), dtype=object).astype(kinds)
    return table.fillna({column: "" for column, kind in kinds.items() if kind == "str"})


def record_table(rows: list[dict[str, Any]]) -> pd.DataFrame:
    return table_of(
        rows, RECORD_COLUMNS | {name: "float64" for row in rows for name in row if name not in RECORD_COLUMNS}
    )


def parameters(runs: pd.DataFrame) -> pd.DataFrame:
    """A column for each parameter that was set. One whose name is taken gets `parameter_` in front."""
    values: dict[str, dict[str, Any]] = defaultdict(dict)
    for options in runs.loc[runs["strategy"].str.contains(":"), "options"].unique():
        with suppress(InputError):  # a program's command
            for name, value in parse_parameters(options).items():
                if name.isidentifier():
                    column = f"parameter_{name}" if name in (*RUN_COLUMNS, "format") else name
                    values[column][options] = value if isinstance(value, int | float | str) else str(value)
    columns = {
        name: pd.Series([found.get(one) for one in runs["options"]], runs.index) for name, found in values.items()
    }
    return pd.DataFrame(columns, runs.index)
