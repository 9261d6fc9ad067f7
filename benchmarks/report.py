"""What the benchmarks share: printing tables and targets, and measuring another process."""

import os
import subprocess
import sys
import time
from collections.abc import Sequence
from typing import NamedTuple

import pandas as pd


def show(title: str, table: pd.DataFrame | pd.Series) -> None:
    print(f"{title}\n{table.to_string(float_format='{:,.2f}'.format, na_rep='-')}\n", flush=True)


def verdict(targets: dict[str, bool]) -> int:
    """Print each target, and give the exit status."""
    for target, met in targets.items():
        print("met   " if met else "MISSED", target)
    return 0 if all(targets.values()) else 1


class Process(NamedTuple):
    seconds: float
    megabytes: float  # the peak of resident memory
    output: str


def run_python(arguments: Sequence[object], **environment: object) -> Process:
    """Run a new interpreter to its end. Needs Linux."""
    variables = os.environ | {name: str(value) for name, value in environment.items()}
    command, started = [sys.executable, *map(str, arguments)], time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=variables) as process:
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{' '.join(command)} failed")
    return Process(time.perf_counter() - started, usage.ru_maxrss / 1024, output)
